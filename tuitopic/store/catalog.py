"""The runs of a project: creating, finding and deleting their folders."""

import hashlib
import re
import secrets
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.common.errors import explain
from tuitopic.common.files import replacing, scratch_name, write_text
from tuitopic.settings.schema import Settings
from tuitopic.store import layout
from tuitopic.store.layout import store_folder
from tuitopic.store.manifest import Manifest, save_manifest, timestamp
from tuitopic.store.run import StoredRun

_ID_TIME = "%Y%m%d-%H%M%S"
_STARTS_WITH_TIME = re.compile(r"\d{8}-\d{6}").match


def create_store(project_file: Path) -> Path:
    folder = store_folder(project_file)
    folder.mkdir(exist_ok=True)
    if not (folder / ".gitignore").exists():  # runs hold the user's texts
        write_text(folder / ".gitignore", "*\n")
    return folder


def keep_input(project_file: Path, content: bytes, suffix: str) -> Path:
    """Keep what came on standard input as a file."""
    create_store(project_file)
    path = layout.input_folder(project_file) / f"{hashlib.sha256(content).hexdigest()[:16]}{suffix}"
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return path


def create_runs(
    project_file: Path, runs: Sequence[Settings | StoredRun], worker: str, draft: bool = False
) -> list[Path]:
    """The folders of one fit. A finished run among them joins it as it is."""
    fit, folders = timestamp(), []
    for number, run in enumerate(runs):
        if isinstance(run, StoredRun):
            place = {"project": project_file.name, "fit": fit, "number": number, "draft": False}
            save_manifest(run.path, run.manifest.model_copy(update=place))
            folders.append(run.path)
            continue
        created = timestamp()
        manifest = Manifest(
            project=project_file.name, fit=fit, number=number, worker=worker, created=created, draft=draft, settings=run
        )
        folder = free_folder(project_file, run)
        scratch = scratch_name(folder)
        scratch.mkdir(parents=True)
        save_manifest(scratch, manifest)
        folders.append(scratch.rename(folder))
    return folders


def free_folder(project_file: Path, settings: Settings) -> Path:
    model = re.sub(r"[^A-Za-z0-9_]+", "_", settings.model.id or settings.model.name)[:40]
    while True:
        name = f"{datetime.now():{_ID_TIME}}-{model}-{secrets.token_hex(2)}"
        if not (folder := layout.runs_folder(project_file) / name).exists():
            return folder


def delete_run(folder: Path) -> None:
    # Renamed first, so that an interrupted deletion leaves no half of a run in view.
    shutil.rmtree(folder.rename(scratch_name(folder)))


@dataclass(frozen=True)
class Catalog:
    runs: list[StoredRun]
    """Oldest first."""
    problems: dict[str, str]
    """By its id, why a run does not open."""

    @property
    def latest_fit(self) -> list[StoredRun]:
        latest = max((run.manifest.fit for run in self.runs), default="")
        return sorted((run for run in self.runs if run.manifest.fit == latest), key=lambda run: run.manifest.number)

    @property
    def running(self) -> list[StoredRun]:
        return [run for run in self.runs if run.status == "running"]

    def may_hide_later_run(self, run: StoredRun) -> bool:
        """Whether a run that does not open was started at the same time as this one, or after it."""
        return any(time[0] >= run.id[: time.end()] for time in map(_STARTS_WITH_TIME, self.problems) if time)


def folder_runs(project_file: Path) -> Catalog:
    """Those of every project in this one's folder."""
    runs, problems = [], {}
    for folder in layout.runs_folder(project_file).glob("[!.]*"):
        try:
            runs += [StoredRun(folder, project_file)] if folder.is_dir() else []
        except (InputError, OSError) as error:
            if folder.exists():  # or else another process has just deleted it
                problems[folder.name] = explain(error)
    return Catalog(sorted(runs, key=lambda run: run.manifest.created), problems)


def former_names(project_file: Path, runs: Sequence[StoredRun]) -> set[str]:
    """The names that the project file seems to have had. `runs` are those of its folder, oldest first.

    No file has such a name now. Its runs all came before the project's first, or have edits in common with the
    project's. Any other was a project of its own.
    """
    own = [run for run in runs if run.manifest.project == project_file.name]
    edits = {made for run in own for made in run.results.log.known}
    gone = [run for run in runs if not (project_file.parent / run.manifest.project).exists()]
    later = {run.manifest.project for run in gone if own and run.manifest.created > own[0].manifest.created}
    related = {run.manifest.project for run in gone if run.results.log.known & edits}
    return {run.manifest.project for run in gone} - later | related


def holding_work(runs: Sequence[StoredRun], besides: Sequence[StoredRun] = ()) -> list[StoredRun]:
    """Those that the user has worked on, and any others needed so that no edit is missing. Latest first."""
    needed = {*besides, *(run for run in runs if run.has_work)}
    known = {made for run in needed for made in run.results.log.known}
    for run in reversed(runs):
        if not run.results.log.known <= known:
            needed.add(run)
            known |= run.results.log.known
    return [run for run in reversed(runs) if run in needed and run not in besides]


def project_runs(project_file: Path) -> Catalog:
    catalog = folder_runs(project_file)
    # The runs that no file claims stay in view of the others, as their file may have been renamed.
    own = [
        run
        for run in catalog.runs
        if run.manifest.project == project_file.name or not (project_file.parent / run.manifest.project).exists()
    ]
    return Catalog(own, catalog.problems)


def find_runs(target: Path) -> Catalog:
    """A run folder, the id of a run of the current folder, or all runs of a project file."""
    if target.is_file():
        catalog = project_runs(target)
        if not catalog.runs:
            if catalog.problems:
                raise InputError(" ".join([f"{target} has no run that opens.", *catalog.problems.values()]))
            raise InputError(f"{target} has no runs yet. Start one with: tuitopic fit {target}")
        return catalog
    by_id = layout.runs_folder(Path("project.toml")) / target.name
    if not target.exists() and not by_id.is_dir():
        raise InputError(f"{target} does not exist. Name a project file, or a run in .tuitopic/runs beside it.")
    return Catalog([StoredRun(target if target.exists() else by_id)], {})
