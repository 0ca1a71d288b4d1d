"""Pieces of messages: counts, times, numbers and spelling hints."""

import difflib
import shlex
import sys
from collections.abc import Iterable, Sequence

from tuitopic.common.printable import one_line


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence with the nearest spelling, or nothing."""
    spellings = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(word.casefold(), spellings, n=1)
    return f' Did you mean "{spellings[nearest[0]]}"?' if nearest else ""


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def listed(items: Sequence[str]) -> str:
    """As "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def capitalized(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def shortened(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[:characters]}…"


def install_command(extra: str) -> str:
    return f"{shlex.quote(sys.executable)} -m pip install 'tuitopic[{extra}]'"


def rows_have(count: int) -> str:
    return "1 row has" if count == 1 else f"{count:,} rows have"


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else clock(seconds)


def rough_time(seconds: float) -> str:
    minutes = max(1, round(seconds / 60))
    if minutes >= 90:
        return f"about {counted(round(minutes / 60), 'hour')}"
    return f"about {counted(minutes if minutes < 15 else 5 * round(minutes / 5), 'minute')}"


def metric_text(value: float | None) -> str:
    return "n/a" if value is None else f"{value:,.{3 if abs(value) < 100 else 0}f}"


def number_text(value: object) -> str:
    """A cell of a diagnostic table."""
    if value is None or isinstance(value, float):
        return "n/a" if value is None else f"{value:,.{3 if abs(value) < 1000 else 1}f}"
    return one_line(f"{value:,}" if isinstance(value, int) else str(value))


def share_text(size: int, total: int) -> str:
    return percent_text(size / max(total, 1))


def percent_text(share: float) -> str:
    return "<1%" if 0 < share <= 0.005 else f"{share:.0%}"
