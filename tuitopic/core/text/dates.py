"""Reads a column of dates, in whatever spelling it has."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, timedelta

import numpy as np

from tuitopic.api import Array, InputError

_ISO = re.compile(r"\d{4}-\d\d-\d\d")
_YEAR_LAST = re.compile(r"(?<![\d./:-])(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?\d\d(?:\d\d)?(?!\d)")
_NUMBER = re.compile(r"(\d+)(?:[.,]\d+)?")
_QUARTER = re.compile(r"(\d{4})[- ]?q([1-4])|q([1-4])[- /]?(\d{4})", re.IGNORECASE)
# A year that no real date has, to tell when a text gave none.
_NO_YEAR = datetime(4, 1, 1)
# By its digits, a number is a spreadsheet's day, or Unix time in seconds or milliseconds.
_COUNTED_FROM = {
    5: (date(1899, 12, 30), 1),
    **dict.fromkeys((9, 10), (date(1970, 1, 1), 86_400)),
    **dict.fromkeys((12, 13), (date(1970, 1, 1), 86_400_000)),
}


class AmbiguousDates(InputError):
    """Nothing tells whether the day or the month comes first."""


def read_dates(cells: Sequence[str], day_first: bool | None) -> Array:
    """Calendar days as written, with NaT for a cell that is empty or no date."""
    distinct = dict.fromkeys(cells)
    order = is_day_first(distinct) if day_first is None else day_first
    days = {cell: np.datetime64(read_date(cell, order) or "NaT", "D") for cell in distinct}
    return np.array([days[cell] for cell in cells], dtype="datetime64[D]")


def is_day_first(cells: Iterable[str]) -> bool:
    pairs = {cell: (int(found[1]), int(found[3])) for cell in cells if (found := _YEAR_LAST.search(cell))}
    by_day = next((cell for cell, (first, second) in pairs.items() if first > 12 >= second), None)
    by_month = next((cell for cell, (first, second) in pairs.items() if second > 12 >= first), None)
    fix = "Set corpus.day_first = true if the day comes first, or false if the month does."
    if by_day and by_month:
        raise AmbiguousDates(f'The dates "{by_day}" and "{by_month}" have day and month in opposite order. {fix}')
    doubtful = next((cell for cell, (first, second) in pairs.items() if first != second), None)
    if doubtful and not (by_day or by_month):
        raise AmbiguousDates(f'The date "{doubtful}" can be read in two ways, and no other date tells which. {fix}')
    return bool(by_day)


def read_date(cell: str, day_first: bool) -> date | None:
    try:
        if _ISO.match(cell):
            return date.fromisoformat(cell[:10])
        if quarter := _QUARTER.fullmatch(cell):
            return date(int(quarter[1] or quarter[4]), 3 * int(quarter[2] or quarter[3]) - 2, 1)
        if number := _NUMBER.fullmatch(cell):
            if len(number[1]) in _COUNTED_FROM:
                start, per_day = _COUNTED_FROM[len(number[1])]
                return start + timedelta(int(number[1]) // per_day)
            if len(number[1]) == 6:
                return date(int(number[1][:4]), int(number[1][4:]), 1)
            if len(number[1]) in (4, 8, 14):
                return _spelt(number[1], day_first)
            if len(cell) != 7:  # as 03.2024
                return None
            cell = cell.replace(".", "/")
        return _spelt(cell, day_first) if 0 < len(cell) < 60 else None
    except (ValueError, OverflowError):
        return None


def _spelt(cell: str, day_first: bool) -> date | None:
    from dateutil import parser

    numeric = _YEAR_LAST.search(cell)
    day: date = parser.parse(cell, default=_NO_YEAR, dayfirst=bool(numeric) and day_first, ignoretz=True).date()
    # dateutil swaps day and month, or takes another year, rather than fail.
    in_order = not numeric or day.month == int(numeric[3 if day_first else 1])
    return day if day.year != _NO_YEAR.year and in_order else None
