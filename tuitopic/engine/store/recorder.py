"""The worker's hold on a run folder: its manifest and its event stream."""

import contextlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.engine.errors import DISK_FIXES, explain
from tuitopic.engine.jobs.liveness import LOG_FILE
from tuitopic.engine.project.settings import Settings
from tuitopic.engine.store.catalog import save_manifest
from tuitopic.engine.store.events import DoneEvent, Event, FailedEvent, StageEvent, WarningEvent, append_event
from tuitopic.engine.store.records import Manifest


class Recorder:
    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self.folder, self.manifest = folder, manifest
        self.current_stage = ""

    def emit(self, event: Event) -> None:
        append_event(self.folder, event)

    def save(self) -> None:
        save_manifest(self.folder, self.manifest)

    def warn(self, message: str) -> None:
        if message not in self.manifest.warnings:
            self.manifest.warnings.append(message)
            self.emit(WarningEvent(message=message))

    def announce(self, message: str) -> None:
        self.emit(WarningEvent(message=message, passing=True))

    @contextlib.contextmanager
    def stage(self, name: str) -> Iterator[StageEvent]:
        """Yield the closing event, for the block to give it a summary."""
        self.current_stage = name
        self.emit(StageEvent(stage=name))
        started, closing = time.monotonic(), StageEvent(stage=name)
        yield closing
        closing.seconds = self.manifest.seconds[name] = round(time.monotonic() - started, 3)
        self.emit(closing)

    def finish(self) -> None:
        self.manifest.status = "done"
        self.save()
        self.emit(DoneEvent())

    def fail(self, error: BaseException) -> None:
        self.manifest.input_error = isinstance(error, InputError)
        self_evident = self.manifest.input_error or (isinstance(error, OSError) and error.errno in DISK_FIXES)
        details = "" if self_evident else f"\nDetails are in {self.folder / LOG_FILE}"
        self.end_badly(explain(error) + details)

    def end_badly(self, message: str) -> None:
        self.manifest.status, self.manifest.error = "failed", message.encode(errors="replace").decode()
        if not self.manifest.stored:
            # Without results, these only take space, which a full disk needs for the manifest.
            for path in [*self.folder.glob("documents.*"), *self.folder.glob("*.npy")]:
                with contextlib.suppress(OSError):
                    path.unlink()
        with contextlib.suppress(OSError):
            self.save()
        with contextlib.suppress(OSError):
            self.emit(FailedEvent(error=self.manifest.error))


class Unrecorded(Recorder):
    """For work outside a run. Warnings gather in its manifest, and events go to a listener."""

    def __init__(self, settings: Settings, listener: Callable[[Event], None] = lambda event: None) -> None:
        super().__init__(Path(), Manifest(project="", fit="", worker="0", created="2000-01-01", settings=settings))
        self._listener = listener

    def emit(self, event: Event) -> None:
        self._listener(event)
