"""Decides what a coded answer is shown as, and what its labels declare of its column."""

import math
import re
from collections.abc import Mapping, Set
from typing import Any

from tuitopic_builtin.readers.values import plain

_NO_ANSWER = re.compile(
    r"do ?n.?t know|refus|missing|skipped|not (applicable|asked|sure|stated)|"
    r"no (answer|opinion)|prefer not|can.?t (choose|say)|^(n/?a|dk)$",
    re.IGNORECASE,
)
_WORDS = re.compile(r"[^\W\d_]\D*")


def shown_as(labels: Mapping[Any, str], used: Set[Any]) -> dict[Any, Any]:
    """By code: its label. The ends of a scale keep their number too, as "1 - Very poor", so that it stays a rating.

    `used` has the codes that occur in the data. They tell such a scale from 1 = Yes, 5 = No.
    """
    labels = {code: text for code, label in labels.items() if (text := label.strip()) not in ("", str(plain(code)))}
    ends = _scale_ends(labels, used)
    if ends is None:
        return dict(labels)
    return {code: _numbered(code, label) if code in ends else label for code, label in labels.items()}


def declared_keys(shown: Mapping[Any, Any], measure: str) -> dict[str, Any]:
    """As `[columns]` has them. `shown` is from `shown_as`, and `measure` is SPSS's level of measurement."""
    codes = sorted(code for code in shown if not isinstance(code, str))
    ends = [code for code in codes if re.match(rf"{re.escape(str(plain(code)))}( - |$)", str(shown[code]))]
    # Surveys give negative codes to the reasons for a missing answer, unless the scale itself has both signs.
    lowest = 0 if codes and 0 not in codes and codes[0] != -codes[-1] else -math.inf
    answers = ends or [code for code in codes if code >= lowest and not _NO_ANSWER.search(str(shown[code]))]
    keys: dict[str, Any] = {"missing": [shown[code] for code in codes if code not in answers] or None}
    if len(ends) > 1:
        return keys | {"kind": "scale", "range": [plain(ends[0]), plain(ends[-1])]}
    order = list(dict.fromkeys(shown[code] for code in answers))
    if len(order) < 2:
        return keys
    # Stata's yes and no are 1 and 0, and SPSS's often 1 and 2. Any two that tuitopic knows, it puts in order itself.
    return keys | ({"order": order, "kind": "scale" if measure == "ordinal" else None} if len(order) > 2 else {})


def _scale_ends(labels: Mapping[Any, str], used: Set[Any]) -> set[float] | None:
    """The labelled codes around and among the unlabelled ones. Those further out, as 99, are no part of the scale."""
    answers = {code for code, label in labels.items() if not isinstance(code, str) and not _NO_ANSWER.search(label)}
    if not answers:
        return None
    lowest, highest = min(answers), max(answers)
    between = [code for code in used if code not in labels and lowest < code < highest]
    if not between:
        return None
    first, last = min(between), max(between)
    low, high = max(code for code in answers if code < first), min(code for code in answers if code > last)
    # Where the labels go on, it is a list of categories from which one label is missing.
    if len(answers & {low - 2, low - 1, high + 1, high + 2}) >= 2:
        return None
    return {code for code in answers if low <= code <= high}


def _numbered(code: float, label: str) -> Any:
    number = plain(code)
    words = re.sub(rf"^{re.escape(str(number))}\b|\b{re.escape(str(number))}\)?$", "", label).strip(" -–:=.()")
    # With a second number in it, it would not be read as a rating.
    return f"{number} - {words}" if _WORDS.fullmatch(words) else number
