"""Fits runs side by side on this machine, each in a lane with its share of the cores."""

import os
import threading
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from tuitopic.engine.cache.hashing import hash_values
from tuitopic.engine.jobs.lane import Lane, LaneDied, Tell
from tuitopic.engine.jobs.liveness import cause_of_death, send_output_to
from tuitopic.engine.machine import granted_memory, peak_memory
from tuitopic.engine.pipeline import fit_run
from tuitopic.engine.store.recorder import Recorder
from tuitopic.engine.store.run import read_manifest
from tuitopic.engine.workspace import Workspace

# A guess at what a model adds to its inputs: as much again, and the libraries that it loads.
_MODEL_FACTOR, _LIBRARY_BYTES = 2, 500_000_000


def fit_in_lanes(project_file: Path, folders: Sequence[Path], cores: int, jobs: int) -> None:
    lanes = _Lanes(project_file, cores, min(jobs, cores))
    try:
        for group in sharing_groups(folders):
            lanes.fit_group(group)
    finally:
        lanes.close()


def sharing_groups(folders: Sequence[Path]) -> list[list[Path]]:
    """The runs that share their embeddings. In a group, those that differ only in their topics stand far apart."""
    groups: dict[str, list[tuple[int, Path]]] = {}
    siblings: Counter[str] = Counter()
    for folder in folders:
        settings = read_manifest(folder).settings
        family = settings.with_topics(0).identity
        siblings[family] += 1
        corpus = {**settings.corpus, "train": None}
        key = hash_values(corpus, corpus["sample"] and settings.seed, settings.encoder)
        groups.setdefault(key, []).append((siblings[family], folder))
    return [[folder for _, folder in sorted(group, key=lambda pair: pair[0])] for group in groups.values()]


class _Lanes:
    def __init__(self, project_file: Path, cores: int, jobs: int) -> None:
        self._project_file, self._cores, self._jobs, self._threads = project_file, cores, jobs, cores // jobs
        self._idle: list[Lane] = []
        self._taking = threading.Lock()

    def fit_group(self, waiting: list[Path]) -> None:
        """The first run encodes on all cores. The others start once it has, as many as memory allows."""
        free, opened = threading.Semaphore(1), threading.Event()

        def open_lanes(peak: int) -> None:
            opened.set()
            for _ in range(min(self._jobs, granted_memory() // (_MODEL_FACTOR * peak + _LIBRARY_BYTES)) - 1):
                free.release()

        with ThreadPoolExecutor(self._jobs) as pool:
            started = []
            for folder in waiting:
                free.acquire()
                started.append(pool.submit(self._fit, folder, None if opened.is_set() else open_lanes))
                started[-1].add_done_callback(lambda _: free.release())
        for future in started:
            future.result()

    def _fit(self, folder: Path, on_prepared: Tell | None) -> None:
        with self._taking:
            lane = self._idle.pop() if self._idle else None
        if lane is None or not lane.alive:
            lane = Lane(self._threads, Path("/"))
        threads = self._threads, self._cores if on_prepared else self._threads
        try:
            lane.call(_fit_here, self._project_file, folder, *threads, listener=on_prepared or (lambda peak: None))
            self._idle.append(lane)
        except LaneDied:
            manifest = read_manifest(folder)
            if manifest.status == "running":
                Recorder(folder, manifest).end_badly(cause_of_death(folder, manifest.worker)[1])

    def close(self) -> None:
        for lane in self._idle:
            lane.close()


_workspace = cache(Workspace)


def _fit_here(tell: Tell, project_file: Path, folder: Path, threads: int, encoder_threads: int) -> None:
    os.chdir(project_file.parent)
    workspace = _workspace(project_file)
    workspace.threads, workspace.encoder_threads = threads, encoder_threads
    send_output_to(folder)
    fit_run(folder, workspace, lambda: tell(peak_memory()))
