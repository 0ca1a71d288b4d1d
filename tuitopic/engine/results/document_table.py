"""The table with one row for each input row: the user's columns, then ours."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tuitopic.api import Array, Row, Table
from tuitopic.engine.store.records import HIDDEN, SKIP_REASONS
from tuitopic.engine.store.run import Run


@dataclass(frozen=True)
class Counted:
    """Rows that are made on demand, but whose number an exporter can ask for before it starts."""

    rows: Iterator[list[Any]]
    count: int

    def __iter__(self) -> Iterator[list[Any]]:
        return self.rows

    def __len__(self) -> int:
        return self.count


def short_floats(values: Array) -> list[float]:
    """Float32 values with the fewest digits that give them back."""
    return [float(str(value)) for value in values]


def document_table(
    run: Run, theirs: Sequence[str], rows: Iterable[Row], theta: Array, members: Array, skips: Array, **flags: Array
) -> Table:
    """`members` may name hidden topics. Each of `flags` is a last column of booleans."""
    names = {topic.id: topic.name for topic in run.topics}
    ids = list(names)
    ours = ["topic", "topic_name", "skip_reason", *(f"topic_{id}" for id in ids), *flags]
    while {name.casefold() for name in theirs} & set(ours):
        ours = [f"tuitopic_{name}" for name in ours]

    def line(number: int, row: Mapping[str, Any]) -> list[Any]:
        topic = int(members[number])
        if skip := skips[number]:
            return [*map(row.get, theirs), None, None, SKIP_REASONS[skip], *[None] * (len(ids) + len(flags))]
        assigned = [topic, names[topic], None] if topic in names else [None, None, HIDDEN if topic >= 0 else None]
        marks = [bool(flag[number]) for flag in flags.values()]
        return [*map(row.get, theirs), *assigned, *short_floats(theta[number, ids]), *marks]

    return Table([*theirs, *ours], Counted((line(number, row) for number, row in enumerate(rows)), len(skips)))
