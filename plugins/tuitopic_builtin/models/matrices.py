"""Matrix helpers that several models share."""

import numpy as np
from scipy import sparse

from tuitopic.api import Array


def as_matrix(counts: sparse.csr_array, kind: str) -> sparse.csr_array:
    """The counts as floats, or 1 for each term that is present. It stays sparse."""
    values = np.ones(counts.nnz) if kind == "binary" else counts.data.astype(np.float64)
    return sparse.csr_array((values, counts.indices, counts.indptr), shape=counts.shape)


def membership(groups: Array, count: int | None = None) -> sparse.csr_array:
    """Groups × rows, with 1 for a member. A row of group -1 is in none. Give `count` if the last may be empty."""
    members = np.flatnonzero(groups >= 0)
    ones = np.ones(len(members), dtype=np.float32)
    shape = (groups.max() + 1 if count is None else count, len(groups))
    return sparse.csr_array((ones, (groups[members], members)), shape=shape)


def largest_first(theta: Array) -> Array:
    """The order of topics by the number of documents that score highest on them."""
    return np.argsort(-np.bincount(theta.argmax(axis=1), minlength=theta.shape[1]), kind="stable")
