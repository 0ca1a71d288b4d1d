"""Codes that go by a rule and not by meaning: those for some words, for non-answers, and for all the rest."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from tuitopic.api import Array, InputError
from tuitopic.coding.coded import Coded
from tuitopic.coding.mentions import mentions_of
from tuitopic.coding.vectors import Vectors
from tuitopic.coding.wording import phrases_in
from tuitopic.common.printable import one_line
from tuitopic.core.cells import folded
from tuitopic.core.records import Code
from tuitopic.corpus.text.non_answers import StockPhrases
from tuitopic.corpus.text.tokenizer import split_words

_OTHERWISE, _NO_ANSWER = "otherwise", "no answer"
_QUOTED = r"""(?:"[^"]+"|“[^”]+”|'.+?'(?!\w)|‘.+?’(?!\w))"""
_CONTAINS_QUOTED = re.compile(rf"contains?\s+{_QUOTED}(?:[\s,;|]*(?:or\s+)?{_QUOTED})*\.?", re.IGNORECASE)
_CATCH_ALL = re.compile(
    r"(all |any )?others?( (comments?|answers?|responses?|reasons?|mentions?))?|misc(ellaneous)?\.?|not assigned|"
    r"uncategori[sz]ed|none of (the above|these)|sonstiges?|autres?|otr[oa]s?|altro|overige?|outros?|其他"
)
_CATCH_ALL_CONFIDENCE = 0.5


def with_rule(code: Code, rule: str, title: str) -> Code:
    """`rule` is its cell of the codebook. Without one, its name and description may say the same."""
    if _CONTAINS_QUOTED.fullmatch(code.description) and not rule:
        rule, code = code.description, code.model_copy(update={"description": ""})
    if not rule:
        # An answer of one letter says nothing, but a code may well be called "A".
        openings = [
            phrase for text in (code.name, code.description) for phrase in phrases_in(text.replace(" / ", ","))[:1]
        ]
        stock = StockPhrases([])
        if any(len(phrase) > 2 and phrase[0].isalpha() and phrase in stock for phrase in openings):
            rule = _NO_ANSWER
        elif _CATCH_ALL.fullmatch(folded(code.name)):
            rule = _OTHERWISE
    kinds = {"takes_non_answers": folded(rule) == _NO_ANSWER, "is_catch_all": folded(rule) == _OTHERWISE}
    words = _words_of(rule) if rule and not any(kinds.values()) else []
    if rule and not (words or any(kinds.values())):
        raise InputError(
            f'In the codebook {title}, the rule of "{code.name}" cannot be read: {one_line(rule)[:80]}. Write '
            f"contains 'word' or 'other words', or {_OTHERWISE}, or {_NO_ANSWER}."
        )
    return code.model_copy(update=kinds | {"words": words})


def _words_of(rule: str) -> list[str]:
    if _CONTAINS_QUOTED.fullmatch(rule):
        words = [quoted[1:-1] for quoted in re.findall(_QUOTED, rule)]
    elif plain := re.fullmatch(r"contains?\s+([^\"'“‘]+)", rule, re.IGNORECASE):
        words = re.split(r"[,;|]| or ", plain[1])
    else:
        return []
    return [word.strip() for word in words if split_words(word)]


def rule_text(code: Code) -> str:
    """As a codebook has it."""
    if code.words:
        return "contains " + " or ".join(f'"{word}"' for word in code.words)
    return _OTHERWISE if code.is_catch_all else _NO_ANSWER if code.takes_non_answers else ""


def word_rules(codes: Mapping[int, Code]) -> list[tuple[int, list[str], bool]]:
    """Each one's topic, its words, and whether they are all that the codebook says of it."""
    return [(id, code.words, not (code.description or code.examples)) for id, code in codes.items() if code.words]


def _pattern(words: Sequence[str]) -> re.Pattern[str]:
    """For a text's words, joined by spaces. A star at the end stands for any ending."""
    each = (re.escape(" ".join(split_words(word))) + ("" if word.endswith("*") else "(?!\\S)") for word in words)
    return re.compile(f"(?<!\\S)(?:{'|'.join(each)})")


def with_word_rules(
    coded: Coded, rules: Sequence[tuple[int, list[str], bool]], texts: Vectors, allows_several: bool
) -> Coded:
    if not rules:
        return coded
    theta, mentions = np.array(coded.theta), coded.every_mention
    spans, patterns = None if coded.spans is None else np.array(coded.spans), [_pattern(rule[1]) for rule in rules]
    spaced = (" ".join(split_words(text)) for text in texts.texts)
    has_words = np.array([[bool(pattern.search(text)) for pattern in patterns] for text in spaced], dtype=bool)
    for (topic, _, is_all), hits in zip(rules, has_words.reshape(-1, len(rules)).T, strict=True):
        if is_all:
            theta[texts.rows, topic], mentions = 0, mentions[mentions["topic"] != topic]
        theta[texts.rows[hits], topic] = 1
        places: tuple[Array | int, ...] = (0, 0)
        if spans is not None:
            spans["scores"][(spans["topics"] == topic) & is_all] = 0
            spans["topics"][hits, 0], spans["scores"][hits, 0] = topic, 1
            places = spans["start"][hits], spans["stop"][hits]
        mentions = np.concatenate([mentions, mentions_of(texts.rows[hits], np.full(hits.sum(), topic), 1.0, *places)])
    return Coded.of(theta, mentions, spans, allows_several)


def with_catch_all(coded: Coded, codes: Mapping[int, Code], rows: Array) -> Coded:
    """Those of these rows that have no code get the first catch-all, if there is one."""
    if (topic := next((id for id, code in codes.items() if code.is_catch_all), None)) is None:
        return coded
    theta, members, rest = np.array(coded.theta), np.array(coded.members), rows[coded.members[rows] < 0]
    theta[rest, topic], members[rest] = _CATCH_ALL_CONFIDENCE, topic
    return Coded(theta, members, coded.spans, coded.mentions)
