"""Applies a list of edits to documents' scores and topics. The fit's own rows and new ones take the same path.

Until the first edit that places documents itself, such as a split, topics follow from the edited scores. From then on,
each edit changes only the documents that it is about. docs/editing.md gives the rules.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from tuitopic.api import Array
from tuitopic.core.edits import EditSummary, rows_of
from tuitopic.core.records import Edit, TopicSet
from tuitopic.core.topics import best_topics

_PLACING = ("split", "create", "assign")


class Placer(Protocol):
    """What differs between the fit's own rows and new ones."""

    @property
    def follows_moves(self) -> bool:
        """Whether the row numbers in edits mean these rows."""

    def model_topics(self) -> Array | None:
        """Where a clustering model put each row, or UNKNOWN. None for any other model."""

    def new_topics(self, edit: Edit, rows: Array) -> Array:
        """For each of these rows, which of the edit's new topics takes it, or -1."""


UNKNOWN = -2


@dataclass(frozen=True)
class Replayed:
    theta: Array
    members: Array
    """Each row's topic, which may be a hidden one, or -1."""
    before_placing: Array
    """The same, before the first edit that placed documents itself."""


class Replay:
    def __init__(self, fitted: TopicSet, fitted_rows: int, edits: Sequence[Edit]) -> None:
        self._fitted, self._fitted_rows = fitted, fitted_rows
        first = next((place for place, edit in enumerate(edits) if edit.action in _PLACING), len(edits))
        self._early, self._late = edits[:first], edits[first:]
        self._width = len(EditSummary(fitted, fitted_rows, edits).successor)
        # Shares of a document add up. Positions on axes and cosines to centres do not.
        self._scores_add_up = fitted.scores_are_confidence or not (fitted.signed or fitted.clustered)

    def early_scores(self, theta: Array) -> Array:
        """With a column for every id. A topic that was merged away, or is not made yet, has NaN."""
        changes = [edit for edit in self._early if edit.action in ("flip", "merge")]
        if changes or self._late or self._width > theta.shape[1]:
            theta = np.pad(theta, [(0, 0), (0, self._width - theta.shape[1])], constant_values=np.nan)
        for edit in changes:
            self._change_scores(theta, edit)
        return theta

    def run(self, theta: Array, is_scored: Array, placer: Placer) -> Replayed:
        summary, theta = EditSummary(self._fitted, self._fitted_rows, self._early), self.early_scores(theta)
        members = self._best(theta, summary.holding, self._fitted.min_score)
        if (placed := placer.model_topics()) is not None:
            members = np.where(placed == UNKNOWN, members, np.array([*summary.successor, -1, -1])[placed])
        if summary.assign_outliers:
            members = np.where(members < 0, self._best(theta, summary.shown), members)
        members = np.where(is_scored, members, -1).astype(np.int32)
        for row, topic in summary.moved.items() if placer.follows_moves else ():
            members[row] = summary.successor[topic]
        before = members.copy()
        for edit in self._late:
            first_new = len(summary.successor)
            summary.add(edit)
            is_free = is_scored.copy()
            is_free[list(summary.moved) if placer.follows_moves else []] = False
            scored_topics = [topic for topic in summary.holding if topic not in summary.created]
            match edit.action:
                case "merge":
                    self._change_scores(theta, edit)
                    members[np.isin(members, edit.topics)] = edit.topics[0]
                case "flip":
                    self._change_scores(theta, edit)
                    best = self._best(theta, scored_topics, self._fitted.min_score)
                    is_affected = np.isin(members, edit.topics) | np.isin(best, edit.topics)
                    members = np.where(is_free & is_affected & ~np.isin(members, list(summary.created)), best, members)
                case "assign-outliers" if nearest := [topic for topic in scored_topics if topic not in summary.hidden]:
                    members = np.where(is_free & (members < 0), self._best(theta, nearest), members)
                case "move" | "assign" if placer.follows_moves:
                    members[rows_of(edit)] = edit.topics[0] if edit.topics else -1
                case "split":
                    self._split(theta, members, edit, first_new, placer)
                case "create":
                    rows = np.flatnonzero(is_scored)
                    members[rows[placer.new_topics(edit, rows) == 0]] = first_new
                    theta[rows, first_new] = members[rows] == first_new
        return Replayed(theta, members, np.array([*summary.successor, -1], dtype=np.int32)[before])

    def _best(self, theta: Array, ids: list[int], min_score: float | None = None) -> Array:
        return np.array([*ids, -1], dtype=np.int32)[best_topics(theta[:, ids], self._fitted.signed, min_score)]

    def _change_scores(self, theta: Array, edit: Edit) -> None:
        topics = list(dict.fromkeys(edit.topics))
        if edit.action == "flip":
            theta[:, topics] *= -1
        else:
            theta[:, topics[0]] = (np.sum if self._scores_add_up else np.max)(theta[:, topics], axis=1)
            theta[:, topics[1:]] = np.nan

    def _split(self, theta: Array, members: Array, edit: Edit, first_new: int, placer: Placer) -> None:
        """A member's score goes to its own part. Any other document's is shared out, or given to each part."""
        parent, sizes = edit.topics[0], np.array([len(part.rows) for part in edit.new])
        children, rows = first_new + np.arange(len(sizes)), np.flatnonzero(members == parent)
        # A row that the edit does not know, as after a damaged list, goes to the largest part.
        members[rows] = first_new + np.maximum(placer.new_topics(edit, rows), 0)
        theta[:, children] = theta[:, [parent]] * (sizes / max(sizes.sum(), 1) if self._scores_add_up else 1)
        theta[np.ix_(rows, children)] = theta[rows, parent, None] * (members[rows, None] == children)
        theta[:, parent] = np.nan
