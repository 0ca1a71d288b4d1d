"""The tone of each text's mention of a topic, from the words of its passages.

Some subjects sound bad whatever is said of them, as in "no side effects". So each tone is also taken relative to its
topic's usual one, and only what holds both ways is sure.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from tuitopic.api import Array
from tuitopic.coding.mentions import TONE
from tuitopic.topics.results import Results

CLEAR = 0.15
"""A tone this far from 0 is praise or blame. Plain praise has 1, times the correlation with the ratings."""
_LEAST_CORRELATION = 0.2
_LEAST_T = 4


@dataclass(frozen=True)
class MentionTones:
    """Arrays go by passage."""

    rows: Array
    topics: Array
    plain: Array
    relative: Array
    """Shifted, so that each topic's mean is what the ratings of its texts suggest."""
    leanings: Array
    """The rating of its row, from -1 for the worst to 1 for the best."""
    size: int
    """The number of rows."""

    @classmethod
    def going_with(cls, results: Results, rows: Array, ratings: Array) -> "MentionTones | None":
        """None unless the run has tones, and these rows' ratings bear them out. A higher one is the better."""
        if results.passages is None or len(rows) < 3 or not np.ptp(ratings):
            return None
        owners, topics, tones = results.fitted.text_rows, results.text_topics, results.passages[TONE].astype(float)
        leanings = np.full(len(results.members), np.nan)
        leanings[rows] = 2 * (ratings - ratings.min()) / np.ptp(ratings) - 1
        means = _means(owners, tones, len(leanings))[rows]
        correlation = np.corrcoef(means, ratings)[0, 1] if means.std() else 0
        if correlation < max(_LEAST_CORRELATION, _LEAST_T / np.sqrt(len(rows))):
            return None
        beyond_rating = tones - correlation * means.std() / leanings[rows].std() * leanings[owners]
        is_rated = ~np.isnan(beyond_rating)
        usual = _means(topics[is_rated] + 1, beyond_rating[is_rated], topics.max() + 2)
        # The less the ratings bear the tones out, the clearer the words have to be.
        plain, relative = correlation * tones, correlation * (tones - usual[topics + 1])
        return cls(owners, topics, plain, relative, leanings[owners], len(leanings))

    @cached_property
    def sure(self) -> Array:
        """The one of the two that is nearer to 0, and 0 where they disagree."""
        return np.asarray(np.clip(0, np.minimum(self.plain, self.relative), np.maximum(self.plain, self.relative)))

    @property
    def has_several(self) -> Array:
        """By row, whether its rating may be for another of its passages."""
        return np.bincount(self.rows, minlength=self.size) > 1

    def by_row(self, values: Array, topics: list[int]) -> Array:
        """The mean over a row's passages with any of these topics. NaN if it has none."""
        is_chosen = np.isin(self.topics, topics)
        return _means(self.rows[is_chosen], values[is_chosen], self.size)

    def by_side(self, topic: int, rows: Array) -> sparse.csc_array:
        """For these rows, three columns: 1 where the topic is praised, blamed, or mentioned with no clear tone."""
        tones = self.by_row(self.sure, [topic])[rows]
        sides = np.column_stack([tones >= CLEAR, tones <= -CLEAR, np.abs(tones) < CLEAR])
        if sides.any(axis=1).all():  # no text lacks the topic, so praise is compared with all other mentions
            sides[:, 1:] = False
        return sparse.csc_array(sides, dtype=float)


def _means(groups: Array, values: Array, count: int) -> Array:
    with np.errstate(invalid="ignore"):
        return np.asarray(np.bincount(groups, values, count) / np.bincount(groups, None, count))
