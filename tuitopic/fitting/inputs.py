"""What the early stages hand to the model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from tuitopic.api import Array, Documents, State, in_blocks
from tuitopic.core.context import StageContext
from tuitopic.core.hashing import hash_values
from tuitopic.core.matrices import BLOCK_ROWS, masked_rows
from tuitopic.core.records import NO_TERM, NON_ANSWER
from tuitopic.corpus.rows import Corpus
from tuitopic.corpus.text.non_answers import MOST_WORDS, VERSION, StockPhrases
from tuitopic.fitting.vocabulary import Vocabulary
from tuitopic.topics.passage_scores import PassageScores


@dataclass(frozen=True)
class Inputs:
    corpus: Corpus
    vocabulary: Vocabulary
    texts: Array
    """For each document that is to be scored, which of the corpus's texts it is."""
    training: Array
    """For each of them, whether the model learns from it."""
    documents: Documents
    non_answers: Array
    """Those of the corpus's texts that were set aside as such."""

    @cached_property
    def passages(self) -> PassageScores:
        return PassageScores(self.corpus.text_rows[self.texts])

    @property
    def keys(self) -> Array:
        return np.asarray(self.corpus.keys[self.texts])

    @property
    def labels(self) -> Array | None:
        """For each scored row."""
        return None if self.corpus.labels is None else self.passages.first(self.corpus.labels[self.texts])

    @property
    def held_out(self) -> Array | None:
        """For each scored row."""
        return None if self.training.all() else self.passages.first(~self.training)

    @property
    def skips(self) -> Array:
        """For each row, why it is not scored: as in the corpus, or it is a non-answer or has no term."""
        skips = np.where(self.corpus.skips == 0, NO_TERM, self.corpus.skips).astype(np.uint8)
        skips[self.corpus.text_rows[self.non_answers]] = NON_ANSWER
        skips[self.passages.rows] = 0
        return skips

    @property
    def counts(self) -> sparse.csr_array:
        """In the whole vocabulary, which has more terms than the model knows once waves have added some."""
        counts, own = self.vocabulary.counts, self.documents.counts
        if own is not None and own.shape[1] == counts.shape[1]:
            return own
        return counts if len(self.texts) == counts.shape[0] else counts[self.texts]

    def by_row(self, values: Array, otherwise: float) -> Array:
        """From a value for each scored row to one for each row of the input."""
        if len(values) == len(self.corpus.skips):
            return values
        spread = np.full((len(self.corpus.skips), *values.shape[1:]), otherwise, dtype=values.dtype)
        spread[self.passages.rows] = values
        return spread

    def with_matrices(self, **matrices: Any) -> "Inputs":
        return replace(self, documents=replace(self.documents, **matrices))

    def without_non_answers(self, are_such: Array, folder: Path | None) -> "Inputs":
        """`are_such` goes by document. Embeddings that do not fit in memory lie in a file in `folder`."""
        documents, non_answers = masked_documents(self.documents, ~are_such, folder), self.texts[are_such]
        kept = self.texts[~are_such], self.training[~are_such]
        return Inputs(self.corpus, self.vocabulary, *kept, documents, np.union1d(self.non_answers, non_answers))

    def some(self, chosen: Array) -> Documents:
        return some_documents(self.documents, chosen)

    def blocks_at(self, positions: Array) -> Iterator[Documents]:
        """The documents at these rising positions, in little memory."""
        embeddings = self.documents.embeddings
        # Reading through in_blocks lets go of the pages of a mapped file.
        for number, _ in enumerate(in_blocks(self.texts if embeddings is None else embeddings, BLOCK_ROWS)):
            start, stop = np.searchsorted(positions, [number * BLOCK_ROWS, (number + 1) * BLOCK_ROWS])
            if stop > start:
                yield self.some(positions[start:stop])


def some_documents(documents: Documents, chosen: Array) -> Documents:
    """The documents at these positions, in memory."""
    return _with_rows(documents, chosen, lambda embeddings: embeddings[chosen])


def masked_documents(documents: Documents, mask: Array, folder: Path | None) -> Documents:
    """A part whose embeddings may not fit in memory, and then lie in a file in `folder`."""
    return documents if mask.all() else _with_rows(documents, mask, lambda rows: masked_rows(rows, mask, folder))


def _with_rows(documents: Documents, chosen: Array, pick_embeddings: Callable[[Array], Array]) -> Documents:
    if documents.counts is not None:
        documents = replace(documents, counts=documents.counts[chosen])
    if documents.code_matches is not None:
        documents = replace(documents, code_matches=documents.code_matches[chosen])
    if documents.embeddings is not None:
        documents = replace(documents, embeddings=pick_embeddings(documents.embeddings))
    return documents


def find_stock_phrases(corpus: Corpus, languages: list[str], context: StageContext) -> Array:
    """The non-answers that need not be encoded, by their indexes among the corpus's texts."""

    def find() -> State:
        phrases, short = StockPhrases(languages), np.flatnonzero(corpus.words <= MOST_WORDS).tolist()
        return {"texts": np.array([index for index in short if corpus.texts[index] in phrases], dtype=np.int64)}

    return np.asarray(context.cached_under("non-answers", hash_values(VERSION, languages, corpus.keys), find)["texts"])
