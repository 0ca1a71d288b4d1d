"""What a worker keeps from one run to the next, so that a refit starts warm."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tuitopic.api import EncoderPlugin, Options
from tuitopic.engine.cache.embeddings import EmbeddingStore
from tuitopic.engine.cache.hashing import hash_values
from tuitopic.engine.cache.stages import StageCache
from tuitopic.engine.machine import granted_cores
from tuitopic.engine.paths import user_path
from tuitopic.engine.registry import Registered, Registry
from tuitopic.engine.store.catalog import store_folder

if TYPE_CHECKING:
    from tuitopic.engine.cluster.client import Cluster

T = TypeVar("T")


class Workspace:
    def __init__(self, project_file: Path, cache_folder: Path | None = None) -> None:
        self.folder = project_file.parent
        self.cache = StageCache(cache_folder or store_folder(project_file) / "cache")
        self.threads = self.encoder_threads = granted_cores()
        self.cluster: Cluster | None = None
        self._latest: dict[str, tuple[str, Any]] = {}

    def registry(self, local_plugins: list[str]) -> Registry:
        paths = [user_path(self.folder, name) for name in local_plugins]
        return self.kept("registry", hash_values(local_plugins, paths), lambda: Registry(paths))

    def encoder(self, entry: Registered[EncoderPlugin], options: Options) -> Any:
        key = hash_values(entry.plugin.name, entry.version, dict(options), self.encoder_threads)
        return self.kept("encoder", key, lambda: entry.create(options))

    def embedding_store(self, key: str) -> EmbeddingStore:
        store = self.kept("store", key, lambda: EmbeddingStore(self.cache.folder("embeddings", key)))
        store.refresh()
        return store

    def kept(self, slot: str, key: str, make: Callable[[], T]) -> T:
        """Hold one value for each slot in memory, for as long as its key stays the same."""
        if slot not in self._latest or self._latest[slot][0] != key:
            self._latest.pop(slot, None)
            self._latest[slot] = key, make()
        value: T = self._latest[slot][1]
        return value
