"""Scores new texts with the logistic regression that a codebook's run of format 2 stored."""

import numpy as np
from scipy.special import softmax

from tuitopic.api import Array, Documents, State
from tuitopic_builtin.models.points import features_of
from tuitopic_builtin.vectors import unit


def scores_of_format_2(documents: Documents, rows: slice, state: State, min_fit: float) -> tuple[Array, Array]:
    """Each code's probability, and whether any fits."""
    vectors = unit(documents.embeddings[rows].astype(np.float64))
    points = unit(features_of(vectors, documents.counts[rows], state) - state["feature_mean"])
    logits = points @ state["weights"] + state["intercepts"]
    is_far = (vectors @ state["code_centres"].T).max(axis=1) < state["min_closeness"]
    return softmax(logits, axis=1)[:, :-1], (logits.argmax(axis=1) < logits.shape[1] - 1) & ~(is_far & (min_fit > 0))
