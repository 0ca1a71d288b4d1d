"""What is understood of the columns, in words for the user to check."""

from tuitopic.api import Table
from tuitopic.common.printable import one_line
from tuitopic.common.wording import counted, shortened
from tuitopic.corpus.columns.cells import commonest
from tuitopic.corpus.columns.column import Column
from tuitopic.corpus.columns.table import Columns
from tuitopic.topics.results import Results

_LISTED_GROUPS, _LONGEST_GROUP = 5, 30
_BEST = {"high": "high is best", "low": "low is best", "unknown": "no end is known to be best"}


def role_of(column: Column, columns: Columns) -> str:
    """Its kind, or its part in the design."""
    if column.name == columns.weight:
        return "weight"
    return "cluster" if column.name in (columns.cluster, columns.respondent) and column.kind != "date" else column.kind


def reading_of(column: Column, columns: Columns) -> str:
    """As "from 1 to 5; high is best"."""
    keys, role, values = column.keys, role_of(column, columns), column.values[column.has_value]
    if not len(values):
        return "unusable" if column.problem else "empty"
    if role == "cluster":
        return f"{counted(len(column.groups), 'value')}; rows that share one are not taken as independent"
    if role == "ignore":
        return "an id or bookkeeping, which is never tested"
    if role == "date":
        days = column.days[column.has_value]
        parts = [f"{days.min()} to {days.max()}"]
    elif role == "weight":
        weights = columns.design().weights[column.has_value]
        parts = [f"{weights.min():.3g} to {weights.max():.3g}, for every share and test"]
    elif column.numbers is None:
        counts = [
            f"{shortened(name, _LONGEST_GROUP)} ({count:,})"
            for name, count in list(column.counts.items())[:_LISTED_GROUPS]
        ]
        parts = [", ".join(counts) + (f", and {more:,} more" if (more := len(column.groups) - len(counts)) else "")]
    elif role == "scale":
        low, high = column.ends or (values.min(), values.max())
        parts = [f"{column.name_of(low)} to {column.name_of(high)}", _BEST[keys.best or "unknown"]]
    else:
        parts = [f"{_rounded(values.min())} to {_rounded(values.max())}"]
        parts += [f"compared in {len(column.groups)} bands"] if keys.bands else []
    parts += [f"missing: {commonest(column.left_out, 3)}"] if column.left_out else []
    return one_line("; ".join(parts))


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def all_doubts(columns: Columns) -> list[str]:
    return [*columns.doubts, *(doubt for column in columns.usable() for doubt in column.named_doubts)]


def columns_table(results: Results) -> Table:
    columns = results.columns
    rows = [
        [
            *(column.name, role_of(column, columns), column.keys.wording, reading_of(column, columns)),
            *(int(column.has_value.sum()), " ".join(column.doubts) or None),
        ]
        for column in columns.all()
    ]
    return Table(["column", "kind", "wording", "reading", "rows", "to_check"], rows)
