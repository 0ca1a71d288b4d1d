"""Ends the workers of runs. Every write is safe against that, so none is waited for."""

import contextlib
import os
import signal
import time
from collections.abc import Sequence
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.common.errors import Failure
from tuitopic.store.layout import worker_file
from tuitopic.store.locks import is_locked
from tuitopic.store.run import StoredRun
from tuitopic.store.worker_files import mark_stopped, read_process, remove_worker_file

_POLL_SECONDS, _STOP_SECONDS = 0.02, 10


class Stopping:
    """Making one kills the workers. The system may take a while to end one that waits for a disk."""

    def __init__(self, runs: Sequence[StoredRun]) -> None:
        running = [run for run in runs if run.status == "running"]
        self.pids = _processes(running)
        """Of those that have not ended yet, by their files."""
        for run in running:
            mark_stopped(run.path)
        for path, pid in self.pids.items():
            if is_locked(path):
                _kill(path, pid)
        self._deadline = time.monotonic() + _STOP_SECONDS

    def has_ended(self, seconds: float = 0) -> bool:
        """Waits for at most that long. Raises `Failure` once a worker is long overdue."""
        until = time.monotonic() + seconds
        for path, pid in list(self.pids.items()):
            while is_locked(path):
                if time.monotonic() > self._deadline:
                    raise Failure(f"The worker (process {pid}) has not ended yet. It may be waiting for a disk.")
                if time.monotonic() >= until:
                    return False
                time.sleep(_POLL_SECONDS)
            remove_worker_file(path)
            del self.pids[path]
        return True


def stop(runs: Sequence[StoredRun]) -> None:
    """Returns once their workers have ended."""
    Stopping(runs).has_ended(seconds=float("inf"))


def _processes(runs: Sequence[StoredRun]) -> dict[Path, int]:
    pids = {}
    for path in {worker_file(run.path, run.manifest.worker) for run in runs}:
        with contextlib.suppress(FileNotFoundError):
            pids[path], host = read_process(path)
            if not host.is_here():
                raise InputError(f"The fit runs on another machine or container, {host.name}. Stop it from there.")
    return pids


def _kill(path: Path, pid: int) -> None:
    try:
        os.killpg(pid, signal.SIGKILL)
    except (ProcessLookupError, PermissionError):  # macOS gives the second for one that has just ended
        if is_locked(path):
            raise InputError(
                f"The fit (process {pid}) cannot be stopped from here. It may belong to another user."
            ) from None
