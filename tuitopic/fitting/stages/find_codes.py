"""The code stage: applies the codebook's rules to the model's draft, and learns from the texts that came coded."""

from dataclasses import replace

import numpy as np

from tuitopic.coding import format_2
from tuitopic.coding.coded import Coded
from tuitopic.coding.learner import Lessons, Task, recode, teach
from tuitopic.coding.mentions import coding_matrix, confidences, first_topics
from tuitopic.coding.rules import with_catch_all, with_word_rules, word_rules
from tuitopic.common.wording import counted
from tuitopic.core.records import FitRecord
from tuitopic.core.wording_vectors import distinctive_terms
from tuitopic.fitting.stage import Batch, Stage
from tuitopic.topics.describing import assignments_of
from tuitopic.topics.fitted import FittedModel
from tuitopic.topics.placement import Placement


class FindCodes(Stage):
    def fit(self, batch: Batch, record: FitRecord) -> None:
        book = batch.book
        if len(batch.fit.phi) < len(book.codes):
            found = counted(len(batch.fit.phi), "topic")
            raise self.kit.model.plugin.fault(f"returned {found} for {len(book.codes):,} codes.")
        if book.codes:
            with self.log.stage("code"):
                draft = _draft(batch)
                coded = self._with_rules(batch, draft)
                coded = self._learned(batch, coded) if batch.judgements else coded
                _keep(batch, coded)
                if coded is not draft:
                    _find_terms(batch, coded)

    def transform(self, batch: Batch, fitted: FittedModel) -> None:
        if not (fitted.topic_set.has_codes and len(batch.inputs.texts)):
            return
        if fitted.wording is None:
            return _keep(batch, format_2.recode(fitted.learned, _draft(batch), batch.vectors, batch.by_words))
        coded = self._with_rules(batch, _draft(batch))
        _keep(batch, coded if fitted.learned is None else recode(fitted.learned, coded, batch.vectors))

    def _with_rules(self, batch: Batch, draft: Coded) -> Coded:
        codes = dict(enumerate(batch.book.codes))
        coded = with_word_rules(draft, word_rules(codes), batch.vectors, self.settings.allows_several_topics)
        return with_catch_all(coded, codes, batch.inputs.passages.rows)

    def _learned(self, batch: Batch, draft: Coded) -> Coded:
        judged, width = batch.judged, draft.theta.shape[1]
        has_code = np.array([np.isin(np.arange(width), topics) for topics in judged.values()])
        lessons = Lessons(np.array(list(judged)), has_code, np.tile(np.arange(width) < batch.topics, (len(judged), 1)))
        rules = word_rules(dict(enumerate(batch.book.codes)))
        allows_several = self.settings.allows_several_topics and bool(batch.cutting or has_code.sum(axis=1).max() > 1)
        task = Task(list(range(width)), [], [], rules, allows_several, batch.by_words, False)
        batch.learned, coded = teach(task, draft, batch.vectors, lessons, batch.wording)
        placement = Placement(coded.theta, coded.members, batch.inputs.skips == 0, mentions=coded.mentions)
        for judgement in batch.judgements:
            placement.judge(judgement.rows, judgement.topics)
        return Coded(coded.theta, placement.members, coded.spans, placement.mentions)


def _draft(batch: Batch) -> Coded:
    fit, inputs = batch.fit, batch.inputs
    scores = inputs.by_row(confidences(fit.theta, fit.scores_are_confidence), 0)
    return Coded(scores, inputs.by_row(assignments_of(fit), -1), batch.spans, batch.mentions)


def _keep(batch: Batch, coded: Coded) -> None:
    rows, batch.spans, batch.mentions = batch.inputs.passages.rows, coded.spans, coded.mentions
    batch.fit = replace(batch.fit, theta=coded.theta[rows], assignments=coded.members[rows], scores_are_confidence=True)
    batch.is_clustered = True


def _find_terms(batch: Batch, coded: Coded) -> None:
    """The model's own are those of its draft."""
    phi, texts = np.zeros_like(batch.fit.phi), batch.vectors
    has_code, counts = coding_matrix(coded.members, coded.mentions, len(phi)), batch.inputs.counts
    for topic in range(len(phi)):
        is_member = has_code[:, [topic]].toarray()[texts.rows, 0] > 0
        if coded.spans is not None and (earned := is_member & (first_topics(coded.spans) == topic)).any():
            is_member = earned
        phi[topic] = distinctive_terms(counts, is_member, [])
    batch.fit = replace(batch.fit, phi=phi)
