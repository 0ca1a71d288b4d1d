"""The log of a fit or of another operation."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from tuitopic.core.events import Listener, NoteEvent, StageEvent, WarningEvent
from tuitopic.core.records import LogRecord


class FitLog:
    """Passes events to a listener, and keeps warnings, times and resolved options in a record."""

    def __init__(self, record: LogRecord | None = None, listener: Listener = lambda event: None) -> None:
        self.record = record or LogRecord()
        self.emit = listener
        self.current_stage = ""

    def warn(self, message: str) -> None:
        if message not in self.record.warnings:
            self.record.warnings.append(message)
            self.emit(WarningEvent(message=message))

    def note(self, message: str) -> None:
        if message not in self.record.remarks:
            self.record.remarks.append(message)
            self.emit(NoteEvent(message=message))

    def announce(self, message: str) -> None:
        """For what matters only while the fit lasts, such as a forecast."""
        self.emit(WarningEvent(message=message, passing=True))

    @contextmanager
    def stage(self, name: str) -> Iterator[StageEvent]:
        """Yield the closing event, for the block to give it a summary."""
        self.current_stage = name
        self.emit(StageEvent(stage=name))
        started, closing = time.monotonic(), StageEvent(stage=name)
        yield closing
        closing.seconds = self.record.seconds[name] = round(time.monotonic() - started, 3)
        self.emit(closing)
