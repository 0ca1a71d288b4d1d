"""tuitopic's side of `tuitopic.api.Context`."""

import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tuitopic.api import Array, State
from tuitopic.common.machine import granted_cores
from tuitopic.core.events import CurveEvent, ProgressEvent
from tuitopic.core.fit_log import FitLog
from tuitopic.core.hashing import hash_values
from tuitopic.core.workspace import Workspace

_PROGRESS_SECONDS = 0.2

Snapshot = Callable[[], tuple[Array, State]]


class QuietContext:
    """Reports nothing and caches nothing: for previews, and for work outside a run."""

    def __init__(self, folder: Path, seed: int = 0, threads: int | None = None) -> None:
        self.folder, self.seed, self.threads = folder, seed, threads or granted_cores()
        self.show_preview: Callable[[Snapshot], None] = lambda snapshot: None

    def progress(self, done: int, total: int | None, unit: str) -> None:
        pass

    def curve(self, name: str, step: float, value: float) -> None:
        pass

    def preview(self, snapshot: Snapshot) -> None:
        self.show_preview(snapshot)

    def warn(self, message: str) -> None:
        pass

    def note(self, message: str) -> None:
        pass

    def resolved(self, **options: Any) -> None:
        pass

    def cached(self, step: Callable[..., State], *arguments: Any) -> State:
        return step(*arguments)


class StageContext(QuietContext):
    """Serves one plugin or stage. `table` is the one of the settings that it belongs to."""

    def __init__(self, log: FitLog, workspace: Workspace, seed: int, table: str, version: Sequence[str] = ()) -> None:
        super().__init__(workspace.folder, seed, workspace.encoder_threads if table == "encoder" else workspace.threads)
        self.workspace = workspace
        self._log, self._table, self._version = log, table, list(version)
        self._warnings: list[str] = []
        self._notes: list[str] = []
        self._resolved: dict[str, Any] = {}
        self._unit, self._started, self._done_at_start, self._reported = "", 0.0, 0, 0.0
        self._costs: dict[str, float] = {}
        self._in_cache = 0.0
        self.on_progress: Callable[[ProgressEvent], None] = lambda event: None

    def progress(self, done: int, total: int | None, unit: str) -> None:
        now = time.monotonic()
        if unit != self._unit or done < self._done_at_start:
            self._unit, self._started, self._done_at_start = unit, now, done
        elif now - self._reported < _PROGRESS_SECONDS and done != total:
            return
        self._reported = now
        rate = (done - self._done_at_start) / (now - self._started) if now - self._started > 0.1 else None
        stage = self._log.current_stage
        event = ProgressEvent(stage=stage, done=done, total=total, unit=unit, rate=rate)
        self._log.emit(event)
        self.on_progress(event)

    def curve(self, name: str, step: float, value: float) -> None:
        if math.isfinite(value):
            self._log.emit(CurveEvent(name=name, step=float(step), value=float(value)))

    def warn(self, message: str) -> None:
        self._warnings.append(message)
        self._log.warn(message)

    def note(self, message: str) -> None:
        self._notes.append(message)
        self._log.note(message)

    def resolved(self, **options: Any) -> None:
        self._resolved |= options
        self._log.record.resolved.setdefault(self._table, {}).update(options)

    def cached(self, step: Callable[..., State], *arguments: Any) -> State:
        inputs = [argument for argument in arguments if argument is not self]
        key = hash_values(step.__module__, step.__qualname__, self._version, inputs)
        return self.cached_under(step.__name__.strip("_<>"), key, lambda: step(*arguments))

    @property
    def seconds_saved(self) -> float:
        """What the cached steps once cost, less the time spent on them now."""
        return sum(self._costs.values()) - self._in_cache

    def cached_under(self, stage: str, key: str, compute: Callable[[], State]) -> State:
        """A cached result repeats the warnings, notes and resolved options of the time it was computed."""

        def with_remarks() -> State:
            earlier_warnings, earlier, began = len(self._warnings), dict(self._resolved), time.monotonic()
            earlier_notes = len(self._notes)
            state = compute()
            resolved = {name: value for name, value in self._resolved.items() if name not in earlier}
            return {
                **state,
                "_remarks": [self._warnings[earlier_warnings:], resolved],
                "_notes": self._notes[earlier_notes:],
                "_cost": time.monotonic() - began,
            }

        asked, so_far = time.monotonic(), self._in_cache
        state = self.workspace.cache.get(stage, key, with_remarks)
        self._in_cache, self._costs[key] = so_far + time.monotonic() - asked, state.pop("_cost", 0.0)
        warnings, resolved = state.pop("_remarks")
        for message in warnings:
            self.warn(message)
        for message in state.pop("_notes", ()):
            self.note(message)
        if resolved:
            self.resolved(**resolved)
        return state
