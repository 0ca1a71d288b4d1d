"""A run's results as tables."""

from collections.abc import Callable, Iterator

import numpy as np

from tuitopic.api import InputError, Table
from tuitopic.engine.edits.plan import describe_edit
from tuitopic.engine.phrases import suggest
from tuitopic.engine.results.cleaned_corpus import cleaned_table
from tuitopic.engine.results.document_table import Counted, document_table, short_floats
from tuitopic.engine.results.trends import Trend, default_column, find_trend
from tuitopic.engine.store.run import TOP_TERMS, Run


def documents_table(run: Run) -> Table:
    members = run.effects.members if run.edits else run.assignments
    flags = {"held_out": run.array("held_out")} if run.has("held_out.npy") else {}
    return document_table(
        run, run.manifest.corpus.columns, run.documents(), run.theta, members, run.array("skips"), **flags
    )


def topics_table(run: Run) -> Table:
    rows = [
        [topic.id, topic.name, topic.size, ", ".join(topic.terms), ", ".join(topic.negative_terms), topic.note]
        for topic in run.topics
    ]
    return Table(["topic", "name", "size", "terms", "negative_terms", "note"], rows)


def weights_table(run: Run) -> Table:
    """The terms that are listed for each topic, one to a row."""
    rows = [
        [record.id, topic.name, sign, rank, term, *short_floats(np.array([weight], dtype=np.float32))]
        for record, topic in zip(run.topic_set.shown, run.topics, strict=True)
        for sign, pole in (("positive", record.positive), ("negative", record.negative))
        for rank, (term, weight) in enumerate(zip(pole.terms[:TOP_TERMS], pole.weights, strict=False), 1)
    ]
    return Table(["topic", "name", "pole", "rank", "term", "weight"], rows)


def terms_table(run: Run) -> Table:
    weights = zip(run.terms, run.phi[run.plan.shown].T, strict=True)
    rows = ([term, *short_floats(row)] for term, row in weights if term not in run.plan.banned)
    return Table(["term", *_topic_columns(run)], rows)


def metrics_table(run: Run) -> Table:
    rows = [[name, metric.value, run.scored_on, metric.note] for name, metric in run.manifest.metrics.items()]
    return Table(["metric", "value", "scored_on", "note"], rows)


def topic_metrics_table(run: Run) -> Table:
    names = [name for name, metric in run.manifest.metrics.items() if metric.per_topic]
    rows = [[topic.id, topic.name, *map(run.topic_metrics(topic.id).get, names), run.scored_on] for topic in run.topics]
    return Table(["topic", "name", *names, "scored_on"], rows)


def edits_table(run: Run) -> Table:
    return Table(["number", "edit"], [[number, describe_edit(edit)] for number, edit in enumerate(run.edits, 1)])


def trends_table(run: Run, trend: Trend | None = None) -> Table:
    trend = trend or find_trend(run)
    figures = np.stack([trend.shares, *trend.intervals], axis=-1).round(6).tolist()
    rows = [
        [topic.id, topic.name, group, int(trend.documents[n]), int(trend.members[n, topic.id]), *figures[n][topic.id]]
        for topic in run.topics
        for n, group in enumerate(trend.groups)
    ]
    return Table(["topic", "name", trend.period or "group", "documents", "in_topic", "share", "low", "high"], rows)


def classes_table(run: Run) -> Table:
    """How many documents of each class each topic has."""
    labels = run.array("labels")
    counts = np.zeros((len(run.classes), len(run.topic_set.topics) + 1), dtype=np.int64)
    np.add.at(counts, (labels[labels >= 0], run.assignments[labels >= 0]), 1)
    rows = [[name, *row] for name, row in zip(run.classes, counts[:, [*run.plan.shown, -1]].tolist(), strict=True)]
    return Table(["class", *_topic_columns(run), "no_topic"], rows)


def matrix_table(run: Run) -> Table:
    """The counts of each scored row, made dense one row at a time."""
    counts = run.state("counts")
    data, indices, starts = counts["data"], counts["indices"], counts["starts"]

    def rows() -> Iterator[list[int]]:
        for position, row in enumerate(run.text_rows.tolist()):
            cells, span = np.zeros(len(run.terms), dtype=np.int64), slice(*starts[position : position + 2])
            cells[indices[span]] = data[span]
            yield [row + 1, *cells.tolist()]

    return Table(["Row", *run.terms], Counted(rows(), len(starts) - 1))  # terms are lower-case, so none has this name


def _topic_columns(run: Run) -> list[str]:
    return [f"topic_{topic}" for topic in run.plan.shown]


def _builders(run: Run) -> dict[str, Callable[[Run], Table]]:
    return {
        "documents": documents_table,
        "topics": topics_table,
        "weights": weights_table,
        "terms": terms_table,
        "metrics": metrics_table,
        "topic_metrics": topic_metrics_table,
        **({"trends": trends_table} if default_column(run) else {}),
        **({"classes": classes_table} if run.classes else {}),
        **({"matrix": matrix_table} if run.has("counts") else {}),
        "cleaned": cleaned_table,
        "edits": edits_table,
    }


def table_names(run: Run) -> list[str]:
    return list({**_builders(run), **run.diagnostics})


def run_table(run: Run, name: str) -> Table:
    if name not in (known := table_names(run)):
        raise InputError(f'This run has no table "{name}".{suggest(name, known)} Allowed: {", ".join(known)}.')
    return _builders(run)[name](run) if name in _builders(run) else run.diagnostics[name]
