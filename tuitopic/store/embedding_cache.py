"""Embeddings by text, in a file that only grows, so that a stopped fit loses at most one batch."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from tuitopic.api import Array
from tuitopic.core.matrices import BLOCK_ROWS, stacked
from tuitopic.store.locks import locked

_LARGE_FILE_RECORDS, _SCATTERED_ROWS = 100_000, 32
_SPOT_CHECKS = 64


class EmbeddingFile:
    """The vectors of one encoder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.dimensions: int | None = None
        self._positions: dict[int, int] = {}
        self._count = 0
        self._spot_keys: list[int] = []

    @property
    def _path(self) -> Path:
        return self.folder / f"{self.dimensions}.vectors"

    @property
    def _record(self) -> np.dtype[Any]:
        vector = ("vector", "<f4", (self.dimensions or 0,))
        return np.dtype([("key", "<u8"), ("check", "<u4"), ("cut", "<u4"), vector])

    def _records(self) -> Array:
        return np.memmap(self._path, dtype=self._record, mode="r", shape=(self._count,))

    def refresh(self) -> None:
        """Take in what any process has added. A record counts as missing if it is damaged, or of a cut text."""
        self.folder.mkdir(parents=True, exist_ok=True)
        self.dimensions = next((int(path.stem) for path in self.folder.glob("*.vectors")), None)
        count = self._path.stat().st_size // self._record.itemsize if self.dimensions else 0
        # The file may have been cleared, and filled again in another order.
        if count < self._count or self._some_keys() != self._spot_keys:
            self._positions, self._count = {}, 0
        known, self._count = self._count, count
        for start in range(known, count, BLOCK_ROWS):
            block = self._records()[start : start + BLOCK_ROWS]
            sound = np.flatnonzero((block["check"] == _checksums(block)) & (block["cut"] == 0))
            self._positions.update(zip(block["key"][sound].tolist(), (sound + start).tolist(), strict=True))
        self._spot_keys = self._some_keys()

    @contextmanager
    def writing(self) -> Iterator[None]:
        with locked(self.folder):
            self.refresh()
            yield

    def _some_keys(self) -> list[int]:
        return list(self._records()["key"][:: 1 + self._count // _SPOT_CHECKS]) if self._count else []

    def has(self, keys: Array) -> Array:
        return np.fromiter(map(self._positions.__contains__, keys.tolist()), dtype=bool, count=len(keys))

    def add(self, keys: Array, vectors: Array) -> None:
        self.dimensions = vectors.shape[1]
        records = np.zeros(len(keys), dtype=self._record)
        records["key"], records["vector"] = keys, vectors
        records["check"] = _checksums(records)
        with self._path.open("ab") as file:
            file.truncate(self._count * self._record.itemsize)
            file.write(records.tobytes())
        self.refresh()

    def get(self, keys: Array) -> Array:
        positions = np.fromiter(map(self._positions.__getitem__, keys.tolist()), dtype=np.int64)
        # Reading one record can map megabytes around it, so a few from all over a large file are read in small blocks.
        is_scattered = self._count > max(_LARGE_FILE_RECORDS, 2 * len(keys))
        step = _SCATTERED_ROWS if is_scattered else BLOCK_ROWS

        def blocks() -> Iterator[Array]:
            for start in range(0, len(keys), step):
                # Mapped anew for each block, so that the pages read do not add up.
                yield np.asarray(self._records())["vector"][positions[start : start + step]]

        return stacked(blocks(), (len(keys), self.dimensions or 0), self.folder)


def _checksums(records: Array) -> Array:
    words = records["vector"].view("<u4").sum(axis=1, dtype=np.uint32)
    # The constant keeps a record of zeros, which a power cut can leave, from passing.
    checksums: Array = words + records["key"].astype(np.uint32) + records["cut"] + np.uint32(0x9E3779B9)
    return checksums
