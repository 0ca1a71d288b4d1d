"""`TopicModel`: any of tuitopic's models as a scikit-learn estimator, fitted in memory."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from tuitopic.analysis.data_frames import data_frame, effects_frame
from tuitopic.api import Array, InputError
from tuitopic.common.errors import Failure, explain
from tuitopic.common.files import user_path
from tuitopic.core.context import FitLog, StageContext
from tuitopic.core.events import Event, WarningEvent
from tuitopic.core.fitted import FittedModel
from tuitopic.core.pipeline import Pipeline
from tuitopic.core.records import CorpusRecord, FitRecord, LogRecord
from tuitopic.core.results import Results, RowScores
from tuitopic.core.settling import settle
from tuitopic.core.stages.cleaning import Cleaning
from tuitopic.core.stages.corpus import corpus_of_texts
from tuitopic.core.text.cells import cell_text, is_number
from tuitopic.core.workspace import Workspace
from tuitopic.execution.scorer import Scorer
from tuitopic.execution.trust import Trust, remember_trust
from tuitopic.python.inputs import (
    as_pandas,
    category_order,
    embeddings_of,
    known_column,
    parameters_of,
    settings_of,
    text_column,
    with_columns,
)
from tuitopic.python.runs import open_run
from tuitopic.python.warning import warn
from tuitopic.settings.schema import CorpusSettings
from tuitopic.store.recorder import save_run
from tuitopic.views.notebook import progress_bar, topics_as_html, topics_as_text

if TYPE_CHECKING:
    from pandas import DataFrame

_MOST_CACHED_TEXTS = 100_000


class TopicModel(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Finds the topics of a column of texts. docs/reference/python.md has examples.

    Parameters
    ----------
    model : the name of a model, such as "s3" or "lda". `tuitopic plugins` lists them. None: "themes".
    topics : their number, or "auto" for a model that can choose. None: "auto" for "themes", else up to 20.
    seed : the same seed gives the same topics.
    options : the model's own options.
    encoder, preprocess, vocabulary, naming, coding : the keys of these tables of a project file.
    clean : the keys of that table. None: the cleaners that the texts need.
    corpus : `language`, `other_languages`, `passage_words`, `sample` and `train`, as in a project file.
        With no `language`, it is told from the texts.
    metrics : their names. None: diversity, npmi and nmi.
    plugins : local plugin files. Listing one runs its code.

    Attributes
    ----------
    topics_ : objects with `id`, `name`, `summary`, `size`, `terms` and `negative_terms`.
    labels_ : each text's topic, or -1.
    components_ : topics × terms.
    terms_ : the vocabulary.
    """

    def __init__(
        self,
        model: str | None = None,
        topics: int | str | None = None,
        *,
        seed: int = 0,
        options: Mapping[str, Any] | None = None,
        clean: Mapping[str, Any] | None = None,
        encoder: Mapping[str, Any] | None = None,
        preprocess: Mapping[str, Any] | None = None,
        vocabulary: Mapping[str, Any] | None = None,
        naming: Mapping[str, Any] | None = None,
        coding: Mapping[str, Any] | None = None,
        corpus: Mapping[str, Any] | None = None,
        metrics: Sequence[str | Mapping[str, Any]] | None = None,
        plugins: Sequence[str | os.PathLike[str]] | None = None,
    ) -> None:
        self.model = model
        self.topics = topics
        self.seed = seed
        self.options = options
        self.clean = clean
        self.encoder = encoder
        self.preprocess = preprocess
        self.vocabulary = vocabulary
        self.naming = naming
        self.coding = coding
        self.corpus = corpus
        self.metrics = metrics
        self.plugins = plugins

    def fit(self, texts: Any, y: Any = None, *, embeddings: Any = None, known: Any = None) -> TopicModel:
        """`texts` is a list, an array or a column. A missing text keeps its row, with no topic. `y` is not used.

        For a codebook model, `known` has each text's codes, or a missing value where it has not been coded.
        """
        if y is not None and len(getattr(y, "shape", ())) == 2 and y.shape[1] > 1 and np.asarray(y).dtype.kind == "f":
            warn("The second argument is y, which is not used. Pass vectors as embeddings=.")
        column = text_column(texts)
        given = embeddings_of(embeddings, len(column.cells))
        others = known_column(known, column)
        settings, registry = settings_of(self.get_params(deep=False), column.name, given is not None, *others)
        if not any(text and not is_number(text) for text in map(cell_text, column.cells)):
            raise InputError("There are no texts: the column has only numbers or missing values. Pass another one.")
        workspace, record = Workspace(Path.cwd()), FitRecord(settings=settings)
        with _reporting(record) as log:
            if given and settings.encoder is None:
                log.warn(f"The model {settings.model.name} uses no embeddings, so those that were given are not used.")
            with log.stage("read"):
                context = StageContext(log, workspace, settings.seed, "corpus")
                rows = [{column.name: cell} for cell in column.cells]
                settled = settle(settings, rows, CorpusRecord(text_columns=[column.name]), registry, context)
                settings = record.settings = settled.settings
                cleaning = Cleaning(settings.clean, registry, workspace.folder)
                corpus = corpus_of_texts(
                    column.cells,
                    settings.corpus,
                    context,
                    others=others,
                    cleaning=cleaning,
                    languages=settled.languages,
                )
            pipeline = Pipeline(settings, registry, workspace, log)
            fitted = pipeline.fit(corpus, record, given)
            pipeline.complete(fitted)
            try:
                pipeline.score(fitted)
            except (Failure, InputError) as error:  # a broken metric must not cost the topics
                log.warn(str(error))
        return self._take(Results(fitted), Trust(folder=workspace.folder), column.index)

    # scikit-learn wraps this and `transform` for `set_output`, and its wrapper does not know `texts` by name.
    def fit_transform(self, texts: Any, /, y: Any = None, *, embeddings: Any = None, known: Any = None) -> Array:
        """Texts × topics, as `transform` gives them."""
        return np.array(self.fit(texts, y, embeddings=embeddings, known=known)._fitted_results().theta)

    def fit_predict(self, texts: Any, y: Any = None, *, embeddings: Any = None, known: Any = None) -> Array:
        return self.fit(texts, y, embeddings=embeddings, known=known).labels_

    def transform(self, texts: Any, /, *, embeddings: Any = None) -> Array:
        """Texts × topics, by id. A text that cannot be scored, such as a missing one, has a row of NaN."""
        return self._scores(texts, embeddings).theta

    def predict(self, texts: Any, *, embeddings: Any = None) -> Array:
        """Each text's topic, or -1."""
        return self._fitted_results().edited.without_hidden(self._scores(texts, embeddings).members)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The columns of `transform`, named as in the documents table."""
        return np.array([f"topic_{topic.id}" for topic in self._fitted_results().topic_set.topics], dtype=object)

    def table(self, name: str) -> DataFrame:
        """Any table of `tuitopic export --table`. One with a row for each text has the index of a pandas column."""
        frame = data_frame(self._fitted_results(), name)
        if name in ("documents", "coding", "cleaned") and self._index is not None:
            frame.index = self._index
        return frame

    def effects(self, table: Any, by: str | None = None, **keys: Any) -> DataFrame:
        """As `Run.effects`, with the same keys. `table` is a DataFrame with a row for each text, in the same order."""
        names = [name for name in (by, *map(keys.get, ("outcome", "cluster", "weight"))) if name]
        controls = keys.get("controls", ())
        names += [controls] if isinstance(controls, str) else controls
        frame = as_pandas(table)
        results = with_columns(self._fitted_results(), frame, names, self._index if frame is table else None)
        return effects_frame(results, by, **{"order": category_order(frame, keys.get("outcome")), **keys})

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write a run that the commands and the workbench open. It holds a copy of the texts."""
        manifest = save_run(user_path(Path(), Path(folder)), self._fitted_results())
        try:
            remember_trust(manifest, self._trust)
        except OSError as error:
            warn(f"{explain(error)} To score new texts, load this run with trust=True.")

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, trust: bool = False) -> TopicModel:
        """From any run folder, or a project file's latest run, with its names and edits.

        A run may come from anyone. The plugin files and the encoder that it names are used only if its project names
        them too, if you saved it on this machine, or with `trust`. Their paths then start at the working folder.
        Otherwise they are left out of the parameters too, so that a refit does not use them.
        """
        run = open_run(user_path(Path(), Path(path)))
        # A copy in memory, which stays whole when the run's folder is changed or deleted.
        parts = {field.name: getattr(run.results.fitted, field.name) for field in fields(FittedModel)}
        rows = list(parts.pop("rows"))
        fitted = FittedModel(rows=rows, **copy.deepcopy(parts))
        for learned in (edit.learned for edit in run.results.edits if edit.learned):
            learned.load_arrays = partial(dict, copy.deepcopy(learned.load_arrays()))
        results = Results(
            fitted, run.results.edits, partial(copy.copy, run.results.notes()), run.results.edited_metrics
        )
        vouched = Trust(folder=Path.cwd()) if trust else Trust.of(run)
        allowed = vouched.allowed(run.manifest.settings)
        if allowed.encoder is None and fitted.encoder_state is not None:
            warn("This run names an encoder of its own. To score or refit with it, load the run with trust=True.")
        return cls(**parameters_of(allowed))._take(results, vouched)

    def _take(self, results: Results, trust: Trust, index: Any = None) -> TopicModel:
        self._results, self._trust, self._index = results, trust, index
        self._workspace: Workspace | None = None
        self._texts_scored = 0
        self.topics_ = results.topics
        self.labels_ = np.array(results.assignments)
        self.components_ = np.array(results.phi)
        self.terms_ = list(results.fitted.terms)
        return self

    def _fitted_results(self) -> Results:
        if not hasattr(self, "_results"):
            raise NotFittedError("This TopicModel is not fitted yet. Call fit(texts) first.")
        return self._results

    def _scores(self, texts: Any, embeddings: Any) -> RowScores:
        results, column = self._fitted_results(), text_column(texts)
        given = embeddings_of(embeddings, len(column.cells))
        settings = results.record.settings
        keys = CorpusSettings(text=column.name, **settings.corpus.kept_for_new_texts)
        workspace = self._scoring_workspace(len(column.cells))
        with _reporting(LogRecord()) as log:
            context = StageContext(log, workspace, settings.seed, "corpus")
            scorer = Scorer(results, self._trust, workspace, log)
            cleaning = Cleaning(settings.clean, scorer.registry, workspace.folder).as_learned(
                results.record.corpus.cleaning
            )
            corpus = corpus_of_texts(column.cells, keys, context, may_be_empty=True, cleaning=cleaning)
            return scorer.scores(corpus, given, "Pass theirs too, as embeddings=.")

    def _scoring_workspace(self, texts: int) -> Workspace:
        """It keeps the encoder loaded and the terms embedded between calls, and is renewed before it grows large."""
        if self._workspace is None or self._texts_scored > _MOST_CACHED_TEXTS:
            self._workspace, self._texts_scored = Workspace(self._trust.paths_start), 0
        self._texts_scored += texts
        return self._workspace

    def __getstate__(self) -> dict[str, Any]:
        """Without the loaded plugins, which are found again by name."""
        state = dict(super().__getstate__())
        return state | {"_workspace": None} if "_workspace" in state else state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.one_d_array = tags.input_tags.allow_nan = True
        tags.input_tags.two_d_array = False
        return tags

    def __str__(self) -> str:
        return topics_as_text(self._results) if hasattr(self, "_results") else repr(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str | None:
        return topics_as_html(self._results) if hasattr(self, "_results") else None

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        html = self._repr_html_()
        return {"text/plain": str(self), **({"text/html": html} if html else {})}


@contextmanager
def _reporting(record: LogRecord) -> Iterator[FitLog]:
    """A progress bar while the block runs, and each warning as one of Python's."""
    with progress_bar() as show:

        def listen(event: Event) -> None:
            if isinstance(event, WarningEvent) and event.passing:
                warn(event.message)
            show(event)

        log = FitLog(record, listen)
        yield log
    for message in record.warnings:
        warn(message)
