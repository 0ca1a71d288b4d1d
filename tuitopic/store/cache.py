"""The cache on disk: a folder for each result of a stage, which appears whole or not at all."""

import json
import shutil
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from tuitopic.api import State
from tuitopic.api.large import release_pages
from tuitopic.common.files import SCRATCH_PREFIX, write_json
from tuitopic.core.workspace import Workspace
from tuitopic.store import layout
from tuitopic.store.arrays import load_state, save_state
from tuitopic.store.checksums import checksum
from tuitopic.store.embedding_cache import EmbeddingFile
from tuitopic.store.layout import CHECKSUMS_FILE
from tuitopic.store.locks import locked

_LARGE_ARRAY_BYTES = 32_000_000


class DiskCache:
    def __init__(self, root: Path) -> None:
        self.root = root
        # The latest result of each stage and the latest embeddings, for a worker that fits one run after another.
        self._loaded: dict[str, tuple[str, State]] = {}
        # Two, as a fit under a budget of tokens has exact embeddings and estimated ones.
        self._embedding_file = lru_cache(maxsize=2)(EmbeddingFile)

    @property
    def scratch_folder(self) -> Path:
        self.root.mkdir(parents=True, exist_ok=True)
        return self.root

    def folder(self, stage: str, key: str) -> Path:
        return self.root / stage / key

    def unfinished_folder(self, stage: str, key: str) -> Path:
        """Where a result that is being computed may put files of its own."""
        return _unfinished(self.folder(stage, key))

    def embeddings(self, key: str) -> EmbeddingFile:
        file = self._embedding_file(self.folder("embeddings", key))
        file.refresh()
        return file

    def free_memory(self) -> None:
        for _, state in self._loaded.values():
            for value in state.values():
                if isinstance(value, np.ndarray) and value.nbytes > _LARGE_ARRAY_BYTES:
                    release_pages(value)

    def get(self, stage: str, key: str, compute: Callable[[], State]) -> State:
        folder = self.folder(stage, key)
        if not _is_whole(folder):
            self._loaded.pop(stage, None)
            _build(folder, compute)
        if stage not in self._loaded or self._loaded[stage][0] != key:
            try:
                self._loaded[stage] = key, load_state(folder)
            except (ValueError, EOFError, TypeError):
                shutil.rmtree(folder)
                _build(folder, compute)
                self._loaded[stage] = key, load_state(folder)
        return dict(self._loaded[stage][1])


def _unfinished(folder: Path) -> Path:
    return folder.with_name(f"{SCRATCH_PREFIX}{folder.name}")


def _checksums(folder: Path) -> dict[str, str]:
    return {path.name: checksum(path) for path in folder.glob("[!.]*") if path.name != CHECKSUMS_FILE}


def _is_whole(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / CHECKSUMS_FILE).read_bytes()) == _checksums(folder))
    except (OSError, ValueError):
        return False


def _build(folder: Path, compute: Callable[[], State]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    # A second fit waits for the first one's result. What a killed fit left is the next one's to clear.
    with locked(folder.parent, f"-{folder.name}"):
        if _is_whole(folder):
            return
        scratch = _unfinished(folder)
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            save_state(scratch, compute())
            write_json(scratch / CHECKSUMS_FILE, _checksums(scratch))
            shutil.rmtree(folder, ignore_errors=True)
            scratch.rename(folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


@cache
def project_workspace(project_file: Path) -> Workspace:
    """One for each process, so that a refit starts warm."""
    return Workspace(project_file.parent, DiskCache(layout.cache_folder(project_file)))
