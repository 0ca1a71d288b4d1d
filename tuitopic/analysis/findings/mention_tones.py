"""The tone of each text's mention of a topic, from the words of its passages."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tuitopic.api import Array
from tuitopic.coding.mentions import TONE
from tuitopic.topics.results import Results

CLEAR = 0.2
"""A tone this far from 0 is praise or blame. Examples that leave no doubt are at 1 and -1."""
_LEAST_CORRELATION, _LEAST_T = 0.2, 4


@dataclass(frozen=True)
class MentionTones:
    rows: Array
    topics: Array
    tones: Array
    """These three go by passage."""
    size: int
    """The number of rows."""

    @classmethod
    def going_with(cls, results: Results, rows: Array, ratings: Array) -> "MentionTones | None":
        """None unless the run has tones, and these rows' ratings bear them out. A higher one is the better."""
        spans = results.passages
        if spans is None:
            return None
        tones = cls(results.fitted.text_rows, results.text_topics, np.array(spans[TONE]), len(results.members))
        means = tones._means(np.ones(len(spans), dtype=bool))[rows]
        if len(rows) < 3 or not (means.std() and ratings.std()):
            return None
        correlation = float(np.corrcoef(means, ratings)[0, 1])
        return tones if correlation >= max(_LEAST_CORRELATION, _LEAST_T / np.sqrt(len(rows))) else None

    def of(self, topics: list[int]) -> Array:
        """By row, the mean of its passages with any of these topics. NaN if it has none."""
        return self._means(np.isin(self.topics, topics))

    @property
    def has_several(self) -> Array:
        """By row, whether its rating may be for another of its passages."""
        return np.bincount(self.rows, minlength=self.size) > 1

    def by_side(self, topic: int, rows: Array) -> sparse.csc_array:
        """For these rows, three columns: 1 where the topic is praised, blamed, or mentioned with no clear tone."""
        tones = self.of([topic])[rows]
        sides = np.column_stack([tones >= CLEAR, tones <= -CLEAR, np.abs(tones) < CLEAR])
        if sides.any(axis=1).all():  # no text lacks the topic, so praise is compared with all other mentions
            sides[:, 1:] = False
        return sparse.csc_array(sides, dtype=float)

    def _means(self, is_chosen: Array) -> Array:
        rows = self.rows[is_chosen]
        with np.errstate(invalid="ignore"):
            return np.asarray(np.bincount(rows, self.tones[is_chosen], self.size) / np.bincount(rows, None, self.size))
