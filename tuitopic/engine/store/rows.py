"""The user's rows as gzipped JSON Lines, in small members so that any row can be read at once."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from tuitopic.api import Row
from tuitopic.engine.store.files import load_array, save_array, sync

ROWS_FILE = "documents.jsonl.gz"
INDEX_FILE = "documents.index.npy"
_MEMBER_BYTES, _LARGEST_MEMBER_BYTES = 32_768, 1_000_000_000


def write_rows(folder: Path, rows: Iterable[Row]) -> None:
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    index = [(0, 0)]
    with (folder / ROWS_FILE).open("wb") as file:
        for lines in _members(encode(row).encode(errors="backslashreplace") + b"\n" for row in rows):
            file.write(gzip.compress(b"".join(lines), compresslevel=1, mtime=0))
            index.append((index[-1][0] + len(lines), file.tell()))
    sync(folder / ROWS_FILE)
    save_array(folder / INDEX_FILE, np.array(index, dtype=np.int64))


def _members(lines: Iterable[bytes]) -> Iterator[list[bytes]]:
    member, size = [], 0
    for line in lines:
        member.append(line)
        size += len(line)
        if size >= _MEMBER_BYTES:
            yield member
            member, size = [], 0
    if member:
        yield member


class Rows:
    def __init__(self, folder: Path) -> None:
        self._path = folder / ROWS_FILE
        self._first_rows, self._offsets = np.array(load_array(folder / INDEX_FILE).T)

    def __len__(self) -> int:
        return int(self._first_rows[-1])

    def __getitem__(self, row: int) -> Row:
        if not 0 <= row < len(self):
            raise IndexError(row)
        member = int(np.searchsorted(self._first_rows, row, side="right")) - 1
        found: Row = json.loads(self._lines(member)[row - self._first_rows[member]])
        return found

    def __iter__(self) -> Iterator[Row]:
        for member in range(len(self._offsets) - 1):
            yield from json.loads(b"[" + b",".join(self._lines(member)) + b"]")

    def _lines(self, member: int) -> Sequence[bytes]:
        with self._path.open("rb") as file:
            file.seek(self._offsets[member])
            packed = file.read(self._offsets[member + 1] - self._offsets[member])
        unpacking = zlib.decompressobj(wbits=31)
        lines = unpacking.decompress(packed, _LARGEST_MEMBER_BYTES)
        if not unpacking.eof:
            raise EOFError(self._path)
        return lines.splitlines()
