"""The detached processes that fit runs: starting one, keeping one warm between fits, and stopping them."""

import contextlib
import os
import signal
import socket
import time
from collections.abc import Sequence
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.common.errors import Failure, is_users_mistake
from tuitopic.execution import tasks
from tuitopic.execution.processes import ProcessExecutor
from tuitopic.settings.project import Project
from tuitopic.settings.schema import Settings
from tuitopic.store.catalog import create_runs, create_store
from tuitopic.store.layout import store_folder, worker_file
from tuitopic.store.locks import is_locked
from tuitopic.store.run import StoredRun
from tuitopic.store.worker_files import mark_stopped, new_worker_file, read_process, write_process

_NICENESS = 7
_POLL_SECONDS, _STOP_SECONDS = 0.02, 10


class Worker:
    """It outlives the front end that started it, and leaves once it is closed and idle."""

    def __init__(self, project_file: Path) -> None:
        self._project_file = project_file
        try:
            create_store(project_file)
            file = new_worker_file(project_file)
        except OSError as error:
            raise (InputError if is_users_mistake(error) else Failure)(
                f"Cannot write to {store_folder(project_file)}, where runs are kept: {error.strerror}. "
                "Put the project file in a folder that you can write to and that has room."
            ) from None
        with file:
            self._id = Path(file.name).name
            self.executor = ProcessExecutor(output=file)
            write_process(file, self.executor.pid)

    def fit(self, project: Project, plan: Sequence[Settings | StoredRun], draft: bool = False) -> list[Path]:
        """Returns the runs' folders at once. If the worker dies, they say so."""
        folders = create_runs(self._project_file, plan, self._id, draft)
        if new := [folder for folder, run in zip(folders, plan, strict=True) if isinstance(run, Settings)]:
            self.executor.submit(tasks.fit_runs, self._project_file, new, project.compute, project.swept)
        return folders

    def lower_priority(self) -> None:
        """Let the screen that started this worker have a core first."""
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, self.executor.pid, os.nice(0) + _NICENESS)
            # Linux may weigh whole sessions against each other, and the worker has its own.
            Path(f"/proc/{self.executor.pid}/autogroup").write_text(str(_NICENESS))


class WarmWorkers:
    """Those of a workbench. One is kept between fits, with its inputs in memory."""

    def __init__(self, project_file: Path) -> None:
        self._project_file = project_file
        self._jobs: dict[Worker, list[Path]] = {}

    def fit(self, project: Project, plan: Sequence[Settings | StoredRun], draft: bool = False) -> list[Path]:
        worker = self._free_worker()
        self._jobs[worker] = worker.fit(project, plan, draft)
        return self._jobs[worker]

    def warm_up(self, settings: Settings) -> None:
        """Have a worker load what such a run is made from, so that a refit need not wait for it."""
        self._free_worker().executor.submit(tasks.warm_up, self._project_file, settings)

    def close(self) -> None:
        """Workers finish what they were given, and leave."""
        for worker in self._jobs:
            worker.executor.shutdown(wait=False)

    def _free_worker(self) -> Worker:
        self._jobs = {worker: runs for worker, runs in self._jobs.items() if worker.executor.is_alive}
        free = [
            worker
            for worker, runs in self._jobs.items()
            if not worker.executor.is_shut_down
            and not any(run.exists() and StoredRun(run).status == "running" for run in runs)
        ]
        for spare in free[1:]:
            spare.executor.shutdown(wait=False)
        if not free:
            free.append(Worker(self._project_file))
            free[0].lower_priority()
        self._jobs[free[0]] = []
        return free[0]


def stop(runs: Sequence[StoredRun]) -> None:
    """End the workers of these runs. Every write is safe against that, so none is waited for."""
    running = [run for run in runs if run.status == "running"]
    processes = {}
    for run in running:
        path = worker_file(run.path, run.manifest.worker)
        with contextlib.suppress(FileNotFoundError):
            processes[path], host = read_process(path)
            if host != socket.gethostname():
                raise InputError(f"The fit runs on the machine {host}. Stop it from there.")
    for run in running:
        mark_stopped(run.path)
    for path, pid in processes.items():
        if is_locked(path):
            try:
                os.killpg(pid, signal.SIGKILL)
            except (ProcessLookupError, PermissionError):  # macOS gives the second for one that has just ended
                if is_locked(path):
                    raise InputError(
                        f"The fit (process {pid}) cannot be stopped from here. Is it someone else's?"
                    ) from None
        deadline = time.monotonic() + _STOP_SECONDS
        while is_locked(path):
            if time.monotonic() > deadline:
                raise Failure(f"The worker (process {pid}) has not ended yet. It may be waiting for a disk.")
            time.sleep(_POLL_SECONDS)
        path.unlink(missing_ok=True)
