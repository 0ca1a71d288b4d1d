"""From the scores of passages to the scores of their documents."""

from dataclasses import replace

import numpy as np

from tuitopic.api import Array, Fit
from tuitopic.topics.describing import assignments_of, best_topics


class PassageScores:
    def __init__(self, text_rows: Array) -> None:
        """`text_rows` has the row of each scored text, in order."""
        self.rows, self._firsts = np.unique(text_rows, return_index=True)
        self.has_passages = len(self.rows) < len(text_rows)

    def first(self, values: Array) -> Array:
        """For what the passages of a document have in common."""
        return np.asarray(values[self._firsts])

    def total(self, values: Array) -> Array:
        return np.add.reduceat(values, self._firsts) if self.has_passages else values

    def mean(self, theta: Array, words: Array) -> Array:
        """The mean over a document's passages, weighed by their length."""
        if not self.has_passages:
            return theta
        weights = np.maximum(words, 1)[:, None]
        return np.asarray(self.total(theta * weights) / self.total(weights), dtype=np.float32)

    def by_document(self, fit: Fit, words: Array) -> Fit:
        """A document is an outlier only if all of its passages are."""
        if not self.has_passages:
            return fit
        theta = self.mean(fit.theta, words)
        placed = self.total((assignments_of(fit) >= 0).astype(np.int64)) > 0
        assignments = None if fit.assignments is None else np.where(placed, best_topics(theta, fit.signed), -1)
        return replace(fit, theta=theta, assignments=assignments)
