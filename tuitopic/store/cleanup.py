"""What takes space beside a project, and which of it can go."""

import contextlib
import re
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.common.files import SCRATCH_PREFIX
from tuitopic.store import layout
from tuitopic.store.catalog import delete_run, folder_runs, holding_work, project_runs
from tuitopic.store.layout import CHECKSUMS_FILE
from tuitopic.store.locks import LOCK_PREFIX
from tuitopic.store.run import StoredRun
from tuitopic.store.waves import project_waves

_CACHE_KEY = re.compile(rf"({re.escape(SCRATCH_PREFIX)}|{re.escape(LOCK_PREFIX)}-)?[0-9a-f]{{32}}")
_ABANDONED_SECONDS = 60


def bytes_in(paths: Iterable[Path]) -> int:
    return sum(file.lstat().st_size for path in paths for file in (path, *path.rglob("*")) if file.is_file())


@dataclass(frozen=True)
class DiskUsage:
    cache: list[Path]
    """With what killed processes left. The projects of one folder share it."""
    old_runs: list[StoredRun]
    kept_runs: dict[str, list[StoredRun]]
    """By the reason for keeping them."""
    problems: list[str]


def _is_ours(path: Path) -> bool:
    """The cache may be a link to a folder that holds other things too."""
    marked = path.name.startswith(".") or (path / CHECKSUMS_FILE).exists() or (path / LOCK_PREFIX).exists()
    return bool(_CACHE_KEY.fullmatch(path.name)) and marked


def disk_usage(project_file: Path) -> DiskUsage:
    runs, catalog = layout.runs_folder(project_file), project_runs(project_file)
    cache = [path for path in layout.cache_folder(project_file).glob("*/*") if _is_ours(path)]
    leftovers = (*runs.glob(f"{SCRATCH_PREFIX}*"), *runs.glob(f"[!.]*/**/{SCRATCH_PREFIX}*"))
    cache += [path for path in leftovers if path.lstat().st_mtime < time.time() - _ABANDONED_SECONDS]

    own = [run for run in catalog.runs if run.manifest.project == project_file.name]
    damaged = {run for run in catalog.runs if not run.is_intact}
    # A draft, or a fit that did not come to a sound end, is not what the user would want to be left with.
    unsound = {run.manifest.fit for run in own if run.status != "done" or run.is_draft or run in damaged}
    newest = max({run.manifest.fit for run in own} - unsound, default="")
    latest = [run for run in own if run.manifest.fit >= newest and not run.has_work and not run.is_draft]
    needed = set(holding_work(catalog.runs, besides=latest))
    by_reason: dict[str, list[StoredRun]] = {}
    for run in catalog.runs:
        reasons = {
            "whose project file is gone": run.manifest.project != project_file.name,
            "running": run.status == "running",
            "with damage": run in damaged,
            "with your names, notes or edits": run in needed,
            "from the latest finished fit or later": run.manifest.fit >= newest,
        }
        by_reason.setdefault(next((reason for reason, holds in reasons.items() if holds), ""), []).append(run)
    return DiskUsage(cache, by_reason.pop("", []), by_reason, list(catalog.problems.values()))


def clear_cache(project_file: Path, usage: DiskUsage) -> None:
    if running := folder_runs(project_file).running:
        name = running[0].manifest.project
        raise InputError(f"A fit of {name} is using the cache. Wait for it, or end it with: tuitopic stop {name}")
    for path in usage.cache:
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def delete_old_runs(project_file: Path, usage: DiskUsage) -> None:
    """With them goes the standard input that was kept for them alone."""
    project_waves(project_file)  # which first takes over those that only a run of format 2 holds
    for run in usage.old_runs:
        # A workbench may have named a topic since, or deleted the run.
        with contextlib.suppress(FileNotFoundError), run.locked():
            if not run.has_work:
                delete_run(run.path)
    in_use = {Path(run.manifest.settings.corpus.path or "").name for run in folder_runs(project_file).runs}
    for name in {Path(run.manifest.settings.corpus.path or "").name for run in usage.old_runs} - in_use:
        if (path := layout.input_folder(project_file) / name).is_file():
            path.unlink()
