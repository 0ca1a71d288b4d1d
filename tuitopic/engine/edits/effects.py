"""A run's scores, weights and topics with its edits applied. docs/editing.md gives the rules."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from tuitopic.api import Array, Fit
from tuitopic.engine.describing import best_topics, describe_topics
from tuitopic.engine.stages.roll_up import RollUp
from tuitopic.engine.store.records import TopicSet

if TYPE_CHECKING:
    from tuitopic.engine.store.run import Run


class Effects:
    def __init__(self, run: "Run") -> None:
        self._run, self._plan, self._fitted = run, run.plan, run.fitted_topics

    def scores(self, theta: Array) -> Array:
        """For any documents × topics of the fitted model. A topic that was merged away has NaN."""
        # Shares of a document add up. Positions on axes and cosines to centres do not.
        combine = np.max if self._fitted.signed or self._fitted.clustered else np.sum
        changes = [edit for edit in self._run.edits if edit.action in ("flip", "merge")]
        theta = np.array(theta) if changes else theta
        for edit in changes:
            topics = list(dict.fromkeys(edit.topics))
            if edit.action == "flip":
                theta[:, topics] *= -1
            else:
                theta[:, topics[0]] = combine(theta[:, topics], axis=1)
                theta[:, topics[1:]] = np.nan
        return theta

    def best(self, theta: Array, among: list[int] | None = None) -> Array:
        """For edited scores, each row's topic, which may be a hidden one."""
        ids = np.array(among or sorted(set(self._plan.successor)))
        return np.asarray(np.append(ids, -1)[best_topics(theta[:, ids], self._fitted.signed)], dtype=np.int32)

    def is_hidden(self, topics: Array) -> Array:
        return np.isin(topics, list(self._plan.hidden))

    @cached_property
    def theta(self) -> Array:
        return self.scores(self._run.array("theta"))

    @cached_property
    def phi(self) -> Array:
        phi = np.array(self._run.array("phi"))
        sizes = np.array([max(topic.size, 1) for topic in self._fitted.topics])
        for edit in self._run.edits:
            topics = list(dict.fromkeys(edit.topics))
            if edit.action == "flip":
                phi[topics] *= -1
            elif edit.action == "merge":
                signed = self._fitted.signed
                phi[topics[0]] = phi[topics].max(axis=0) if signed else np.average(phi[topics], 0, sizes[topics])
                phi[topics[1:]], sizes[topics[0]] = np.nan, sizes[topics].sum()
        phi[:, [term in self._plan.banned for term in self._run.terms]] *= 0
        return phi

    @cached_property
    def placed(self) -> Array:
        """Each row's topic, before the user moved any."""
        successor, scored = np.array([*self._plan.successor, -1], dtype=np.int32), self._run.array("skips") == 0
        if self._fitted.clustered:
            members = successor[self._run.array("assignments")]
        else:
            members = np.where(scored, self.best(self.theta), -1)
        if self._plan.assign_outliers:
            outliers = scored & (members < 0)
            members[outliers] = self.best(self.theta[outliers], self._plan.shown)
        return members

    @cached_property
    def members(self) -> Array:
        """Each row's topic, hidden ones too."""
        members = self.placed.copy()
        for row, topic in self._plan.moved.items():
            members[row] = self._plan.successor[topic]
        return members

    @cached_property
    def topic_set(self) -> TopicSet:
        roll_up, fitted = RollUp(self._run.text_rows), self._fitted
        theta, members = np.nan_to_num(self.theta[roll_up.rows], copy=False), self.members[roll_up.rows]
        # A document that the user has moved is an example of no other topic.
        for position in np.searchsorted(roll_up.rows, list(self._plan.moved)):
            theta[position, np.arange(theta.shape[1]) != members[position]] = 0
        fit = Fit(theta, np.nan_to_num(self.phi), {}, fitted.signed, fitted.min_weight, members)
        topics = describe_topics(fit, self._run.terms, roll_up.rows, roll_up.total(self._run.array("text_hashes")))
        for topic, successor in zip(topics.topics, self._plan.successor, strict=True):
            topic.hidden, topic.merged_into = (
                topic.id in self._plan.hidden,
                None if successor == topic.id else successor,
            )
        return topics.model_copy(update={"clustered": fitted.clustered})
