"""Chooses among the names that counts or a small model propose, which are often too narrow or half wrong."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import islice

import numpy as np

from tuitopic.api import Array, NamingTask
from tuitopic_builtin.namers.candidates import READ_CHARACTERS, stems_of, word_for_and, words_of
from tuitopic_builtin.vectors import unit

_SIBLING_WEIGHT = 0.25
_MOST_TRIED = 40  # a name further down is worse than the topic's terms
_USED, _COVERED = 0.08, 0.2  # the shares of a topic's texts that each part of a name needs, and all its parts
_CLOSE, _NEARER_THAN = 0.8, 0.9  # a word that is nearer to so many of them than to nearly all others is true of all


class Chooser:
    def __init__(self, task: NamingTask) -> None:
        self._task, self._share = task, cache(self._share_of_texts)
        self._topics = np.repeat(np.arange(len(task.topics)), [len(topic.texts) for topic in task.topics])
        self.stems = [
            [stems_of(text[:READ_CHARACTERS], task.stop_words) for text in each.texts] for each in task.topics
        ]
        """By topic, those of each text."""
        self._uses = [Counter(stem for text in own for stem in text) for own in self.stems]

    def closeness(self, topic: int, names: Sequence[str]) -> Array:
        """Each name's cosine to its topic, less a part of that to the nearest other one. 0 with no encoder."""
        if not (self._task.embed and names):
            return np.zeros(len(names))
        cosines = unit(self._task.embed(names)) @ self._centres.T
        return np.asarray(cosines[:, topic] - _SIBLING_WEIGHT * np.delete(cosines, topic, axis=1).max(1, initial=0))

    def first_true(self, topic: int, ranked: Sequence[str], others: Iterable[str]) -> str:
        """The first name that the texts bear out word by word, and that is unlike the others. Empty if none is."""
        task = self._task
        ignored = task.stop_words - task.negations
        taken = {stems_of(name, ignored) for name in (*task.taken, *others)}
        free = (name for name in ranked if stems_of(name, ignored) not in taken)
        for name in map(_as_heading, islice(free, _MOST_TRIED)):
            if self._is_broad_enough(topic, name) and not task.check(topic, name):
                return name
        return ""

    def _is_broad_enough(self, topic: int, name: str) -> bool:
        """So "Tennis" may name texts that never say it, and "Mergers" may not name all business news."""
        parts = re.split(f"[,、]| {re.escape(word_for_and(self._task.language))} |[与と]", name)
        shares = [min((self._share(topic, word) for word in words_of(part)), default=1) for part in parts]
        return min(shares) >= _USED and sum(shares) >= _COVERED

    def _share_of_texts(self, topic: int, word: str) -> float:
        is_own = self._topics == topic
        uses = [self._uses[topic][stem] / is_own.sum() for stem in stems_of(word, self._task.stop_words)]
        if (used := min(uses, default=1.0)) >= _COVERED or not self._task.embed or is_own.all():
            return float(used)
        cosines = self._vectors @ unit(self._task.embed([word]))[0]
        is_close = np.mean(cosines[is_own] > np.quantile(cosines[~is_own], _NEARER_THAN)) >= _CLOSE
        return 1.0 if is_close else float(used)

    @cached_property
    def _vectors(self) -> Array:
        assert self._task.embed
        return unit(self._task.embed([text for topic in self._task.topics for text in topic.texts]))

    @cached_property
    def _centres(self) -> Array:
        return unit(np.array([self._vectors[self._topics == topic].sum(axis=0) for topic in range(len(self.stems))]))


def _as_heading(name: str) -> str:
    """With a capital, unless it begins with a word such as "iPhone"."""
    return name[0].title() + name[1:] if name.split()[0].islower() else name
