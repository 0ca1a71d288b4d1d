"""What takes space beside a project, and which of it can go."""

import contextlib
import re
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.engine.store.catalog import delete_run, folder_runs, project_runs, store_folder
from tuitopic.engine.store.files import SCRATCH_PREFIX, locked
from tuitopic.engine.store.run import Run

_CACHE_KEY = re.compile(r"(\.partial-|\.lock-)?[0-9a-f]{32}")
_ABANDONED_SECONDS = 60


def size_of(paths: Iterable[Path]) -> int:
    return sum(file.lstat().st_size for path in paths for file in (path, *path.rglob("*")) if file.is_file())


@dataclass(frozen=True)
class Holdings:
    cache: list[Path]
    """With what killed processes left. The projects of one folder share it."""
    old_runs: list[Run]
    kept_runs: dict[str, list[Run]]
    """By the reason for keeping them."""
    problems: list[str]


def _is_ours(path: Path) -> bool:
    """The cache may be a link to a folder that holds other things too."""
    marked = path.name.startswith(".") or (path / "sizes.json").exists() or (path / ".lock").exists()
    return bool(_CACHE_KEY.fullmatch(path.name)) and marked


def holdings(project_file: Path) -> Holdings:
    store, catalog = store_folder(project_file), project_runs(project_file)
    cache = [path for path in store.glob("cache/*/*") if _is_ours(path)]
    leftovers = (*store.glob(f"runs/{SCRATCH_PREFIX}*"), *store.glob(f"runs/[!.]*/**/{SCRATCH_PREFIX}*"))
    cache += [path for path in leftovers if path.lstat().st_mtime < time.time() - _ABANDONED_SECONDS]

    own = [run for run in catalog.runs if run.manifest.project == project_file.name]
    # A draft, or a fit that did not come to a sound end, is not what the user would want to be left with.
    unsound = {run.manifest.fit for run in own if run.status != "done" or run.is_draft or not run.is_whole}
    newest = max({run.manifest.fit for run in own} - unsound, default="")
    by_reason: dict[str, list[Run]] = {}
    for run in catalog.runs:
        reasons = {
            "of a project file that is gone": run not in own,
            "running": run.status == "running",
            "with damage": not run.is_whole,
            "with your names, notes or edits": run.has_own_work,
            "of the latest finished fit or after it": run.manifest.fit >= newest,
        }
        by_reason.setdefault(next((reason for reason, holds in reasons.items() if holds), ""), []).append(run)
    return Holdings(cache, by_reason.pop("", []), by_reason, list(catalog.problems.values()))


def clear_cache(project_file: Path, held: Holdings) -> None:
    if running := folder_runs(project_file).running:
        name = running[0].manifest.project
        raise InputError(f"A fit of {name} is using the cache. Wait for it, or end it with: tuitopic stop {name}")
    for path in held.cache:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def delete_old_runs(project_file: Path, held: Holdings) -> None:
    """With them goes the standard input that was kept for them alone."""
    for run in held.old_runs:
        # A workbench may have named a topic since, or deleted the run.
        with contextlib.suppress(FileNotFoundError), locked(run.path):
            if not run.has_own_work:
                delete_run(run.path)
    in_use = {Path(run.manifest.settings.corpus["path"] or "").name for run in folder_runs(project_file).runs}
    for name in {Path(run.manifest.settings.corpus["path"] or "").name for run in held.old_runs} - in_use:
        if (path := store_folder(project_file) / "input" / name).is_file():
            path.unlink()
