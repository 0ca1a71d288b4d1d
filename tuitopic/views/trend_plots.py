"""Draws how common a topic is, with its intervals: columns along time, or a row for each value."""

import math
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.text import Text

from tuitopic.views.bars import cell
from tuitopic.views.styles import FAINT, POSITIVE

if TYPE_CHECKING:
    from tuitopic.analysis.trends import Trend

_BLOCKS = "▁▂▃▄▅▆▇"  # a full block would touch the line above
_AXIS = 6
_POINT = f"bold {POSITIVE}"


def sparkline(trend: "Trend", topic: int, width: int) -> str:
    """To its own scale. Neighbouring groups are pooled where there are more than fit."""
    size = math.ceil(len(trend.groups) / max(width, 1))
    spans = [slice(start, start + size) for start in range(0, len(trend.groups), size)]
    own, totals = trend.shares.share[:, topic], trend.shares.totals
    shares = [own[span] @ totals[span] / totals[span].sum() for span in spans]
    return "".join(_BLOCKS[round(6 * share / (max(shares) or 1))] for share in shares)


def trend_plot(trend: "Trend", topic: int, width: int, height: int) -> list[Text]:
    """Periods that fit side by side take `height` lines. Anything else takes a line for each group."""
    low, high = (bound[:, topic].tolist() for bound in (trend.shares.low, trend.shares.high))
    points = list(zip(low, trend.shares.share[:, topic].tolist(), high, strict=True))
    # A group of a few documents has so wide an interval that it would flatten the rest.
    top = min(max(high), max(2 * max(share for _, share, _ in points), sorted(high)[len(high) // 2]))
    if trend.period and trend.places[-1] < width - _AXIS:
        return _columns(trend, points, top, width - _AXIS, max(height - 2, 3))
    lines = _rows(trend, points, top, width)
    return [lines[group] for group in trend.ranked(topic)]


def _dots(trend: "Trend") -> str:
    return "●" * (len(trend.groups) - 1) + ("○" if trend.partial_until else "●")


def _columns(
    trend: "Trend", points: list[tuple[float, float, float]], top: float, width: int, height: int
) -> list[Text]:
    step = min(width // (trend.places[-1] + 1), 12)
    columns = [place * step + (step - 1) // 2 for place in trend.places]
    levels = [[round(value / top * (height - 1)) for value in point] for point in points]
    lines = []
    for level in reversed(range(height)):
        ticked = level in (0, (height - 1) // 2, height - 1)
        tick = f"{level / (height - 1) * top:4.{int(top < 0.095)}%} ┤"
        line = Text.assemble((tick if ticked else "     │", FAINT))
        for column, (low, share, high), dot in zip(columns, levels, _dots(trend), strict=True):
            if low <= level <= high:
                mark = dot if level == share else "↑" if high > level == height - 1 else "│"
                line.append(" " * (_AXIS + column - len(line))).append(mark, _POINT if level == share else FAINT)
        lines.append(line)
    ticks, names = ["─"] * (columns[-1] + step // 2 + 1), ""
    for column, name in zip(columns, trend.groups, strict=True):
        start = min(_AXIS + column - len(name) // 2, _AXIS + width - len(name))
        if start > len(names) + 1 or not names:
            ticks[column], names = "┬", names.ljust(start) + name
    return [*lines, Text("     └" + "".join(ticks), FAINT), Text(names)]


def _rows(trend: "Trend", points: list[tuple[float, float, float]], top: float, width: int) -> list[Text]:
    digits, totals = int(top < 0.1), [f"of {count:,}" for count in trend.shares.bases.tolist()]
    ranges = [f"{100 * low:.{digits}f}–{100 * high:.{digits}f}" for low, _, high in points]
    range_width, total_width = max(map(len, ranges)), max(map(len, totals))
    name_width = min(max(map(cell_len, trend.groups)), width // 3)
    room = max(width - name_width - range_width - total_width - 11, 5)
    lines = []
    for name, point, interval, total, dot in zip(trend.groups, points, ranges, totals, _dots(trend), strict=True):
        low, share, high = (min(round(value / top * (room - 1)), room - 1) for value in point)
        lines.append(
            Text.assemble(
                cell(name, name_width, right=True),
                (" │" + " " * low + "─" * (share - low), FAINT),
                (dot, _POINT),
                (("─" * (high - share)).ljust(room - 1 - share), FAINT),
                f" {point[1]:5.{digits}%} ",
                (f"{interval:>{range_width}} {total:<{total_width}}", FAINT),
            )
        )
    return lines
