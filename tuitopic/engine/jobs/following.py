"""Reads a run's events as they come."""

import time
from collections.abc import Iterator
from pathlib import Path

from tuitopic.engine.jobs.liveness import is_locked, worker_file
from tuitopic.engine.store.events import DoneEvent, Event, EventReader, FailedEvent
from tuitopic.engine.store.run import Run

_POLL_SECONDS = 0.02


class Follower:
    """A run's events, which end with done or failed even if its worker dies without a word."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.ended = False
        self._reader = EventReader(folder)
        self._worker_file = worker_file(folder, Run(folder).manifest.worker)

    def new_events(self) -> list[Event]:
        if self.ended:
            return []
        alive = is_locked(self._worker_file)
        events = self._reader.new_events()
        self.ended = any(isinstance(event, DoneEvent | FailedEvent) for event in events)
        if not self.ended and not alive:
            run = Run(self.folder)
            failed = FailedEvent(error=run.error or "")
            events.append(DoneEvent() if run.status == "done" else failed)
            self.ended = True
        return events

    def __iter__(self) -> Iterator[Event]:
        while True:
            yield from self.new_events()
            if self.ended:
                return
            time.sleep(_POLL_SECONDS)
