"""Chains the stages. A fit and the scoring of new texts go through the same ones, in the same order."""

from collections.abc import Sequence

from tuitopic.api import Row
from tuitopic.core.context import QuietContext
from tuitopic.core.events import NamesEvent, TopicsEvent
from tuitopic.core.fit_log import FitLog
from tuitopic.core.records import FitRecord
from tuitopic.core.wording_vectors import judge_topics
from tuitopic.core.workspace import Workspace
from tuitopic.corpus.rows import Corpus
from tuitopic.fitting.checked_model import place_terms
from tuitopic.fitting.naming import name_fitted
from tuitopic.fitting.outcome import fitted_model, new_rows, record_plugins
from tuitopic.fitting.previews import Previews
from tuitopic.fitting.scoring import score_fit
from tuitopic.fitting.stage import Batch, GivenEmbeddings, Stage, Toolkit
from tuitopic.fitting.stages.codes import MatchCodes, ReadCodes
from tuitopic.fitting.stages.count_terms import CountTerms
from tuitopic.fitting.stages.encode import Encode
from tuitopic.fitting.stages.find_codes import FindCodes
from tuitopic.fitting.stages.fit_model import FitModel
from tuitopic.fitting.stages.non_answers import SetAsideNonAnswers
from tuitopic.fitting.stages.passages import CutPassages, FindTones, ReadInContext
from tuitopic.settings.registry import Registry
from tuitopic.settings.schema import Settings
from tuitopic.topics.edit import Log
from tuitopic.topics.fitted import FittedModel
from tuitopic.topics.placement import NewRows
from tuitopic.topics.results import Results

_PREPARING: list[type[Stage]] = [CutPassages, ReadCodes, CountTerms, Encode, SetAsideNonAnswers]
_STAGES: list[type[Stage]] = [*_PREPARING, MatchCodes, ReadInContext, FitModel, FindTones, FindCodes]


class Pipeline:
    def __init__(self, settings: Settings, registry: Registry, workspace: Workspace, log: FitLog | None = None) -> None:
        self.kit = Toolkit(settings, registry, workspace, log or FitLog())
        self._batch: Batch
        """Of the last fit."""

    def fit(
        self,
        corpus: Corpus,
        record: FitRecord,
        embeddings: GivenEmbeddings | None = None,
        codebook: Sequence[Row] | None = None,
    ) -> FittedModel:
        """`record` is filled in as the stages end. The model still lacks what `complete` adds."""
        kit = self.kit
        quiet = QuietContext(kit.workspace.folder, kit.settings.seed, kit.workspace.threads)
        self._batch = Batch(corpus, embeddings, codebook, Previews(kit.model, quiet, kit.log.emit))
        self._fit(_STAGES, self._batch, record)
        return fitted_model(kit, self._batch, record)

    def transform(self, corpus: Corpus, fitted: FittedModel, embeddings: GivenEmbeddings | None = None) -> NewRows:
        """Score new texts as an earlier fit would have, before any of its edits."""
        batch = Batch(corpus, embeddings)
        for stage in _STAGES:
            stage(self.kit).transform(batch, fitted)
        return new_rows(self.kit, batch, fitted)

    def complete(self, fitted: FittedModel, carried: Log | None = None) -> None:
        """Announce the topics, with any edits that were carried over. Then do what they need not wait for."""
        kit, batch = self.kit, self._batch
        kit.workspace.cache.free_memory()
        unnamed = Results(fitted, carried).topic_set
        kit.log.emit(TopicsEvent(topics=unnamed, provisional=False, successors=batch.successors))

        def announce_names() -> None:
            kit.log.emit(NamesEvent(topics=Results(fitted, carried).topic_set))

        with kit.log.stage("name"):
            judge_topics(fitted.topic_set, fitted.counts, Results(fitted).text_topics)
            name_fitted(kit, batch, fitted, announce_names)
        announce_names()
        fitted.term_positions = place_terms(kit.model, batch.inputs.documents, batch.fit)
        record_plugins(kit, fitted.record)

    def score(self, fitted: FittedModel) -> None:
        """The metrics of the last fit."""
        score_fit(self.kit, self._batch, fitted)

    def warm_up(self, corpus: Corpus) -> None:
        """Load all that the model learns from, and the encoder, which naming otherwise waits for."""
        batch, settings = Batch(corpus, None), self.kit.settings
        self._fit(_PREPARING, batch, FitRecord(settings=settings))
        # A model of the user's own, such as one on a server, is not called unasked.
        if batch.encoder and settings.naming and batch.encoder.plugin.plugin.default:
            batch.encoder.encode(["topic"])

    def _fit(self, stages: Sequence[type[Stage]], batch: Batch, record: FitRecord) -> None:
        corpus, workspace = batch.corpus, self.kit.workspace
        record.corpus, record.skipped = corpus.record, corpus.record.rows - corpus.record.summary.documents
        record.threads = workspace.host.cores or workspace.threads
        for stage in stages:
            stage(self.kit).fit(batch, record)
