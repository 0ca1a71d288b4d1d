"""Puts a run's own texts and new ones side by side: by their embeddings or, where it has none, by all their words."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tuitopic.api import Array
from tuitopic.core.records import NO_TERM, Part
from tuitopic.core.wording_vectors import idf_of, tf_idf, unit
from tuitopic.corpus.text.counting import count_terms
from tuitopic.fitting.naming import stored_text
from tuitopic.fitting.novelty import COMPARED_TEXTS, OldTexts, new_subjects, subject_rules
from tuitopic.fitting.vocabulary import final_tokens
from tuitopic.operations.scorer import Scorer
from tuitopic.topics.passage_scores import PassageScores
from tuitopic.topics.placement import NewRows
from tuitopic.topics.splitting import Features

_BLOCK = 8192
_LOW_SCORE = 0.02  # a share of the run's own texts
_LOWER_ON_NEW_TEXTS = 0.75  # as a model scores the texts that it learned from highest


def _distinct_sample(hashes: Array, most: int) -> Array:
    """The order of hashes is random, and the same every time."""
    return np.sort(np.unique(hashes, return_index=True)[1][:most])


class OldAndNew:
    def __init__(self, scorer: Scorer, new: NewRows) -> None:
        self._new, fitted = new, new.texts.model
        self._sample = _distinct_sample(fitted.text_hashes, COMPARED_TEXTS)
        old_text = partial(stored_text, fitted)
        vectors, hashes = None, fitted.text_hashes[self._sample]
        # Under a budget of tokens, embeddings are estimated from the old texts, so that any new text looks like those.
        if not fitted.record.encoded_sample:
            vectors = scorer.embeddings_of(hashes, lambda number: old_text(self._sample[number]))
        self._old_vectors = None if vectors is None or new.texts.vectors.embeddings is None else unit(vectors)
        if self._old_vectors is None:
            self._words = self._all_words([*map(old_text, self._sample.tolist()), *new.texts.vectors.texts])
        self._old = OldTexts(self._words[: len(self._sample)] if self._old_vectors is None else self._old_vectors)

    def _all_words(self, texts: Sequence[str]) -> Any:
        """Those that the vocabulary lacks too, as they are what tells a new subject."""
        tokens, preprocessor = final_tokens(texts, self._new.texts.model.preprocessing)
        counts = count_terms(tokens, preprocessor.is_term(tokens.words))[1]
        return tf_idf(counts, idf_of(counts[: len(self._sample)])).astype(np.float32)

    def _new_points(self, texts: Array) -> Any:
        if self._old_vectors is None or self._new.texts.vectors.embeddings is None:
            return self._words[len(self._sample) + texts]
        return unit(self._new.texts.vectors.embeddings[texts])

    def poor_fits(self) -> Array:
        """By row: whether it is further from the run's texts, or scores lower on its topics, than nearly all of those.

        A short text may share a word with many of the run's, and is then told by its scores. Those on axes say nothing.
        """
        fitted, texts = self._new.texts.model, np.arange(len(self._new.texts.vectors.rows))
        lowest = _LOWER_ON_NEW_TEXTS * np.quantile(fitted.theta[fitted.skips == 0].max(axis=1), _LOW_SCORE)
        scores = self._new.theta[:, : fitted.theta.shape[1]]
        is_poor = (self._new.skips == NO_TERM) | ((scores.max(axis=1) < lowest) & (not fitted.topic_set.signed))
        if len(texts):
            blocks = (texts[start : start + _BLOCK] for start in range(0, len(texts), _BLOCK))
            is_far = np.concatenate([self._old.are_far(self._new_points(block)) for block in blocks])
            passages = PassageScores(self._new.texts.vectors.rows)
            is_poor[passages.rows] |= passages.total(np.where(is_far, 1, -1)) > 0
        return np.asarray(is_poor)

    def new_topics(self) -> list[Part]:
        """Their scores, still without rows or names."""
        fitted, texts = self._new.texts.model, self._new.texts.vectors
        # Among far more new texts than old ones, an old one would be a rare neighbour anywhere.
        chosen = _distinct_sample(self._new.text_hashes, min(COMPARED_TEXTS, 2 * len(self._sample)))
        if not len(chosen) or texts.counts is None:
            return []
        points, idf = self._new_points(chosen), idf_of(fitted.counts)
        old = Features(tf_idf(fitted.counts[self._sample], idf), self._old_vectors)
        new = Features(tf_idf(texts.counts[chosen], idf), None if self._old_vectors is None else points)
        return subject_rules(new_subjects(self._old, points), old, new)
