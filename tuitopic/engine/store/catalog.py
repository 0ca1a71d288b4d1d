"""The runs of a project: creating, finding and deleting their folders."""

import re
import secrets
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.engine.errors import explain
from tuitopic.engine.project.settings import Settings
from tuitopic.engine.store import files
from tuitopic.engine.store.records import Manifest
from tuitopic.engine.store.run import MANIFEST_FILE, Run


def store_folder(project_file: Path) -> Path:
    return project_file.parent / ".tuitopic"


def create_store(project_file: Path) -> Path:
    folder = store_folder(project_file)
    folder.mkdir(exist_ok=True)
    if not (folder / ".gitignore").exists():  # runs hold the user's texts
        files.write_text(folder / ".gitignore", "*\n")
    return folder


def create_runs(project_file: Path, runs: Sequence[Settings | Run], worker: str, draft: bool = False) -> list[Path]:
    """The folders of one fit. A finished run among them joins it as it is."""
    fit, folders = _now().isoformat(timespec="microseconds"), []
    for number, run in enumerate(runs):
        if isinstance(run, Run):
            place = {"project": project_file.name, "fit": fit, "number": number, "draft": False}
            save_manifest(run.path, run.manifest.model_copy(update=place))
            folders.append(run.path)
            continue
        created = _now().isoformat(timespec="microseconds")
        manifest = Manifest(
            project=project_file.name, fit=fit, number=number, worker=worker, created=created, draft=draft, settings=run
        )
        folder = _free_folder(project_file, run)
        scratch = files.scratch_name(folder)
        scratch.mkdir(parents=True)
        save_manifest(scratch, manifest)
        folders.append(scratch.rename(folder))
    return folders


def _now() -> datetime:
    return datetime.now(timezone.utc)


def _free_folder(project_file: Path, settings: Settings) -> Path:
    model = re.sub(r"[^A-Za-z0-9_]+", "_", settings.model["id"] or settings.model["name"])[:40]
    while True:
        name = f"{_now().astimezone():%Y%m%d-%H%M%S}-{model}-{secrets.token_hex(2)}"
        if not (folder := store_folder(project_file) / "runs" / name).exists():
            return folder


def save_manifest(folder: Path, manifest: Manifest) -> None:
    files.write_text(folder / MANIFEST_FILE, manifest.model_dump_json(indent=1))


def delete_run(folder: Path) -> None:
    # Renamed first, so that an interrupted deletion leaves no half of a run in view.
    shutil.rmtree(folder.rename(files.scratch_name(folder)))


@dataclass(frozen=True)
class Catalog:
    runs: list[Run]
    """Oldest first."""
    problems: dict[str, str]
    """By its id, why a run does not open."""

    @property
    def latest_fit(self) -> list[Run]:
        latest = max((run.manifest.fit for run in self.runs), default="")
        return sorted((run for run in self.runs if run.manifest.fit == latest), key=lambda run: run.manifest.number)

    @property
    def running(self) -> list[Run]:
        return [run for run in self.runs if run.status == "running"]


def folder_runs(project_file: Path) -> Catalog:
    """Those of every project in this one's folder."""
    runs, problems = [], {}
    for folder in (store_folder(project_file) / "runs").glob("[!.]*"):
        try:
            runs += [Run(folder, project_file)] if folder.is_dir() else []
        except (InputError, OSError) as error:
            if folder.exists():  # or else another process has just deleted it
                problems[folder.name] = explain(error)
    return Catalog(sorted(runs, key=lambda run: run.manifest.created), problems)


def project_runs(project_file: Path) -> Catalog:
    catalog = folder_runs(project_file)
    # A renamed project file leaves runs that no file claims. They stay in view of the others.
    own = [
        run
        for run in catalog.runs
        if run.manifest.project == project_file.name or not (project_file.parent / run.manifest.project).exists()
    ]
    return Catalog(own, catalog.problems)


def find_runs(target: Path, latest: bool = True) -> Catalog:
    """A run folder, the id of a run of the current folder, or a project file's runs: all, or its `latest` fit."""
    if target.is_file():
        catalog = project_runs(target)
        if not catalog.runs:
            problems = "".join(f" {problem}" for problem in catalog.problems.values())
            raise InputError(f"{target} has no runs yet. Start one with: tuitopic fit {target}{problems}")
        return Catalog(catalog.latest_fit, catalog.problems) if latest else catalog
    by_id = Path(".tuitopic", "runs", target.name)
    if not target.exists() and not by_id.is_dir():
        raise InputError(f"{target} does not exist. Name a project file, or a run in .tuitopic/runs beside it.")
    return Catalog([Run(target if target.exists() else by_id)], {})


def owning_project(run: Run) -> Path | None:
    """The project file through which a run was opened, or else the one in whose store it lies."""
    if run.project_file:
        return run.project_file
    project_file = run.path.parent.parent.parent / Path(run.manifest.project).name
    in_store = store_folder(project_file) / "runs" == run.path.parent
    return project_file if in_store and project_file.is_file() else None
