"""Lays out labelled points on a grid of characters, so that no label touches another."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.text import Text

from tuitopic.views.styles import FAINT


@dataclass(frozen=True)
class Point:
    label: str
    x: float
    y: float
    style: str = ""
    mark: str = "·"


@dataclass(frozen=True)
class Placed:
    line: int
    column: int
    text: str
    style: str


def _scale(values: Sequence[float], cells: int) -> tuple[float, float]:
    """The cell of zero, and the cells for each unit."""
    lowest, highest = min(0, *values), max(0, *values)
    unit = (cells - 1) / (highest - lowest) if highest > lowest else 0
    return -lowest * unit, unit


def place(points: Sequence[Point], width: int, height: int) -> tuple[list[Placed], tuple[int, int]]:
    """Earlier points win. Returns the labels that fit, and the column and line of the origin."""
    x_zero, x_unit = _scale([point.x for point in points] or [0], width)
    y_zero, y_unit = _scale([-point.y for point in points] or [0], height)
    taken: list[set[int]] = [set() for _ in range(height)]
    placed = []
    for point in points:
        column, line = round(x_zero + point.x * x_unit), round(y_zero - point.y * y_unit)
        length = cell_len(point.label) + 1
        sides = [(column, point.mark + point.label), (column - length + 1, point.label + point.mark)]
        spots = ((y, *side) for y in (line, line - 1, line + 1) for side in sides if 0 <= y < height)
        for y, start, text in spots:
            if 0 <= start <= width - length and taken[y].isdisjoint(range(start - 1, start + length + 1)):
                taken[y].update(range(start, start + length))
                placed.append(Placed(y, start, text, point.style))
                break
    return placed, (round(x_zero), round(y_zero))


def scatter(points: Sequence[Point], width: int, height: int) -> list[Text]:
    placed, (axis_column, axis_line) = place(points, width, height)
    lines = []
    for y in range(height):
        fill, crossing = ("─", "┼") if y == axis_line else (" ", "│")
        background = fill * axis_column + crossing + fill * (width - axis_column - 1)
        line, column = Text(), 0
        for label in sorted((label for label in placed if label.line == y), key=lambda label: label.column):
            line.append(background[column : label.column], FAINT).append(label.text, label.style)
            column = label.column + cell_len(label.text)
        lines.append(line.append(background[column:], FAINT))
    return lines
