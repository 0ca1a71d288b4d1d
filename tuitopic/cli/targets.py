"""The runs that a command's RUN or PROJECT stands for."""

import os
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.cli.output import warn
from tuitopic.engine.comparison.differences import run_labels
from tuitopic.engine.store.catalog import find_runs
from tuitopic.engine.store.run import Run


def open_runs(target: Path, latest: bool = True) -> list[Run]:
    catalog = find_runs(target, latest)
    for problem in catalog.problems:
        warn(problem)
    return catalog.runs


def one_run(target: Path) -> Run:
    runs = open_runs(target)
    if len(runs) > 1:
        labels = run_labels([run.manifest.settings for run in runs])
        paths = "".join(f"\n  {os.path.relpath(run.path)}  {label}" for run, label in zip(runs, labels, strict=True))
        raise InputError(f"The latest fit of {target} has {len(runs)} runs. Name one of them:{paths}")
    return runs[0]
