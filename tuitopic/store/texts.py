"""A corpus's texts in one file of the cache, from which any can be read without holding the others in memory."""

import os
import weakref
from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import overload

import numpy as np

from tuitopic.api import Array

_TEXTS_FILE = "texts.utf8"


class TextWriter:
    def __init__(self, folder: Path) -> None:
        self._file, self._bounds = (folder / _TEXTS_FILE).open("wb"), array("q", [0])

    def close(self) -> None:
        self._file.close()

    def add(self, text: str) -> None:
        self._bounds.append(self._bounds[-1] + self._file.write(text.encode()))

    @property
    def spans(self) -> Array:
        """For each text, its offset and size in bytes."""
        return np.column_stack([self._bounds[:-1], np.diff(self._bounds)])


class Texts(Sequence[str]):
    def __init__(self, folder: Path, spans: Array) -> None:
        self._descriptor, self._spans = os.open(folder / _TEXTS_FILE, os.O_RDONLY), spans
        weakref.finalize(self, os.close, self._descriptor)

    def __len__(self) -> int:
        return len(self._spans)

    def __iter__(self) -> Iterator[str]:
        return map(self.__getitem__, range(len(self)))

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        if isinstance(index, slice):
            return [self[number] for number in range(len(self))[index]]
        offset, size = self._spans[index].tolist()
        return os.pread(self._descriptor, size, offset).decode()
