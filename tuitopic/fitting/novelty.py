"""Compares new texts with a fit's own: which are unlike any of them, and which form a subject that the fit lacks.

It goes by the texts themselves and not by a model's scores, so it works alike for every model.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from tuitopic.api import Array
from tuitopic.core.records import Part
from tuitopic.core.wording_vectors import membership, unit
from tuitopic.topics.splitting import Features

COMPARED_TEXTS = 5000
_BLOCK = 1024
_NEIGHBOURS = 5
_POOR = 0.05  # the share of the fit's own texts that would be called a poor fit
_LINKS, _SPREADING_ROUNDS, _SPREAD = 8, 4, 0.7
_CORE, _EDGE = 0.3, 0.7  # the old texts around a new one, as a share of those that chance would put there
_FEWEST = 5
_CHANCE = 0.001
_UNUSUAL = 0.25  # a new subject's usual text is further from the old ones than all but this share of them
_SAME_SUBJECT = 0.4
_STORED_TERMS = 600


def _nearest(points: Any, others: Any, count: int, are_the_same: bool = False) -> tuple[Array, Array]:
    """For each point, the indexes of the nearest others, and its cosines to them. A point is not its own neighbour."""
    count = max(1, min(count, others.shape[0] - are_the_same))
    indexes, values = [np.zeros((0, count), dtype=np.int64)], [np.zeros((0, count))]
    for start in range(0, points.shape[0], _BLOCK):
        cosines = points[start : start + _BLOCK] @ others.T
        cosines = cosines.toarray() if sparse.issparse(cosines) else cosines
        if are_the_same:
            np.fill_diagonal(cosines[:, start:], -1)
        indexes.append(best := np.argpartition(cosines, -count, axis=1)[:, -count:].copy())
        values.append(np.take_along_axis(cosines, best, axis=1))
    return np.concatenate(indexes), np.concatenate(values)


class OldTexts:
    """Distinct texts of a fit, as points of length one."""

    def __init__(self, points: Any) -> None:
        self.points = points
        self._own_closeness = _nearest(points, points, _NEIGHBOURS, are_the_same=True)[1].mean(axis=1)

    def closeness(self, points: Any) -> Array:
        return np.asarray(_nearest(points, self.points, _NEIGHBOURS)[1].mean(axis=1))

    def are_far(self, points: Any, share: float = _POOR) -> Array:
        return np.asarray(self.closeness(points) < max(np.quantile(self._own_closeness, share), 1e-6))


@dataclass(frozen=True)
class Subjects:
    """For each new text."""

    subject: Array
    """From 0, or -1."""
    is_doubtful: Array
    """It has no subject, and few old texts around it either."""


def new_subjects(old: OldTexts, new: Any) -> Subjects:
    """Groups of new texts that have hardly an old one among their neighbours, and lie far from all of them.

    The first test alone would take a subject that has grown for a new one, and the second any odd texts.
    """
    old_count, new_count = old.points.shape[0], new.shape[0]
    points = sparse.vstack([old.points, new], format="csr") if sparse.issparse(new) else np.vstack([old.points, new])
    neighbours, cosines = _nearest(points, points, _LINKS, are_the_same=True)
    # The nearest count most, or a subject with a handful of texts would be lost among the old ones around it.
    weights = np.maximum(cosines, 1e-3) ** 3
    starts = np.arange(len(neighbours) + 1) * neighbours.shape[1]
    weights = (weights / weights.sum(axis=1, keepdims=True)).ravel()
    graph = sparse.csr_array((weights, neighbours.ravel(), starts), shape=(len(neighbours),) * 2)
    chance = old_count / len(neighbours)
    around = first = graph @ (np.arange(len(neighbours)) < old_count) / chance
    for _ in range(_SPREADING_ROUNDS):
        around = (1 - _SPREAD) * first + _SPREAD * (graph @ around)
    around = around[old_count:]
    core = np.flatnonzero(around < _CORE)
    groups = (
        connected_components(graph[old_count + core][:, old_count + core], directed=False)[1] if len(core) else core
    )
    is_far, subject = old.are_far(new, _UNUSUAL), np.full(new_count, -1)
    for group in np.unique(groups):
        members = core[groups == group]
        by_chance = new_count * (1 - chance) ** len(members)
        is_lone = old.are_far(new[members]).mean() > 0.75 and len(members) >= _FEWEST
        if len(members) >= _FEWEST and is_far[members].mean() > 0.5 and (by_chance < _CHANCE or is_lone):
            subject[members] = subject.max() + 1
    return Subjects(_joined(subject, new, old.points), (subject < 0) & (around < _EDGE))


def _joined(subject: Array, new: Any, old: Any) -> Array:
    """Groups that differ from the old texts in the same way are one subject."""
    if subject.max() < 1:
        return subject
    members = membership(subject, subject.max() + 1)
    sums = members @ new
    centres = (sums.toarray() if sparse.issparse(sums) else sums) / members.sum(axis=1)[:, None]
    directions = unit(centres - old.mean(axis=0))
    joined = connected_components(directions @ directions.T > _SAME_SUBJECT, directed=False)[1]
    return np.where(subject < 0, -1, joined[subject])


def subject_rules(subjects: Subjects, old: Features, new: Features) -> list[Part]:
    """For each subject, a linear score that is above 0 for its texts. It also places those of later waves."""
    from sklearn.linear_model import LogisticRegression

    is_sure = ~subjects.is_doubtful
    labels = np.concatenate([np.full(old.wording.shape[0], -1), subjects.subject[is_sure]])
    if old.embeddings is None or new.embeddings is None:
        features = sparse.vstack([old.wording, new.wording[is_sure]], format="csr")
    else:
        features = np.vstack([old.embeddings, new.embeddings[is_sure]])
    rules = []
    for subject in range(subjects.subject.max(initial=-1) + 1):
        # A subject's few texts weigh more than their number, but less than all the others together.
        weight = float(np.sqrt(np.sum(labels != subject) / np.sum(labels == subject)))
        regression = LogisticRegression(C=10, class_weight={True: max(weight, 1), False: 1}, max_iter=1000)
        weights = regression.fit(features, labels == subject).coef_[0].astype(np.float64).round(5)
        rule = Part(offset=float(regression.intercept_[0]))
        if sparse.issparse(features):
            terms = np.sort(np.argsort(-np.abs(weights), kind="stable")[:_STORED_TERMS])
            rule.terms, rule.weights = terms.tolist(), weights[terms].tolist()
        else:
            rule.direction = weights.tolist()
        rules.append(rule)
    return rules
