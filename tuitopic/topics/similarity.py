"""How alike the topics of two fits are."""

from collections.abc import Sequence

import numpy as np

from tuitopic.api import Array
from tuitopic.core.records import Pole

CLEAR_MATCH = 0.6


def term_similarity(first: Sequence[Pole], second: Sequence[Pole]) -> Array:
    """The cosine between the weights of two poles' strongest terms."""

    def unit(pole: Pole) -> dict[str, float]:
        length = float(np.linalg.norm(pole.weights))
        return {term: abs(weight) / length for term, weight in zip(pole.terms, pole.weights, strict=True)}

    firsts, seconds = list(map(unit, first)), list(map(unit, second))
    return np.array(
        [[sum(a[term] * b[term] for term in a.keys() & b.keys()) for b in seconds] for a in firsts], dtype=float
    )


def member_similarity(first: Array, second: Array, first_count: int, second_count: int) -> Array:
    """From two assignments of the same documents, the cosine between two topics' sets of them."""
    shared = np.zeros((first_count + 1, second_count + 1))
    np.add.at(shared, (first, second), 1)
    sizes = np.outer(shared.sum(axis=1), shared.sum(axis=0))
    return np.asarray(shared / np.sqrt(np.maximum(sizes, 1)))[:-1, :-1]


def score_correlation(first: Array, second: Array) -> Array:
    """Between the columns of two matrices of scores for the same documents."""

    def unit_columns(theta: Array) -> Array:
        centred = theta - theta.mean(axis=0)
        return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-12))

    return np.asarray(unit_columns(first).T @ unit_columns(second))
