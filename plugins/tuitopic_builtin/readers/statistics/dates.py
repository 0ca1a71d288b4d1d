"""SPSS and Stata store a date as a number, and its display format tells the unit.

pyreadstat leaves Stata's weeks, months and quarters as numbers, and gives up at one date beyond the year 9999.
"""

import re
from collections.abc import Callable
from datetime import datetime, timedelta

from tuitopic_builtin.readers.values import plain

Converter = Callable[[float], str]
"""Gives ISO text. Raises OverflowError or ValueError for a number that is no date."""

_SPSS_START, _STATA_START = datetime(1582, 10, 14), datetime(1960, 1, 1)
_SPSS_DATE = re.compile(r"([AEJS]?DATE|DATETIME|YMDHMS|QYR|MOYR|WKYR)[\d.]*")
_SPSS_DURATION = re.compile(r"[DM]?TIME[\d.]*")
_STATA_UNIT = re.compile(r"%-?(?:t([cCdwmqh])|d)")
_MONTHS_IN = {"m": 1, "q": 3, "h": 6}
_STATA_WEEKS = 52  # in every year: the last one is longer


def spss_converter(display_format: str) -> Converter | None:
    if _SPSS_DATE.fullmatch(display_format):
        return lambda seconds: _iso(_SPSS_START + timedelta(seconds=round(seconds)))
    return _duration if _SPSS_DURATION.fullmatch(display_format) else None


def stata_converter(display_format: str) -> Converter | None:
    found = _STATA_UNIT.match(display_format)
    if not found:
        return None
    unit = (found[1] or "d").lower()
    return lambda count: _iso(_stata_date(count, unit))


def _stata_date(count: float, unit: str) -> datetime:
    if unit == "c":
        return _STATA_START + timedelta(seconds=round(count / 1000))
    if unit == "d":
        return _STATA_START + timedelta(days=count // 1)
    if unit == "w":
        years, weeks = divmod(int(count), _STATA_WEEKS)
        return datetime(_STATA_START.year + years, 1, 1) + timedelta(weeks=weeks)
    years, months = divmod(int(count) * _MONTHS_IN[unit], 12)
    return datetime(_STATA_START.year + years, months + 1, 1)


def _iso(moment: datetime) -> str:
    return str(plain(moment))


def _duration(seconds: float) -> str:
    minutes, rest = divmod(round(abs(seconds)), 60)
    sign = "-" if seconds < 0 else ""
    return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{rest:02}"
