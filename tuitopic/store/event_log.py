"""A run's events on disk: one JSON line each, written by the worker and read by any front end."""

import contextlib
from pathlib import Path

from pydantic import ValidationError

from tuitopic.core.events import Event, parse_event
from tuitopic.store import layout


def append_event(folder: Path, event: Event) -> None:
    with (folder / layout.EVENTS).open("ab") as file:
        file.write(event.model_dump_json().encode() + b"\n")


def has_events(folder: Path) -> bool:
    return (folder / layout.EVENTS).exists()


class EventReader:
    def __init__(self, folder: Path) -> None:
        self._path = folder / layout.EVENTS
        self._offset = 0

    def new_events(self) -> list[Event]:
        try:
            with self._path.open("rb") as file:
                file.seek(self._offset)
                whole_lines = file.read().rpartition(b"\n")[0]
        except FileNotFoundError:
            return []
        if not whole_lines:
            return []
        self._offset += len(whole_lines) + 1
        events = []
        for line in whole_lines.split(b"\n"):
            # A full disk can tear a line. The manifest holds all that matters.
            with contextlib.suppress(ValidationError):
                events.append(parse_event(line))
        return events
