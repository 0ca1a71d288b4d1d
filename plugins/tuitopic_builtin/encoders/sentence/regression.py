"""The map from a text's word pieces to its embedding: a weighted sum of one vector for each piece."""

from itertools import chain

import numpy as np
from scipy import linalg, sparse

from tuitopic.api import Array

SHORT_PIECES = 5
"""Texts this short are terms or nearly so, and cost the transformer little."""
_PENALTY = 0.5


def piece_counts(ids: list[list[int]], size: int) -> sparse.csr_array:
    starts = np.cumsum([0, *map(len, ids)])
    columns = np.fromiter(chain.from_iterable(ids), dtype=np.int64, count=starts[-1])
    counts = sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(ids), size))
    counts.sum_duplicates()
    return counts


def weighted(counts: sparse.csr_array, pieces: Array, weights: Array) -> sparse.csr_array:
    """Tf-idf of the known pieces, in rows of length one."""
    bags = counts[:, pieces]
    bags.data = np.sqrt(bags.data) * weights[bags.indices]
    bags.data /= np.repeat(np.sqrt(bags.power(2).sum(axis=1)), np.diff(bags.indptr))
    return bags


def ridge_regression(bags: sparse.csr_array, sums: Array, targets: Array) -> tuple[Array, Array, Array]:
    """(mapping, duals, centre). A new text's estimate is `its sums @ mapping + its bags @ bags.T @ duals + centre`.

    A text is described by the sum of its pieces' embeddings, which carries over to pieces that the
    sample lacks, and by the pieces themselves, which lets each depart from its embedding.
    """
    mean_sum = sums.mean(axis=0)
    sums = sums - mean_sum
    share = 1 / max(float(np.mean(np.sum(sums**2, axis=1))), 1e-12)
    kernel = share * (sums @ sums.T) + (bags @ bags.T).toarray()
    kernel[np.diag_indices_from(kernel)] += _PENALTY
    duals = linalg.solve(kernel, targets - targets.mean(axis=0), assume_a="pos", overwrite_a=True)
    mapping = share * (sums.T @ duals)
    return mapping, duals, (targets.mean(axis=0) - mean_sum @ mapping).astype(np.float32)
