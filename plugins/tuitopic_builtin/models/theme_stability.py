"""How firm each theme is: its overlap with its best match, in trees that were grown on parts of the texts (Hennig)."""

import numpy as np

from tuitopic.api import Array, State
from tuitopic_builtin.models.matrices import membership
from tuitopic_builtin.models.theme_tree import groups_at


def stability_at(tree: State, level: int) -> Array:
    """For each group of `groups_at`, the mean Jaccard index. One that no resample has a text of counts as firm."""
    own, overlaps = membership(groups_at(tree, level), level), []
    for number in range(tree["resamples"]):
        shared = tree[f"shared_{number}"]
        other = {"merges": tree[f"merges_{number}"], "leaf_sizes": shared.sum(axis=0)}
        shared = own @ shared @ membership(groups_at(other, min(level, shared.shape[1]))).T
        sizes = shared.sum(axis=1, keepdims=True)
        jaccard = shared / np.maximum(sizes + shared.sum(axis=0) - shared, 1e-12)
        overlaps.append(np.where(sizes[:, 0] > 0, jaccard.max(axis=1), 1))
    return np.mean(overlaps, axis=0) if overlaps else np.ones(level)
