"""Ends the workers of running fits."""

import contextlib
import os
import signal
import socket
import time
from collections.abc import Sequence

from tuitopic.api import InputError
from tuitopic.engine.errors import Failure
from tuitopic.engine.jobs.liveness import STOP_MARK, is_locked, worker_file
from tuitopic.engine.store.run import Run

_POLL_SECONDS = 0.02


def stop(runs: Sequence[Run]) -> None:
    """End the workers of these runs. Every write is safe against that, so none is waited for."""
    running = [run for run in runs if run.status == "running"]
    processes = {}
    for run in running:
        path = worker_file(run.path, run.manifest.worker)
        with contextlib.suppress(FileNotFoundError), path.open() as file:
            number, _, host = file.readline().strip().partition(" ")
            if host != socket.gethostname():
                raise InputError(f"The fit runs on the machine {host}. Stop it from there.")
            processes[path] = int(number)
    for run in running:
        with contextlib.suppress(OSError):  # a full disk must not keep a fit from being stopped
            (run.path / STOP_MARK).touch()
    for path, pid in processes.items():
        if is_locked(path):
            try:
                os.killpg(pid, signal.SIGKILL)
            except (ProcessLookupError, PermissionError):  # macOS gives the second for one that has just ended
                if is_locked(path):
                    raise InputError(
                        f"The fit (process {pid}) cannot be stopped from here. Is it someone else's?"
                    ) from None
        deadline = time.monotonic() + 10
        while is_locked(path):
            if time.monotonic() > deadline:
                raise Failure(f"The worker (process {pid}) has not ended yet. It may be waiting for a disk.")
            time.sleep(_POLL_SECONDS)
        path.unlink(missing_ok=True)
