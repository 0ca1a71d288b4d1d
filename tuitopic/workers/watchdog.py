"""Ends a process that is stuck at its `ulimit -v`, and says why.

OpenBLAS retries a failed allocation for ever, and Python waits for ever for a thread that died as it started.
The first holds the interpreter's lock, so the watching is done by another process. That one runs this file as a
script, with the standard library alone.
"""

import contextlib
import os
import signal
import sys
import time
from pathlib import Path
from typing import NamedTuple

_TOO_LITTLE_ROOM = 40 * 2**20  # OpenBLAS asks for 32 MB at a time
_POLL_SECONDS, _RETRYING_SECONDS = 0.25, 2.0


class Sample(NamedTuple):
    room: int
    page_faults: int
    user_seconds: float
    system_seconds: float
    is_suspended: bool


def start_watchdog(prefix: str, idle_seconds: float = float("inf")) -> None:
    """For this process, if it has a limit. The message goes to its stderr, after `prefix`."""
    import subprocess

    from tuitopic.common.machine import address_limit
    from tuitopic.common.out_of_memory import memory_message

    if (limit := address_limit()) is not None and Path("/proc/self/stat").exists():
        arguments = os.getpid(), limit, idle_seconds, prefix + memory_message(limit)
        nothing = subprocess.DEVNULL
        command = [sys.executable, "-I", "-S", __file__, *map(str, arguments)]
        subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing)


def _sample(pid: int, limit: int) -> Sample:
    # Numbered as in proc(5), where the state is field 3.
    field = dict(enumerate(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split(), start=3))
    user, system = (int(field[number]) / os.sysconf("SC_CLK_TCK") for number in (14, 15))
    return Sample(limit - int(field[23]), int(field[10]), user, system, field[3] in "Tt")


def _has_worked(before: Sample, now: Sample) -> bool:
    """Work touches new memory, or computes. Retrying does neither, and spends its time in the kernel."""
    user, system = now.user_seconds - before.user_seconds, now.system_seconds - before.system_seconds
    return now.page_faults != before.page_faults or user > max(1.0, 3 * system)


def _watch(pid: int, limit: int, idle_seconds: float, message: str) -> None:
    moved, waited = _sample(pid, limit), 0.0
    while os.getppid() == pid:
        now = _sample(pid, limit)
        if now.room > _TOO_LITTLE_ROOM or now.is_suspended or _has_worked(moved, now):
            moved, waited = now, 0.0
        elif now.system_seconds - moved.system_seconds > _RETRYING_SECONDS or waited > idle_seconds:
            # A worker's stderr is the log of whichever run it has come to.
            with contextlib.suppress(OSError), open(f"/proc/{pid}/fd/2", "a") as stderr:
                stderr.write(f"\n{message}\n")
            os.kill(pid, signal.SIGKILL)
            return
        time.sleep(_POLL_SECONDS)
        waited += _POLL_SECONDS


if __name__ == "__main__":
    _watch(int(sys.argv[1]), int(sys.argv[2]), float(sys.argv[3]), sys.argv[4])
