"""The detached processes that fit runs: starting one, keeping one warm between fits, and stopping them."""

import contextlib
import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.common.errors import Failure, explain, is_users_mistake
from tuitopic.store.catalog import create_store
from tuitopic.store.layout import store_folder
from tuitopic.store.run import StoredRun
from tuitopic.store.worker_files import new_worker_file, write_process
from tuitopic.workers.processes import ProcessExecutor, call_by_name
from tuitopic.workers.stopping import Stopping

_NICENESS = 7
_USUAL_END_SECONDS = 0.1  # most workers end within this, which a screen can spare
_LAST_WAIT_SECONDS = 1


class Worker:
    """It outlives the front end that started it, and leaves once it is closed and idle."""

    def __init__(self, project_file: Path) -> None:
        self._job: Future[None] | None = None
        try:
            create_store(project_file)
            file = new_worker_file(project_file)
        except OSError as error:
            raise (InputError if is_users_mistake(error) else Failure)(
                f"Cannot write to {store_folder(project_file)}, where runs are kept: {error.strerror}. "
                "Put the project file in a folder that you can write to and that has room."
            ) from None
        with file:
            self.id = Path(file.name).name
            self.executor = ProcessExecutor(output=file)
            write_process(file, self.executor.pid)

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *error: object) -> None:
        """It finishes what it was given, and leaves."""
        self.executor.shutdown(wait=False)

    def wait(self) -> None:
        self.executor.shutdown()

    def submit(self, task: str, *arguments: object, is_job: bool = True) -> None:
        """`task` is "module:function", so that only the worker imports it.

        It counts as free during a task that is no job, such as warming up.
        """
        future = self.executor.submit(call_by_name, task, *arguments)
        self._job = future if is_job else self._job

    @property
    def is_free(self) -> bool:
        return not self.executor.is_shut_down and (self._job is None or self._job.done())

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
        self._workers: list[Worker] = []
        self._stopping: dict[Stopping, Callable[[], None]] = {}

    def stop(self, runs: Sequence[StoredRun], then: Callable[[], None] = lambda: None) -> None:
        """Does not wait for a worker that is slow to end. `finish_stopping` calls `then` once it has."""
        stopping = Stopping(runs)
        for worker in [worker for worker in self._workers if worker.executor.pid in stopping.pids.values()]:
            worker.executor.shutdown(wait=False)  # so that it is given no more work
        if stopping.has_ended(_USUAL_END_SECONDS):
            then()
        else:
            self._stopping[stopping] = then

    def finish_stopping(self, seconds: float = 0) -> list[str]:
        """Returns a warning for each worker that is overdue."""
        warnings = []
        for stopping in list(self._stopping):
            try:
                if stopping.has_ended(seconds):
                    self._stopping.pop(stopping)()
            except (Failure, OSError) as error:
                self._stopping.pop(stopping, None)
                warnings.append(explain(error))
        return warnings

    def close(self) -> None:
        """Workers finish what they were given, and leave."""
        self.finish_stopping(_LAST_WAIT_SECONDS)
        for worker in self._workers:
            worker.executor.shutdown(wait=False)

    def free_worker(self) -> Worker:
        self._workers = [worker for worker in self._workers if worker.executor.is_alive]
        free = [worker for worker in self._workers if worker.is_free]
        for spare in free[1:]:
            spare.executor.shutdown(wait=False)
        if not free:
            free.append(Worker(self._project_file))
            free[0].lower_priority()
            self._workers += free
        return free[0]
