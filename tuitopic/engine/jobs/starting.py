"""From a checked project to runs that a worker is fitting."""

import contextlib
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tuitopic.engine.cluster.reaching import require_scheduler
from tuitopic.engine.jobs.launch import Worker
from tuitopic.engine.jobs.stopping import stop
from tuitopic.engine.project.loading import Project
from tuitopic.engine.project.settings import Settings
from tuitopic.engine.project.sources import standard_input
from tuitopic.engine.project.tables import STANDARD_INPUT
from tuitopic.engine.store import files
from tuitopic.engine.store.catalog import create_store
from tuitopic.engine.store.run import Run


def plan_fit(project: Project, refit: bool = False) -> Sequence[Settings | Run]:
    """The runs to fit, and in a sweep those that are finished, unless `refit`."""
    plan: Sequence[Settings | Run] = project.runs
    if project.swept and not refit:
        from tuitopic.engine.jobs.resuming import with_finished_runs

        plan = with_finished_runs(project)
    if project.compute.scheduler and any(isinstance(run, Settings) for run in plan):
        require_scheduler(project.compute.scheduler)
    if project.swept:
        from tuitopic.engine.jobs.resuming import clear_the_way

        clear_the_way(project)
    return plan


def _with_input_saved(project: Project) -> Project:
    """A detached worker has no standard input, so it is given a file."""
    corpus = next((run.corpus for run in project.runs if run.corpus["path"] == STANDARD_INPUT), None)
    if corpus is None:
        return project
    content, suffix = standard_input(corpus["format"], project.registry)
    path = create_store(project.path) / "input" / f"{hashlib.sha256(content).hexdigest()[:16]}{suffix}"
    path.parent.mkdir(exist_ok=True)
    with files.replacing(path) as scratch:
        scratch.write_bytes(content)
    saved = {"path": str(path.relative_to(project.path.parent))}
    runs = [
        run.model_copy(update={"corpus": run.corpus | saved}) if run.corpus["path"] == STANDARD_INPUT else run
        for run in project.runs
    ]
    return replace(project, runs=runs)


def start_fit(project: Project, refit: bool = False) -> tuple[Worker, list[Path]]:
    project = _with_input_saved(project)
    plan = plan_fit(project, refit)
    worker = Worker(project.path)
    folders = worker.submit(project, plan)
    worker.close()
    return worker, folders


@contextlib.contextmanager
def attended_fit(project: Project, refit: bool = False) -> Iterator[list[Path]]:
    """Start a project's runs, yield their folders, then wait for them. Ctrl-C stops them."""
    worker, folders = start_fit(project, refit)
    try:
        yield folders
        worker.wait()
    except KeyboardInterrupt:
        stop([Run(folder) for folder in folders])
        worker.wait()
        raise


def fit_and_wait(project: Project) -> list[Run]:
    with attended_fit(project) as folders:
        pass
    return [Run(folder) for folder in folders]
