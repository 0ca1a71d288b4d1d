"""What the stages use of their surroundings: a cache, cores, and a place to run plugins.

The plain versions here keep everything in memory and in this process. A worker passes a cache on disk.
"""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Protocol, TypeVar

import numpy as np

from tuitopic.api import Array, Context, State
from tuitopic.common.files import user_path
from tuitopic.common.machine import granted_cores, granted_memory
from tuitopic.core.hashing import hash_values
from tuitopic.settings.registry import ConfiguredPlugin, Registry

T = TypeVar("T")


class EmbeddingCache(Protocol):
    """The vectors of one encoder, by the hash of their text."""

    dimensions: int | None

    def has(self, keys: Array) -> Array: ...

    def get(self, keys: Array) -> Array: ...

    def add(self, keys: Array, vectors: Array) -> None: ...

    def writing(self) -> AbstractContextManager[None]:
        """Within this, `has` is up to date and nobody else adds, so fits that share a cache repeat no work."""


class Cache(Protocol):
    @property
    def scratch_folder(self) -> Path | None:
        """Where a matrix that is too large for memory may be kept. With None, it stays in memory."""

    def get(self, stage: str, key: str, compute: Callable[[], State]) -> State:
        """What `compute` gave for this key, with read-only arrays."""

    def embeddings(self, key: str) -> EmbeddingCache: ...

    def free_memory(self) -> None:
        """Between stages: give back what can be read again."""


class MemoryEmbeddings:
    def __init__(self) -> None:
        self.dimensions: int | None = None
        self._vectors: dict[int, Array] = {}

    def has(self, keys: Array) -> Array:
        return np.array([key in self._vectors for key in keys.tolist()], dtype=bool)

    def get(self, keys: Array) -> Array:
        vectors = np.array([self._vectors[key] for key in keys.tolist()], dtype=np.float32)
        vectors.flags.writeable = False
        return vectors

    def add(self, keys: Array, vectors: Array) -> None:
        self.dimensions = vectors.shape[1]
        # A copy, as an encoder may fill the same array again for its next batch.
        self._vectors.update(zip(keys.tolist(), np.array(vectors), strict=True))

    def writing(self) -> AbstractContextManager[None]:
        return contextlib.nullcontext()


class MemoryCache:
    scratch_folder: Path | None = None

    def __init__(self) -> None:
        self._states: dict[str, State] = {}
        self._embeddings: dict[str, MemoryEmbeddings] = {}

    def get(self, stage: str, key: str, compute: Callable[[], State]) -> State:
        if key not in self._states:
            self._states[key] = {name: _read_only(value) for name, value in compute().items()}
        return dict(self._states[key])

    def embeddings(self, key: str) -> EmbeddingCache:
        return self._embeddings.setdefault(key, MemoryEmbeddings())

    def free_memory(self) -> None:
        pass


def _read_only(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        value = value.view()
        value.flags.writeable = False
    return value


class PluginHost:
    """Runs the costly calls of encoders and models, each as `function(plugin, context, *arguments)`.

    This one runs them here. A cluster's sends them to its workers.
    """

    cores: int | None = None
    """Those that a call gets, if they are not this machine's."""
    smallest_batch = 1
    """The fewest texts that are worth a call."""

    def memory(self) -> float:
        """The bytes that a call may use."""
        return granted_memory()

    def call(self, function: Callable[..., T], plugin: ConfiguredPlugin[Any], context: Context, *arguments: Any) -> T:
        return function(plugin, context, *arguments)

    def map(
        self,
        function: Callable[..., T],
        plugin: ConfiguredPlugin[Any],
        context: Context,
        calls: Iterable[Sequence[Any]],
    ) -> Iterator[T]:
        """The results in order. A host may take arguments ahead of the result that is asked for."""
        return (function(plugin, context, *arguments) for arguments in calls)


class Workspace:
    """A worker keeps one from each run to the next, so that a refit starts warm."""

    def __init__(self, folder: Path, cache: Cache | None = None) -> None:
        """Paths in the settings start at `folder`."""
        self.folder = folder
        self.cache = cache or MemoryCache()
        self.host = PluginHost()
        self.threads = self.encoder_threads = granted_cores()
        self._latest: dict[str, tuple[str, Any]] = {}

    def registry(self, local_plugins: Sequence[str]) -> Registry:
        paths = [user_path(self.folder, name) for name in local_plugins]
        return self.kept("registry", hash_values(local_plugins, paths), lambda: Registry(paths))

    def kept(self, slot: str, key: str, make: Callable[[], T]) -> T:
        """Hold one value for each slot in memory, for as long as its key stays the same."""
        if slot not in self._latest or self._latest[slot][0] != key:
            self._latest.pop(slot, None)
            self._latest[slot] = key, make()
        value: T = self._latest[slot][1]
        return value
