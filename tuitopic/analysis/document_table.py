"""The tables with one row for each input row: the user's columns, then ours."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

import numpy as np

from tuitopic.api import Array, Row, Table
from tuitopic.core.records import HIDDEN, SKIP_REASONS
from tuitopic.core.results import Results
from tuitopic.core.text.cells import row_text


@dataclass(frozen=True)
class SizedRows:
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
    results: Results,
    theirs: Sequence[str],
    rows: Iterable[Row],
    theta: Array,
    members: Array,
    skips: Array,
    **flags: Array,
) -> Table:
    """`members` may name hidden topics. Each of `flags` is a last column of booleans."""
    names = {topic.id: topic.name for topic in results.topics}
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

    return Table([*theirs, *ours], SizedRows((line(number, row) for number, row in enumerate(rows)), len(skips)))


_BATCH = 5000


def cleaned_table(results: Results) -> Table:
    """The input's columns, then each text as those of its words that are in the vocabulary."""
    from tuitopic.core.stages.terms import final_tokens  # which loads scipy

    corpus, terms, skips = results.record.corpus, set(results.fitted.terms), results.fitted.skips
    name = "cleaned"
    while name in map(str.casefold, corpus.columns):
        name = f"tuitopic_{name}"

    def lines() -> Iterator[list[Any]]:
        rows = zip(results.fitted.rows, skips.tolist(), strict=True)
        while batch := list(islice(rows, _BATCH)):
            texts = ["" if skip else row_text(row, corpus.text_columns) for row, skip in batch]
            tokens, _ = final_tokens(texts, results.fitted.preprocessing)
            words = np.array([word if word in terms else "" for word in tokens.words], dtype=object)
            for (row, _), (start, stop) in zip(batch, pairwise(tokens.offsets.tolist()), strict=True):
                yield [*map(row.get, corpus.columns), " ".join(filter(None, words[tokens.ids[start:stop]]))]

    return Table([*corpus.columns, name], SizedRows(lines(), len(skips)))
