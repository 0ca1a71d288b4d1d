"""The rows of whatever `[corpus]` names: a data set, a file, a folder, or the files of a pattern."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tuitopic.api import Context, InputError, ReaderPlugin, Row, Source
from tuitopic.engine.cache.hashing import hash_values
from tuitopic.engine.options import build_options
from tuitopic.engine.paths import user_path
from tuitopic.engine.project.sources import is_pattern, matching_files
from tuitopic.engine.project.tables import COLUMN_ROLES, STANDARD_INPUT
from tuitopic.engine.registry import Registered
from tuitopic.engine.stages.columns import named_text_columns
from tuitopic.engine.text.cells import folded


class SourceRows:
    def __init__(self, table: Mapping[str, Any], entry: Registered[ReaderPlugin], folder: Path) -> None:
        if table["path"] == STANDARD_INPUT:
            raise InputError('Only "tuitopic fit" reads standard input. Here, name a file as corpus.path.')
        self.path = user_path(folder, table["path"] or "")
        self._matches = matching_files(table["path"], folder) if is_pattern(self.path) else None
        self._entry, self._options = entry, build_options(entry.plugin.options, table, folder)
        self._wanted = (*named_text_columns(table), *(table[role] for role in COLUMN_ROLES if table[role]))

    @property
    def key(self) -> str:
        """Changes with the files' content."""
        content = None if self._entry.plugin.dataset else self._named_files() or self.path
        return hash_values(self._entry.plugin.name, self._entry.version, dict(self._options), content)

    def _named_files(self) -> dict[str, Path]:
        if not self._matches:
            return {}
        top = os.path.commonpath([path.parent for path in self._matches])
        return {path.relative_to(top).as_posix(): path for path in self._matches}

    def read(self, context: Context) -> Iterator[Row]:
        if self._matches is None:
            yield from self._read(self.path, context)
            return
        spellings: dict[str, str] = {}
        for name, path in self._named_files().items():
            own: dict[str, str] = {}
            for row in self._read(path, context):
                # A column keeps the spelling of the first file that has it.
                for column in (column for column in row if column not in own):
                    first = spellings.setdefault(folded(column), column)
                    own[column] = column if first in row else first
                yield {own[column]: cell for column, cell in row.items()} | {_free_name(row): name}

    def _read(self, path: Path, context: Context) -> Iterator[Row]:
        with self._entry.blamed():
            yield from self._entry.create(self._options).read(Source(path, self._wanted), context)


def _free_name(row: Row) -> str:
    name = "file"
    while name in row:
        name = f"source_{name}"
    return name
