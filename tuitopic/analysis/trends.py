"""How common each topic is, by calendar period or by the values of a column."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from tuitopic.analysis.summaries import SHARES_OVERLAP
from tuitopic.api import Array, InputError
from tuitopic.common.wording import counted
from tuitopic.core.cells import cell_number, cell_text, spelling_groups
from tuitopic.core.wording_vectors import membership
from tuitopic.corpus.columns import find_column
from tuitopic.corpus.text.scales import read_scale
from tuitopic.topics.results import Results

PERIODS = ("day", "week", "month", "quarter", "year", "decade")
_Z = 1.959964
_MOST_PERIODS, _FEWEST_IN_PERIOD = 60, 20
_MOST_VALUES, _MOST_NUMBERS, _BANDS = 2000, 15, 8
_PERIOD_DAYS = dict(zip(PERIODS, (0, 7, 28, 89, 365, 3652), strict=True))


@dataclass(frozen=True)
class Trend:
    """Arrays are groups × topics, with topics by id. A share is of the group's scored documents."""

    by: str
    period: str | None
    groups: list[str]
    places: list[int]
    """For periods, each one's distance from the first, since those with no document are left out."""
    documents: Array
    members: Array
    missing: int
    has_several_codes: bool = False
    partial_until: str = ""
    """Where the last period is not over: the last date."""

    @property
    def has_many_groups(self) -> bool:
        return not self.period and len(self.groups) > _MOST_NUMBERS

    def ranked(self, topic: int) -> list[int]:
        """The groups in their own order or, if they are many, from the one that surely has most of the topic."""
        order = np.argsort(-self.intervals[0][:, topic], kind="stable")
        return order.tolist() if self.has_many_groups else list(range(len(self.groups)))

    @property
    def shares(self) -> Array:
        return np.asarray(self.members / self.documents[:, None])

    @cached_property
    def intervals(self) -> tuple[Array, Array]:
        """Wilson's 95% score interval."""
        n, p = self.documents[:, None], self.shares
        centre, half = p + _Z**2 / (2 * n), _Z * np.sqrt(p * (1 - p) / n + _Z**2 / (4 * n**2))
        low, high = (np.clip((centre + sign * half) / (1 + _Z**2 / n), 0, 1) for sign in (-1, 1))
        return np.minimum(low, p), np.maximum(high, p)

    @property
    def caption(self) -> str:
        left_out = f" This leaves out {counted(self.missing, 'document')} with no {'date' if self.period else 'value'}."
        remarks = (left_out if self.missing else "") + (f" {SHARES_OVERLAP}" if self.has_several_codes else "")
        if self.partial_until:
            remarks += f" The last {self.period} (○) is incomplete: its data ends on {self.partial_until}."
        return f"Share of documents by {self.period or self.by}, with 95% intervals.{remarks}"


def default_column(results: Results) -> str | None:
    roles = results.record.corpus.roles
    return roles.get("date") or roles.get("label")


def trend_columns(results: Results) -> list[str]:
    corpus = results.record.corpus
    first = [corpus.roles[role] for role in ("date", "label") if role in corpus.roles]
    names = [name for name in dict.fromkeys([*first, *corpus.columns]) if name not in corpus.text_columns]
    return sorted(names, key=lambda name: name == corpus.roles.get("id"))


def find_trend(results: Results, by: str | None = None, period: str | None = None) -> Trend:
    """With neither, by the date or else by the label. With no period, dates get one that suits them."""
    corpus, scored = results.record.corpus, np.flatnonzero(results.fitted.skips == 0)
    date = corpus.roles.get("date")
    column = find_column(by, corpus.columns, "--by") if by else default_column(results)
    if period and (date is None or column != date):
        fix = f'Leave out --by, or use --by "{date}".' if date else "Name one as corpus.date, and fit again."
        raise InputError(f"--period needs the run's date column. {fix}")
    if column is None:
        raise InputError(f"This run has no date or label. Name a column with --by: {', '.join(corpus.columns)}.")
    places, partial_until = list[int](), ""
    if column == date and results.fitted.dates is not None:
        days = results.fitted.dates[scored]
        known = ~np.isnat(days)
        period = period or _suitable_period(days[known])
        numbers, groups = np.unique(_period_numbers(days[known], period), return_inverse=True)
        names, places = [_period_name(n, period) for n in numbers.tolist()], (numbers - numbers[:1]).tolist()
        partial_until = str(days[known].max()) if _is_last_partial(days[known], groups, period) else ""
    else:
        cells = [cell_text(row.get(column)) for row in results.fitted.rows]
        known = np.array([bool(cells[row]) for row in scored])
        names, groups = value_groups([cells[row] for row in scored[known]])
    if not names:
        raise InputError(f'No scored document has a value in "{column}". Choose another column.')
    members = (membership(groups, len(names)) @ results.coding[scored[known]]).toarray().astype(np.int64)
    members[:, list(results.outline.hidden)] = 0
    sizes, overlap = np.bincount(groups, minlength=len(names)), bool(results.topic_set.further_codes)
    return Trend(column, period, names, places, sizes, members, int(np.sum(~known)), overlap, partial_until)


def _period_numbers(days: Array, period: str) -> Array:
    if period in ("day", "week"):  # 1970 began three days after a Monday
        return np.asarray(days.astype(np.int64) if period == "day" else (days.astype(np.int64) + 3) // 7)
    months = days.astype("datetime64[M]").astype(np.int64)
    return np.asarray(months // {"month": 1, "quarter": 3, "year": 12, "decade": 120}[period])


def _is_last_partial(days: Array, groups: Array, period: str) -> bool:
    """Whether it stops sooner than the others do. A yearly survey that is always in March has no partial year."""
    if period == "day" or not len(days):
        return False
    lasts = np.array([days[groups == group].max() for group in range(max(0, groups.max() - 12), groups.max() + 1)])
    later = lasts[:, None] + np.arange(_PERIOD_DAYS[period] + 4)
    days_left = np.sum(_period_numbers(later, period) == _period_numbers(lasts, period)[:, None], axis=1) - 1
    usual = np.median(days_left[:-1]) if len(lasts) > 1 else 0
    return bool(days_left[-1] - usual > _PERIOD_DAYS[period] / 8)


def _period_name(number: int, period: str) -> str:
    match period:
        case "day":
            return str(np.datetime64(number, "D"))
        case "week":
            year, week, _ = np.datetime64(7 * number, "D").item().isocalendar()
            return f"{year}-W{week:02}"
        case "month":
            return str(np.datetime64(number, "M"))
        case "quarter":
            return f"{1970 + number // 4}-Q{number % 4 + 1}"
    return f"{1970 + number}" if period == "year" else f"{1970 + 10 * number}s"


def _suitable_period(days: Array) -> str:
    """The finest with few enough periods and enough documents in each, unless a coarser one tells as much."""
    counts = {period: len(np.unique(_period_numbers(days, period))) for period in PERIODS}
    most = min(_MOST_PERIODS, max(4, len(days) // _FEWEST_IN_PERIOD))
    finest = max((count for count in counts.values() if count <= most), default=counts["decade"])
    if finest == 1:
        finest = min((count for count in counts.values() if count > 1), default=1)
    # Two dates a day apart may also lie in two decades.
    span = int(np.ptp(days).astype(np.int64)) if len(days) else 0
    alike = [period for period in PERIODS if counts[period] == finest]
    return next((period for period in reversed(alike) if _PERIOD_DAYS[period] * (finest - 1) <= span), alike[0])


def date_groups(days: Array, most: int) -> tuple[list[str], Array]:
    """By the finest period of which there are no more than so many."""
    period = next((period for period in PERIODS if len(np.unique(_period_numbers(days, period))) <= most), PERIODS[-1])
    numbers, groups = np.unique(_period_numbers(days, period), return_inverse=True)
    return [_period_name(number, period) for number in numbers.tolist()], groups


def value_groups(cells: Sequence[str], most: int = _MOST_VALUES) -> tuple[list[str], Array]:
    """Numbers and ratings come in order, and many numbers in bands. Other values come by frequency."""
    counts = Counter(cells)
    numbers = {cell: number for cell in counts if (number := cell_number(cell)) is not None}
    if cells and len(numbers) == len(counts):
        values = np.array([numbers[cell] for cell in cells])
        starts = np.unique(values)
        if len(starts) > _MOST_NUMBERS:
            starts = np.unique(np.quantile(values, np.arange(_BANDS) / _BANDS, method="lower"))
        ends = [values[values < later].max() for _, later in pairwise([*starts, np.inf])]
        names = [f"{a:.10g}" if a == b else f"{a:.10g} to {b:.10g}" for a, b in zip(starts, ends, strict=True)]
        return names, np.searchsorted(starts, values, side="right") - 1
    groups = spelling_groups(counts)
    with suppress(InputError):  # ratings on two scales have no order
        if len(groups) <= _MOST_NUMBERS and (scale := read_scale("", counts)):
            groups.sort(key=lambda spellings: scale.numbers.get(spellings[0], np.inf))
    position = {cell: min(number, most) for number, spellings in enumerate(groups) for cell in spellings}
    rest = [f"({len(groups) - most:,} other values)"] if len(groups) > most else []
    names = [spellings[0] for spellings in groups[:most]]
    return names + rest, np.array([position[cell] for cell in cells], dtype=np.int64)
