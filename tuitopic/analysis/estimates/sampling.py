"""Which rows a random sample stands for. A wave, or rows that a refit added, had no chance in an earlier draw."""

from dataclasses import dataclass

import numpy as np

from tuitopic.api import Array
from tuitopic.topics.edits.draw import Draw
from tuitopic.topics.results import Results

FEWEST_SAMPLED = 30
_UNCHECKED = 0.02  # the share of a wave that may lie outside every sample


@dataclass(frozen=True)
class Strata:
    """The rows of a stratum had the same chances in every draw."""

    of_rows: Array
    sizes: Array
    """By stratum, its scored rows."""
    waves: Array
    """By stratum, its wave."""

    @classmethod
    def of(cls, results: Results) -> "Strata":
        corpus = results.record.corpus
        firsts = corpus.rows - np.cumsum([wave.rows for wave in reversed(corpus.waves)], dtype=np.int64)[::-1]
        waves = strata = np.searchsorted(firsts, np.arange(corpus.rows), side="right")
        for draw in (edit for edit in results.log.edits if isinstance(edit, Draw) and edit.outside):
            strata = np.unique(2 * strata + np.isin(np.arange(corpus.rows), draw.outside), return_inverse=True)[1]
        return cls(strata, np.bincount(strata, results.is_scored), waves[np.unique(strata, return_index=True)[1]])

    def _counts(self, known: Array, sample: Array) -> tuple[Array, Array]:
        """By stratum: its rows in the sample, and those that nobody has coded."""
        sampled, coded = (np.bincount(self.of_rows[rows], minlength=len(self.sizes)) for rows in (sample, known))
        return sampled, self.sizes - coded

    def shortfalls(self, known: Array, sample: Array) -> Array:
        """By stratum, how many more random rows it needs. `known` are all coded rows, and `sample` the random ones."""
        sampled, rest = self._counts(known, sample)
        unchecked = np.bincount(self.waves, rest * (sampled < FEWEST_SAMPLED))
        is_short = (unchecked > _UNCHECKED * np.bincount(self.waves, self.sizes))[self.waves]
        return np.asarray(np.clip(FEWEST_SAMPLED - sampled, 0, rest) * is_short, dtype=np.int64)

    def weights(self, known: Array, sample: Array) -> Array:
        """For each sampled row, how many it stands for: itself, and its part of those that nobody has coded."""
        sampled, rest = self._counts(known, sample)
        return np.asarray(
            np.where(sampled >= FEWEST_SAMPLED, 1 + rest / np.maximum(sampled, 1), 1)[self.of_rows[sample]]
        )


def shortfalls_of(results: Results, strata: Strata) -> Array:
    known = np.flatnonzero(results.edited.placement.is_judged)
    return strata.shortfalls(known, np.array(list(results.outline.sampled), dtype=np.int64))


def blind_sample(results: Results, size: int, seed: int | list[int]) -> list[int]:
    """Rows that nobody has coded, in random order. Those that a stratum still needs come first."""
    rows, strata = np.flatnonzero(results.edited.placement.is_free), Strata.of(results)
    # Each row keeps its turn whatever is coded, so that a longer sample begins with a shorter one.
    rows = rows[np.argsort(np.random.default_rng(seed).permutation(len(results.is_scored))[rows])]
    is_needed = np.zeros(len(rows), dtype=bool)
    for stratum, count in enumerate(shortfalls_of(results, strata).tolist()):
        is_needed[np.flatnonzero(strata.of_rows[rows] == stratum)[:count]] = True
    return list(rows[np.argsort(~is_needed, kind="stable")[:size]].tolist())
