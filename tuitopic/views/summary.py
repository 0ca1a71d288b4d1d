"""A run as `--json` prints it."""

from dataclasses import asdict
from typing import Any

from tuitopic.analysis.estimates.sizes import sizes_of
from tuitopic.store.run import StoredRun
from tuitopic.topics.negative_terms import negative_label
from tuitopic.topics.results import Results, Topic


def run_summary(run: StoredRun) -> dict[str, Any]:
    manifest, results = run.manifest, run.results
    topics = results.topics if run.has_results else []
    shares = sizes_of(results).shares if run.has_results else {}
    return {
        "id": run.id,
        "path": str(run.path),
        "status": run.status,
        **({"error": run.error} if run.error else {}),
        "model": manifest.settings.model.name,
        "settings": manifest.resolved_settings(),
        "documents": manifest.corpus.rows,
        "skipped": manifest.skipped,
        "vocabulary": manifest.vocabulary,
        "outliers": results.topic_set.outliers if run.has_results else 0,
        "topics": [_topic_summary(topic, results) | {"share": round(shares[topic.id], 6)} for topic in topics],
        "headings": [
            {"id": topic.id, "name": topic.name, "share": round(shares[topic.id], 6)}
            for topic in (results.topics_and_headings[len(topics) :] if run.has_results else ())
        ],
        "passages": results.topic_set.passages if run.has_results else 0,
        "edits": list(map(str, results.decisions)),
        "metrics": results.metric_values,
        "metrics_for": "edited" if results.is_rescored else "fit",
        "tables": list(results.fitted.tables) if run.has_results else [],
        "warnings": manifest.warnings,
        "remarks": manifest.remarks,
        "seconds": manifest.seconds,
    }


def _topic_summary(topic: Topic, results: Results) -> dict[str, Any]:
    record = results.topic_set.topics[topic.id]
    label = negative_label(record, results.topic_set)
    return asdict(topic) | {
        "negative_label": label,
        "tightness": record.tightness,
        "stability": record.stability,
        "shaky": results.topic_set.is_shaky(topic.id),
        "heading": record.group,
        "metrics": results.topic_metrics(topic.id),
    }
