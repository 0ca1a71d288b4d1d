"""From the scores of passages to the scores, topics and shares of their rows."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from tuitopic.api import Array, Fit
from tuitopic.coding.mentions import (
    AXES,
    PASSAGE_FIELDS,
    confidences,
    set_top_scores,
)
from tuitopic.core.matrices import BLOCK_ROWS
from tuitopic.topics.describing import assignments_of


class PassageScores:
    def __init__(self, text_rows: Array) -> None:
        """`text_rows` has the row of each scored text, in order."""
        self._firsts = np.flatnonzero(np.diff(text_rows, prepend=-1))
        self.rows: Array = text_rows[self._firsts]
        self.has_passages = len(self.rows) < len(text_rows)

    def first(self, values: Array) -> Array:
        """For what the passages of a document have in common."""
        return np.asarray(values[self._firsts])

    def total(self, values: Array) -> Array:
        return np.add.reduceat(values, self._firsts) if self.has_passages else values

    def weights(self, words: Array) -> sparse.csr_array:
        """Scored rows × passages: each passage's share of its row's words."""
        starts = np.append(self._firsts, len(words))
        shares = np.maximum(words, 1) / np.repeat(self.total(np.maximum(words, 1)), np.diff(starts))
        return sparse.csr_array(
            (shares.astype(np.float32), np.arange(len(words)), starts), (len(self.rows), len(words))
        )

    def shares(self, words: Array, topics: Array, width: int) -> Array:
        """Scored rows × topics: the share of a row's words that are in passages of each topic."""
        placed = np.flatnonzero(topics >= 0)
        ones = sparse.csr_array((np.ones(len(placed), np.float32), (placed, topics[placed])), (len(topics), width))
        return np.asarray((self.weights(words) @ ones).toarray())


def scored_passages(fit: Fit, rows: Array, places: Array, hashes: Array, words: Array) -> Array:
    """Each passage with its best topics. The first is the one that it has or, if its score is 0, the nearest."""
    topics, width = assignments_of(fit), fit.theta.shape[1]
    passages = np.zeros(len(rows), [*PASSAGE_FIELDS, *([(AXES, "<f4", (width,))] if fit.signed else [])])
    passages["row"], passages["hash"], passages["words"] = rows, hashes, words
    passages["start"], passages["stop"] = places.T
    for block in (slice(start, start + BLOCK_ROWS) for start in range(0, len(rows), BLOCK_ROWS)):
        scores = confidences(fit.theta[block], fit.scores_are_confidence)
        first = np.where(topics[block] >= 0, topics[block], fit.theta[block].argmax(axis=1))
        scores[np.arange(len(scores)), first] = scores.max(axis=1) + 1e-6
        set_top_scores(passages[block], scores)
    passages["scores"][topics < 0] = 0
    if fit.signed:
        passages[AXES] = fit.theta
    return passages


def by_row(fit: Fit, passages: Array, mentions: Array, by_words: bool) -> Fit:
    """A row's scores are the mean of its passages', and its main topic is the one of theirs that scores highest.

    In a long document, a model that places each passage gives a topic its share of the words for a score.
    """
    scored = PassageScores(passages["row"])
    if by_words and (fit.assignments is not None or fit.scores_are_confidence):
        theta = scored.shares(passages["words"], assignments_of(fit), fit.theta.shape[1])
    else:
        theta = scored.weights(passages["words"]) @ fit.theta
    rows, members = np.searchsorted(scored.rows, mentions["row"]), np.full(len(scored.rows), -1, dtype=np.int32)
    best_last = np.argsort(theta[rows, mentions["topic"]], kind="stable")
    members[rows[best_last]] = mentions["topic"][best_last]
    return replace(fit, theta=theta, assignments=members)
