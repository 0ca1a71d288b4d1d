"""Chooses among the names that counts or a small model propose, which are often too narrow or half wrong."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from itertools import islice

import numpy as np

from tuitopic.api import Array, NamingTask
from tuitopic_builtin.namers.candidates import READ_CHARACTERS, stems_of, words_of
from tuitopic_builtin.vectors import unit

_SIBLING_WEIGHT = 0.25
_MOST_TRIED = 25  # a name further down is worse than the topic's terms
_USED = 0.1  # a word that this share of a topic's texts use is of that topic
_COVERED, _NEARER_THAN = 0.8, 0.9  # and so is one that is nearer to most of them than to nearly all others


class Chooser:
    def __init__(self, task: NamingTask) -> None:
        self._task, self._is_backed = task, cache(self._judge_word)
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
        taken = {stems_of(name, task.stop_words - task.negations) for name in (*task.taken, *others)}
        free = (name for name in ranked if stems_of(name, task.stop_words - task.negations) not in taken)
        for name in map(_as_heading, islice(free, _MOST_TRIED)):
            if all(self._is_backed(topic, word) for word in words_of(name)) and not task.check(topic, name):
                return name
        return ""

    def _judge_word(self, topic: int, word: str) -> bool:
        """So "Tennis" may name texts that never say it, and "Mergers" may not name all business news."""
        is_own = self._topics == topic
        if all(self._uses[topic][stem] >= _USED * is_own.sum() for stem in stems_of(word, self._task.stop_words)):
            return True
        if not self._task.embed or is_own.all():
            return False
        cosines = self._vectors @ unit(self._task.embed([word]))[0]
        return bool(np.mean(cosines[is_own] > np.quantile(cosines[~is_own], _NEARER_THAN)) >= _COVERED)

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
