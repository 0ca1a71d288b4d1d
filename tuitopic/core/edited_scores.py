"""A model's scores, weights and topics with its edits applied. docs/editing.md gives the rules."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tuitopic.api import Array, Fit
from tuitopic.core.edits import EditSummary
from tuitopic.core.fitted import FittedModel
from tuitopic.core.outliers import outlier_terms
from tuitopic.core.passage_scores import PassageScores
from tuitopic.core.records import Edit, TopicSet
from tuitopic.core.topics import best_topics, describe_topics


class EditedScores:
    def __init__(self, model: FittedModel, edits: Sequence[Edit], summary: EditSummary) -> None:
        self._model, self._edits, self._summary = model, edits, summary
        self._fitted = model.topic_set

    def scores(self, theta: Array) -> Array:
        """For any documents × topics of the fitted model. A topic that was merged away has NaN."""
        # Shares of a document add up. Positions on axes and cosines to centres do not.
        fitted = self._fitted
        combine = np.max if (fitted.signed or fitted.clustered) and not fitted.scores_are_confidence else np.sum
        changes = [edit for edit in self._edits if edit.action in ("flip", "merge")]
        theta = np.array(theta) if changes else theta
        for edit in changes:
            topics = list(dict.fromkeys(edit.topics))
            if edit.action == "flip":
                theta[:, topics] *= -1
            else:
                theta[:, topics[0]] = combine(theta[:, topics], axis=1)
                theta[:, topics[1:]] = np.nan
        return theta

    def best(self, theta: Array) -> Array:
        """For edited scores, each row's topic, which may be a hidden one."""
        return self._best_among(theta, sorted(set(self._summary.successor)), self._fitted.min_score)

    def _best_among(self, theta: Array, ids: list[int], min_score: float | None) -> Array:
        return np.array([*ids, -1], dtype=np.int32)[best_topics(theta[:, ids], self._fitted.signed, min_score)]

    def without_hidden(self, members: Array) -> Array:
        return np.where(np.isin(members, list(self._summary.hidden)), np.int32(-1), members)

    def assign(self, theta: Array, text_rows: Array, text_hashes: Array) -> Array:
        """For the edited scores of new rows, each one's topic.

        That is the topic of highest score, except for a text that a clustering model has placed itself.
        """
        members = self.best(theta)
        if self._summary.assign_outliers and self._fitted.min_score is not None:
            members = np.where(members < 0, self._best_among(theta, self._summary.shown, None), members)
        if not self._fitted.clustered:
            return members
        own, new = PassageScores(self._model.text_rows), PassageScores(text_rows)
        own_rows = dict(zip(own.total(self._model.text_hashes).tolist(), own.rows.tolist(), strict=True))
        twins = np.array([own_rows.get(key, -1) for key in new.total(text_hashes).tolist()], dtype=np.int64)
        rows, twins = new.rows[twins >= 0], twins[twins >= 0]
        # The same text may have come with another embedding.
        same = np.isclose(theta[rows], self.theta[twins], atol=1e-3, equal_nan=True).all(axis=1)
        members[rows[same]] = self.placed[twins[same]]
        return members

    @cached_property
    def theta(self) -> Array:
        return self.scores(self._model.theta)

    @cached_property
    def phi(self) -> Array:
        phi = np.array(self._model.phi)
        sizes = np.array([max(topic.size, 1) for topic in self._fitted.topics])
        for edit in self._edits:
            topics = list(dict.fromkeys(edit.topics))
            if edit.action == "flip":
                phi[topics] *= -1
            elif edit.action == "merge":
                signed, contrasts = self._fitted.signed, self._fitted.topics[topics[0]].nearest is not None
                parts = np.maximum(phi[topics], 0) if contrasts else phi[topics]
                phi[topics[0]] = parts.max(axis=0) if signed else np.average(parts, 0, sizes[topics])
                phi[topics[1:]], sizes[topics[0]] = np.nan, sizes[topics].sum()
        phi[:, list(map(self._is_banned, self._model.terms))] *= 0
        return phi

    def _is_banned(self, term: str) -> bool:
        return self._summary.is_banned(term, self._model.record.settings.preprocess.phrases)

    @cached_property
    def placed(self) -> Array:
        """Each row's topic, before the user moved any."""
        successor, scored = np.array([*self._summary.successor, -1], dtype=np.int32), self._model.skips == 0
        if self._fitted.clustered:
            members = successor[self._model.assignments]
        else:
            members = np.where(scored, self.best(self.theta), -1)
        if self._summary.assign_outliers:
            outliers = scored & (members < 0)
            members[outliers] = self._best_among(self.theta[outliers], self._summary.shown, None)
        return members

    @cached_property
    def members(self) -> Array:
        """Each row's topic, hidden ones too."""
        members = self.placed.copy()
        for row, topic in self._summary.moved.items():
            members[row] = self._summary.successor[topic]
        return members

    @cached_property
    def topic_set(self) -> TopicSet:
        passages, fitted = PassageScores(self._model.text_rows), self._fitted
        theta, members = np.nan_to_num(self.theta[passages.rows], copy=False), self.members[passages.rows]
        # A document that the user has moved is an example of no other topic.
        for position in np.searchsorted(passages.rows, list(self._summary.moved)):
            theta[position, np.arange(theta.shape[1]) != members[position]] = 0
        # A contrast holds only while both of its topics are as fitted.
        changed = self._summary.reshaped | self._summary.hidden
        nearest = [-1 if t.nearest is None or {t.id, t.nearest} & changed else t.nearest for t in fitted.topics]
        fit = Fit(
            theta, np.nan_to_num(self.phi), {}, fitted.signed, fitted.min_weight, members, nearest=np.array(nearest)
        )
        topics = describe_topics(fit, self._model.terms, passages.rows, passages.total(self._model.text_hashes))
        for topic, successor in zip(topics.topics, self._summary.successor, strict=True):
            topic.hidden, topic.merged_into = (
                topic.id in self._summary.hidden,
                None if successor == topic.id else successor,
            )
        common = []
        if fitted.outlier_terms:
            common = outlier_terms(self._model.counts, self.members[self._model.text_rows] < 0, self._model.terms)
        common = [term for term in common if not self._is_banned(term)]
        return fitted.model_copy(update={"topics": topics.topics, "outlier_terms": common})
