"""From a batch that has been through the stages to a fitted model, or to the scores of new rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from tuitopic import api
from tuitopic.api import Array
from tuitopic.core.records import FitRecord, PluginRecord, TopicSet
from tuitopic.fitting.stage import Batch, Toolkit
from tuitopic.fitting.stages.codes import describe_codes, warn_of_unused_codes, with_heading_columns
from tuitopic.fitting.structure import judge_structure
from tuitopic.fitting.versions import package_versions
from tuitopic.settings.registry import Registered
from tuitopic.topics.describing import assignments_of, count_mentions, describe_headings, describe_topics, heading_count
from tuitopic.topics.fitted import FittedModel
from tuitopic.topics.outliers import outlier_note, outlier_terms
from tuitopic.topics.passage_scores import PassageScores
from tuitopic.topics.placement import NewRows, NewTexts
from tuitopic.topics.results import Results
from tuitopic.topics.word_shares import note_shares


def fitted_model(kit: Toolkit, batch: Batch, record: FitRecord) -> FittedModel:
    corpus, inputs = batch.corpus, batch.inputs
    fit = with_heading_columns(batch.fit, heading_count(batch.fit) + len(batch.book.headings))
    topic_set = describe_topics(fit, inputs.documents.terms, inputs.passages.rows, inputs.passages.total(inputs.keys))
    topic_set.clustered, topic_set.by_words = batch.is_clustered, batch.by_words
    topic_set.passages = 0 if batch.spans is None else len(batch.spans)
    describe_headings(topic_set, batch.fit)
    describe_codes(topic_set, batch.book)
    members = inputs.by_row(assignments_of(fit), -1)
    if batch.mentions is not None:
        count_mentions(topic_set, batch.mentions, members)
    warn_of_unused_codes(topic_set, kit.context("coding"))
    judge_structure(topic_set, inputs, kit.context("model"))
    fitted = FittedModel(
        record=record,
        rows=corpus.rows,
        skips=inputs.skips,
        dates=corpus.dates,
        labels=corpus.row_labels,
        classes=corpus.classes,
        held_out=None if inputs.held_out is None else inputs.by_row(inputs.held_out, False),
        text_rows=corpus.text_rows[inputs.texts],
        text_hashes=inputs.keys,
        terms=inputs.vocabulary.terms,
        counts=inputs.counts,
        topic_set=topic_set,
        theta=inputs.by_row(fit.theta, np.nan),
        phi=fit.phi,
        assignments=members,
        outlier_reasons=_explain_outliers(kit, batch, topic_set),
        tables=fit.tables,
        preprocessing=inputs.vocabulary.preprocessing,
        encoder_state=batch.encoder.state if batch.encoder else None,
        model_state=fit.state,
        term_positions=None,
        known=np.isin(np.arange(len(corpus.skips)), list(batch.judged)) if batch.judgements else None,
        spans=batch.spans,
        mentions=batch.mentions,
        tone_direction=batch.tone_direction,
        wording=batch.wording,
        learned=batch.learned,
    )
    if topic_set.by_words:
        note_shares(topic_set, Results(fitted).word_shares)
    return fitted


def _explain_outliers(kit: Toolkit, batch: Batch, topic_set: TopicSet) -> Array | None:
    inputs, members = batch.inputs, assignments_of(batch.fit)
    topic_set.outlier_reasons, reasons = kit.model.why_no_topic(inputs, members, batch.fit.state)
    if reasons is not None:
        is_outlier = inputs.by_row(members < 0, False)[inputs.corpus.text_rows[inputs.texts]]
        topic_set.outlier_terms = outlier_terms(inputs.counts, is_outlier, inputs.documents.terms)
        kit.log.note(outlier_note(topic_set, reasons))
    return reasons


def new_rows(kit: Toolkit, batch: Batch, fitted: FittedModel) -> NewRows:
    inputs = batch.inputs
    fit = replace(batch.fit, assignments=assignments_of(batch.fit))
    fit = with_heading_columns(fit, len(fitted.topic_set.topics) - len(fit.phi))
    theta, members = inputs.by_row(fit.theta, np.nan), inputs.by_row(assignments_of(fit), -1)
    # A run of format 2 that was fitted on passages has one topic for each row, and so have its new rows.
    spans = None if fitted.spans is None else batch.spans
    mentions = None if fitted.mentions is None else batch.mentions
    if fitted.topic_set.clustered:
        rows, twins = _twins(fitted, theta, batch.vectors.rows, inputs.keys)
        members[rows] = fitted.assignments[twins]
    return NewRows(
        NewTexts(fitted, batch.vectors),
        inputs.keys,
        inputs.skips,
        theta,
        members,
        spans,
        mentions,
        *kit.model.why_no_topic(inputs, members[inputs.passages.rows], fitted.model_state),
    )


def _twins(model: FittedModel, theta: Array, text_rows: Array, text_hashes: Array) -> tuple[Array, Array]:
    """The new rows that a clustering model has placed itself, and its own rows for them. They keep their topics."""
    own, new = PassageScores(model.text_rows), PassageScores(text_rows)
    own_rows = dict(zip(own.total(model.text_hashes).tolist(), own.rows.tolist(), strict=True))
    twins = np.array([own_rows.get(key, -1) for key in new.total(text_hashes).tolist()], dtype=np.int64)
    rows, twins = new.rows[twins >= 0], twins[twins >= 0]
    # The same text may have come with another embedding.
    same = np.isclose(theta[rows], model.theta[twins], atol=1e-3, equal_nan=True).all(axis=1)
    return rows[same], twins[same]


def record_plugins(kit: Toolkit, record: FitRecord) -> None:
    """For the methods paragraph, which must not need them to be installed."""
    settings, registry = kit.settings, kit.registry
    used: list[Registered[Any]] = [*kit.used]
    used += [registry.get(api.MetricPlugin, metric.name) for metric in settings.metrics]
    used += [registry.get(api.CleanerPlugin, name) for name in settings.clean]
    if reader := settings.corpus.format:
        used.append(registry.get(api.ReaderPlugin, reader))
    plugins = {(entry.plugin.kind, entry.plugin.name): entry.plugin for entry in used}.values()
    record.plugins = [
        PluginRecord(**{name: getattr(each, name) for name in PluginRecord.model_fields}) for each in plugins
    ]
    record.method = kit.model.describe(settings.model.topics == "auto")
    record.packages = package_versions(*sorted({"tuitopic", *(entry.provider.name for entry in used)}))
