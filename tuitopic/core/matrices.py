"""Builds a matrix from its blocks: in memory if it is small, and otherwise in a mapped file, given a folder for it."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from tuitopic.api import Array, in_blocks

BLOCK_ROWS = 8192
IN_MEMORY_BYTES = 128_000_000


def stacked(blocks: Iterable[Array], shape: tuple[int, int], folder: Path | None) -> Array:
    """Read-only float32. The file has no name, so it is gone with the matrix or the process."""
    if folder and 4 * shape[0] * shape[1] > IN_MEMORY_BYTES:
        with tempfile.TemporaryFile(dir=folder) as file:
            for block in blocks:
                file.write(np.ascontiguousarray(block, dtype=np.float32).data)
            file.flush()
            return np.asarray(np.memmap(file, dtype=np.float32, mode="r", shape=shape))
    matrix, start = np.empty(shape, dtype=np.float32), 0
    for block in blocks:
        matrix[start : start + len(block)] = block
        start += len(block)
    matrix.flags.writeable = False
    return matrix


def masked_rows(matrix: Array, mask: Array, folder: Path | None) -> Array:
    pairs = zip(in_blocks(matrix, BLOCK_ROWS), in_blocks(mask, BLOCK_ROWS), strict=True)
    return stacked((block[chosen] for block, chosen in pairs), (int(mask.sum()), matrix.shape[1]), folder)
