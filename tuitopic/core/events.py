"""What a fit reports as it goes. Progress bars and panes all draw this one stream."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from tuitopic.core.records import CorpusRecord, MetricRecord, Record, TopicSet


class StageEvent(Record):
    type: Literal["stage"] = "stage"
    stage: str
    seconds: float | None = None
    """None when the stage starts."""
    summary: str = ""


class ProgressEvent(Record):
    type: Literal["progress"] = "progress"
    stage: str
    done: int
    total: int | None
    unit: str
    rate: float | None

    @property
    def seconds_left(self) -> float | None:
        return (self.total - self.done) / self.rate if self.total and self.rate else None


class CorpusEvent(Record):
    """The run's documents can be read from now on."""

    type: Literal["corpus"] = "corpus"
    corpus: CorpusRecord


class TopicsEvent(Record):
    type: Literal["topics"] = "topics"
    topics: TopicSet
    provisional: bool
    basis: str = ""
    """With provisional topics: a few words on how far along they are."""
    successors: dict[int, int] = {}
    """With the final topics: from each provisional id to the final topic most like it."""


class NamesEvent(Record):
    """The final topics again, now with their names."""

    type: Literal["names"] = "names"
    topics: TopicSet


class CurveEvent(Record):
    type: Literal["curve"] = "curve"
    name: str
    step: float
    value: float


class MetricEvent(Record):
    type: Literal["metric"] = "metric"
    name: str
    metric: MetricRecord


class WarningEvent(Record):
    type: Literal["warning"] = "warning"
    message: str
    passing: bool = False
    """It matters only while the run lasts, as a forecast does, and is not kept in the manifest."""


class NoteEvent(Record):
    type: Literal["note"] = "note"
    message: str


class DoneEvent(Record):
    type: Literal["done"] = "done"


class FailedEvent(Record):
    type: Literal["failed"] = "failed"
    error: str


Event = (
    StageEvent
    | ProgressEvent
    | CorpusEvent
    | TopicsEvent
    | NamesEvent
    | CurveEvent
    | MetricEvent
    | WarningEvent
    | NoteEvent
    | DoneEvent
    | FailedEvent
)


Listener = Callable[[Event], None]


@cache
def _parser() -> TypeAdapter[Event]:
    return TypeAdapter(Annotated[Event, Field(discriminator="type")])


def parse_event(line: str | bytes) -> Event:
    return _parser().validate_json(line)
