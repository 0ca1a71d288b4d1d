"""Draws series of points, joined by dotted lines, between two scaled axes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from string import ascii_uppercase

from rich.text import Text

from tuitopic.common.printable import one_line
from tuitopic.views.styles import FAINT

MOST_LINES = len(ascii_uppercase)
_COLOURS = ("cyan", "magenta", "green", "yellow", "blue", "red", "default")
_BRAILLE, _DOTS = 0x2800, ((1, 8), (2, 16), (4, 32), (64, 128))
_AXIS = 8


@dataclass(frozen=True)
class Line:
    label: str
    points: Sequence[tuple[float, float]]


def _mark(number: int) -> tuple[str, str]:
    return ascii_uppercase[number], _COLOURS[number % len(_COLOURS)]


def legend(lines: Sequence[Line]) -> Text:
    marks = (_mark(number) for number in range(len(lines)))
    parts = [
        Text.assemble((letter, f"bold {colour}"), "\N{NO-BREAK SPACE}", one_line(line.label))
        for line, (letter, colour) in zip(lines, marks, strict=True)
    ]
    return Text("   ").join([*parts, Text("✱\N{NO-BREAK SPACE}several", FAINT)] if len(parts) > 1 else parts)


class _Scale:
    def __init__(self, values: Sequence[float], cells: int) -> None:
        self.low, self._span, self._last = min(values), max(values) - min(values), cells - 1
        self._digits = max(0, min(4, 2 - math.floor(math.log10(self._span * 2)))) if self._span else 3

    def place(self, value: float) -> float:
        return (value - self.low) / self._span * self._last if self._span else self._last // 2

    def value(self, share: float) -> float:
        return self.low + share * self._span

    def text(self, value: float) -> str:
        return str(value) if isinstance(value, int) else f"{value:.{self._digits}f}"


def chart(lines: Sequence[Line], width: int, height: int) -> list[Text]:
    """Whole numbers across get a tick each. A letter marks each point, so that no colour is needed."""
    columns, rows = max(width - _AXIS - 3, 10), max(height - 2, 3)
    xs, ys = ([point[axis] for line in lines for point in line.points] for axis in (0, 1))
    across, up = _Scale(xs, columns), _Scale(ys, rows)
    cells: dict[tuple[int, int], tuple[str, str]] = {}
    for number, line in enumerate(lines):
        for start, end in pairwise((across.place(x), rows - 1 - up.place(y)) for x, y in line.points):
            _join(cells, start, end, _mark(number)[1])
    marks: dict[tuple[int, int], tuple[str, str]] = {}
    for number, line in enumerate(lines):
        letter, colour = _mark(number)
        for place in {(round(across.place(x)), rows - 1 - round(up.place(y))) for x, y in line.points}:
            marks[place] = ("✱", "bold") if place in marks else (letter, f"bold {colour}")
    cells |= marks
    ticks = {rows - 1 - round(up.place(value)): up.text(value) for value in (up.value(n / 2) for n in range(3))}
    drawn = [
        Text.assemble(
            (f"{ticks.get(row, ''):>{_AXIS - 2}} {'┤' if row in ticks else '│'}", FAINT),
            *(cells.get((column, row), " ") for column in range(columns)),
        )
        for row in range(rows)
    ]
    rule, names = ["─"] * columns, ""
    whole = all(isinstance(x, int) for x in xs)
    for value in sorted(set(xs) if whole else {across.value(n / 4) for n in range(5)}):
        column, name = round(across.place(value)), across.text(value)
        if (left := _AXIS + column - len(name) // 2) > len(names):
            rule[column], names = "┬", names.ljust(left) + name
    return [*drawn, Text("└".rjust(_AXIS) + "".join(rule), FAINT), Text(names, FAINT)]


def _join(
    cells: dict[tuple[int, int], tuple[str, str]], start: tuple[float, float], end: tuple[float, float], colour: str
) -> None:
    """With braille dots, of which a cell has two across and four down."""
    steps = math.ceil(max(abs(end[0] - start[0]), 2 * abs(end[1] - start[1])))
    for step in range(1, steps):
        x, y = (first + (last - first) * step / steps + 0.5 for first, last in zip(start, end, strict=True))
        earlier = ord(cells.get((int(x), int(y)), (chr(_BRAILLE),))[0])
        cells[int(x), int(y)] = chr(earlier | _DOTS[int(y % 1 * 4)][int(x % 1 * 2)]), colour
