"""Tells whether a worker lives, by a file lock that the system frees when it dies.

A worker's file holds its process id and host on the first line, then what it printed before its
first run. On SMB nobody else can read a locked file, so the process is also named in a file beside it.
"""

import contextlib
import os
import re
import secrets
import shutil
import sys
from pathlib import Path
from typing import BinaryIO

from tuitopic.common.errors import CRASH_PREFIX
from tuitopic.common.machine import address_limit
from tuitopic.common.out_of_memory import OUT_OF_MEMORY, memory_message, tells_of_no_memory
from tuitopic.store import layout
from tuitopic.store.hosts import Host
from tuitopic.store.layout import worker_file
from tuitopic.store.locks import is_locked, take_lock
from tuitopic.store.manifest import Status

_ID_BYTES = 6
_LIMIT_LINE = "Bytes allowed by ulimit -v: "


def new_worker_file(project_file: Path) -> BinaryIO:
    """Locked, and named by the worker's id. The worker inherits the lock, so it never lives and looks dead."""
    folder = layout.workers_folder(project_file)
    folder.mkdir(exist_ok=True)
    for path in folder.glob("[0-9a-f]" * 2 * _ID_BYTES):
        # An empty file is one that another launcher is about to lock.
        with contextlib.suppress(FileNotFoundError):
            if path.stat().st_size and not is_locked(path):
                remove_worker_file(path)
    path = folder / secrets.token_hex(_ID_BYTES)
    file = path.open("ab", buffering=0)
    try:
        take_lock(file.fileno(), path)
    except Exception:
        file.close()
        path.unlink()
        raise
    return file


def remove_worker_file(path: Path) -> None:
    layout.process_file(path).unlink(missing_ok=True)
    path.unlink(missing_ok=True)


def write_process(file: BinaryIO, pid: int) -> None:
    host = Host.here()
    file.write(f"{pid} {host.name}\n".encode())
    _note_limit(file.fileno())
    layout.process_file(Path(file.name)).write_text(f"{pid} {host.name}\n{host.boot}\n")


def read_process(path: Path) -> tuple[int, Host]:
    """A worker's process id and host."""
    first, boot = layout.process_file(path).read_text().splitlines()
    pid, _, name = first.strip().partition(" ")
    return int(pid), Host(name, boot)


def mark_stopped(run_folder: Path) -> None:
    with contextlib.suppress(OSError):  # a full disk must not keep a fit from being stopped
        (run_folder / layout.STOP_MARK).touch()


def send_output_to(run_folder: Path) -> None:
    """By descriptor, since native libraries write past `sys.stderr`."""
    sys.stdout.flush()
    with (run_folder / layout.LOG).open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    _note_limit(2)


def _note_limit(descriptor: int) -> None:
    """Whoever reads of a crash may not be under the same limit."""
    if limit := address_limit():
        with contextlib.suppress(OSError):
            os.write(descriptor, f"{_LIMIT_LINE}{limit}\n".encode())


def worker_is_alive(run_folder: Path, worker: str) -> bool:
    return is_locked(worker_file(run_folder, worker))


def cause_of_death(run_folder: Path, worker: str) -> tuple[Status, str]:
    """The status and the message for a run whose worker is gone without having ended it."""
    if (run_folder / layout.STOP_MARK).exists():
        return "stopped", "The fit was stopped. The next fit will resume from the cache."
    log = run_folder / layout.LOG
    if not log.exists():
        log = worker_file(run_folder, worker)
    lines = log.read_text(errors="replace").splitlines() if log.exists() else []
    if message := _lack_of_memory(lines):
        return "failed", f"{message} Details are in {log}"
    fatal = [line for line in lines if line.startswith(CRASH_PREFIX)]
    if fatal:
        return "failed", f"The worker crashed: {fatal[-1].partition(': ')[2]}. Details are in {log}"
    if shutil.disk_usage(run_folder).free < 2**20:
        return "failed", "The disk is full. Free some space, and the next fit will resume from the cache."
    if log.name != layout.LOG and any(line.startswith("Traceback") for line in lines):
        return "failed", f"The worker could not start: {lines[-1]}"
    return "failed", (
        "The worker was killed. The usual cause is lack of memory, a job limit or a restart. The next fit will resume "
        "from the cache."
    )


def _lack_of_memory(lines: list[str]) -> str | None:
    """The message, if that is what the log of a dead worker points to."""
    text = "\n".join(lines)
    if said := re.search(f"^{CRASH_PREFIX}({re.escape(OUT_OF_MEMORY)}.*)", text, re.MULTILINE):
        return said[1]
    noted = re.search(rf"^{_LIMIT_LINE}(\d{{1,20}})$", text, re.MULTILINE)
    limit = int(noted[1]) if noted else None
    if tells_of_no_memory(text, is_limited=limit is not None):
        return memory_message(limit)
    if limit and (crash := re.search(f"^{CRASH_PREFIX}(Segmentation fault|Aborted)", text, re.MULTILINE)):
        return f"The worker crashed: {crash[1]}. The likely cause: {memory_message(limit)}"
    return None
