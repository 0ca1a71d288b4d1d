"""Reads a matrix that may be larger than memory."""

import mmap
from collections.abc import Iterator
from typing import Any

from tuitopic.api.data import Array

_RESIDENT_BYTES = 64_000_000


def in_blocks(matrix: Array, rows: int) -> Iterator[Array]:
    """Its rows, so many at a time. A large corpus's embeddings are mapped from a file; this lets go of those read."""
    resident = 0
    for start in range(0, len(matrix), rows):
        yield (block := matrix[start : start + rows])
        resident += block.nbytes
        if resident > _RESIDENT_BYTES:
            release_pages(matrix)
            resident = 0


def release_pages(array: Array) -> None:
    """If it is mapped from a file, what was read of it leaves memory until it is read again."""
    owner: Any = array
    while getattr(owner, "base", None) is not None:
        owner = owner.base
    if isinstance(owner, mmap.mmap) and memoryview(owner).readonly:
        owner.madvise(mmap.MADV_DONTNEED)
