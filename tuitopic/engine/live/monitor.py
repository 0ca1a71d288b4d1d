"""A run as a front end shows it: its events folded into a state that can be drawn at any time."""

import bisect
import contextlib
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.engine.jobs.following import Follower
from tuitopic.engine.store import events
from tuitopic.engine.store.records import MetricRecord, TopicSet
from tuitopic.engine.store.run import NOTES_FILE, Run, Topic, read_stored_edits
from tuitopic.engine.topic_quality import weak_topics


class LiveRun:
    def __init__(self, folder: Path) -> None:
        self.run = Run(folder)
        manifest = self.run.manifest
        self._seen_edits, self._notes_stamp = self.run.stored_edits, self._stamp_of_notes()
        self.notes = self.run.notes()
        self.corpus = manifest.corpus
        self.topic_set: TopicSet | None = self.run.topic_set if manifest.stored else None
        self.provisional, self.basis = False, ""
        self.successors: dict[int, int] = {}
        self.stages: dict[str, events.StageEvent] = {}
        self.progress: events.ProgressEvent | None = None
        self.curves: dict[str, list[tuple[float, float]]] = {}
        self.metrics: dict[str, MetricRecord] = dict(manifest.metrics)
        self._warnings_pass = dict.fromkeys(manifest.warnings, False)
        self._follower = Follower(self.run.path)
        self.update()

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

    def topic(self, id: int) -> Topic:
        assert self.topic_set is not None
        return Topic.from_record(self.topic_set.topics[id], self.notes)

    def next_topic(self, id: int, step: int) -> int:
        """Among those shown, round the end. With a step of 0: itself, or else the one after it."""
        ids = [topic.id for topic in self.topics]
        position = bisect.bisect_left(ids, id)
        return ids[(position + step - (step > 0 and id not in ids)) % len(ids)]

    @property
    def weak(self) -> dict[int, list[str]]:
        """By topic, the metrics on which it is far worse than the rest."""
        reshaped = self.run.plan.reshaped if self.run.edits else set()
        return {topic: names for topic, names in weak_topics(self.metrics).items() if topic not in reshaped}

    def edited_since(self) -> bool:
        """Whether the list of edits has changed since the last look, by this process or another."""
        earlier, self._seen_edits = self._seen_edits, read_stored_edits(self.run.path)
        return earlier != self._seen_edits

    def _stamp_of_notes(self) -> tuple[int, int] | None:
        try:
            status = (self.run.path / NOTES_FILE).stat()
        except OSError:
            return None
        return status.st_ino, status.st_mtime_ns

    def as_written(self, terms: list[str]) -> list[str]:
        """The terms, and the words that became them."""
        wanted, changed = set(terms), {}
        # Marking can do without them, before they are stored or if they are damaged.
        with contextlib.suppress(InputError):
            changed = self.run.changed_words
        return [*terms, *(word for word, term in changed.items() if term in wanted)]

    def annotate(self, topic: int, **changes: str) -> None:
        self.run.annotate(topic, **changes)
        self.notes = self.run.notes()

    def update(self) -> bool:
        """Take in new events, and say whether there were any."""
        arrived = self._follower.new_events()
        for event in arrived:
            self._apply(event)
        closing = (events.MetricEvent, events.DoneEvent, events.FailedEvent)
        stored_now = "store" in self.stages and not self.run.manifest.stored
        if arrived and (stored_now or any(isinstance(event, closing) for event in arrived)):
            self.run = Run(self.run.path)
        earlier, self._notes_stamp = self._notes_stamp, self._stamp_of_notes()
        if renamed := earlier != self._notes_stamp:
            self.notes = self.run.notes()
        return bool(arrived) or renamed

    def _apply(self, event: events.Event) -> None:
        match event:
            case events.StageEvent():
                self.stages[event.stage], self.progress = event, None
            case events.ProgressEvent():
                self.progress = event
            case events.CorpusEvent():
                self.corpus = event.corpus
            case events.TopicsEvent() if not self.final:
                self.topic_set, self.provisional = event.topics, event.provisional
                self.basis, self.successors = event.basis, event.successors
                self.notes = self.run.notes()  # final topics may come with carried names
            case events.CurveEvent():
                self.curves.setdefault(event.name, []).append((event.step, event.value))
            case events.MetricEvent():
                self.metrics[event.name] = event.metric
            case events.WarningEvent():
                self._warnings_pass[event.message] = event.passing
