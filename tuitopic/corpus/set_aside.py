"""Finds the rows of a table that are not answers: totals, footers, repeated headers, previews and spam."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tuitopic.api import Row
from tuitopic.core.cells import SET_ASIDE, cell_number, cell_text, folded
from tuitopic.core.records import FOOTER, HEADER, PREVIEW, SPAM, TOTALS
from tuitopic.corpus.column_names import bookkeeping, words_of

_TOTAL_WORDS = (
    r"(?:grand |sub-?|overall )?totals?|sum|average|mean|count|gesamt\w*|summe|mittelwert|totale|totaal|moyenne|"
    r"promedio|итого|合计|总计|合計"
)
_TOTAL = re.compile(rf"(?:{_TOTAL_WORDS})\b|.{{1,40}} (?:sub-?)?total$", re.IGNORECASE)
_ONLY_TOTAL = re.compile(rf"(?:{_TOTAL_WORDS})(?: \w+)?\W*|.{{1,40}} (?:sub-?)?total", re.IGNORECASE)
_FOOTER = re.compile(
    r"(source|notes?|base|quelle|(applied )?filters?( applied)?) ?:|(report |data )?(exported|generated|downloaded|"
    r"printed|extracted) (on|by|from|at)\b|copyright\b|©|confidential\W*$|n ?= ?\d|page \d+ of \d+|\(?\d+ rows",
    re.IGNORECASE,
)
_LAST_ROWS, _SAMPLED_ROWS = 12, 200
_FEWEST_SUMMED = 3
# Qualtrics writes a response's type in words or as a number.
_REAL_RESPONSES = {"ip address", "normal", "imported", "offline", "ex", "0", "16", "32"}
_RESPONSE_TYPES = {
    **dict.fromkeys(["survey preview", "survey test", "offline survey preview", "preview", "test"], PREVIEW),
    **dict.fromkeys(["1", "2", "17"], PREVIEW),
    **dict.fromkeys(["spam", "survey preview spam", "imported spam", "ex spam", "8", "9", "12", "40"], SPAM),
}


def rows_to_set_aside(rows: Sequence[Row], columns: Sequence[str], texts: Sequence[str]) -> dict[int, int]:
    """By row, the code of its reason. Where a row could be an answer, it is left as one."""
    if len(columns) < 2:
        return {}
    types = [name for name in bookkeeping(columns) if words_of(name) in ("status", "response type")]
    types = [name for name in types if any(_response_type(row, name) in _REAL_RESPONSES for row in rows)]
    labelled = [columns[0], *(name for name in texts if name != columns[0])]
    reasons, maybe_totals = dict[int, int](), set[int]()
    for number, row in enumerate(rows):
        if types and (reason := _RESPONSE_TYPES.get(_response_type(row, types[0]))):
            reasons[number] = reason
        elif all(row.get(name) == name for name in columns):
            reasons[number] = HEADER
        elif any(isinstance(cell := row.get(name), str) and _TOTAL.match(cell) for name in labelled):
            maybe_totals.add(number)
    last = range(len(rows) - 1, max(len(rows) - 1 - _LAST_ROWS, 0), -1)
    maybe_totals.update(_with_outsize_numbers(rows, last, columns))
    reasons |= dict.fromkeys(_totals(rows, columns, texts, maybe_totals), TOTALS)
    for number in (number for number in last if number not in reasons):
        if not _is_footer(rows[number], columns, texts):
            break
        reasons[number] = FOOTER
    return reasons


def _response_type(row: Row, column: str) -> str:
    return folded(cell_text(row.get(column))).removesuffix(".0")


def marked(rows: Iterable[Row], reasons: Mapping[int, int]) -> Iterator[Row]:
    """A row keeps its mark through stacking, cleaning and waves."""
    return ({**row, SET_ASIDE: reasons[number]} if number in reasons else row for number, row in enumerate(rows))


def _numbers(row: Row, columns: Iterable[str]) -> dict[str, float]:
    return {name: number for name in columns if (number := cell_number(row.get(name))) is not None}


def _with_outsize_numbers(rows: Sequence[Row], last: range, columns: Sequence[str]) -> list[int]:
    """A sum may have no label, but it is far larger than the numbers above it."""
    largest: dict[str, float] = {}
    above = max(len(rows) - _LAST_ROWS, len(rows) // 2)
    for row in range(0, above, 1 + above // _SAMPLED_ROWS):
        for name, number in _numbers(rows[row], columns).items():
            largest[name] = max(number, largest.get(name, 0))
    return [
        row
        for row in last
        if not all(cell_text(rows[row].get(name)) for name in columns)
        and any(number > 2 * largest[name] for name, number in _numbers(rows[row], largest).items())
    ]


def _totals(rows: Sequence[Row], columns: Sequence[str], texts: Sequence[str], candidates: set[int]) -> list[int]:
    """Those that are labelled as nothing else, or that add up the rows above. "Total waste of money" does neither."""
    summed = {name for row in candidates for name in _numbers(rows[row], columns)}
    whole, section, totals = _Sums(), _Sums(), list[int]()
    for number, row in enumerate(rows if candidates else ()):
        numbers = _numbers(row, summed)
        if number in candidates and (
            whole.has(numbers) or section.has(numbers) or _is_only_a_total(row, texts, number - 1 in totals[-1:])
        ):
            totals.append(number)
            section = _Sums()
        else:
            whole.add(numbers)
            section.add(numbers)
    return totals


def _is_only_a_total(row: Row, texts: Sequence[str], follows_total: bool) -> bool:
    """Its only words are a label such as "Total". In a text's place, "Average" could be an answer."""
    words = [(name, text) for name in row if (text := cell_text(row[name])) and cell_number(text) is None]
    return len(words) == 1 and (follows_total or words[0][0] not in texts) and bool(_ONLY_TOTAL.fullmatch(words[0][1]))


class _Sums:
    def __init__(self) -> None:
        self._figures: dict[str, tuple[int, float, float]] = {}
        """By column: how many numbers, their sum, and the largest."""

    def add(self, numbers: Mapping[str, float]) -> None:
        for name, number in numbers.items():
            count, total, largest = self._figures.get(name, (0, 0.0, 0.0))
            self._figures[name] = count + 1, total + number, max(largest, number)

    def has(self, numbers: Mapping[str, float]) -> bool:
        """Whether one of these is its column's sum, or its mean to two places. A rating could be neither by chance."""
        for name in numbers.keys() & self._figures.keys():
            (count, total, largest), number = self._figures[name], numbers[name]
            is_sum = math.isclose(number, total, rel_tol=1e-4) and number > 2 * largest
            is_mean = abs(number - total / count) <= 0.005 and round(number, 1) != number and total.is_integer()
            if count >= _FEWEST_SUMMED and (is_sum or is_mean):
                return True
        return False


def _is_footer(row: Row, columns: Sequence[str], texts: Sequence[str]) -> bool:
    """It has a single cell, which starts as a note does, or has a sentence in a column that is not the text's."""
    filled = [(name, text) for name in columns if (text := cell_text(row.get(name)))]
    if len(filled) != 1:
        return False
    name, text = filled[0]
    return bool(_FOOTER.match(text)) or (name not in texts and len(text.split()) > 3)
