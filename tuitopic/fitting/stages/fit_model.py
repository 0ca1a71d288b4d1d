"""The fit stage: the model finds its topics, or scores new texts on them."""

from dataclasses import replace
from functools import partial

import numpy as np

from tuitopic.api import Fit
from tuitopic.coding.mentions import passage_mentions
from tuitopic.common.wording import counted
from tuitopic.core.records import FitRecord
from tuitopic.fitting.checked_model import fit_model
from tuitopic.fitting.forecast import PaceForecast, long_fit_notice, require_memory, size_of
from tuitopic.fitting.stage import Batch, Stage, Toolkit
from tuitopic.fitting.topic_count import asked_topics, settle_topics
from tuitopic.fitting.unit import are_short
from tuitopic.topics.describing import assignments_of
from tuitopic.topics.fitted import FittedModel
from tuitopic.topics.passage_scores import by_row, scored_passages


def count_topics(kit: Toolkit, batch: Batch, dimensions: int | None) -> int:
    """The number of topics, once it is clear that the model can find them in these texts with this memory."""
    setting, model, inputs = kit.settings.model.topics, kit.model.plugin.plugin, batch.inputs
    keys, counts = inputs.keys[inputs.training], inputs.vocabulary.counts
    if not (topics := batch.topics):  # an earlier stage may have fixed it
        asked, limit = asked_topics(setting, len(inputs.corpus.classes)), model.limited_by_dimensions
        topics, warning = settle_topics(asked, keys, counts.shape[1], dimensions if limit else None)
        if warning:
            kit.log.warn(warning)
    # A model that chooses its own number is held to the least that it may need.
    fewest = 1 if setting == "auto" else topics
    cost = kit.model.cost(size_of(counts, len(keys), dimensions or 0, fewest))
    require_memory(model.name, cost, counts, fewest, kit.workspace.host.memory())
    if notice := long_fit_notice(model.name, cost):
        kit.log.announce(notice)
    return topics


class FitModel(Stage):
    def fit(self, batch: Batch, record: FitRecord) -> None:
        inputs, plugin = batch.inputs, self.kit.model.plugin
        with self.log.stage("fit") as stage:
            context = self.kit.context("model", plugin)
            context.on_progress = PaceForecast("The fit", "", self.log.announce)
            if batch.previews:
                context.show_preview = partial(batch.previews.while_training, inputs)
            task = inputs.documents, inputs.training, batch.topics, self.settings.model.topics == "auto"
            fit, record.model_seconds = self.kit.workspace.host.call(fit_model, plugin, context, *task)
            context.resolved(topics=len(fit.phi))
            if batch.previews:
                batch.successors = batch.previews.successors(inputs, fit.theta)
            batch.is_clustered, batch.by_words = fit.assignments is not None, self._goes_by_words(batch, fit)
            _from_passages(batch, fit)
            stage.summary = counted(len(fit.phi), "topic")

    def _goes_by_words(self, batch: Batch, fit: Fit) -> bool:
        """A long text touches on most topics, so it would say little to count the texts that have one."""
        if self.settings.coding and self.settings.coding.multiple:
            return False
        if batch.cutting:
            return batch.cutting.words is not None
        mixes_topics = not (fit.signed or batch.is_clustered or fit.scores_are_confidence)
        return mixes_topics and not are_short(batch.corpus)

    def transform(self, batch: Batch, fitted: FittedModel) -> None:
        inputs, topics = batch.inputs, fitted.topic_set
        theta = np.zeros((0, len(topics.shown)), dtype=np.float32)
        if len(inputs.texts):
            shape = len(inputs.texts), len(topics.shown)
            theta = self.kit.model.transform(inputs.documents, fitted.model_state, shape)
        fit = Fit(
            theta,
            fitted.phi[: len(topics.shown)],
            fitted.model_state,
            topics.signed,
            min_score=topics.min_score,
            scores_are_confidence=topics.scores_are_confidence,
        )
        batch.by_words = topics.by_words
        _from_passages(batch, replace(fit, assignments=assignments_of(fit)) if topics.clustered else fit)


def _from_passages(batch: Batch, fit: Fit) -> None:
    """`fit` goes by text."""
    corpus, texts, batch.fit = batch.corpus, batch.inputs.texts, fit
    if corpus.places is not None:
        batch.spans = scored_passages(
            fit, *(each[texts] for each in (corpus.text_rows, corpus.places, corpus.keys, corpus.words))
        )
        batch.mentions = passage_mentions(batch.spans)
        batch.fit = by_row(fit, batch.spans, batch.mentions, batch.by_words)
