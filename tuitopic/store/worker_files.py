"""Tells whether a worker lives, by a file lock that the system frees when it dies.

A worker's file holds its process id and host on the first line, then what it printed before its
first run.
"""

import contextlib
import fcntl
import os
import secrets
import shutil
import socket
import sys
from pathlib import Path
from typing import BinaryIO

from tuitopic.common.errors import CRASH_PREFIX
from tuitopic.store import layout
from tuitopic.store.layout import worker_file
from tuitopic.store.locks import is_locked
from tuitopic.store.manifest import Status

_ID_BYTES = 6


def new_worker_file(project_file: Path) -> BinaryIO:
    """Locked, and named by the worker's id. The worker inherits the lock, so it never lives and looks dead."""
    folder = layout.workers_folder(project_file)
    folder.mkdir(exist_ok=True)
    for path in folder.glob("[0-9a-f]" * 2 * _ID_BYTES):
        # An empty file is one that another launcher is about to lock.
        with contextlib.suppress(FileNotFoundError):
            if path.stat().st_size and not is_locked(path):
                path.unlink()
    file = (folder / secrets.token_hex(_ID_BYTES)).open("ab", buffering=0)
    fcntl.flock(file, fcntl.LOCK_EX)
    return file


def write_process(file: BinaryIO, pid: int) -> None:
    file.write(f"{pid} {socket.gethostname()}\n".encode())


def read_process(path: Path) -> tuple[int, str]:
    """A worker's process id and host."""
    with path.open() as file:
        pid, _, host = file.readline().strip().partition(" ")
    return int(pid), host


def mark_stopped(run_folder: Path) -> None:
    with contextlib.suppress(OSError):  # a full disk must not keep a fit from being stopped
        (run_folder / layout.STOP_MARK).touch()


def send_output_to(run_folder: Path) -> None:
    """By descriptor, since native libraries write past `sys.stderr`."""
    sys.stdout.flush()
    with (run_folder / layout.LOG).open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)


def worker_is_alive(run_folder: Path, worker: str) -> bool:
    return is_locked(worker_file(run_folder, worker))


def cause_of_death(run_folder: Path, worker: str) -> tuple[Status, str]:
    """The status and the message for a run whose worker is gone without having ended it."""
    if (run_folder / layout.STOP_MARK).exists():
        return "stopped", "The fit was stopped. The next one carries on from what was cached."
    log = run_folder / layout.LOG
    if not log.exists():
        log = worker_file(run_folder, worker)
    lines = log.read_text(errors="replace").splitlines() if log.exists() else []
    fatal = [line for line in lines if line.startswith(CRASH_PREFIX)]
    if fatal:
        return "failed", f"The worker crashed: {fatal[-1].partition(': ')[2]}. Details are in {log}"
    if shutil.disk_usage(run_folder).free < 2**20:
        return "failed", "The disk is full. Free some space, and the next fit carries on from the cache."
    if log.name != layout.LOG and any(line.startswith("Traceback") for line in lines):
        return "failed", f"The worker could not start: {lines[-1]}"
    return "failed", (
        "The worker was killed, most often for lack of memory, or by a job limit or a restart. "
        "The next fit carries on from what was cached."
    )
