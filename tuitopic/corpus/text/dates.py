"""Reads a column of dates, in whatever spelling it has.

dateutil reads the spelling. It and pandas swap day and month from row to row, and know no spreadsheet's day number.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, timedelta
from functools import cache
from typing import Any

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
_LAST_YEAR = 2099  # 2401 is a year and a month, or no date at all
_SIX_DIGITS = re.compile(r"\d{6}")
# By `day_first`, the orders that six digits may have, the likeliest first.
_ORDERS = {None: ("ymd", "dmy", "mdy"), True: ("dmy", "ymd"), False: ("mdy", "ymd")}


class AmbiguousDates(InputError):
    """Nothing tells whether the day or the month comes first."""


def read_dates(cells: Sequence[str], day_first: bool | None, warn: Callable[[str], None] = lambda text: None) -> Array:
    """Calendar days as written, with NaT for a cell that is empty or no date. `warn` is told what was assumed."""
    distinct = dict.fromkeys(cells)
    order = is_day_first(distinct) if day_first is None else day_first
    dates = {cell: read_date(cell, order) for cell in distinct}
    if packed := _six_digit_days(distinct, day_first):
        dates |= packed
        example = next(cell for cell, day in packed.items() if day)
        warn(
            f'Dates of six digits can be read in several ways, and "{example}" is taken as {packed[example]}. If the '
            "day comes first, set corpus.day_first = true, or to false if the month does. Or write dates as "
            "2024-12-31."
        )
    if early := next((cell for cell, day in dates.items() if day and _lacks_its_century(cell, day)), None):
        warn(
            f'"{early}" has no century, and is taken as {dates[early]}, since it would otherwise lie in the future. '
            "If that is wrong, write years with four digits."
        )
    days = {cell: np.datetime64(day or "NaT", "D") for cell, day in dates.items()}
    return np.array([days[cell] for cell in cells], dtype="datetime64[D]")


def _lacks_its_century(cell: str, day: date) -> bool:
    return 1900 <= day.year < 2000 and str(day.year) not in cell and not _NUMBER.fullmatch(cell)


def _six_digit_days(cells: Iterable[str], day_first: bool | None) -> dict[str, date | None]:
    """In the one order that reads most of them. Empty if they read as well as months, such as 202401."""
    six = [cell for cell in cells if _SIX_DIGITS.fullmatch(cell)]

    def readable(order: str) -> int:
        return sum(bool(_packed_day(cell, order)) for cell in six)

    best = max(_ORDERS[day_first], key=readable)
    if readable(best) <= sum(bool(_packed_month(cell)) for cell in six):
        return {}
    # Among these, five digits are six that a spreadsheet has taken the leading zero from.
    return {cell: _packed_day(cell.zfill(6), best) for cell in cells if re.fullmatch(r"\d{5,6}", cell)}


def _packed_month(digits: str) -> date | None:
    year, month = int(digits[:4]), int(digits[4:])
    return date(year, month, 1) if 1000 <= year <= _LAST_YEAR and 1 <= month <= 12 else None


def _packed_day(digits: str, order: str) -> date | None:
    parts = {part: int(digits[2 * place : 2 * place + 2]) for place, part in enumerate(order)}
    try:
        return date(_full_year(parts["y"]), parts["m"], parts["d"])
    except ValueError:
        return None


def _full_year(two_digits: int) -> int:
    """Texts were written in the past, so it is next year at the latest."""
    latest = date.today().year + 1
    return latest - (latest - two_digits) % 100


def is_day_first(cells: Iterable[str]) -> bool:
    pairs = {cell: (int(found[1]), int(found[3])) for cell in cells if (found := _YEAR_LAST.search(cell))}
    by_day = next((cell for cell, (first, second) in pairs.items() if first > 12 >= second), None)
    by_month = next((cell for cell, (first, second) in pairs.items() if second > 12 >= first), None)
    fix = "Set corpus.day_first = true if the day comes first, or false if the month does."
    if by_day and by_month:
        raise AmbiguousDates(f'The dates "{by_day}" and "{by_month}" have day and month in opposite order. {fix}')
    doubtful = next((cell for cell, (first, second) in pairs.items() if first != second), None)
    if doubtful and not (by_day or by_month):
        raise AmbiguousDates(
            f'The date "{doubtful}" can be read in two ways, and the other dates do not show which is right. {fix}'
        )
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
                days = (_packed_day(number[1], order) for order in _ORDERS[None])
                return _packed_month(number[1]) or next(filter(None, days), None)
            if len(number[1]) == 4 and int(number[1]) > _LAST_YEAR:
                return None
            if len(number[1]) in (4, 8, 14):
                return _spelt(number[1], day_first)
            if len(cell) != 7:  # as 03.2024
                return None
            cell = cell.replace(".", "/")
        return _spelt(cell, day_first) if 0 < len(cell) < 60 else None
    except (ValueError, OverflowError):
        return None


@cache
def _parser() -> Any:
    from dateutil import parser

    class PastYears(parser.parserinfo):  # type: ignore[misc]
        def convertyear(self, year: int, century_specified: bool = False) -> int:
            return year if century_specified or year >= 100 else _full_year(year)

    return parser.parser(PastYears())


def _spelt(cell: str, day_first: bool) -> date | None:
    numeric = _YEAR_LAST.search(cell)
    day: date = _parser().parse(cell, default=_NO_YEAR, dayfirst=bool(numeric) and day_first, ignoretz=True).date()
    # dateutil swaps day and month, or takes another year, rather than fail.
    in_order = not numeric or day.month == int(numeric[3 if day_first else 1])
    return day if day.year != _NO_YEAR.year and in_order else None
