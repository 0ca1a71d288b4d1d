"""Within a worker: chooses where its runs are fitted, and submits them there.

Each place is an `Executor` that calls `function(folder, workspace, on_prepared)` with a workspace of its own.
Its `submit` waits until there is room for another run.
"""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from functools import partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from tuitopic.api import InputError
from tuitopic.common.errors import explain
from tuitopic.common.machine import granted_cores, thread_variables
from tuitopic.core.workspace import Workspace
from tuitopic.operations.fit_run import fit_run
from tuitopic.settings.keys import ComputeKeys
from tuitopic.store.cache import project_workspace
from tuitopic.store.manifest import read_manifest
from tuitopic.store.recorder import Recorder
from tuitopic.store.worker_files import cause_of_death, send_output_to
from tuitopic.workers.processes import ProcessDied
from tuitopic.workers.sweep_pool import SweepPool


class InlineExecutor(Executor):
    """The worker itself, which keeps its workspace warm for the next run."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        (folder,) = arguments
        send_output_to(folder)
        future: Future[Any] = Future()
        future.set_result(function(folder, self._workspace))
        return future


def fit_runs(project_file: Path, folders: Sequence[Path], compute: ComputeKeys, swept: bool) -> None:
    os.chdir(project_file.parent)
    # A run is deleted before it starts when the workbench has stepped past it.
    if not (folders := list(filter(Path.exists, folders))):
        return
    try:
        executor = _executor(project_file, read_manifest(folders[0]).settings.plugins, compute, swept)
    except InputError as error:
        for folder in folders:
            Recorder(folder).fail(error)
        return
    fit: Callable[..., None] = fit_run  # the executor adds its other arguments
    with executor:
        for folder in filter(Path.exists, folders if isinstance(executor, InlineExecutor) else _by_embeddings(folders)):
            executor.submit(fit, folder).add_done_callback(partial(_record_crash, folder))


def _executor(project_file: Path, local_plugins: list[str], compute: ComputeKeys, swept: bool) -> Executor:
    workspace, cores = project_workspace(project_file), min(compute.threads or granted_cores(), granted_cores())
    if cores != os.cpu_count() or cores != workspace.threads:
        os.environ.update(thread_variables(cores))
        threadpool_limits(cores)
    workspace.threads = workspace.encoder_threads = cores
    if compute.scheduler:
        from tuitopic.workers.cluster.executor import ClusterExecutor

        return ClusterExecutor(compute.scheduler, workspace, local_plugins, compute.jobs)
    if swept or compute.jobs:
        return SweepPool(project_file, cores, min(compute.jobs or cores, cores), _embeddings_key)
    return InlineExecutor(workspace)


def _embeddings_key(folder: Path) -> str:
    """The same for runs that share their embeddings."""
    settings = read_manifest(folder).settings
    return repr((settings.texts_key, settings.seed if settings.corpus.sample else None, settings.encoder))


def _by_embeddings(folders: Sequence[Path]) -> list[Path]:
    """Runs that share their embeddings come together. Among them, those that differ only in topics stand far apart."""
    groups: dict[str, int] = {}
    siblings: Counter[str] = Counter()
    places = {}
    for folder in folders:
        settings = read_manifest(folder).settings
        family = settings.with_topics(0).identity
        siblings[family] += 1
        places[folder] = groups.setdefault(_embeddings_key(folder), len(groups)), siblings[family]
    return sorted(folders, key=places.__getitem__)


def _record_crash(folder: Path, future: Future[Any]) -> None:
    """`fit_run` records its own errors. This is for a run whose process ended under it."""
    if (
        (error := future.exception())
        and folder.exists()
        and (recorder := Recorder(folder)).manifest.status == "running"
    ):
        is_crash = isinstance(error, ProcessDied)
        recorder.end_with(cause_of_death(folder, recorder.manifest.worker)[1] if is_crash else explain(error))
