"""Scores a run's metrics again after an edit."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from tuitopic.api import MetricPlugin
from tuitopic.core.cells import cleaned_text
from tuitopic.core.context import StageContext
from tuitopic.core.fit_log import FitLog
from tuitopic.core.hashing import hash_texts
from tuitopic.core.records import NO_TERM, NON_ANSWER, EditedMetrics, MetricRecord
from tuitopic.corpus.cutting import cut_texts, passage_texts
from tuitopic.fitting.scoring import edited_result, score_metric
from tuitopic.fitting.vocabulary import cached_tokens, preprocessor_of
from tuitopic.operations.scorer import Scorer
from tuitopic.settings.schema import PluginSettings


def edited_metrics(scorer: Scorer) -> EditedMetrics | None:
    """None where the edits change no topic, or there is no metric."""
    results = scorer.results
    if not (results.version and results.record.metrics):
        return None
    return EditedMetrics(edits=results.version, metrics=metrics_of(scorer))


def metrics_of(scorer: Scorer) -> dict[str, MetricRecord]:
    results = scorer.results
    fitted, settings, log = results.fitted, results.record.settings, FitLog()

    def context(version: list[str]) -> StageContext:
        return StageContext(log, scorer.workspace, settings.seed, "metrics", version)

    # The texts of the fit, so that their words and what a metric learned from them are found in the cache.
    rows = compress(fitted.rows, np.isin(fitted.skips, (0, NO_TERM, NON_ANSWER)))
    texts: Sequence[str] = [cleaned_text(row, results.record.corpus.text_columns) for row in rows]
    # A run of format 2 with several codes a text was fitted on whole texts.
    if (cutting := results.record.cutting) and (fitted.topic_set.passages or cutting.words):
        texts = passage_texts(
            texts, cut_texts(texts, hash_texts(texts), cutting, settings.corpus.language, context([]))
        )
    preprocessor = preprocessor_of(fitted.preprocessing)
    result = edited_result(results, cached_tokens(texts, hash_texts(texts), preprocessor, context([]))[0])
    metrics, ids = {}, results.outline.shown
    for table in settings.metrics:
        metric = scorer.registry.configured(MetricPlugin, _vouched(table, scorer), scorer.workspace.folder)
        record = metrics[table.name] = score_metric(metric, result, context(metric.version))
        if record.per_topic is not None:
            by_id = dict(zip(ids, record.per_topic, strict=True))
            record.per_topic = [by_id.get(topic) for topic in range(len(results.outline.successor))]
    return metrics


def _vouched(table: PluginSettings, scorer: Scorer) -> PluginSettings:
    """A metric's options may name a file or allow a download, so a run from elsewhere gets the defaults."""
    return table if scorer.is_vouched_for else PluginSettings(name=table.name)
