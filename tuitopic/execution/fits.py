"""From a checked project to runs that a worker is fitting. A sweep takes over the runs that it finds finished."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.execution.cluster.scheduler import require_scheduler
from tuitopic.execution.stopping import stop
from tuitopic.execution.workers import Worker
from tuitopic.settings.corpus import standard_input
from tuitopic.settings.keys import STANDARD_INPUT
from tuitopic.settings.project import Project
from tuitopic.settings.schema import Settings
from tuitopic.store.catalog import delete_run, keep_input, project_runs
from tuitopic.store.run import StoredRun


def plan_fit(project: Project, refit: bool = False) -> Sequence[Settings | StoredRun]:
    """The runs to fit, and in a sweep those that are finished, unless `refit`."""
    plan: Sequence[Settings | StoredRun] = project.runs
    if project.swept and not refit:
        plan = with_finished_runs(project)
    if project.compute.scheduler and any(isinstance(run, Settings) for run in plan):
        require_scheduler(project.compute.scheduler)
    if project.swept:
        _delete_failed_tries(project)
    return plan


def _with_input_saved(project: Project) -> Project:
    """A detached worker has no standard input, so it is given a file."""
    corpus = next((run.corpus for run in project.runs if run.corpus.path == STANDARD_INPUT), None)
    if corpus is None:
        return project
    path = keep_input(project.path, *standard_input(corpus.format, project.registry))
    saved = {"path": str(path.relative_to(project.path.parent))}
    runs = [
        run.model_copy(update={"corpus": run.corpus.model_copy(update=saved)})
        if run.corpus.path == STANDARD_INPUT
        else run
        for run in project.runs
    ]
    return replace(project, runs=runs)


def start_fit(project: Project, refit: bool = False) -> tuple[Worker, list[Path]]:
    project = _with_input_saved(project)
    plan = plan_fit(project, refit)
    worker = Worker(project.path)
    folders = worker.fit(project, plan)
    worker.executor.shutdown(wait=False)
    return worker, folders


@contextlib.contextmanager
def attended_fit(project: Project, refit: bool = False) -> Iterator[list[Path]]:
    """Start a project's runs, yield their folders, then wait for them. Ctrl-C stops them."""
    worker, folders = start_fit(project, refit)
    try:
        yield folders
        worker.executor.shutdown()
    except KeyboardInterrupt:
        stop([StoredRun(folder) for folder in folders])
        worker.executor.shutdown()
        raise


def _earlier_tries(project: Project) -> list[list[StoredRun]]:
    """For each run of the project, those that were given its settings or came to them, latest first."""
    by_settings: dict[str, list[StoredRun]] = {}
    for run in reversed(project_runs(project.path).runs):
        for digest in {run.manifest.asked, run.manifest.settings.digest}:
            by_settings.setdefault(digest, []).append(run)
    return [by_settings.get(settings.digest, []) for settings in project.runs]


def with_finished_runs(project: Project) -> list[Settings | StoredRun]:
    """The project's runs, with a finished one in place of each that it would only repeat."""
    from tuitopic.execution.fingerprint import Fingerprints  # which loads numpy

    fingerprints = Fingerprints(project.registry, project.path.parent)

    def is_up_to_date(run: StoredRun) -> bool:
        try:
            return run.manifest.fingerprint == fingerprints.of(run.manifest.settings)
        except InputError:  # a cleaner that was chosen for it is no longer installed
            return False

    def finished(settings: Settings, tries: list[StoredRun]) -> Settings | StoredRun:
        done = (run for run in tries if run.status == "done")
        return next((run for run in done if is_up_to_date(run) and run.is_intact), settings)

    return list(map(finished, project.runs, _earlier_tries(project)))


def _delete_failed_tries(project: Project) -> None:
    """Delete the earlier tries that came to nothing, so that restarts do not pile them up."""
    tries = {run for runs in _earlier_tries(project) for run in runs}
    if any(run.status == "running" for run in tries):
        name = project.path.name
        raise InputError(
            f"This sweep is running already. Watch it with: tuitopic {name}, or end it: tuitopic stop {name}"
        )
    for run in tries:
        if not (run.manifest.stored or run.edited_at):
            delete_run(run.path)
