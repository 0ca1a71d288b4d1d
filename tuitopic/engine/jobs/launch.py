"""Starts a worker, and sends it runs."""

import contextlib
import fcntl
import json
import os
import secrets
import socket
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.engine.errors import Failure, is_users_mistake
from tuitopic.engine.jobs.liveness import is_locked
from tuitopic.engine.project.loading import Project
from tuitopic.engine.project.settings import Settings
from tuitopic.engine.store.catalog import create_runs, create_store, store_folder
from tuitopic.engine.store.run import Run

_NICENESS = 7
_ID_BYTES = 6


class Worker:
    """A detached process that fits the runs it is sent, and leaves once closed and idle."""

    def __init__(self, project_file: Path) -> None:
        self.id = secrets.token_hex(_ID_BYTES)
        self._project_file = project_file
        folder = store_folder(project_file) / "workers"
        try:
            create_store(project_file)
            folder.mkdir(exist_ok=True)
            _remove_dead_workers_files(folder)
            lock = (folder / self.id).open("ab", buffering=0)
        except OSError as error:
            raise (InputError if is_users_mistake(error) else Failure)(
                f"Cannot write to {folder.parent}, where runs are kept: {error.strerror}. "
                "Put the project file in a folder that you can write to and that has room."
            ) from None
        with lock:
            # The child inherits the lock, so there is no moment at which it lives and looks dead.
            fcntl.flock(lock, fcntl.LOCK_EX)
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-m",
                    "tuitopic.engine.jobs.worker",
                    project_file,
                    self.id,
                    str(lock.fileno()),
                ],
                stdin=subprocess.PIPE,
                stdout=lock,
                stderr=lock,
                pass_fds=[lock.fileno()],
                start_new_session=True,
                cwd="/",  # so that a user's csv.py cannot shadow a library
            )
            lock.write(f"{self._process.pid} {socket.gethostname()}\n".encode())

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def closed(self) -> bool:
        return self._process.stdin is None or self._process.stdin.closed

    def give_way(self) -> None:
        """Let the screen that started this worker have a core first."""
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, self._process.pid, os.nice(0) + _NICENESS)
            # Linux may weigh whole sessions against each other, and the worker has its own.
            Path(f"/proc/{self._process.pid}/autogroup").write_text(str(_NICENESS))

    def submit(self, project: Project, plan: Sequence[Settings | Run], draft: bool = False) -> list[Path]:
        folders = create_runs(self._project_file, plan, self.id, draft)
        new = [folder.name for folder, run in zip(folders, plan, strict=True) if isinstance(run, Settings)]
        if new:
            self._send({"fit": new, "compute": project.compute.model_dump(), "swept": project.swept})
        return folders

    def warm_up(self, settings: Settings) -> None:
        self._send({"warm_up": settings.model_dump()})

    def _send(self, order: dict[str, object]) -> None:
        assert self._process.stdin is not None
        # If the worker has died, its runs say so.
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(json.dumps(order).encode() + b"\n")
            self._process.stdin.flush()

    def close(self) -> None:
        assert self._process.stdin is not None
        with contextlib.suppress(BrokenPipeError):
            self._process.stdin.close()

    def wait(self) -> None:
        self._process.wait()


def _remove_dead_workers_files(folder: Path) -> None:
    for path in folder.glob("[0-9a-f]" * 2 * _ID_BYTES):
        # An empty file is one that another launcher is about to lock.
        with contextlib.suppress(FileNotFoundError):
            if path.stat().st_size and not is_locked(path):
                path.unlink()
