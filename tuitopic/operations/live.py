"""Follows a run: its events as they come, and the state that they add up to, which can be drawn at any time."""

import bisect
import contextlib
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from tuitopic.analysis.estimates.sizes import Sizes, sizes_of
from tuitopic.analysis.weak_topics import weak_topics
from tuitopic.api import InputError
from tuitopic.core.events import (
    CorpusEvent,
    CurveEvent,
    DoneEvent,
    Event,
    FailedEvent,
    MetricEvent,
    NamesEvent,
    NoteEvent,
    ProgressEvent,
    StageEvent,
    TopicsEvent,
    WarningEvent,
)
from tuitopic.core.records import MetricRecord, Notes, TopicSet
from tuitopic.store.event_log import EventReader
from tuitopic.store.manifest import read_manifest
from tuitopic.store.run import StoredRun
from tuitopic.store.worker_files import worker_is_alive
from tuitopic.topics.results import Topic

if TYPE_CHECKING:
    from tuitopic.analysis.quotes import Quote

_POLL_SECONDS = 0.02


class EventStream:
    """A run's events, which end with done or failed even if its worker dies without a word."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.ended = False
        self._reader = EventReader(folder)
        self._worker = read_manifest(folder).worker

    def new_events(self) -> list[Event]:
        if self.ended:
            return []
        alive = worker_is_alive(self.folder, self._worker)
        events = self._reader.new_events()
        self.ended = any(isinstance(event, DoneEvent | FailedEvent) for event in events)
        if not self.ended and not alive:
            run = StoredRun(self.folder)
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


class LiveRun:
    def __init__(self, folder: Path) -> None:
        self.run = StoredRun(folder)
        manifest = self.run.manifest
        self._shown = self._edits_and_metrics()
        self.corpus = manifest.corpus
        self.topic_set: TopicSet | None = self.run.results.topic_set if manifest.stored else None
        self.provisional, self.basis = False, ""
        self.successors: dict[int, int] = {}
        self.stages: dict[str, StageEvent] = {}
        self.progress: ProgressEvent | None = None
        self.curves: dict[str, list[tuple[float, float]]] = {}
        self.metrics: dict[str, MetricRecord] = dict(self.run.results.metrics)
        self._warnings_pass = dict.fromkeys(manifest.warnings, False)
        self._quotes: dict[int, list[Quote]] = {}
        self._sizes: tuple[object, Sizes] | None = None
        self.remarks = dict.fromkeys(manifest.remarks)
        self._follower = EventStream(self.run.path)
        self.update()

    @property
    def notes(self) -> Notes:
        return self.run.results.notes

    @property
    def running(self) -> bool:
        return self.run.status == "running"

    @property
    def warnings(self) -> list[str]:
        return [message for message, passing in self._warnings_pass.items() if self.running or not passing]

    @property
    def final(self) -> bool:
        return self.topic_set is not None and not self.provisional

    @property
    def topics(self) -> list[Topic]:
        """Those that are neither hidden nor merged away."""
        return [self.topic(record.id) for record in self.topic_set.shown] if self.topic_set else []

    @property
    def sizes(self) -> Sizes:
        """Worked out again only once the topics or the project's columns have changed."""
        assert self.topic_set is not None
        if not self.run.has_results:
            return Sizes.counted(self.topic_set)
        if self._sizes is None or self._sizes[0] != self.run.project_stamp:
            self._sizes = self.run.project_stamp, sizes_of(self.run.results)
        return self._sizes[1]

    def topic(self, id: int) -> Topic:
        assert self.topic_set is not None
        return Topic.from_record(self.topic_set.topics[id], self.notes)

    def quotes(self, id: int) -> "list[Quote]":
        """Empty until the run is stored, or if it is damaged."""
        from tuitopic.analysis.quotes import topic_quotes  # which loads numpy

        if id not in self._quotes and self.run.has_results:
            with contextlib.suppress(InputError):
                self._quotes[id] = topic_quotes(self.run.results, id)
        return self._quotes.get(id, [])

    def next_topic(self, id: int, step: int) -> int:
        """Among those shown, round the end. With a step of 0: itself, or else the one after it."""
        ids = [topic.id for topic in self.topics]
        position = bisect.bisect_left(ids, id)
        return ids[(position + step - (step > 0 and id not in ids)) % len(ids)]

    @property
    def weak(self) -> dict[int, list[str]]:
        """By topic, the metrics on which it is far worse than the rest."""
        reshaped = self.run.results.unscored if self.run.has_results else set()
        return {topic: names for topic, names in weak_topics(self.metrics).items() if topic not in reshaped}

    def _edits_and_metrics(self) -> object:
        return [edit.made for edit in self.run.results.edits], self.run.results.edited_metrics

    @property
    def is_outdated(self) -> bool:
        """Whether its topics or their metrics have been edited since it was made, by this process or another."""
        return self.run.has_results and self._shown != self._edits_and_metrics()

    def as_written(self, terms: list[str]) -> list[str]:
        """The terms, and the words that became them."""
        wanted, changed = set(terms), {}
        # Marking can do without them, before they are stored or if they are damaged.
        with contextlib.suppress(InputError):
            changed = self.run.results.fitted.changed_words
        return [*terms, *(word for word, term in changed.items() if term in wanted)]

    def update(self) -> bool:
        """Take in new events, and say whether there were any."""
        arrived = self._follower.new_events()
        for event in arrived:
            self._apply(event)
        closing = (MetricEvent, DoneEvent, FailedEvent)
        stored_now = "store" in self.stages and not self.run.has_results
        if arrived and (stored_now or any(isinstance(event, closing) for event in arrived)):
            self.run = StoredRun(self.run.path)
        return self.run.catch_up() or bool(arrived)

    def _apply(self, event: Event) -> None:
        match event:
            case StageEvent():
                self.stages[event.stage], self.progress = event, None
            case ProgressEvent():
                self.progress = event
            case CorpusEvent():
                self.corpus = event.corpus
            case TopicsEvent() if not self.final:
                self.topic_set, self.provisional = event.topics, event.provisional
                self.basis, self.successors = event.basis, event.successors
            case NamesEvent() if not self.run.has_results:
                self.topic_set = event.topics
            case CurveEvent():
                self.curves.setdefault(event.name, []).append((event.step, event.value))
            case MetricEvent() if not self.run.results.is_rescored:
                self.metrics[event.name] = event.metric
            case NoteEvent():
                self.remarks[event.message] = None
            case WarningEvent():
                self._warnings_pass[event.message] = event.passing
