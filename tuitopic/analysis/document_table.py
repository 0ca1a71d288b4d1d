"""The tables with one row for each input row: the user's columns, then ours."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

import numpy as np

from tuitopic.api import Array, Row, Table
from tuitopic.coding.codebook import CODE_SEPARATOR
from tuitopic.coding.mentions import confidences
from tuitopic.core.cells import cleaned_text
from tuitopic.core.records import CorpusRecord
from tuitopic.topics.results import Results, RowScores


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


def free_names(ours: list[str], theirs: Sequence[str]) -> list[str]:
    """Our columns, all with a prefix if the user has one of their names."""
    while {name.casefold() for name in theirs} & {name.casefold() for name in ours}:
        ours = [f"tuitopic_{name}" for name in ours]
    return ours


def document_table(
    results: Results, corpus: CorpusRecord, rows: Iterable[Row], scores: RowScores, **flags: Array
) -> Table:
    """Each of `flags` is a further column of booleans."""
    theirs, names = corpus.columns, {topic.id: topic.name for topic in results.topics}
    ids, are_confidences = list(names), results.scores_are_confidence
    coding = ["confidence", "codes"] if are_confidences or results.is_coding or results.record.cutting else []
    coding += ["coded_by", "coder"] if results.is_coding else []
    ours = free_names(["topic", "topic_name", "skip_reason", *(f"topic_{id}" for id in ids), *flags, *coding], theirs)

    def coding_cells(number: int, topic: int) -> list[Any]:
        codes = CODE_SEPARATOR.join(names[each.topic] for each in scores.mentions_of(number) if each.topic in names)
        confidence = None
        if topic in names:
            own = confidences(scores.theta[number : number + 1], are_confidences)[0, topic]
            # Until it is learned, a row's own score is diluted by its other passages.
            if results.fitted.topic_set.passages and not results.has_learned:
                own = scores.mention_of(number, topic).score or own
            confidence = 1.0 if scores.is_by_person(number) else round(float(own), 3)
        coder = results.coder(number) if scores.is_by_person(number) else None
        if not coder and number in scores.model_labelled and (trial := results.outline.trial):
            coder = f"{trial.coder} (model-labelled)"
        return [confidence, codes or None, scores.coded_by(number), coder][: len(coding)]

    def our_cells(number: int) -> list[Any]:
        topic = int(scores.members[number])
        cells: list[Any] = (
            [topic, names[topic], None] if topic in names else [None, None, scores.why_no_topic(number) or None]
        )
        if scores.skips[number]:
            return [
                *cells,
                *[None] * len(ids),
                *(bool(flag[number]) or None for flag in flags.values()),
                *[None] * len(coding),
            ]
        cells += [*short_floats(scores.theta[number, ids]), *(bool(flag[number]) for flag in flags.values())]
        return cells + (coding_cells(number, topic) if coding else [])

    lines = ([*map(row.get, theirs), *our_cells(number)] for number, row in enumerate(rows))
    return Table([*theirs, *ours], SizedRows(lines, len(scores.skips)), types=corpus.types)


_BATCH = 5000


def cleaned_table(results: Results) -> Table:
    """The input's columns, then each text as those of its words that are in the vocabulary."""
    from tuitopic.fitting.vocabulary import final_tokens  # which loads scipy

    corpus, terms, skips = results.record.corpus, set(results.fitted.terms), results.fitted.skips
    (name,) = free_names(["cleaned"], corpus.columns)

    def lines() -> Iterator[list[Any]]:
        rows = zip(results.fitted.rows, skips.tolist(), strict=True)
        while batch := list(islice(rows, _BATCH)):
            texts = ["" if skip else cleaned_text(row, corpus.text_columns) for row, skip in batch]
            tokens, _ = final_tokens(texts, results.fitted.preprocessing)
            words = np.array([word if word in terms else "" for word in tokens.words], dtype=object)
            for (row, _), (start, stop) in zip(batch, pairwise(tokens.offsets.tolist()), strict=True):
                yield [*map(row.get, corpus.columns), " ".join(filter(None, words[tokens.ids[start:stop]]))]

    return Table([*corpus.columns, name], SizedRows(lines(), len(skips)), types=corpus.types)
