"""What is known of a fit besides its arrays, and the user's names and edits. All of it fits in JSON."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from tuitopic.settings.schema import Settings, as_table

SKIP_REASONS = (
    "", "empty text", "not text", "no term in the vocabulary", "filtered out", "not in the sample", "a non-answer",
)  # fmt: skip
"""Indexed by the codes in `FittedModel.skips`."""
TOP_TERMS = 10
_NAMING_TERMS = 3
HIDDEN = "its topic is hidden"
EMPTY_TEXT, NOT_TEXT, NO_TERM, FILTERED, NOT_SAMPLED, NON_ANSWER = 1, 2, 3, 4, 5, 6


class Record(BaseModel):
    # What a later release has added survives when this one writes the record again.
    model_config = ConfigDict(defer_build=True, extra="allow")


class Pole(Record):
    """One end of a topic, strongest first."""

    terms: list[str] = []
    weights: list[float] = []
    rows: list[int] = []
    """Example documents, with distinct texts."""
    scores: list[float] = []
    documents: int | None = None
    """On an axis: how many lie far out here, and further than on any other axis."""


class TopicRecord(Record):
    id: int
    name: str = ""
    """From the naming stage. Empty where the topic is to be named by its terms."""
    summary: str = ""
    size: int
    positive: Pole
    negative: Pole
    hidden: bool = False
    merged_into: int | None = None
    nearest: int | None = None
    """Where scores have no sign: the topic that its negative terms come from, and set it apart from."""
    parent: int | None = None
    """The topic that it was split from."""
    group: int | None = None
    """The user's own heading that it stands under."""
    is_heading: bool = False
    """It holds no documents itself: it was split, or is a group."""
    tightness: float | None = None
    """The share of its texts that are closer in wording to it than to any other topic."""
    twin: int | None = None
    """A topic whose wording is nearly the same."""

    @property
    def name_from_terms(self) -> str:
        return ", ".join(self.positive.terms[:_NAMING_TERMS]) or f"topic {self.id}"


class TopicSet(Record):
    signed: bool
    clustered: bool = False
    """The model assigned the documents itself, and not by their highest score."""
    min_weight: float = 0.0
    min_score: float | None = None
    scores_are_confidence: bool = False
    documents: int
    """How many documents were scored: a sample, while the topics are provisional."""
    topics: list[TopicRecord]
    """By id, so also those that an edit has hidden, split or merged into another."""
    outlier_reasons: list[str] = []
    """The model's reasons for giving a document no topic, which `FittedModel.outlier_reasons` numbers from 1."""
    outlier_terms: list[str] = []
    """What the documents with no topic have in common, if they are many."""

    @property
    def has_assignable_outliers(self) -> bool:
        return bool(self.outliers) and (self.clustered or self.min_score is not None)

    @property
    def shown(self) -> list[TopicRecord]:
        return [topic for topic in self.topics if not (topic.hidden or topic.is_heading) and topic.merged_into is None]

    def most_like(self, topic: TopicRecord) -> int:
        """The id of the topic that shares most terms with this one, of another set."""
        terms = set(topic.positive.terms)
        return max(self.shown, key=lambda other: len(terms.intersection(other.positive.terms))).id

    @property
    def outliers(self) -> int:
        """The scored documents that are in no topic."""
        return self.documents - sum(topic.size for topic in self.topics)


class MetricRecord(Record):
    value: float | None
    per_topic: list[float | None] | None = None
    note: str = ""
    summary: str = ""
    higher_is_better: bool = True
    measures: str = ""


class CorpusSummary(Record):
    documents: int = 0
    """The rows that are used. All that follows, except `left_out`, is about them."""
    left_out: dict[str, int] = {}
    """Rows, by their reason."""
    repeated: int = 0
    words: tuple[int, int, int] = (0, 0, 0)
    """In the shortest, the median and the longest document."""
    passages: int = 0
    classes: dict[str, int] = {}
    """Documents in the largest classes, largest first."""
    class_count: int = 0
    dates: tuple[str, str] | None = None


class CorpusRecord(Record):
    hash: str = ""
    source: str = ""
    """The hash of its files, which unlike `hash` does not follow the seed of a sample."""
    columns: list[str] = []
    text_columns: list[str] = []
    roles: dict[str, str] = {}
    """From "label", "id" and "date" to the column as the file spells it."""
    rows: int = 0
    summary: CorpusSummary = CorpusSummary()


class PluginRecord(Record):
    kind: str
    name: str
    summary: str
    citation: str
    default: bool = False


class LogRecord(Record):
    """What the stages have reported."""

    resolved: dict[str, dict[str, Any]] = {}
    """By table, what the options that the settings leave open came to."""
    warnings: list[str] = []
    remarks: list[str] = []
    """The plugins' notes on what they decided or did."""
    seconds: dict[str, float] = {}


class FitRecord(LogRecord):
    """How a model was fitted and how it scored: all that a methods paragraph needs."""

    settings: Settings
    corpus: CorpusRecord = CorpusRecord()
    tokens: str = ""
    """The hash of the tokens that word metrics were counted on."""
    skipped: int = 0
    vocabulary: int = 0
    dimensions: int = 0
    """Of the documents' embeddings, if the model used any."""
    encoded_sample: int = 0
    """Under a budget of tokens, the texts that were encoded in full. 0 if all were."""
    metrics: dict[str, MetricRecord] = {}
    model_seconds: float = 0.0
    """The fit stage alone, with each cached step at what it cost when it was computed."""
    threads: int = 0
    plugins: list[PluginRecord] = []
    packages: dict[str, str] = {}

    @property
    def metric_values(self) -> dict[str, float | None]:
        return {name: metric.value for name, metric in self.metrics.items()}

    def resolved_settings(self) -> dict[str, Any]:
        """The settings as tables, with what "auto" and the like came to."""
        tables = as_table(self.settings)
        for name, values in self.resolved.items():
            if isinstance(tables.get(name), dict):
                tables[name] |= values
        return tables


class TopicNote(Record):
    name: str = ""
    note: str = ""
    carried_from: str = ""
    """The run that it came from, until the user changes or confirms it."""


class GivenName(Record):
    """By a namer."""

    name: str = ""
    summary: str = ""


class Notes(Record):
    topics: dict[int, TopicNote] = {}
    given: dict[int, GivenName] = {}
    """From naming the run again. They take the place of the fit's names, and never of the user's."""
    naming: dict[str, Any] = {}
    """The settings that gave them."""
    columns: list[str] | None = None
    """Those that the reader shows. None: all."""


class NewTopic(GivenName):
    """A topic that an edit makes: its rows, and the linear score that places new documents."""

    rows: list[int] = []
    terms: list[int] = []
    weights: list[float] = []
    """On those terms' tf-idf."""
    direction: list[float] = []
    """On the embedding, at length one."""
    offset: float = 0.0


class Edit(Record):
    action: Literal[
        "merge", "hide", "unhide", "flip", "ban", "move", "assign-outliers",
        "split", "create", "assign", "group", "pin", "drop",
    ]  # fmt: skip
    topics: list[int] = []
    """For a merge, the first one takes in the others. To assign rows to no topic, there is none."""
    terms: list[str] = []
    row: int | None = None
    rows: list[int] = []
    new: list[NewTopic] = []
    """They get the next free ids."""
    text: str = ""
    """A group's name, or the search that a new topic came from."""


class Edits(Record):
    edits: list[Edit] = []


class EditedMetrics(Record):
    edits: str = ""
    """The hash of the edits that they were scored for."""
    metrics: dict[str, MetricRecord] = {}
