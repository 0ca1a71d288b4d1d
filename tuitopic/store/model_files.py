"""A fitted model as files: writing one, and reading each part back when it is first used."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tuitopic.api import Array, InputError, Row, State, Table
from tuitopic.common.files import sync, write_json, write_text
from tuitopic.core.records import TopicSet
from tuitopic.settings.columns import Description
from tuitopic.settings.schema import PreprocessSettings, as_table
from tuitopic.store import layout, migrations
from tuitopic.store.arrays import load_array, load_state, save_array, save_state
from tuitopic.store.checksums import checksum
from tuitopic.store.damage import damaged, reading
from tuitopic.store.manifest import Manifest
from tuitopic.store.projects import description_in
from tuitopic.topics.fitted import FittedModel, Preprocessing

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ARRAYS = (
    "skips", "dates", "labels", "held_out", "text_hashes", "theta", "phi", "assignments", "term_positions",
    "outlier_reasons", "known", "spans", "mentions", "tone_direction",
)  # fmt: skip


def save_model(folder: Path, fitted: FittedModel, manifest: Manifest) -> None:
    """Its rows are in the folder already. The manifest gets the size and checksum of each file that never changes."""
    import numpy as np

    for name in _ARRAYS:
        if (array := getattr(fitted, name)) is not None:
            save_array(folder / layout.array_file(name), array)
    if len(fitted.text_rows) > np.count_nonzero(fitted.skips == 0):
        save_array(folder / layout.array_file("passage_rows"), fitted.text_rows)
    # In the smallest type that holds them, as the counts are often the largest part of a run.
    counts = {"data": fitted.counts.data, "indices": fitted.counts.indices, "starts": fitted.counts.indptr}
    small = {name: values.astype(np.min_scalar_type(values.max(initial=0))) for name, values in counts.items()}
    save_state(folder / layout.COUNTS, small)
    save_state(folder / layout.MODEL_STATE, fitted.model_state)
    if fitted.encoder_state is not None:
        save_state(folder / layout.ENCODER_STATE, fitted.encoder_state)
    if fitted.wording is not None:
        save_state(folder / layout.WORDING_STATE, fitted.wording)
    if fitted.learned is not None:
        save_state(folder / layout.KNOWN_STATE, fitted.learned)
    if fitted.labels is not None:
        write_json(folder / layout.CLASSES, fitted.classes)
    write_json(folder / layout.TERMS, fitted.terms)
    write_json(folder / layout.CHANGED_WORDS, fitted.changed_words)
    steps = fitted.preprocessing
    write_json(folder / layout.PREPROCESSING, {"table": as_table(steps.settings), "forms": steps.forms})
    tables = {
        name: {"columns": list(table.columns), "rows": table.rows, "plot": table.plot}
        for name, table in fitted.tables.items()
    }
    write_json(folder / layout.TABLES, tables)
    write_text(folder / layout.TOPICS, fitted.topic_set.model_dump_json())
    for name in (layout.ROWS, layout.ROW_INDEX):
        sync(folder / name)
    paths = [path for path in sorted(folder.rglob("[!.]*")) if path.name not in layout.CHANGING and path.is_file()]
    names = (path.relative_to(folder).as_posix() for path in paths)
    manifest.files = {
        name: (folder / name).stat().st_size for name in names if not name.startswith(f"{layout.EDIT_ARRAYS}/")
    }
    manifest.checksums = {name: checksum(folder / name) for name in manifest.files}


def require_whole(folder: Path, manifest: Manifest, part: str = "") -> None:
    """Every stored file, or this file or folder, is there at its size."""
    for name, size in manifest.files.items():
        top = name.partition("/")[0]
        if part in ("", top) and not ((path := folder / name).is_file() and path.stat().st_size == size):
            raise damaged(folder / top, "incomplete" if (folder / top).exists() else "missing")


def require_unchanged(folder: Path, manifest: Manifest, part: str = "") -> None:
    """The same, and with the content that it was stored with. This reads all of it."""
    require_whole(folder, manifest, part)
    for name in manifest.files.keys() & manifest.checksums.keys():
        top = name.partition("/")[0]
        if part in ("", top) and checksum(folder / name) != manifest.checksums[name]:
            raise damaged(folder / top, "changed since it was saved")


def on_first_use(load: Callable[[Any], object]) -> Any:
    """A cached property, typed so that it can stand in for a field."""
    return cached_property(load)


def _stored_array(name: str, optional: bool = False) -> Any:
    def load(model: StoredModel) -> Array | None:
        if optional and not model.has(layout.array_file(name)):
            return None
        with model.part(layout.array_file(name)) as path:
            return load_array(path)

    return on_first_use(load)


class StoredModel(FittedModel):
    """Nothing in a run is executed, and no plugin is needed. A damaged part is named when it is used."""

    def __init__(self, folder: Path, manifest: Manifest, project_file: Path | None = None) -> None:
        self.record = self._manifest = manifest
        self._folder, self._project_file = folder, project_file
        self._described: tuple[object, Description] = None, manifest.settings.description

    @property
    def project_stamp(self) -> tuple[int, int, int] | None:
        """It changes whenever its project file does. None if it has none."""
        try:
            status = self._project_file.stat() if self._project_file else None
        except OSError:
            return None
        return (status.st_mtime_ns, status.st_size, status.st_ino) if status else None

    @property
    def description(self) -> Description:
        """As its project file has it now, so that a correction needs no refit."""
        if self._project_file and (stamp := self.project_stamp) and stamp != self._described[0]:
            settings, in_file = self.record.settings, description_in(self._project_file)
            self._described = stamp, settings.description.corrected(in_file, settings.overruled)
        return self._described[1]

    skips = _stored_array("skips")
    dates = _stored_array("dates", optional=True)
    labels = _stored_array("labels", optional=True)
    held_out = _stored_array("held_out", optional=True)
    text_hashes = _stored_array("text_hashes")
    theta = _stored_array("theta")
    phi = _stored_array("phi")
    assignments = _stored_array("assignments")
    outlier_reasons = _stored_array("outlier_reasons", optional=True)
    term_positions = _stored_array("term_positions", optional=True)
    known = _stored_array("known", optional=True)
    spans = _stored_array("spans", optional=True)
    mentions = _stored_array("mentions", optional=True)
    tone_direction = _stored_array("tone_direction", optional=True)
    _passage_rows = _stored_array("passage_rows", optional=True)

    @on_first_use
    def rows(self) -> Sequence[Row]:
        """They can be read while the run is still being fitted."""
        from tuitopic.store.rows import Rows

        # Each block of rows has gzip's own checksum.
        require_unchanged(self._folder, self._manifest, layout.ROW_INDEX)
        return Rows(self._folder)

    @on_first_use
    def classes(self) -> list[str]:
        with self.part(layout.CLASSES) as path:
            return list(json.loads(path.read_bytes())) if self.has(layout.CLASSES) else []

    @on_first_use
    def text_rows(self) -> Array:
        rows: Array = (self.skips == 0).nonzero()[0] if self._passage_rows is None else self._passage_rows
        return rows

    @on_first_use
    def terms(self) -> list[str]:
        with self.part(layout.TERMS) as path:
            return list(json.loads(path.read_bytes()))

    @on_first_use
    def counts(self) -> csr_array:
        from scipy.sparse import csr_array

        if self._manifest.format == 1 and not self.has(layout.COUNTS):
            return migrations.counts_of_format_1(self)
        with self.part(layout.COUNTS) as folder:
            stored = load_state(folder)
            arrays = stored["data"].astype("int32"), stored["indices"].astype("int64"), stored["starts"].astype("int64")
            counts = csr_array(arrays, shape=(len(stored["starts"]) - 1, len(self.terms)))
            counts.check_format()  # scipy would read past the end of an array on a wrong index
            return counts

    @on_first_use
    def topic_set(self) -> TopicSet:
        with self.part(layout.TOPICS) as path:
            return TopicSet.model_validate_json(path.read_bytes())

    @on_first_use
    def tables(self) -> dict[str, Table]:
        with self.part(layout.TABLES) as path:
            return {name: Table(**table) for name, table in json.loads(path.read_bytes()).items()}

    @on_first_use
    def preprocessing(self) -> Preprocessing:
        with self.part(layout.PREPROCESSING) as path:
            stored = json.loads(path.read_bytes())
            # A string here would be a path, and a run may not name the user's files.
            table = stored["table"] | {key: list(stored["table"][key]) for key in ("stop_words", "keep_words")}
            table = migrations.current_preprocessing(table, self._manifest.format)
            corpus = self.record.settings.corpus
            return Preprocessing(PreprocessSettings(**table), corpus.language, stored["forms"], corpus.other_languages)

    @on_first_use
    def changed_words(self) -> dict[str, str]:
        with self.part(layout.CHANGED_WORDS) as path:
            return dict(json.loads(path.read_bytes()))

    @on_first_use
    def encoder_state(self) -> State | None:
        with self.part(layout.ENCODER_STATE) as folder:
            return load_state(folder) if self.has(layout.ENCODER_STATE) else None

    @on_first_use
    def wording(self) -> State | None:
        with self.part(layout.WORDING_STATE) as folder:
            return load_state(folder) if self.has(layout.WORDING_STATE) else None

    @on_first_use
    def learned(self) -> State | None:
        with self.part(layout.KNOWN_STATE) as folder:
            return load_state(folder) if self.has(layout.KNOWN_STATE) else None

    @on_first_use
    def model_state(self) -> State:
        with self.part(layout.MODEL_STATE) as folder:
            return load_state(folder)

    def has(self, name: str) -> bool:
        """Whether it has one of the parts that only some runs have. One that has gone missing counts."""
        return any(file.partition("/")[0] == name for file in self._manifest.files) or (self._folder / name).exists()

    @contextmanager
    def part(self, name: str) -> Iterator[Path]:
        if not self._manifest.stored:
            why = "It is still running." if self._manifest.status == "running" else self._manifest.error
            raise InputError(f"The run {self._folder.name} has no results. {why}")
        require_unchanged(self._folder, self._manifest, name)
        with reading(self._folder / name) as path:
            yield path
