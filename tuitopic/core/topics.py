"""From θ and φ to what is shown of each topic: its size, and the terms and documents at each pole."""

import numpy as np

from tuitopic.api import Array, Fit
from tuitopic.core.records import Pole, TopicRecord, TopicSet

_POLE_TERMS = 20
_POLE_DOCUMENTS = 10


def best_topics(theta: Array, signed: bool) -> Array:
    """Where scores have no sign, a document with none above zero belongs to no topic."""
    return np.where(signed | theta.any(axis=1), theta.argmax(axis=1), -1).astype(np.int32)


def assignments_of(fit: Fit) -> Array:
    return best_topics(fit.theta, fit.signed) if fit.assignments is None else fit.assignments


def describe_topics(fit: Fit, terms: list[str], rows: Array, keys: Array) -> TopicSet:
    """`rows` and `keys` give the row and the text's hash of each scored document."""
    distinct = np.sort(np.unique(keys, return_index=True)[1])
    scores = np.ascontiguousarray(fit.theta[distinct].T)
    sizes = np.bincount(assignments_of(fit) + 1, minlength=len(fit.phi) + 1)[1:]

    def pole(topic: int, sign: int) -> Pole:
        if sign < 0 and not fit.signed:
            return Pole()
        best_terms = strongest(sign * fit.phi[topic], _POLE_TERMS)
        best_terms = best_terms[np.abs(fit.phi[topic, best_terms]) >= fit.min_weight]
        best_documents = strongest(sign * scores[topic], _POLE_DOCUMENTS)
        return Pole(
            terms=[terms[index] for index in best_terms],
            weights=fit.phi[topic, best_terms].tolist(),
            rows=rows[distinct[best_documents]].tolist(),
            scores=scores[topic, best_documents].tolist(),
        )

    records = [
        TopicRecord(id=topic, size=size, positive=pole(topic, 1), negative=pole(topic, -1))
        for topic, size in enumerate(sizes.tolist())
    ]
    return TopicSet(
        signed=fit.signed,
        clustered=fit.assignments is not None,
        min_weight=fit.min_weight,
        documents=len(rows),
        topics=records,
    )


def strongest(values: Array, count: int) -> Array:
    """The indexes of the highest positive values. Of equal ones, the first comes first."""
    candidates = np.flatnonzero(values > 0)
    if len(candidates) > count:
        candidates = candidates[values[candidates] >= np.partition(values[candidates], -count)[-count]]
    return candidates[np.argsort(-values[candidates], kind="stable")][:count]
