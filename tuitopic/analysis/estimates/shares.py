"""Shares with their intervals, as R's survey package gives them by `svyby` and `svyciprop(method = "wilson")`."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from tuitopic.analysis.estimates.correction import Correction
from tuitopic.api import Array
from tuitopic.core.wording_vectors import membership
from tuitopic.corpus.columns.design import Design

_UPPER = 0.975


@dataclass(frozen=True)
class Shares:
    """Arrays are groups × outcomes, unless they say otherwise. A group with no text has NaN."""

    share: Array
    error: Array
    low: Array
    high: Array
    counts: Array
    """The texts that have the outcome, not weighted."""
    bases: Array
    """For each group, its texts."""
    totals: Array
    """For each group, its weight."""

    def difference(self, later: int, earlier: int) -> tuple[Array, Array, Array]:
        """Between two groups, with the ends of Newcombe's interval."""
        below, above = self.share - self.low, self.high - self.share
        change = self.share[later] - self.share[earlier]
        return change, change - np.hypot(below[later], above[earlier]), change + np.hypot(above[later], below[earlier])


def estimate_shares(
    outcomes: sparse.sparray,
    design: Design,
    groups: sparse.csr_array | None = None,
    are_fractions: bool = False,
    correction: Correction | None = None,
) -> Shares:
    """`outcomes` is texts × outcomes, and `groups` is groups × texts. With none, all texts are one group.

    Outcomes are 0 or 1, or else `are_fractions` of each text.
    """
    groups = sparse.csr_array(np.ones((1, len(design)))) if groups is None else groups
    group, text = groups.nonzero()
    clusters = np.arange(len(design)) if design.clusters is None else design.clusters
    # A cell holds the texts that one group has in one cluster.
    cells, cell = np.unique(group.astype(np.int64) * len(design) + clusters[text], return_inverse=True)
    in_cell = sparse.csr_array((design.weights[text], (cell, text)), shape=(len(cells), len(design)))
    in_group = membership(cells // len(design), groups.shape[0])
    values = outcomes if correction is None else correction.values[:, : outcomes.shape[1]]
    sums, weights = sparse.csr_array(in_cell @ values), in_cell.sum(axis=1)
    totals = in_group @ weights
    with np.errstate(divide="ignore", invalid="ignore"):
        share = (in_group @ sums).toarray() / totals[:, None]
        squares = (
            (in_group @ (sums * sums)).toarray()
            - 2 * share * (in_group @ (sums * weights[:, None])).toarray()
            + share**2 * (in_group @ weights**2)[:, None]
        )
        variance = np.maximum(squares, 0) / totals[:, None] ** 2 * design.units / max(design.units - 1, 1)
        kish_sizes, share = totals**2 / (groups @ design.weights**2), share.clip(0, 1)
        low, high = _wilson(share, variance, kish_sizes, design, are_fractions)
        if correction is not None:
            own = np.flatnonzero(correction.is_corrected[: share.shape[1]])
            variance[:, own] += correction.unseen[own] / kish_sizes[:, None] ** 2
            # It is at least as sure as the sample alone, and no surer than if people had coded every text.
            most, told = kish_sizes[:, None], share[:, own] * (1 - share[:, own]) / variance[:, own]
            least = np.fmin(most, design.units) / correction.stands_for[own]
            sizes = np.clip(np.nan_to_num(told), least, most)
            low[:, own], high[:, own] = _score_interval(share[:, own], special.ndtri(_UPPER) ** 2 / sizes)
            low[:, own[correction.found[own] == 0]] = 0
    counts = (groups @ (outcomes > 0)).toarray().astype(np.int64)
    return Shares(share, np.sqrt(variance), low, high, counts, np.diff(groups.indptr), totals)


def _wilson(
    share: Array, variance: Array, kish_sizes: Array, design: Design, are_fractions: bool
) -> tuple[Array, Array]:
    """For the number of independent texts that would give this variance.

    A group in one cluster, or with a share of 0, shows no variance. So that number is never above Kish's,
    except for fractions, of which one text can tell as much as many texts with a 0 or a 1.
    """
    size, quantile = kish_sizes[:, None], special.ndtri(_UPPER)
    if are_fractions:
        freedom = np.maximum(np.minimum(size, design.units) - 1, 1e-9)
        is_told = (variance > 1e-18) & (freedom >= 1)
        unbiased = variance * (freedom + 1) / freedom * max(design.units - 1, 1) / design.units
        size = np.where(is_told, share * (1 - share) / unbiased, size)
        quantile = np.where(is_told, special.stdtrit(np.maximum(freedom, 1), _UPPER), quantile)
    elif design.weight or design.clusters is not None:
        size = np.fmin(size, np.where(variance > 1e-18, share * (1 - share) / variance, np.inf))
        quantile = special.stdtrit(max(design.units - 1, 1), _UPPER)
    return _score_interval(share, quantile**2 / size)


def _score_interval(share: Array, spread: Array) -> tuple[Array, Array]:
    centre, half = share + spread / 2, np.sqrt(spread * np.maximum(share * (1 - share), 0) + spread**2 / 4)
    low, high = (np.clip((centre + sign * half) / (1 + spread), 0, 1) for sign in (-1, 1))
    return np.minimum(low, share), np.maximum(high, share)
