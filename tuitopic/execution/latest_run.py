"""The run that a project file stands for, and what the user should know about that choice."""

import os
from datetime import datetime
from pathlib import Path

from tuitopic.analysis.comparison.differences import run_labels
from tuitopic.api import InputError
from tuitopic.settings.keys import MAIN_MODEL
from tuitopic.store.catalog import Catalog
from tuitopic.store.run import StoredRun


def only_latest_run(catalog: Catalog, project_file: Path) -> StoredRun:
    runs = [run for run in catalog.latest_fit if run.manifest.settings.model.id == MAIN_MODEL] or catalog.latest_fit
    if len(runs) > 1:
        labels = run_labels([run.manifest.settings for run in runs])
        paths = "".join(f"\n  {os.path.relpath(run.path)}  {label}" for run, label in zip(runs, labels, strict=True))
        raise InputError(f"The latest fit of {project_file} has {len(runs)} runs. Name one of them:{paths}")
    (run,) = runs
    if catalog.may_hide_later_run(run):
        raise InputError(
            f"A run of {project_file} does not open, and it may be the latest one. Name the run that you want, such "
            f"as {os.path.relpath(run.path)}"
        )
    if not run.has_results and (good := [other for other in catalog.runs if other.has_results]):
        why = "It is still running." if run.status == "running" else run.error
        raise InputError(
            f"The latest run, {run.id}, has no results. {why}\n"
            f"To use the last run that has results, name it: {os.path.relpath(good[-1].path)}"
        )
    return run


def passed_over_warning(taken: StoredRun, catalog: Catalog, project_file: Path) -> str:
    """Empty, unless the user last worked on another run and `taken` lacks some of that work."""
    edited = max(catalog.runs, key=lambda run: (run.has_results and run.edited_at, run is taken))
    if edited is taken or _replaced_by_codebook(edited, taken) or not _lacks_work_of(taken, edited):
        return ""
    return (
        "Using the latest run, but it lacks some of the names or edits in the run that you last worked on. To use "
        f"that one, give its path instead of {project_file}: {os.path.relpath(edited.path)}"
    )


def _replaced_by_codebook(edited: StoredRun, taken: StoredRun) -> bool:
    """The usual order of work: edit the themes, and then leave them for a codebook with names of its own."""

    def has_codebook(run: StoredRun) -> bool:
        return run.manifest.settings.model.name == "codebook"

    started = datetime.fromisoformat(taken.manifest.created).timestamp()
    return has_codebook(taken) and not has_codebook(edited) and edited.edited_at / 1e9 < started


def _lacks_work_of(taken: StoredRun, edited: StoredRun) -> bool:
    def texts(run: StoredRun) -> set[str]:
        return {text for note in run.results.notes().topics.values() for text in (note.name, note.note) if text}

    try:
        return bool(edited.results.edits not in ([], taken.results.edits) or texts(edited) - texts(taken))
    except InputError:  # the other run's notes are damaged, which is no reason to refuse this one
        return True
