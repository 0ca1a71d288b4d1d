"""Every operation on a project, once: fitting it, finding its runs, its waves, and freeing space."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tuitopic.analysis.comparison.differences import run_labels
from tuitopic.api import InputError
from tuitopic.common.wording import suggest
from tuitopic.folder_run import FolderRun
from tuitopic.operations.finished_runs import delete_failed_tries, with_finished_runs
from tuitopic.operations.trust import trusted_settings
from tuitopic.settings.corpus import standard_input
from tuitopic.settings.keys import MAIN_MODEL, STANDARD_INPUT
from tuitopic.settings.project import Plan
from tuitopic.settings.schema import Settings
from tuitopic.store import cleanup
from tuitopic.store.catalog import Catalog, create_runs, delete_run, find_runs, keep_input, project_runs
from tuitopic.store.projects import load_project
from tuitopic.store.run import StoredRun
from tuitopic.store.waves import project_waves
from tuitopic.views.progress import Reporting
from tuitopic.views.warning import warn
from tuitopic.workers.cluster.scheduler import require_scheduler
from tuitopic.workers.stopping import stop
from tuitopic.workers.worker import Worker

if TYPE_CHECKING:
    from tuitopic.operations.inspection import Inspection


class Project:
    """A project file, with the runs and waves that are kept beside it."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def _require_file(self) -> Path:
        if not self.path.is_file():
            raise InputError(f"{self.path}: there is no such project file. Check the path.")
        return self.path

    # Fitting

    def plan(self, assignments: Sequence[str] = (), text: str | None = None) -> Plan:
        """The checked settings of its runs. `assignments` are those of `--set`, and `text` stands in for the file."""
        return load_project(self.path, assignments, text)

    def start(self, plan: Plan, refit: bool = False, worker: Worker | None = None, draft: bool = False) -> list[Path]:
        """Returns the runs' folders at once, and a detached worker fits them. If that dies, they say so.

        A sweep takes over the runs that it finds finished, unless `refit`.
        """
        plan = _with_input_saved(plan)
        runs: Sequence[Settings | StoredRun] = with_finished_runs(plan) if plan.swept and not refit else plan.runs
        if plan.compute.scheduler and any(isinstance(run, Settings) for run in runs):
            require_scheduler(plan.compute.scheduler)
        if plan.swept:
            delete_failed_tries(plan)
        with contextlib.nullcontext(worker) if worker else Worker(plan.path) as worker:
            folders = create_runs(plan.path, runs, worker.id, draft)
            if new := [folder for folder, run in zip(folders, runs, strict=True) if isinstance(run, Settings)]:
                worker.submit("tuitopic.operations.executors:fit_runs", plan.path, new, plan.compute, plan.swept)
        return folders

    @contextlib.contextmanager
    def fitting(self, plan: Plan, refit: bool = False) -> Iterator[list[Path]]:
        """Start the runs, yield their folders, and then wait for them. Ctrl-C stops them."""
        with Worker(plan.path) as worker:
            folders = self.start(plan, refit, worker)
        try:
            yield folders
            worker.wait()
        except KeyboardInterrupt:
            stop([StoredRun(folder) for folder in folders])
            worker.wait()
            raise

    def fit(self) -> list[FolderRun]:
        with self.fitting(self.plan()) as folders:
            pass
        return [FolderRun(folder, self.path) for folder in folders]

    def refit(
        self, run: StoredRun, worker: Worker, topics: int | None, exact: bool = False, draft: bool = False
    ) -> Path:
        """One of its runs again: with another number of topics or, if `exact`, with every document encoded in full."""
        plan = self.plan()
        settings = trusted_settings(run.manifest.settings, plan)
        settings = settings.with_topics(topics) if topics else settings
        return self.start(plan.alone(settings.without_budget() if exact else settings), worker=worker, draft=draft)[0]

    def warm_up(self, run: StoredRun, worker: Worker) -> None:
        """Have a worker load what such a run is made from, so that a refit need not wait for it."""
        settings = trusted_settings(run.manifest.settings, self.plan())
        worker.submit("tuitopic.operations.fit_run:load_cached_inputs", self.path.absolute(), settings, is_job=False)

    def inspect(self, text: str) -> "Inspection":
        """A summary of the corpus, for a draft of its file."""
        from tuitopic.operations.inspection import inspect_corpus

        return inspect_corpus(self.plan(text=text))

    # Its runs

    def catalog(self) -> Catalog:
        return project_runs(self._require_file())

    def latest_run(self, catalog: Catalog, reporting: Reporting | None = None) -> tuple[FolderRun, str]:
        """The run that the project stands for, and a warning if the user's latest work is not all in it."""
        runs = [run for run in catalog.latest_fit if run.manifest.settings.model.id == MAIN_MODEL] or catalog.latest_fit
        if len(runs) > 1:
            labels = run_labels([run.manifest.settings for run in runs])
            paths = "".join(f"\n  {os.path.relpath(run.path)}  {text}" for run, text in zip(runs, labels, strict=True))
            raise InputError(f"The latest fit of {self.path} has {len(runs)} runs. Name one of them:{paths}")
        (run,) = runs
        if catalog.may_hide_later_run(run):
            raise InputError(
                f"A run of {self.path} does not open, and it may be the latest one. Name the run that you want, such "
                f"as {os.path.relpath(run.path)}"
            )
        if not run.has_results and (good := [other for other in catalog.runs if other.has_results]):
            why = "It is still running." if run.status == "running" else run.error
            raise InputError(
                f"The latest run, {run.id}, has no results. {why}\n"
                f"To use the last run that has results, name it: {os.path.relpath(good[-1].path)}"
            )
        latest = FolderRun(run.path, self.path, reporting)
        if latest.results.extras.updated_as != run.results.extras.updated_as:  # an update has ended this very moment
            return self.latest_run(self.catalog(), reporting)
        return latest, self._passed_over_warning(run, catalog)

    def _passed_over_warning(self, taken: StoredRun, catalog: Catalog) -> str:
        edited, own = max(catalog.runs, key=lambda run: run.results.log.changed), taken.results.log
        if edited is taken or not edited.has_work:
            return ""
        lacking = {edit.made for edit in edited.results.log.edits if edit.is_work and not edit.is_derived} - own.known
        # The usual order of work is to name themes, and then to leave them for a codebook with names of its own.
        missed = [] if taken.has_results and taken.results.fitted.topic_set.has_codes else own.left_behind
        if not any(made in missed or made > taken.manifest.created for made in lacking):
            return ""
        return (
            "Using the latest run, but it lacks some of the names or edits in the run that you last worked on. To use "
            f"that one, give its path instead of {self.path}: {os.path.relpath(edited.path)}"
        )

    def stop(self, catalog: Catalog) -> int:
        """End its running fits. Returns how many runs that stopped."""
        stop(running := catalog.running)
        return len(running)

    def delete(self, run: StoredRun) -> None:
        if StoredRun(run.path).status == "running":
            raise InputError("That run is still being fitted. Cancel the fit first.")
        project_waves(self.path)  # which first takes over any that only a run of format 2 holds
        delete_run(run.path)

    def remove_wave(self, source: str) -> int:
        """Later fits leave out what `update` added from a file of this name. Returns how many rows that is."""
        waves = project_waves(self._require_file())
        if not (chosen := [wave for wave in waves if wave.source == source]):
            names = [wave.source for wave in waves]
            others = f"{suggest(source, names)} Its waves are from: {', '.join(names)}." if names else ""
            raise InputError(f"{self.path} has no wave from {source}.{others}")
        count = sum(len(rows.rows) - rows.earlier for rows in (wave.load() for wave in chosen))
        for wave in chosen:
            wave.delete()
        return count

    # Disk space

    def disk_usage(self) -> cleanup.DiskUsage:
        return cleanup.disk_usage(self._require_file())

    def clear_cache(self, usage: cleanup.DiskUsage) -> None:
        cleanup.clear_cache(self.path, usage)

    def delete_old_runs(self, usage: cleanup.DiskUsage) -> None:
        cleanup.delete_old_runs(self.path, usage)


def open_run(path: Path) -> FolderRun:
    """For a Python program: a run's folder, or a project file's latest run."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Name a run's folder or a project file.")
    if not path.is_file():
        return FolderRun(path)
    run, warning = Project(path).latest_run(find_runs(path))
    if warning:
        warn(warning)
    return run


def _with_input_saved(plan: Plan) -> Plan:
    """A detached worker has no standard input, so it is given a file."""
    corpus = next((run.corpus for run in plan.runs if run.corpus.path == STANDARD_INPUT), None)
    if corpus is None:
        return plan
    path = keep_input(plan.path, *standard_input(corpus.format, plan.registry))
    saved = {"path": str(path.relative_to(plan.path.parent))}
    runs = [
        run.model_copy(update={"corpus": run.corpus.model_copy(update=saved)})
        if run.corpus.path == STANDARD_INPUT
        else run
        for run in plan.runs
    ]
    return replace(plan, runs=runs)
