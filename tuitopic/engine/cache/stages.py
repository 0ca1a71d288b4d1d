"""The stage cache: a folder for each result, which appears whole or not at all."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path

from tuitopic.api import State
from tuitopic.engine.store import files

_SIZES_FILE = "sizes.json"


class StageCache:
    def __init__(self, root: Path) -> None:
        self.root = root
        # The latest result of each stage, for a worker that fits one run after another.
        self._loaded: dict[str, tuple[str, State]] = {}

    def folder(self, stage: str, key: str) -> Path:
        return self.root / stage / key

    def get(self, stage: str, key: str, compute: Callable[[Path], State]) -> State:
        """`compute` may put files of its own into the folder that it is given."""
        folder = self.folder(stage, key)
        if not _is_whole(folder):
            self._loaded.pop(stage, None)
            _build(folder, compute)
        if stage not in self._loaded or self._loaded[stage][0] != key:
            try:
                self._loaded[stage] = key, files.load_state(folder)
            except (ValueError, EOFError, TypeError):
                shutil.rmtree(folder)
                _build(folder, compute)
                self._loaded[stage] = key, files.load_state(folder)
        return dict(self._loaded[stage][1])


def _sizes(folder: Path) -> dict[str, int]:
    return {path.name: path.stat().st_size for path in folder.glob("[!.]*") if path.name != _SIZES_FILE}


def _is_whole(folder: Path) -> bool:
    try:
        return bool(json.loads((folder / _SIZES_FILE).read_bytes()) == _sizes(folder))
    except (OSError, ValueError):
        return False


def _build(folder: Path, compute: Callable[[Path], State]) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    # A second fit waits for the first one's result. What a killed fit left is the next one's to clear.
    with files.locked(folder.parent, f"-{folder.name}"):
        if _is_whole(folder):
            return
        scratch = folder.with_name(f"{files.SCRATCH_PREFIX}{folder.name}")
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir()
        try:
            files.save_state(scratch, compute(scratch))
            files.write_json(scratch / _SIZES_FILE, _sizes(scratch))
            shutil.rmtree(folder, ignore_errors=True)
            scratch.rename(folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
