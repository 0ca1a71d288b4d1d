"""What the early stages hand to the model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from tuitopic.api import Array, Documents
from tuitopic.engine.cache.spilling import masked_rows
from tuitopic.engine.stages.corpus import Corpus
from tuitopic.engine.stages.roll_up import RollUp
from tuitopic.engine.stages.terms import Vocabulary


@dataclass(frozen=True)
class Inputs:
    corpus: Corpus
    vocabulary: Vocabulary
    texts: Array
    """For each document that is to be scored, which of the corpus's texts it is."""
    training: Array
    """For each of them, whether the model learns from it."""
    documents: Documents

    @cached_property
    def roll_up(self) -> RollUp:
        return RollUp(self.corpus.rows[self.texts])

    @property
    def keys(self) -> Array:
        return np.asarray(self.corpus.keys[self.texts])

    @property
    def labels(self) -> Array | None:
        """For each scored row."""
        return None if self.corpus.labels is None else self.roll_up.first(self.corpus.labels[self.texts])

    @property
    def held_out(self) -> Array | None:
        """For each scored row."""
        return None if self.training.all() else self.roll_up.first(~self.training)

    def some(self, chosen: Array) -> Documents:
        return some_documents(self.documents, chosen)


def some_documents(documents: Documents, chosen: Array) -> Documents:
    """The documents at these positions, in memory."""
    return _with_rows(documents, chosen, lambda embeddings: embeddings[chosen])


def masked_documents(documents: Documents, mask: Array, folder: Path) -> Documents:
    """A part whose embeddings may not fit in memory, and then lie in a file in `folder`."""
    return documents if mask.all() else _with_rows(documents, mask, lambda rows: masked_rows(rows, mask, folder))


def _with_rows(documents: Documents, chosen: Array, pick_embeddings: Callable[[Array], Array]) -> Documents:
    if documents.counts is not None:
        documents = replace(documents, counts=documents.counts[chosen])
    if documents.embeddings is not None:
        documents = replace(documents, embeddings=pick_embeddings(documents.embeddings))
    return documents
