"""What a run is made from besides its settings: the files that they name, and its plugins' versions."""

import importlib.metadata
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from tuitopic import api
from tuitopic.api.plugins import Plugin
from tuitopic.engine.cache.hashing import hash_values
from tuitopic.engine.options import build_options
from tuitopic.engine.paths import user_path
from tuitopic.engine.project.settings import Settings
from tuitopic.engine.project.tables import PreprocessKeys
from tuitopic.engine.registry import Registry
from tuitopic.engine.stages.source_rows import SourceRows


class Fingerprints:
    """Reads each file once, however many runs name it."""

    def __init__(self, registry: Registry, folder: Path) -> None:
        self._registry, self._folder = registry, folder
        self._known: dict[str, str] = {}

    def of(self, settings: Settings) -> str:
        tables: list[tuple[type[Plugin], Mapping[str, Any] | None]] = [
            (api.ReaderPlugin, settings.corpus),
            (api.SelectorPlugin, settings.vocabulary),
            (api.EncoderPlugin, settings.encoder),
            (api.ModelPlugin, settings.model),
            *((api.MetricPlugin, table) for table in settings.metrics),
        ]
        steps = dict(build_options(PreprocessKeys, settings.preprocess, self._folder))
        return hash_values(_release(), steps, [self._table(kind, table) for kind, table in tables if table])

    def _table(self, kind: type[Plugin], table: Mapping[str, Any]) -> str:
        key = hash_values(kind.kind, table)
        if key not in self._known:
            self._known[key] = self._read(kind, table)
        return self._known[key]

    def _read(self, kind: type[Plugin], table: Mapping[str, Any]) -> str:
        if kind is api.ReaderPlugin:
            return SourceRows(table, self._registry.get(api.ReaderPlugin, table["format"]), self._folder).key
        entry = self._registry.get(kind, table["name"])
        given = kind is api.EncoderPlugin and table["embeddings"] and user_path(self._folder, table["embeddings"])
        return hash_values(entry.version, dict(build_options(entry.plugin.options, table, self._folder)), given)


@cache
def _release() -> str:
    return importlib.metadata.version("tuitopic")
