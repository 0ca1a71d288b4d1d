"""Counts terms, and phrases of them, in each text."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from tuitopic.api import Array, Tokens

_BLOCK_TEXTS = 8192


def count_terms(
    tokens: Tokens, is_term: Array, longest: int = 1, phrase_uses: int = 1
) -> tuple[list[str], sparse.csr_array]:
    """The terms in alphabetical order, and texts × terms.

    A phrase is up to `longest` neighbouring words that start and end with a term, and is counted if it
    occurs `phrase_uses` times.
    """
    numbers = sorted(np.flatnonzero(is_term).tolist(), key=tokens.words.__getitem__)
    terms = [tokens.words[number] for number in numbers]
    parts = [_count_words(tokens, numbers)]
    if longest == 1:
        return terms, parts[0]
    positions = np.flatnonzero(is_term[tokens.ids])
    for length in range(2, longest + 1):
        phrases, counts = _count_phrases(tokens, is_term, positions, length, phrase_uses)
        terms += phrases
        parts.append(counts)
    distinct = sorted(set(terms))
    return distinct, in_vocabulary(sparse.hstack(parts, format="csr"), terms, distinct)


def _count_words(tokens: Tokens, numbers: list[int]) -> sparse.csr_array:
    """With the words of these numbers as columns. It goes by blocks, as positions would take more than the result."""
    column = np.full(len(tokens.words), -1, dtype=np.int32)
    column[numbers] = np.arange(len(numbers))
    blocks = []
    for first in range(0, max(len(tokens.offsets) - 1, 1), _BLOCK_TEXTS):
        offsets = tokens.offsets[first : first + _BLOCK_TEXTS + 1]
        columns = column[tokens.ids[offsets[0] : offsets[-1]]]
        positions = np.flatnonzero(columns >= 0)
        # The way through columns sorts each row's terms by counting, which is faster than by comparing.
        block = _matrix(positions, columns[positions], offsets - offsets[0], len(numbers)).tocsc()
        block.sum_duplicates()
        blocks.append(block.tocsr())
    return sparse.vstack(blocks, format="csr")


def _count_phrases(
    tokens: Tokens, is_term: Array, starts: Array, length: int, uses: int
) -> tuple[list[str], sparse.csr_array]:
    starts = starts[starts + length <= tokens.offsets[np.searchsorted(tokens.offsets, starts, side="right")]]
    starts = starts[is_term[tokens.ids[starts + length - 1]]]
    codes = tokens.ids[starts].astype(np.int64)
    for distance in range(1, length):
        codes = np.unique(codes * len(tokens.words) + tokens.ids[starts + distance], return_inverse=True)[1]
    repeated = np.bincount(codes)[codes] >= uses
    starts = starts[repeated]
    _, first, columns = np.unique(codes[repeated], return_index=True, return_inverse=True)
    words = tokens.ids[starts[first, None] + np.arange(length)].tolist()
    phrases = [" ".join(tokens.words[number] for number in phrase) for phrase in words]
    return phrases, _matrix(starts, columns, tokens.offsets, len(phrases))


def _matrix(positions: Array, columns: Array, offsets: Array, width: int) -> sparse.csr_array:
    index = np.int32 if len(positions) < 2**31 else np.int64
    arrays = np.ones(len(positions), np.int32), columns.astype(index), np.searchsorted(positions, offsets).astype(index)
    return sparse.csr_array(arrays, shape=(len(offsets) - 1, width))


def in_vocabulary(counts: sparse.csr_array, terms: Sequence[str], vocabulary: Sequence[str]) -> sparse.csr_array:
    """The same counts, with the vocabulary as their columns."""
    column = {term: number for number, term in enumerate(vocabulary)}
    columns = np.array([column.get(term, -1) for term in terms], dtype=counts.indices.dtype)[counts.indices]
    kept = columns >= 0
    starts = (counts.indptr - np.searchsorted(np.flatnonzero(~kept), counts.indptr)).astype(columns.dtype)
    moved = sparse.csr_array((counts.data[kept], columns[kept], starts), shape=(counts.shape[0], len(vocabulary)))
    moved.sum_duplicates()
    return moved
