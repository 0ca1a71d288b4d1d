"""The runs that a command's RUN or PROJECT stands for."""

import os
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.cli.output import say, warn
from tuitopic.engine.comparison.differences import run_labels
from tuitopic.engine.display import model_title
from tuitopic.engine.phrases import counted
from tuitopic.engine.store.catalog import Catalog, find_runs
from tuitopic.engine.store.run import Run

_TIME_LENGTH = len("20240131-235959")


def require_project(path: Path) -> Path:
    if not path.is_file():
        raise InputError(f"{path}: there is no such project file. Check the path.")
    return path


def _found(target: Path, latest: bool = True) -> Catalog:
    catalog = find_runs(target, latest)
    for problem in catalog.problems.values():
        warn(problem)
    return catalog


def open_runs(target: Path, latest: bool = True) -> list[Run]:
    """A damaged run is named, and among several it is left out if its topics cannot be read."""
    runs, readable = _found(target, latest).runs, []
    for run in runs:
        try:
            run.summary()
            readable.append(run)
            run.require_whole()
        except InputError as error:
            if run is runs[-1] and not readable:
                raise
            warn(str(error))
    return readable


def one_run(target: Path) -> Run:
    """For a project, it says which run that is, and warns if the user's work is in another."""
    catalog = _found(target, latest=False)
    runs = catalog.latest_fit
    if len(runs) > 1:
        labels = run_labels([run.manifest.settings for run in runs])
        paths = "".join(f"\n  {os.path.relpath(run.path)}  {label}" for run, label in zip(runs, labels, strict=True))
        raise InputError(f"The latest fit of {target} has {len(runs)} runs. Name one of them:{paths}")
    (run,) = runs
    # An id starts with its time.
    if any(id[:1].isdigit() and id[:_TIME_LENGTH] >= run.id[:_TIME_LENGTH] for id in catalog.problems):
        earlier = os.path.relpath(run.path)
        raise InputError(f"The latest run of {target} may be one that does not open. Name a run, such as {earlier}")
    if not target.is_file():
        return run
    if not run.manifest.stored:
        _point_to_last_good_run(run, catalog)
        return run
    draft = ", a draft from the workbench" if run.is_draft else ""
    say(f"{run.id} ({model_title(run)}, {counted(len(run.topic_set.shown), 'topic')}{draft})", "Run", "bold")
    if edited := _passed_over(run, catalog):
        warn(
            "This is the latest run, but not the one that you last worked on, and it lacks some of your names or "
            f"edits. To use that one, name it in place of {target}: {os.path.relpath(edited.path)}"
        )
    return run


def _point_to_last_good_run(latest: Run, catalog: Catalog) -> None:
    if good := [run for run in catalog.runs if run.manifest.stored]:
        why = "It is still running." if latest.status == "running" else latest.error
        raise InputError(
            f"The latest run, {latest.id}, has no results. {why}\n"
            f"To use the last run that has results, name it: {os.path.relpath(good[-1].path)}"
        )


def _passed_over(taken: Run, catalog: Catalog) -> Run | None:
    """The run that the user last worked on, if `taken` lacks some of that work."""
    edited = max(catalog.runs, key=lambda run: (run.edited_at, run is taken))
    if edited is taken:
        return None

    def texts(run: Run) -> set[str]:
        return {text for note in run.notes().topics.values() for text in (note.name, note.note) if text}

    try:
        lacks_work = (edited.edits and edited.edits != taken.edits) or texts(edited) - texts(taken)
    except InputError:  # the other run's notes are damaged, which is no reason to refuse this one
        return edited
    return edited if lacks_work else None
