"""Reads a column of numbers, however they are typed: "1,125", "$20", "4/5", "4 stars", "1 - Very poor"."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from tuitopic.api import Array
from tuitopic.core.cells import folded

_NUMBER = re.compile(
    r"[$€£]? ?(?P<digits>[-+]?(?:\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?|[.,]?\d[\d.,]*?(?:e[-+]?\d+)?))"
    r"(?: ?(?:/|out of|of|von|sur|de) ?(?P<top>\d+))?"
    r"(?:\+| (?:or|and) (?:more|older|over|above)|"
    r" ?(?P<unit>[^\W\d_]+|[%★⭐*$€£])| ?[-–:=.)] ?(?P<label>[^\W\d_]\D*)| \((?P<aside>\D*)\))?"
)
_NUMBER_LAST = re.compile(r"(?P<label>[^\W\d_]\D*?) ?\((?P<digits>\d+)\)")
_STARS = re.compile(r"([★⭐*]+)☆*")
_THOUSANDS = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+([^\d\{mark}]\d+)?") for mark in ".,"}
_CODES = {-9999, -999, -99, -98, -97, -9, -8, -7, 77, 88, 97, 98, 99, 888, 997, 998, 999, 9998, 9999, 99999, 999999}
USUAL_TOPS = (5, 7, 10, 20, 100)
_FEW = 0.02  # of the rows
_FEWEST_TO_TELL = 20
_MOST_LISTED = 15
_SHOWN_BANDS = 8


@dataclass
class Numbers:
    by_answer: dict[str, float] = field(default_factory=dict)
    """Without the answers that are no number."""
    decimal: str | None = None
    """The mark, if it is a comma or might be."""
    doubtful: str = ""
    """An answer that could have either mark, if no other answer settles it."""
    tops: dict[float, str] = field(default_factory=dict)
    """The 5 of "4/5", with such an answer."""
    units: set[str] = field(default_factory=set)
    labels: dict[float, str] = field(default_factory=dict)
    """The words beside a number."""


def read_numbers(answers: Iterable[str], decimal: str | None = None) -> Numbers:
    numbers, digits, labels = Numbers(), {}, {}
    for answer in answers:
        text = answer if answer.isascii() else unicodedata.normalize("NFKC", answer).replace("−", "-")
        if stars := _STARS.fullmatch(text.replace("\N{VARIATION SELECTOR-16}", "")):
            digits[answer] = str(len(stars[1]))
            numbers.units.add("star")
        elif text[-1:] == ")" and (found := _NUMBER_LAST.fullmatch(folded(text))):
            digits[answer], labels[answer] = found["digits"], found["label"]
        elif found := _NUMBER.fullmatch(folded(text)):
            digits[answer] = found["digits"]
            if label := found["label"] or found["aside"]:
                labels[answer] = label
            if found["top"]:
                numbers.tops[float(found["top"])] = answer
            if found["unit"]:
                numbers.units.add("star" if found["unit"] in "★⭐*" else found["unit"].rstrip("s")[:4])
    marks = {decimal} if decimal else _decimal_marks(digits.values())
    if not marks:
        # Beside 959, "3.112" is far more likely to be in thousands than to be the only kind with decimals.
        has_hundreds = any(text.isdigit() and len(text) == 3 for text in digits.values())
        mark = "." if has_hundreds and not any("," in text for text in digits.values()) else ","
        numbers.doubtful = next((answer for answer, text in digits.items() if mark in text), "")
        marks = {","} if numbers.doubtful and mark == "." else marks
    numbers.decimal = decimal or ("," if marks == {","} else "." if numbers.doubtful else None)
    for answer, text in digits.items():
        if (number := _number(text, marks or {"."})) is not None:
            numbers.by_answer[answer] = number
    numbers.labels = {numbers.by_answer[each]: label for each, label in labels.items() if each in numbers.by_answer}
    return numbers


def _decimal_marks(numbers: Iterable[str]) -> set[str]:
    """Those that some number proves. "1,55" and "1.234,5" prove a comma, and "1,125" proves nothing."""
    marks = set()
    for number in numbers:
        for mark, other in (".,", ",."):
            if number.count(mark) == 1 and mark not in marks and not _THOUSANDS[mark].fullmatch(number):
                marks.add(mark)
            elif number.count(mark) > 1 and _THOUSANDS[mark].fullmatch(number):
                marks.add(other)
    return marks


def _number(text: str, decimal_marks: set[str]) -> float | None:
    for mark in ".,":
        has_both = "." in text and "," in text
        if mark in text and (mark not in decimal_marks or has_both) and _THOUSANDS[mark].fullmatch(text):
            text = text.replace(mark, "")
    try:
        number = float(re.sub("[ '’]", "", text).replace(",", "."))
    except ValueError:
        return None
    return number if abs(number) < 1e100 else None


def missing_codes(numbers: set[float]) -> set[float]:
    """Those that surveys use for no answer, where they stand well apart from the real numbers."""
    others = numbers - _CODES - {-2, -1}
    if len(others) < 2 or min(others) < 0:
        return set()
    lowest, highest = min(others), max(others)
    is_whole_range = highest <= 10 or len(others) > 10  # and not prices of 9, 19, 29 and 99
    codes = {code for code in numbers & _CODES if code < 0 or (code > 2 * highest and is_whole_range)}
    if lowest >= 1:
        codes |= numbers & {-2, -1}
    # 8 and 9 are codes only beside a whole short scale. Otherwise nobody happened to choose 7 or 10.
    late, steps = others & {8, 9}, others - {8, 9}
    if late and len(steps) > 1 and steps == set(range(1, len(steps) + 1)) and min(late) - len(steps) >= 3:
        codes |= late
    return codes


def without_strays(by_answer: Mapping[str, float], counts: Mapping[str, int]) -> set[float]:
    """A rating's numbers, but for those that lie off a usual scale, as 44 among 1 to 5, or -1 or 11 among 0 to 10."""
    values, rows = set(by_answer.values()), sum(counts[answer] for answer in by_answer)
    for top in (top for top in USUAL_TOPS if top in values and rows >= _FEWEST_TO_TELL):
        above = [answer for answer, number in by_answer.items() if number > top]
        are_few = sum(map(counts.__getitem__, above)) <= max(1, _FEW * rows)
        are_codes = values >= set(range(1, top + 1)) and len({by_answer[answer] for answer in above}) <= 2
        if (top + 1 not in values or top == 10) and (are_few or are_codes):
            values = {value for value in values if value <= top}
            break
    # A scale with both signs reaches about as far each way.
    return {value for value in values if value >= 0} if values and max(values) > -2 * min(values) > 0 else values


def far_out(values: Array) -> list[float]:
    """The few numbers beyond a gap that is wider than all the others span."""
    values = np.sort(values)
    few = max(1, int(_FEW * len(values)))
    if len(values) < _FEWEST_TO_TELL or (span := values[-1 - few] - values[few]) == 0:
        return []
    gaps, far = np.flatnonzero(np.diff(values) > 3 * span), list[float]()
    for gap in gaps.tolist():
        far += (values[: gap + 1] if gap < few else values[gap + 1 :]).tolist()
    return sorted(set(far))


def even_cuts(values: Array, bands: int) -> list[float]:
    """Where each later band starts, so that they hold about as many rows each as ties allow."""
    distinct = np.unique(values)
    after = np.searchsorted(distinct, np.quantile(values, np.arange(1, bands) / bands, method="lower"), side="right")
    cuts = distinct[np.unique(after.clip(max=len(distinct) - 1))].tolist()
    return list(dict.fromkeys(plain(cut if float(cut).is_integer() else float(f"{cut:.3g}")) for cut in cuts))


def banded(numbers: Array, cuts: Sequence[float] | None) -> tuple[list[str], Array]:
    """The names of the bands that occur, and each row's band. With no cuts, a few numbers are each a band."""
    known = ~np.isnan(numbers)
    distinct = np.unique(numbers[known])
    if not cuts:
        cuts = even_cuts(numbers[known], _SHOWN_BANDS) if len(distinct) > _MOST_LISTED else distinct.tolist()
    edges = [-np.inf, *sorted(set(cuts)), np.inf]
    bands, places = np.unique(np.searchsorted(edges, numbers[known], side="right") - 1, return_inverse=True)
    in_band = np.full(len(numbers), -1)
    in_band[known] = places
    return [_band_name(edges[band], edges[band + 1], distinct) for band in bands.tolist()], in_band


def _band_name(start: float, stop: float, numbers: Array) -> str:
    """By its cuts. The largest number in it could give one person away."""
    own = numbers[np.searchsorted(numbers, start) : np.searchsorted(numbers, stop)]
    if len(own) == 1 and (own[0] == start or own[0] in (0, 1)):
        return number_name(own[0])
    if start == -np.inf or stop == np.inf:
        return f"under {number_name(stop)}" if start == -np.inf else f"{number_name(start)} or more"
    are_whole = not (own % 1).any() and float(stop).is_integer()
    return f"{number_name(start)} to {number_name(stop - 1) if are_whole else f'under {number_name(stop)}'}"


def plain(number: float) -> float:
    return int(number) if float(number).is_integer() else number


def number_name(number: float) -> str:
    return f"{number:.10g}"
