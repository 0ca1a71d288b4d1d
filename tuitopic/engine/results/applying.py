"""Scores new documents with a stored run."""

import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tuitopic.api import Array, InputError, ReaderPlugin
from tuitopic.engine.context import RunContext
from tuitopic.engine.options import build_options, reject_unknown_keys
from tuitopic.engine.phrases import counted
from tuitopic.engine.project.corpus_table import check_corpus
from tuitopic.engine.project.layers import Layer, command_line_layer, only_tables
from tuitopic.engine.project.sources import standard_input
from tuitopic.engine.project.tables import STANDARD_INPUT
from tuitopic.engine.project.trust import trusted_project
from tuitopic.engine.results.document_table import document_table
from tuitopic.engine.results.export import table_writer
from tuitopic.engine.results.stored_model import StoredModel
from tuitopic.engine.stages.columns import MissingColumn
from tuitopic.engine.stages.corpus import Corpus, read_corpus
from tuitopic.engine.stages.document_embeddings import embed_documents
from tuitopic.engine.stages.given_embeddings import given_embeddings
from tuitopic.engine.stages.roll_up import RollUp
from tuitopic.engine.store.events import Event
from tuitopic.engine.store.recorder import Unrecorded
from tuitopic.engine.store.records import NO_TERM
from tuitopic.engine.store.rows import Rows
from tuitopic.engine.store.run import Run
from tuitopic.engine.workspace import Workspace

_POOR = 0.05


@dataclass(frozen=True)
class Applied:
    message: str
    warnings: list[str]


def apply_run(
    run: Run,
    source: Path,
    output: Path,
    assignments: Sequence[str] = (),
    listener: Callable[[Event], None] = lambda event: None,
) -> Applied:
    """Write the document table for another corpus. `assignments` are those of `--set`."""
    command = only_tables(command_line_layer(assignments), "corpus", "encoder")
    reject_unknown_keys(command.table("encoder").values, ["embeddings"])
    write = table_writer([run], output, {**command.values, "corpus": {"path": str(source)}})
    with tempfile.TemporaryDirectory() as scratch:
        applier = _Applier(run, Path(scratch), listener)
        corpus = applier.read(source, command.table("corpus"))
        theta, skips = applier.score(corpus, command.table("encoder").values.get("embeddings"))
        members, poor = _members(run, corpus, theta), _poor_fits(run, theta)
        write(document_table(run, corpus.record.columns, Rows(corpus.folder), theta, members, skips, poor_fit=poor))
    scored = int(np.sum(skips == 0))
    message = f"Scored {scored:,} of {counted(len(skips), 'row')}. {poor.sum():,} fit no topic well (poor_fit)."
    return Applied(message, applier.recorder.manifest.warnings)


def _members(run: Run, corpus: Corpus, theta: Array) -> Array:
    """The topic of highest score. A text that a clustering model has placed itself stays where it was put."""
    members = run.effects.best(theta)
    if not run.fitted_topics.clustered:
        return members
    own, new = RollUp(run.text_rows), RollUp(corpus.rows)
    own_rows = dict(zip(own.total(run.array("text_hashes")).tolist(), own.rows.tolist(), strict=True))
    twins = np.array([own_rows.get(key, -1) for key in new.total(corpus.keys).tolist()], dtype=np.int64)
    rows, twins = new.rows[twins >= 0], twins[twins >= 0]
    same = np.isclose(theta[rows], run.theta[twins], atol=1e-3, equal_nan=True).all(axis=1)
    members[rows[same]] = run.effects.placed[twins[same]]
    return members


def _poor_fits(run: Run, theta: Array) -> Array:
    """A document's best score is below that of nearly all of the run's own."""
    shown = run.plan.shown
    own = run.theta[run.assignments >= 0][:, shown].max(axis=1)
    return np.asarray(theta[:, shown].max(axis=1) < (np.quantile(own, _POOR, method="lower") if len(own) else np.inf))


class _Applier:
    def __init__(self, run: Run, scratch: Path, listener: Callable[[Event], None]) -> None:
        self._run, self._scratch, self._settings = run, scratch, run.manifest.settings
        self.recorder = Unrecorded(self._settings, listener)
        # Embeddings join the project's cache. The new rows are kept nowhere.
        self._passing = Workspace(Path.cwd() / "project.toml", scratch / "cache")
        project_file, lasting = trusted_project(run), self._passing
        if project_file:
            writable = os.access(run.path.parent.parent, os.W_OK)
            lasting = Workspace(project_file, None if writable else scratch / "cache")
        self._context = RunContext(self.recorder, lasting, "encoder", [])
        self._stored = StoredModel(run, project_file, lasting, self._context)

    def read(self, source: Path, command: Layer) -> Corpus:
        registry = self._stored.registry
        if str(source) == STANDARD_INPUT:
            content, suffix = standard_input(command.values.get("format"), registry)
            source = self._scratch / f"standard input{suffix}"
            source.write_bytes(content)
        inherited = {key: self._settings.corpus[key] for key in ("language", "passage_words")}

        def read(**keys: Any) -> Corpus:
            given = Layer({"path": str(source), **inherited, **keys}, "corpus.")
            table = check_corpus([given, command], registry, self._passing.folder)
            context = RunContext(self.recorder, self._passing, "corpus", [])
            return read_corpus(table, registry.get(ReaderPlugin, table["format"]), self._passing, context)

        def read_texts(options: dict[str, Any]) -> Corpus:
            try:
                return read(text=self._run.manifest.corpus.text_columns, **options)
            except MissingColumn:
                try:
                    corpus = read(**options)
                except InputError as error:
                    raise InputError(f"{error} Here, that is --set corpus.text=COLUMN.") from None
                column = corpus.record.text_columns[0]
                self.recorder.warn(f'The file lacks the run\'s text column, so "{column}" is scored.')
                return corpus

        with self.recorder.stage("read") as stage:
            options = self._reader_options(source, command)
            try:
                corpus = read_texts(options)
            except InputError as error:
                if not options.keys() - {"format"}:
                    raise
                corpus = read_texts({})
                self.recorder.warn(
                    f"The file could not be read with the run's {', '.join(options)}, so it was read without. {error}"
                )
            stage.summary = counted(corpus.record.rows, "document")
        return corpus

    def _reader_options(self, source: Path, command: Layer) -> dict[str, Any]:
        """The options that the run's own corpus was read with, if this one has the same format."""
        own, registry = self._settings.corpus, self._stored.registry
        if own["path"] is None:
            return {}
        by_ending = registry.for_file(ReaderPlugin, "/" if source.is_dir() else source.name)
        name = command.values.get("format") or (by_ending and by_ending.plugin.name)
        if own["format"] not in [entry.plugin.name for entry in registry.all(ReaderPlugin)]:
            return {}
        same_ending = source.is_file() and Path(own["path"]).suffixes[-2:] == source.suffixes[-2:]
        if name != own["format"] and ("format" in command.values or not same_ending):
            return {}
        declared = registry.get(ReaderPlugin, own["format"]).plugin.options
        chosen = {
            key: own[key]
            for key, value in build_options(declared, own, Path())
            # A run may not name the user's files.
            if value != declared.model_fields[key].default and key not in command.values and not isinstance(value, Path)
        }
        return chosen if name == own["format"] else {"format": own["format"], **chosen}

    def score(self, corpus: Corpus, embeddings_file: str | None) -> tuple[Array, Array]:
        """By row: the edited scores, and the reason for a skip."""
        counts, embeddings = self._stored.counts(corpus.texts), None
        usable = np.diff(counts.indptr) > 0
        if "embeddings" in self._stored.model.entry.plugin.needs:
            with self.recorder.stage("encode") as stage:
                embeddings, stage.summary = self._embeddings(corpus, embeddings_file)
            usable[:] = True
        roll_up = RollUp(corpus.rows[usable])
        skips = np.where(corpus.skips == 0, NO_TERM, corpus.skips)
        skips[roll_up.rows] = 0
        theta = np.full((len(skips), len(self._run.topic_set.topics)), np.nan, dtype=np.float32)
        if usable.any():
            theta[roll_up.rows] = roll_up.scores(self._stored.scores(counts[usable], embeddings), corpus.words[usable])
        return self._run.effects.scores(theta), skips

    def _embeddings(self, corpus: Corpus, file: str | None) -> tuple[Array, str]:
        if file:
            vectors, wanted = given_embeddings(str(file), Path.cwd(), corpus), self._run.manifest.dimensions
            if vectors.shape[1] != wanted:
                raise InputError(
                    f"{file} has {vectors.shape[1]:,} dimensions, and the run {wanted:,}. Use the same encoder."
                )
            return vectors, f"from {file}"
        if not self._run.has("encoder"):
            raise InputError(
                "This run's embeddings came from a file, so the new documents need such a file too. "
                "Add --set encoder.embeddings=FILE.npy."
            )
        everything = np.ones(len(corpus.keys), dtype=bool)
        return embed_documents(corpus, everything, self._stored.encoder, self._context, lambda sample: None)
