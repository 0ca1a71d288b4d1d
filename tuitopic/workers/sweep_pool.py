"""Fits runs side by side on this machine, each in a process with its share of the cores, so a crash ends one run."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import Any

from tuitopic.common.machine import granted_memory, peak_memory
from tuitopic.store.cache import project_workspace
from tuitopic.store.worker_files import send_output_to
from tuitopic.workers.processes import Callback, ProcessExecutor

# A guess at what a model adds to its inputs: as much again, and the libraries that it loads.
_MODEL_FACTOR, _LIBRARY_BYTES = 2, 500_000_000


class SweepPool(Executor):
    """Of runs that share their inputs, the first prepares them on all cores. The rest then start, as memory allows."""

    def __init__(self, project_file: Path, cores: int, jobs: int, group_of: Callable[[Path], str]) -> None:
        self._group_of = group_of
        self._project_file, self._cores, self._jobs = project_file, cores, jobs
        self._processes: list[ProcessExecutor] = []
        self._busy: set[ProcessExecutor] = set()
        self._changed = threading.Condition()
        self._group, self._is_encoded, self._room = "", False, 1

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        (folder,) = arguments
        group, threads = self._group_of(folder), self._cores // self._jobs
        with self._changed:
            if group != self._group:
                self._changed.wait_for(lambda: not self._busy)
                self._group, self._is_encoded, self._room = group, False, 1
            self._changed.wait_for(lambda: len(self._busy) < self._room)
            process = next((each for each in self._processes if each not in self._busy and each.is_alive), None)
            if process is None:
                self._processes.append(process := ProcessExecutor(threads))
            self._busy.add(process)
            encoder_threads = threads if self._is_encoded else self._cores
        task = function, folder, self._project_file, threads, encoder_threads, Callback(self._make_room)
        future = process.submit(_call_in_pool, *task)
        future.add_done_callback(lambda _: self._release(process))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for process in self._processes:
            process.shutdown(wait, cancel_futures=cancel_futures)

    def _make_room(self, peak_bytes: int) -> None:
        with self._changed:
            if not self._is_encoded:
                affordable = granted_memory() // (_MODEL_FACTOR * peak_bytes + _LIBRARY_BYTES)
                self._is_encoded, self._room = True, max(1, min(self._jobs, affordable))
                self._changed.notify()

    def _release(self, process: ProcessExecutor) -> None:
        with self._changed:
            self._busy.discard(process)
            self._changed.notify()


def _call_in_pool(
    function: Callable[..., None],
    folder: Path,
    project_file: Path,
    threads: int,
    encoder_threads: int,
    report_memory: Callable[[int], None],
) -> None:
    os.chdir(project_file.parent)
    workspace = project_workspace(project_file)
    workspace.threads, workspace.encoder_threads = threads, encoder_threads
    send_output_to(folder)
    function(folder, workspace, lambda: report_memory(peak_memory()))
