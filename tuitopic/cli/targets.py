"""The runs that a command's RUN or PROJECT stands for."""

import os
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.cli.output import warn
from tuitopic.engine.comparison.differences import run_labels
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
    catalog = _found(target)
    runs = catalog.runs
    if len(runs) > 1:
        labels = run_labels([run.manifest.settings for run in runs])
        paths = "".join(f"\n  {os.path.relpath(run.path)}  {label}" for run, label in zip(runs, labels, strict=True))
        raise InputError(f"The latest fit of {target} has {len(runs)} runs. Name one of them:{paths}")
    # An id starts with its time.
    if any(id[:1].isdigit() and id[:_TIME_LENGTH] >= runs[0].id[:_TIME_LENGTH] for id in catalog.problems):
        earlier = os.path.relpath(runs[0].path)
        raise InputError(f"The latest run of {target} may be one that does not open. Name a run, such as {earlier}")
    return runs[0]
