"""Texts as coding compares them: by meaning, which is their embeddings, and by spelling."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from tuitopic.api import Array, State
from tuitopic.api.large import release_pages
from tuitopic.core.wording_vectors import idf_of, membership, tf_idf, unit
from tuitopic.corpus.text.tokenizer import split_words

_LETTER_GROUPS = 2**17
_LONGEST_SPELLED = 2000  # characters, after which a text's embedding says more than its letters
_SURVEYED = 10_000
_BLOCK = 4096


@dataclass(frozen=True)
class Vectors:
    """Arrays go by text, which is a passage or a whole document."""

    rows: Array
    """They rise, and the passages of a document share one."""
    counts: sparse.csr_array | None
    embeddings: Array | None
    texts: Sequence[str] = ()

    @property
    def by_passage(self) -> "Vectors":
        """With each text as a row of its own."""
        return replace(self, rows=np.arange(len(self.rows)))

    def blocks(self) -> Iterator[Array]:
        """The texts' numbers, some thousands at a time, with no row divided."""
        starts = np.unique(np.searchsorted(self.rows, self.rows[::_BLOCK])).tolist()
        for start, stop in zip(starts, [*starts[1:], len(self.rows)], strict=False):
            yield np.arange(start, stop)
            if self.embeddings is not None:
                release_pages(self.embeddings)

    @property
    def surveyed(self) -> Array:
        """The numbers of enough texts to tell what is usual."""
        return np.arange(0, len(self.rows), 1 + len(self.rows) // _SURVEYED)

    def texts_at(self, numbers: Array) -> list[str]:
        return [self.texts[number] for number in numbers.tolist()]

    def letter_idf(self) -> Array:
        return idf_of(letter_counts(self.texts_at(self.surveyed))).astype(np.float16)

    def space(self) -> State:
        if self.embeddings is None:
            return {"idf": idf_of(self.counts)}
        return {"centre": unit(self.embeddings[self.surveyed]).mean(axis=0)}

    def points(self, rows: Array, space: State) -> Any:
        """Of length one, for these rising rows: by their embeddings or, with none, by their terms."""
        starts, stops = np.searchsorted(self.rows, rows), np.searchsorted(self.rows, rows, side="right")
        sizes = stops - starts
        texts = np.repeat(stops - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
        by_row = membership(np.repeat(np.arange(len(rows)), sizes), len(rows)).astype(np.float32)
        if "idf" in space:
            assert self.counts is not None
            return tf_idf(by_row @ self.counts[texts][:, : len(space["idf"])], space["idf"]).astype(np.float32)
        assert self.embeddings is not None
        return unit(unit(by_row @ self.embeddings[texts]) - space["centre"]).astype(np.float32)


def letter_counts(texts: Sequence[str]) -> sparse.csr_array:
    """Texts × runs of four or five letters within a word. So "parking", "parked" and "parkng" have some in common."""
    places: dict[str, int] = {}
    words = [[places.setdefault(word, len(places)) for word in split_words(text[:_LONGEST_SPELLED])] for text in texts]
    groups = [
        [
            zlib.crc32(padded[start : start + size].encode(errors="replace")) % _LETTER_GROUPS
            for size in (4, 5)
            for start in range(len(padded) - size + 1)
        ]
        for padded in map(" {} ".format, places)
    ]
    return sparse.csr_array(_counted(words, len(places)) @ _counted(groups, _LETTER_GROUPS))


def _counted(lists: list[list[int]], width: int) -> sparse.csr_array:
    columns = np.fromiter(chain.from_iterable(lists), np.int32)
    starts = np.cumsum([0, *map(len, lists)])
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), shape=(len(lists), width))


def spelling_of(texts: Sequence[str], idf: Array) -> sparse.csr_array:
    """Rows of length one."""
    return tf_idf(letter_counts(texts), idf.astype(np.float32)).astype(np.float32)


def spelling_state(spelling: sparse.csr_array) -> State:
    return {"letter_weights": spelling.data, "letters": spelling.indices, "letter_starts": spelling.indptr}


def stored_spelling(state: State) -> sparse.csr_array:
    arrays = state["letter_weights"], state["letters"], state["letter_starts"]
    spelling = sparse.csr_array(arrays, shape=(len(arrays[2]) - 1, _LETTER_GROUPS), copy=True)
    spelling.check_format()  # a stored run may be damaged, and scipy would read past the end of an array
    return spelling
