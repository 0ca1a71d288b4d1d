"""A run that is fitted and kept in memory, as that of a `TopicModel` is."""

from __future__ import annotations

import contextlib
import copy
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from tuitopic.api import InputError
from tuitopic.common.errors import Failure, explain
from tuitopic.core.context import StageContext
from tuitopic.core.fit_log import FitLog
from tuitopic.core.records import EditedMetrics, Extras, FitRecord
from tuitopic.core.workspace import Workspace
from tuitopic.corpus.cleaning import Cleaning
from tuitopic.corpus.roles import find_column
from tuitopic.corpus.rows import corpus_of_rows
from tuitopic.corpus.settling import settle
from tuitopic.corpus.wave_rows import WaveRows
from tuitopic.fitting.pipeline import Pipeline
from tuitopic.operations.export import Origin
from tuitopic.operations.new_corpus import corpus_in_memory
from tuitopic.operations.python_inputs import embeddings_of, text_table
from tuitopic.operations.python_settings import settings_of
from tuitopic.operations.scorer import Scorer
from tuitopic.operations.trust import Trust, remember_trust
from tuitopic.run import Run
from tuitopic.settings.columns import KeyPath
from tuitopic.store.recorder import save_run
from tuitopic.topics.edit import Log
from tuitopic.topics.fitted import FittedModel
from tuitopic.topics.results import Results, RowScores
from tuitopic.views.notebook import python_reporting
from tuitopic.views.warning import warn

_MOST_CACHED_TEXTS = 100_000


class MemoryRun(Run):
    def __init__(self, results: Results, trust: Trust, workspace: Workspace | None = None) -> None:
        """The workspace keeps the encoder loaded, and the embeddings that edits need."""
        self.results, self._trust, self._workspace, self._texts_scored = results, trust, workspace, 0

    @classmethod
    def fit(cls, parameters: Mapping[str, Any], texts: Any, data: Any, embeddings: Any, known: Any) -> MemoryRun:
        table = text_table(texts, data, known)
        table.require_text()
        given = embeddings_of(embeddings, len(table.rows))
        asked, registry, codebook = settings_of(parameters, table.text, given is not None, table.known)
        table = table.with_rows_set_aside() if asked.corpus.set_aside else table
        workspace, record, rows = Workspace(Path.cwd()), FitRecord(settings=asked), table.record()
        rows.roles = {key: find_column(name, rows.columns, f"corpus.{key}") for key, name in asked.corpus.roles.items()}
        with python_reporting() as listener:
            log = FitLog(record, listener)
            if given and asked.encoder is None:
                log.warn(f"The model {asked.model.name} uses no embeddings, so those that were given are not used.")
            with log.stage("read"):
                context = StageContext(log, workspace, asked.seed, "corpus")
                settled = settle(asked, table.rows, rows, registry, context)
                settings = record.settings = settled.settings
                cleaning = Cleaning(settings.clean, registry, workspace.folder)
                corpus = corpus_of_rows(
                    table.rows, rows, settings.corpus, context, cleaning, languages=settled.languages
                )
            pipeline = Pipeline(settings, registry, workspace, log)
            fitted = pipeline.fit(corpus, record, given, codebook)
            pipeline.complete(fitted)
            try:
                pipeline.score(fitted)
            except (Failure, InputError) as error:  # a broken metric must not cost the topics
                log.warn(str(error))
        return cls(Results(fitted), Trust(folder=workspace.folder), workspace)

    @classmethod
    def copy_of(cls, results: Results, trust: Trust) -> MemoryRun:
        """It stays whole when the folder that the results came from is changed or deleted."""
        parts = {field.name: getattr(results.fitted, field.name) for field in fields(FittedModel)}
        rows = list(parts.pop("rows"))
        for arrays in (edit.arrays for edit in results.edits if edit.arrays):
            arrays.load = partial(dict, copy.deepcopy(arrays.load()))
        fitted = FittedModel(rows=rows, **copy.deepcopy(parts))
        fitted.record.settings = fitted.record.settings.described(results.fitted.description)
        return cls(Results(fitted, results.log, results.extras, results.edited_metrics), trust)

    def with_results(self, results: Results) -> MemoryRun:
        return MemoryRun(results, self._trust, self._workspace)

    def save(self, folder: Path) -> None:
        self._catch_up_metrics()
        manifest = save_run(folder, self.learned)
        try:
            remember_trust(manifest, self._trust)
        except OSError as error:
            warn(f"{explain(error)} To score new texts, load this run with trust=True.")

    def score(self, texts: Any, embeddings: Any) -> RowScores:
        table = text_table(texts)
        given = embeddings_of(embeddings, len(table.rows))
        if self._texts_scored > _MOST_CACHED_TEXTS:
            self._workspace, self._texts_scored = None, 0
        self._texts_scored += len(table.rows)
        with self._scoring() as scorer:
            corpus = corpus_in_memory(scorer, table, may_be_empty=True)
            return scorer.edited(scorer.new_rows(corpus, given, "Pass theirs too, as embeddings=."))

    def __getstate__(self) -> dict[str, Any]:
        """Without the loaded plugins, which are found again by name."""
        return vars(self) | {"_workspace": None}

    def _changing(self) -> AbstractContextManager[None]:
        return contextlib.nullcontext()

    def store(self, changed: Log | Extras | EditedMetrics) -> None:
        self.results = self.results.having(changed)

    def _describe(self, changes: Mapping[KeyPath, Any]) -> None:
        results = self.results
        settings = results.record.settings.described(results.fitted.description.changed(changes))
        fitted = replace(results.fitted, record=results.record.model_copy(update={"settings": settings}))
        self.results = Results(fitted, results.log, results.extras, results.edited_metrics)

    def _take_in_names(self) -> None:
        pass

    def _scorer(self, log: FitLog) -> Scorer:
        self._workspace = self._workspace or Workspace(self._trust.paths_start)
        return Scorer(self.results, self._trust, self._workspace, log)

    def _successor(self, update: Callable[[], Results], wave: WaveRows) -> MemoryRun:
        return self.with_results(update())

    @property
    def _origin(self) -> Origin:
        return Origin("in Python", self.results.record.corpus.text_columns[0])
