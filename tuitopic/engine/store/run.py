"""Reads a run folder. Nothing in it is executed, and no plugin is needed."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from tuitopic.api import Array, InputError, Row, State, Table
from tuitopic.engine.edits.plan import Plan, describe_edit
from tuitopic.engine.jobs.liveness import cause_of_death, worker_is_alive
from tuitopic.engine.store import files
from tuitopic.engine.store.damage import damaged, reading
from tuitopic.engine.store.events import EVENTS_FILE
from tuitopic.engine.store.records import FORMAT, Edits, Manifest, Notes, Record, TopicNote, TopicRecord, TopicSet
from tuitopic.engine.topic_quality import topic_scores

if TYPE_CHECKING:
    from tuitopic.engine.edits.effects import Effects

MANIFEST_FILE, NOTES_FILE, CARRIED_FILE, EDITS_FILE = "manifest.json", "notes.json", "carried.json", "edits.json"
TOP_TERMS = 10

RecordT = TypeVar("RecordT", bound=Record)


@dataclass(frozen=True)
class Topic:
    id: int
    name: str
    size: int
    terms: list[str]
    negative_terms: list[str]
    note: str
    carried: bool

    @classmethod
    def from_record(cls, record: TopicRecord, notes: Notes) -> "Topic":
        own = notes.topics.get(record.id, TopicNote())
        terms = record.positive.terms[:TOP_TERMS]
        name = own.name or ", ".join(terms[:3]) or f"topic {record.id}"
        return cls(
            record.id, name, record.size, terms, record.negative.terms[:TOP_TERMS], own.note, bool(own.carried_from)
        )


def _parsed(kind: type[RecordT], stored: bytes, folder: Path) -> RecordT:
    """Names and edits have a format of their own, as a later release may write them into an earlier run."""
    content = json.loads(stored)
    if (version := content.get("format", 1)) > FORMAT:
        raise InputError(
            f"The run {folder} has format {version}, and this tuitopic reads up to {FORMAT}. "
            "Upgrade tuitopic to open it."
        )
    return kind.model_validate(content)


def read_manifest(folder: Path) -> Manifest:
    with reading(folder / MANIFEST_FILE) as path:
        return _parsed(Manifest, path.read_bytes(), folder)


def read_stored_edits(folder: Path) -> bytes | None:
    with reading(folder / EDITS_FILE) as path:
        return path.read_bytes() if path.exists() else None


class Run:
    """A run as it was when opened, with its edits applied. docs/commands.md names the public attributes."""

    def __init__(self, path: Path, project_file: Path | None = None) -> None:
        """`project_file` is the one through which the user came to it, if any."""
        self.project_file = project_file and project_file.absolute()
        if not ((path / MANIFEST_FILE).exists() or (path / EVENTS_FILE).exists()):
            raise InputError(f"{path} is not a run. Runs are the folders in .tuitopic/runs beside a project.")
        self.path = path.resolve()
        self.manifest = read_manifest(self.path)
        self.stored_edits = read_stored_edits(self.path)
        with reading(self.path / EDITS_FILE, dispensable=True):
            self.edits = [] if self.stored_edits is None else _parsed(Edits, self.stored_edits, self.path).edits
        if self.manifest.status == "running" and not worker_is_alive(self.path, self.manifest.worker):
            # Read again: the worker may have finished and left since the first look.
            self.manifest = read_manifest(self.path)
            if self.manifest.status == "running":
                self.manifest.status, self.manifest.error = cause_of_death(self.path, self.manifest.worker)

    def __repr__(self) -> str:
        return f"<Run {self.id}: {self.status}>"

    @property
    def id(self) -> str:
        return self.path.name

    @property
    def status(self) -> str:
        return self.manifest.status

    @property
    def error(self) -> str | None:
        return self.manifest.error

    @property
    def model(self) -> str:
        return str(self.manifest.settings.model["name"])

    @property
    def settings(self) -> dict[str, Any]:
        settings = self.manifest.settings.model_dump()
        for table, values in self.manifest.resolved.items():
            if isinstance(settings.get(table), dict):
                settings[table] |= values
        return settings

    @property
    def metrics(self) -> dict[str, float | None]:
        return {name: metric.value for name, metric in self.manifest.metrics.items()}

    @property
    def warnings(self) -> list[str]:
        return list(self.manifest.warnings)

    @property
    def topics(self) -> list[Topic]:
        if not self.manifest.stored:
            return []
        notes = self.notes()
        return [Topic.from_record(record, notes) for record in self.topic_set.shown]

    @cached_property
    def plan(self) -> Plan:
        return Plan(self.fitted_topics, self.manifest.corpus.rows, self.edits)

    @cached_property
    def effects(self) -> "Effects":
        from tuitopic.engine.edits.effects import Effects

        return Effects(self)

    @property
    def scored_on(self) -> str:
        """What the metrics are for."""
        return "the fit, before its edits" if self.edits else "the fit"

    def topic_metrics(self, topic: int) -> dict[str, float | None]:
        return {} if topic in self.plan.reshaped else topic_scores(self.manifest.metrics, topic)

    @property
    def topic_set(self) -> TopicSet:
        return self.effects.topic_set if self.edits else self.fitted_topics

    @cached_property
    def fitted_topics(self) -> TopicSet:
        with self._result("topics.json") as path:
            return TopicSet.model_validate_json(path.read_bytes())

    @cached_property
    def terms(self) -> list[str]:
        with self._result("terms.json") as path:
            return list(json.loads(path.read_bytes()))

    @cached_property
    def theta(self) -> Array:
        """Rows × topics, NaN for a skipped row and for a topic that was merged into another."""
        return self.effects.theta if self.edits else self.array("theta")

    @cached_property
    def phi(self) -> Array:
        """Topics × terms."""
        return self.effects.phi if self.edits else self.array("phi")

    @cached_property
    def assignments(self) -> Array:
        """Each row's topic, -1 for an outlier, a skipped row or one of a hidden topic."""
        if not self.edits:
            return self.array("assignments")
        assignments = self.effects.members.copy()
        assignments[self.effects.is_hidden(assignments)] = -1
        return assignments

    @property
    def text_rows(self) -> Array:
        """The row of each text that the model scored: a document, or a passage of one."""
        return self.array("passage_rows") if self.has("passage_rows.npy") else (self.array("skips") == 0).nonzero()[0]

    @property
    def embeds_terms(self) -> bool:
        return self.has("term_positions.npy")

    @cached_property
    def term_positions(self) -> Array:
        """Terms × topics: each term scored as a document where the model can do that, and else φ."""
        return self.effects.scores(self.array("term_positions")) if self.embeds_terms else self.phi.T

    @property
    def is_draft(self) -> bool:
        return self.manifest.draft and not self.has_own_work

    @property
    def is_waiting(self) -> bool:
        return self.status == "running" and not self.has(EVENTS_FILE)

    @property
    def has_own_work(self) -> bool:
        return self.has(NOTES_FILE) or self.has(EDITS_FILE)

    @property
    def edited_at(self) -> int:
        """When the user last named or edited anything in it, or 0."""
        paths = (self.path / NOTES_FILE, self.path / EDITS_FILE)
        return max((path.stat().st_mtime_ns for path in paths if path.exists()), default=0)

    def array(self, name: str) -> Array:
        with self._result(f"{name}.npy") as path:
            return files.load_array(path)

    def documents(self) -> Iterator[Row]:
        """The run's copy of the corpus's rows."""
        from tuitopic.engine.store.rows import INDEX_FILE, ROWS_FILE, Rows

        with reading(self.path / INDEX_FILE):
            rows = Rows(self.path)
        with reading(self.path / ROWS_FILE):
            yield from rows

    def state(self, name: str) -> State:
        """That of the model, the encoder or the counts."""
        with self._result(name) as folder:
            return files.load_state(folder)

    @cached_property
    def is_whole(self) -> bool:
        try:
            self.require_whole()
        except InputError:
            return False
        return True

    def require_whole(self, part: str = "") -> None:
        """Every stored file, or this file or folder, is there at its size."""
        for name, size in self.manifest.files.items():
            top = name.partition("/")[0]
            if part in ("", top) and not ((path := self.path / name).is_file() and path.stat().st_size == size):
                raise damaged(self.path / top, "incomplete" if (self.path / top).exists() else "missing")

    @cached_property
    def diagnostics(self) -> dict[str, Table]:
        """The model's own tables."""
        with self._result("tables.json") as path:
            return {name: Table(**table) for name, table in json.loads(path.read_bytes()).items()}

    @cached_property
    def classes(self) -> list[str]:
        with self._result("classes.json") as path:
            return list(json.loads(path.read_bytes())) if self.has(path.name) else []

    @cached_property
    def changed_words(self) -> dict[str, str]:
        """From a word as written to the term that it became."""
        with self._result("changed_words.json") as path:
            return dict(json.loads(path.read_bytes()))

    def has(self, name: str) -> bool:
        """Whether the run has one of the files that only some runs have. One that has gone missing counts."""
        return any(file.partition("/")[0] == name for file in self.manifest.files) or (self.path / name).exists()

    @contextmanager
    def _result(self, name: str) -> Iterator[Path]:
        if not self.manifest.stored:
            why = "It is still running." if self.status == "running" else self.error
            raise InputError(f"The run {self.id} has no results. {why}")
        self.require_whole(name)
        with reading(self.path / name) as path:
            yield path

    def notes(self) -> Notes:
        return Notes(topics=self._notes(CARRIED_FILE).topics | self._notes(NOTES_FILE).topics)

    def _notes(self, name: str) -> Notes:
        with reading(self.path / name, dispensable=True) as path:
            return _parsed(Notes, path.read_bytes(), self.path) if path.exists() else Notes()

    def annotate(self, topic: int | None, **changes: str) -> None:
        """Store a topic's `name` or `note`, keeping what another process stored meanwhile. None only keeps a draft."""
        with files.locked(self.path):
            own = self._notes(NOTES_FILE)
            if topic is not None:
                earlier = self.notes().topics.get(topic, TopicNote())
                own.topics[topic] = earlier.model_copy(update={**changes, "carried_from": ""})
            files.write_text(self.path / NOTES_FILE, own.model_dump_json(indent=1))

    def summary(self) -> dict[str, Any]:
        """The run as `--json` prints it."""
        manifest = self.manifest
        return {
            "id": self.id,
            "path": str(self.path),
            "status": self.status,
            **({"error": self.error} if self.error else {}),
            "model": self.model,
            "settings": self.settings,
            "documents": manifest.corpus.rows,
            "skipped": manifest.skipped,
            "vocabulary": manifest.vocabulary,
            "outliers": self.topic_set.outliers if manifest.stored else 0,
            "topics": [asdict(topic) | {"metrics": self.topic_metrics(topic.id)} for topic in self.topics],
            "edits": list(map(describe_edit, self.edits)),
            "metrics": self.metrics,
            "metrics_for": "fit",
            "tables": list(self.diagnostics) if manifest.stored else [],
            "warnings": self.warnings,
            "seconds": manifest.seconds,
        }
