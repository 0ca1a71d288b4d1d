"""The fit stage: the model finds its topics, or scores new texts on them."""

from functools import partial

import numpy as np

from tuitopic.api import Fit
from tuitopic.common.wording import counted
from tuitopic.core.records import FitRecord
from tuitopic.fitting.checked_model import fit_model
from tuitopic.fitting.forecast import PaceForecast, long_fit_notice, require_memory, size_of
from tuitopic.fitting.stage import Batch, Stage, Toolkit
from tuitopic.fitting.topic_count import asked_topics, settle_topics
from tuitopic.topics.fitted import FittedModel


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
            batch.fit = inputs.passages.by_document(fit, batch.corpus.words[inputs.texts])
            stage.summary = counted(len(fit.phi), "topic")

    def transform(self, batch: Batch, fitted: FittedModel) -> None:
        inputs, topics = batch.inputs, fitted.topic_set
        theta = np.zeros((0, len(topics.shown)), dtype=np.float32)
        if len(inputs.texts):
            shape = len(inputs.texts), len(topics.shown)
            theta = self.kit.model.transform(inputs.documents, fitted.model_state, shape)
        batch.fit = Fit(
            inputs.passages.mean(theta, batch.corpus.words[inputs.texts]),
            fitted.phi[: len(topics.shown)],
            fitted.model_state,
            topics.signed,
            min_score=topics.min_score,
            scores_are_confidence=topics.scores_are_confidence,
        )
