"""Bars and aligned cells, as text."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from tuitopic.common.printable import one_line
from tuitopic.views.styles import FAINT, NEGATIVE, POSITIVE


def cell(text: str, width: int, style: str = "", right: bool = False) -> Text:
    """Users' text on one line, cut or padded to a width."""
    line = Text(one_line(text), style)
    line.truncate(max(width, 1), overflow="ellipsis")
    line.align("right" if right else "left", width)
    return line


def bar(share: float, width: int, leftward: bool = False) -> str:
    """In half cells, and thin enough that bars on neighbouring lines stay apart."""
    halves = max(1, round(2 * width * min(share, 1))) if share > 0 else 0
    whole = "━" * (halves // 2)
    return ("╺" * (halves % 2) + whole).rjust(width) if leftward else (whole + "╸" * (halves % 2)).ljust(width)


def diverging_bars(items: Sequence[tuple[str, float]], width: int, digits: int = 2, right: bool = True) -> list[Text]:
    """A line for each label and value, to one scale. With no negative value, the axis is at the left."""
    if not items:
        return []
    numbers = [f"{value:+.{digits}f}" if min(v for _, v in items) < 0 else f"{value:.{digits}f}" for _, value in items]
    number_width = max(map(len, numbers))
    label_width = min(max(14, *(cell_len(label) for label, _ in items)), width // 2)
    room = max(width - label_width - number_width - 3, 2)
    lowest, highest = min(0, *(value for _, value in items)), max(0, *(value for _, value in items))
    left = min(room - 1, max(1, round(room * lowest / (lowest - highest)))) if lowest else 0
    return [
        Text.assemble(
            cell(label, label_width, right=right),
            " ",
            (bar(value / lowest if value < 0 else 0, left, leftward=True), NEGATIVE),
            ("│", FAINT),
            (bar(value / highest if value > 0 else 0, room - left), POSITIVE),
            (f" {number:>{number_width}}", FAINT),
        )
        for (label, value), number in zip(items, numbers, strict=True)
    ]
