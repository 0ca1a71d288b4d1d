"""Scores the metrics, and checks their verdicts."""

import math
from dataclasses import replace

import numpy as np

from tuitopic.api import Context, InputError, MetricPlugin, NotApplicable, Result, Tokens
from tuitopic.common.errors import Failure
from tuitopic.core.events import MetricEvent
from tuitopic.core.records import TOP_TERMS, MetricRecord
from tuitopic.fitting.checked_model import CheckedModel
from tuitopic.fitting.stage import Batch, Toolkit
from tuitopic.settings.registry import ConfiguredPlugin
from tuitopic.topics.describing import assignments_of
from tuitopic.topics.fitted import FittedModel
from tuitopic.topics.results import Results


def score_fit(kit: Toolkit, batch: Batch, fitted: FittedModel) -> None:
    """A metric that fails does not keep the others from being scored."""
    result, errors = _result_of(kit.model, batch, fitted), list[Exception]()
    with kit.log.stage("score"):
        for settings in kit.settings.metrics:
            metric = kit.registry.configured(MetricPlugin, settings, kit.workspace.folder)
            try:
                verdict = score_metric(metric, result, kit.context("metrics", metric))
            except (Failure, InputError) as error:
                errors.append(error)
                continue
            fitted.record.metrics[settings.name] = verdict
            kit.log.emit(MetricEvent(name=settings.name, metric=verdict))
    for later_error in errors[1:]:
        kit.log.warn(str(later_error))
    if errors:
        raise errors[0]


def _result_of(model: CheckedModel, batch: Batch, fitted: FittedModel) -> Result:
    inputs, fit, language = batch.inputs, batch.fit, fitted.preprocessing.language

    def perplexity() -> float:
        with model.plugin.blamed():
            return model.model.perplexity(inputs.some(~inputs.training), fit.state)

    top_terms = [topic.positive.terms[:TOP_TERMS] for topic in fitted.topic_set.shown]
    result = Result(
        top_terms, fit.theta, assignments_of(fit), inputs.labels, inputs.vocabulary.tokens, language=language
    )
    return result if inputs.training.all() else replace(result, held_out=inputs.held_out, perplexity=perplexity)


def edited_result(results: Results, tokens: Tokens) -> Result:
    """The shown topics, numbered from 0. An edited model gives words no probabilities."""
    fitted, shown, rows = results.fitted, results.topic_set.shown, results.fitted.skips == 0
    ids = [topic.id for topic in shown]
    numbers = np.full(len(results.topic_set.topics) + 1, -1, dtype=np.int32)
    numbers[ids] = np.arange(len(ids))
    labels, held_out = (None if values is None else values[rows] for values in (fitted.labels, fitted.held_out))

    def perplexity() -> float:
        raise NotApplicable("Edited topics have no perplexity.")

    return Result(
        [topic.positive.terms[:TOP_TERMS] for topic in shown],
        results.theta[rows][:, ids],
        numbers[results.assignments[rows]],
        labels,
        tokens,
        held_out,
        None if held_out is None else perplexity,
        fitted.preprocessing.language,
    )


def score_metric(metric: ConfiguredPlugin[MetricPlugin], result: Result, context: Context) -> MetricRecord:
    plugin = metric.plugin
    record = MetricRecord(
        value=None, summary=plugin.summary, higher_is_better=plugin.higher_is_better, measures=plugin.measures
    )
    try:
        with metric.blamed():
            score = metric.create().score(result, context)
            record.value, record.note = float(score.value), str(score.note)
            if score.per_topic is not None:
                record.per_topic = [
                    None if value is None or not math.isfinite(value) else float(value) for value in score.per_topic
                ]
    except NotApplicable as reason:
        record.note = str(reason)
        return record
    if not math.isfinite(record.value):
        raise metric.fault(f"returned {record.value}.")
    if record.per_topic is not None and len(record.per_topic) != len(result.top_terms):
        raise metric.fault(f"scored {len(record.per_topic)} topics, of {len(result.top_terms)}.")
    return record
