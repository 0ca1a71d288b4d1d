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
from tuitopic.engine.options import reject_unknown_keys
from tuitopic.engine.phrases import counted
from tuitopic.engine.project.corpus_table import check_corpus
from tuitopic.engine.project.layers import Layer, command_line_layer, only_tables
from tuitopic.engine.project.sources import matching_files, standard_input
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
    write = table_writer([run], output, [source, *matching_files(source, Path())])
    with tempfile.TemporaryDirectory() as scratch:
        applier = _Applier(run, Path(scratch), listener)
        corpus = applier.read(source, command.table("corpus"))
        theta, skips = applier.score(corpus, command.table("encoder").values.get("embeddings"))
        members, poor = run.effects.best(theta), _poor_fits(run, theta)
        write(document_table(run, corpus.record.columns, Rows(corpus.folder), theta, members, skips, poor_fit=poor))
    scored = int(np.sum(skips == 0))
    message = f"Scored {scored:,} of {counted(len(skips), 'row')}. {poor.sum():,} fit no topic well (poor_fit)."
    return Applied(message, applier.recorder.manifest.warnings)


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

        with self.recorder.stage("read") as stage:
            try:
                corpus = read(text=self._run.manifest.corpus.text_columns)
            except MissingColumn:
                try:
                    corpus = read()
                except InputError as error:
                    raise InputError(f"{error} Here, that is --set corpus.text=COLUMN.") from None
                self.recorder.warn(
                    f'The file lacks the run\'s text column, so "{corpus.record.text_columns[0]}" is scored.'
                )
            stage.summary = counted(corpus.record.rows, "document")
        return corpus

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
