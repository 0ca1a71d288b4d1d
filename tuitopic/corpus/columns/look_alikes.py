"""Groups that may be one and the same, typed in different ways. Only the user may join them."""

import re
import unicodedata
from collections.abc import Mapping

_MOST_GROUPS = 300
_SHORTEST_WITH_TYPO = 4
_RARE = 0.2  # of the spelling that is meant
_SYNONYMS = (
    {"male", "m", "man", "men", "masculine", "boy"},
    {"female", "f", "woman", "women", "feminine", "girl", "fem"},
    {"yes", "y", "yeah"},
    {"no", "n", "nope"},
    {"unitedstates", "unitedstatesofamerica", "us", "usa"},
    {"unitedkingdom", "uk", "greatbritain"},
)


def look_alikes(counts: Mapping[str, int]) -> dict[str, str]:
    """From each such group to the one that it may stand for."""
    if len(counts) > _MOST_GROUPS:
        return {}
    bare = {name: _bare(name) for name in counts}
    meant, found = list[str](), {}
    for name in sorted(counts, key=lambda name: -counts[name]):
        is_rare = (other for other in meant if counts[name] <= _RARE * counts[other])
        same = [other for other in meant if _are_same(bare[name], bare[other])]
        if likely := same or [other for other in is_rare if _is_typo(name.casefold(), other.casefold())]:
            found[name] = likely[0]
        else:
            meant.append(name)
    return found


def _bare(name: str) -> str:
    """Without accents, spaces or full stops. A sign stays, as "A+" is not "A-", and so does any mark in a number."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.sub(r"[\u0300-\u036f\s_'’]|(?<!\d)\.|(?<=\w)-(?=\w)(?!\d)", "", letters)


def _are_same(one: str, other: str) -> bool:
    return one == other or any({one, other} <= synonyms for synonyms in _SYNONYMS)


def _is_typo(typed: str, meant: str) -> bool:
    """One letter of one word is wrong, missing, extra or swapped. "Ward A" is no typo for "Ward B"."""
    words = typed.split(), meant.split()
    differing = [pair for pair in zip(*words, strict=False) if pair[0] != pair[1]]
    if len(words[0]) != len(words[1]) or len(differing) != 1:
        return False
    one, other = differing[0]
    if len(other) < _SHORTEST_WITH_TYPO or not (one + other).isalpha():
        return False
    return bool(_less_a_letter(one) & _less_a_letter(other))


def _less_a_letter(word: str) -> set[str]:
    return {word[:place] + word[place + 1 :] for place in range(len(word) + 1)}
