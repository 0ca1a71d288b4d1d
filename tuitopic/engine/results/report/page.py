"""Gathers what the report shows. The template escapes all of it."""

from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from tuitopic.engine.display import metric_text, model_title, share_text, summary_lines
from tuitopic.engine.printable import printable
from tuitopic.engine.results.report.methods import Methods
from tuitopic.engine.results.trends import Trend, default_column, find_trend
from tuitopic.engine.store.damage import reading
from tuitopic.engine.store.records import Pole
from tuitopic.engine.store.rows import ROWS_FILE, Rows
from tuitopic.engine.store.run import TOP_TERMS, Run
from tuitopic.engine.text.cells import row_text

_EXAMPLES, _EXAMPLE_CHARACTERS, _COMPASS_TOPICS = 3, 500, 100


def report_page(run: Run, trend: Trend | None) -> str:
    if trend is None and default_column(run):
        trend = find_trend(run)
    with reading(run.path / ROWS_FILE):
        rows = Rows(run.path)
        topics = [
            {
                "topic": topic,
                "share": share_text(topic.size, run.topic_set.documents),
                "poles": {
                    sign: _pole(run, rows, pole)
                    for sign, pole in (("+", record.positive), ("−", record.negative))
                    if pole.terms or pole.rows
                },
                "points": _trend_points(trend, topic.id) if trend else None,
            }
            for topic, record in zip(run.topics, run.topic_set.shown, strict=True)
        ]

    def asset(name: str) -> str:
        return (files(__package__) / name).read_text(encoding="utf-8")

    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    page = environment.from_string(asset("page.html")).render(
        run=run,
        title=Path(run.manifest.project).stem,
        model=model_title(run),
        summary=summary_lines(run.manifest.corpus),
        topics=topics,
        trend=trend,
        compass=_compass(run),
        methods=Methods(run),
        metric_text=metric_text,
        style=asset("page.css"),
        script=asset("compass.js"),
    )
    return printable(page)


def _pole(run: Run, rows: Rows, pole: Pole) -> dict[str, Any]:
    examples = []
    for row, score in zip(pole.rows[:_EXAMPLES], pole.scores, strict=False):
        text = row_text(rows[row], run.manifest.corpus.text_columns)
        examples.append((row + 1, score, text[:_EXAMPLE_CHARACTERS] + "…" * (len(text) > _EXAMPLE_CHARACTERS)))
    return {"terms": list(zip(pole.terms[:TOP_TERMS], pole.weights, strict=False)), "examples": examples}


def _trend_points(trend: Trend, topic: int) -> list[dict[str, Any]]:
    low, high = trend.intervals
    return [
        {
            "group": group,
            "documents": int(trend.documents[n]),
            "share": share,
            "low": low[n, topic],
            "high": high[n, topic],
        }
        for n, (group, share) in enumerate(zip(trend.groups, trend.shares[:, topic], strict=True))
    ]


def _compass(run: Run) -> dict[str, Any]:
    """Each topic's strongest terms, and those terms' positions on every topic."""
    records = run.topic_set.shown[:_COMPASS_TOPICS]
    ids, column = [record.id for record in records], {term: number for number, term in enumerate(run.terms)}
    terms = dict.fromkeys(term for record in records for term in (*record.positive.terms, *record.negative.terms))
    return {
        "topics": [
            {"name": f"{topic.id} · {topic.name}", "positive": record.positive.terms, "negative": record.negative.terms}
            for topic, record in zip(run.topics, records, strict=False)
        ],
        "positions": [[term, [float(f"{x:.3g}") for x in run.term_positions[column[term], ids]]] for term in terms],
    }
