"""One run, from its settings to its stored results: read, terms, encode, fit, store, score."""

import contextlib
import traceback
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from tuitopic import api
from tuitopic.api import Array, Documents, Fit, InputError, Options
from tuitopic.engine.context import QuietContext, RunContext
from tuitopic.engine.describing import describe_topics
from tuitopic.engine.edits.carrying import carry_over, earlier_work
from tuitopic.engine.errors import Failure
from tuitopic.engine.jobs.liveness import LOG_FILE
from tuitopic.engine.options import build_options
from tuitopic.engine.phrases import counted
from tuitopic.engine.project.fingerprint import Fingerprints
from tuitopic.engine.project.settings import Settings
from tuitopic.engine.registry import PluginT, Registered
from tuitopic.engine.stages import forecast, storing
from tuitopic.engine.stages.corpus import Corpus, read_corpus
from tuitopic.engine.stages.document_embeddings import embed_documents
from tuitopic.engine.stages.encoding import CachedEncoder
from tuitopic.engine.stages.fitting import CheckedModel, fit_model
from tuitopic.engine.stages.given_embeddings import check_term_encoder, given_embeddings
from tuitopic.engine.stages.inputs import Inputs
from tuitopic.engine.stages.previews import Previews
from tuitopic.engine.stages.scoring import result_of, score_metric
from tuitopic.engine.stages.selection import drawn
from tuitopic.engine.stages.terms import Vocabulary, select_vocabulary
from tuitopic.engine.stages.topic_count import asked_topics, require_variety, settle_topics
from tuitopic.engine.store import files
from tuitopic.engine.store.events import CorpusEvent, Event, MetricEvent, ProgressEvent, TopicsEvent
from tuitopic.engine.store.recorder import Recorder, Unrecorded
from tuitopic.engine.store.records import PluginRecord, TopicSet
from tuitopic.engine.store.run import Run, read_manifest
from tuitopic.engine.text.preprocess import Preprocessor
from tuitopic.engine.workspace import Workspace


def fit_run(folder: Path, workspace: Workspace, on_prepared: Callable[[], None] = lambda: None) -> None:
    """Any error ends this run alone, and is recorded in it. `on_prepared` is called once the model has its inputs."""
    recorder = Recorder(folder, read_manifest(folder))
    try:
        _Pipeline(recorder, workspace).run(on_prepared)
        recorder.finish()
    except Exception as error:
        recorder.fail(error)
        with contextlib.suppress(OSError), (folder / LOG_FILE).open("a", errors="replace") as log:
            traceback.print_exc(file=log)


def _call_off_work(event: Event) -> None:
    if isinstance(event, ProgressEvent):
        raise Failure("This stage is not cached.")


def warm_up(settings: Settings, workspace: Workspace) -> None:
    """Load what is cached for such a run. If anything is amiss, the run itself will say so."""
    with contextlib.suppress(Exception):
        pipeline = _Pipeline(Unrecorded(settings, _call_off_work), workspace)
        pipeline.prepare(pipeline.read())


class _Pipeline:
    def __init__(self, recorder: Recorder, workspace: Workspace) -> None:
        self.recorder, self.workspace = recorder, workspace
        self.manifest, self.settings = recorder.manifest, recorder.manifest.settings
        self.registry = workspace.registry(self.settings.plugins)
        self.providers = {"tuitopic"}
        entry = self._plugin(api.ModelPlugin, self.settings.model["name"])
        self.model = CheckedModel(entry, self._options(entry, self.settings.model))
        self.needs = entry.plugin.needs
        self.model_context = self._context(entry, "model")
        self.encoder: CachedEncoder | None = None

    def run(self, on_prepared: Callable[[], None]) -> None:
        self.manifest.fingerprint = Fingerprints(self.registry, self.workspace.folder).of(self.settings)
        self.manifest.threads = 1 if self.workspace.cluster else self.workspace.threads
        corpus = self.read()
        storing.copy_documents(corpus, self.recorder.folder)
        self.recorder.emit(CorpusEvent(corpus=corpus.record))
        inputs, topics, previews = self.prepare(corpus)
        on_prepared()
        fit, final = self._fit(inputs, topics, previews)
        topic_set, sources = final.topics, earlier_work(self.recorder)
        if not sources:
            self.recorder.emit(final)
        self._store(inputs, fit, topic_set)
        if sources:
            carry_over(self.recorder, sources)
            self.recorder.emit(final.model_copy(update={"topics": Run(self.recorder.folder).topic_set}))
        self._score(result_of(self.model, inputs, fit, topic_set, self.settings.corpus["language"]))
        self.manifest.packages = storing.package_versions(*sorted(self.providers))

    def read(self) -> Corpus:
        with self.recorder.stage("read") as stage:
            reader = self._plugin(api.ReaderPlugin, self.settings.corpus["format"])
            corpus = read_corpus(self.settings.corpus, reader, self.workspace, self._context(reader, "corpus"))
            self.manifest.corpus = corpus.record
            self.manifest.skipped = corpus.record.rows - corpus.record.summary.documents
            require_variety(corpus.keys)
            classes = f", {len(corpus.classes):,} classes" if len(corpus.classes) > 1 else ""
            stage.summary = counted(corpus.record.rows, "document") + classes
        return corpus

    def prepare(self, corpus: Corpus) -> tuple[Inputs, int, Previews]:
        """All that the model needs, and the number of topics. Where the model is to choose, the most."""
        training = drawn("train", self.settings.corpus["train"], corpus.record.summary.documents, self.settings.seed)
        training = training[np.unique(corpus.rows, return_inverse=True)[1]]  # a document's passages stay together
        vocabulary = self._terms(corpus, training)
        texts = self._usable_texts(corpus, vocabulary)
        quiet = QuietContext(self.workspace.folder, self.settings.seed, self.workspace.threads)
        previews = Previews(self.model, corpus, quiet, self.recorder.emit)
        count_topics = partial(self._plan, corpus, texts[training[texts]], vocabulary)
        matrices: dict[str, Any] = {}
        if "counts" in self.needs:
            matrices["counts"] = vocabulary.counts if len(texts) == len(training) else vocabulary.counts[texts]
        inputs = Inputs(corpus, vocabulary, texts, training[texts], Documents(vocabulary.terms, **matrices))
        if self.settings.encoder is None:
            return inputs, count_topics(None), previews
        with self.recorder.stage("encode") as stage:
            embeddings, topics, stage.summary = self._encode(self.settings.encoder, inputs, count_topics, previews)
        self.manifest.dimensions = embeddings["embeddings"].shape[1] if "embeddings" in embeddings else 0
        return replace(inputs, documents=replace(inputs.documents, **embeddings)), topics, previews

    def _encode(
        self, table: Mapping[str, Any], inputs: Inputs, count_topics: Callable[[int], int], previews: Previews
    ) -> tuple[dict[str, Any], int, str]:
        """The embeddings that the model needs, the number of topics, and a summary."""
        corpus, terms, matrices, summary = inputs.corpus, inputs.vocabulary.terms, {}, ""
        if table["embeddings"] and "embeddings" in self.needs:
            matrices["embeddings"] = given_embeddings(table["embeddings"], self.workspace.folder, corpus)
            summary = f"{counted(len(corpus.keys), 'document')} from {table['embeddings']}"
            if "term_embeddings" not in self.needs:
                return matrices, count_topics(matrices["embeddings"].shape[1]), summary
        entry = self._plugin(api.EncoderPlugin, table["name"])
        context = self._context(entry, "encoder")
        encoder = self.encoder = CachedEncoder.prepare(entry, table, self.workspace, context, corpus.texts)
        context.foresee = forecast.EncodingForecast(entry.plugin.cheaper, self.recorder.announce)
        # One term tells the dimensions, so that too many topics are refused before the long wait.
        topics = count_topics(encoder.embed(terms[:1]).shape[1])
        if matrices:
            check_term_encoder(matrices["embeddings"], corpus, encoder, context)
        elif "embeddings" in self.needs:
            preview = partial(previews.while_encoding, topics=topics, vocabulary=inputs.vocabulary, encoder=encoder)
            matrices["embeddings"], summary = embed_documents(corpus, inputs.training, encoder, context, preview)
        if "term_embeddings" in self.needs:
            matrices["term_embeddings"] = encoder.embed(terms, unit="terms")
        return matrices, topics, summary

    def _terms(self, corpus: Corpus, training: Array) -> Vocabulary:
        settings = self.settings
        with self.recorder.stage("terms") as stage:
            selector = self._plugin(api.SelectorPlugin, settings.vocabulary["name"])
            options, context = self._options(selector, settings.vocabulary), self._context(selector, "vocabulary")
            preprocessor = Preprocessor(settings.preprocess, settings.corpus["language"], self.workspace.folder)
            vocabulary = select_vocabulary(corpus, training, preprocessor, selector, options, context)
            self.manifest.vocabulary, self.manifest.tokens = len(vocabulary.terms), vocabulary.tokens_hash
            source = "" if training.all() else f", from {counted(int(training.sum()), 'training document')}"
            stage.summary = counted(len(vocabulary.terms), "term") + source
        return vocabulary

    def _usable_texts(self, corpus: Corpus, vocabulary: Vocabulary) -> Array:
        """A text with no term can still be embedded, but gives a model of counts nothing to go on."""
        usable = (np.diff(vocabulary.counts.indptr) > 0) | ("embeddings" in self.needs)
        if lost := corpus.record.summary.documents - len(np.unique(corpus.rows[usable])):
            self.manifest.skipped += lost
            self.recorder.warn(f"Kept {counted(lost, 'row')} with no term in the vocabulary, and no topic.")
        return np.flatnonzero(usable)

    def _plan(self, corpus: Corpus, texts: Array, vocabulary: Vocabulary, dimensions: int | None) -> int:
        """The number of topics, once it is clear that the model can find them in these texts on this machine."""
        asked = asked_topics(self.settings.model["topics"], len(corpus.classes))
        limit = dimensions if self.model.entry.plugin.limited_by_dimensions else None
        topics, warning = settle_topics(asked, corpus.keys[texts], len(vocabulary.terms), limit)
        if warning:
            self.recorder.warn(warning)
        # A model that chooses its own number is held to the least that it may need.
        fewest, name = 1 if self.settings.model["topics"] == "auto" else topics, self.model.entry.plugin.name
        cost = self.model.cost(forecast.size_of(vocabulary.counts, len(texts), dimensions or 0, fewest))
        if not self.workspace.cluster:
            forecast.require_memory(name, cost, vocabulary.counts, fewest)
        if notice := forecast.long_fit_notice(name, cost):
            self.recorder.announce(notice)
        return topics

    def _fit(self, inputs: Inputs, topics: int, previews: Previews) -> tuple[Fit, TopicsEvent]:
        context = self.model_context
        context.show_preview = partial(previews.while_training, inputs)
        with self.recorder.stage("fit") as stage:
            entry, table = self.model.entry, self.settings.model
            task = inputs.documents, inputs.training, topics, table["topics"] == "auto"
            if cluster := self.workspace.cluster:
                fit, self.manifest.model_seconds = cluster.call(entry, table, context, fit_model, *task)
            else:
                fit, self.manifest.model_seconds = fit_model(entry, self._options(entry, table), context, *task)
            successors, roll_up = previews.successors(inputs, fit.theta), inputs.roll_up
            fit = roll_up.fit(fit, inputs.corpus.words[inputs.texts])
            topic_set = describe_topics(fit, inputs.documents.terms, roll_up.rows, roll_up.total(inputs.keys))
            context.resolved(topics=len(fit.phi))
            stage.summary = counted(len(fit.phi), "topic")
        return fit, TopicsEvent(topics=topic_set, provisional=False, successors=successors)

    def _store(self, inputs: Inputs, fit: Fit, topic_set: TopicSet) -> None:
        folder = self.recorder.folder
        with self.recorder.stage("store"):
            storing.store_results(folder, inputs, fit, topic_set)
            storing.store_model(folder, self.model, inputs.documents, fit)
            if self.encoder:
                files.save_state(folder / "encoder", self.encoder.state)
            self.manifest.stored, self.manifest.files = True, storing.stored_sizes(folder)
            self.recorder.save()

    def _score(self, result: api.Result) -> None:
        """A metric that fails does not keep the others from being scored."""
        errors: list[Exception] = []
        with self.recorder.stage("score"):
            for table in self.settings.metrics:
                entry = self._plugin(api.MetricPlugin, table["name"])
                try:
                    record = score_metric(entry, self._options(entry, table), result, self._context(entry, "metrics"))
                except (Failure, InputError) as error:
                    errors.append(error)
                    continue
                self.manifest.metrics[table["name"]] = record
                self.recorder.save()
                self.recorder.emit(MetricEvent(name=table["name"], metric=record))
        for later_error in errors[1:]:
            self.recorder.warn(str(later_error))
        if errors:
            raise errors[0]

    def _plugin(self, kind: type[PluginT], name: str) -> Registered[PluginT]:
        entry = self.registry.get(kind, name)
        self.providers.add(entry.provider.name)
        plugin = entry.plugin
        self.manifest.plugins.append(
            PluginRecord(
                kind=plugin.kind, name=name, summary=plugin.summary, citation=plugin.citation, default=plugin.default
            )
        )
        return entry

    def _options(self, entry: Registered[Any], table: Mapping[str, Any]) -> Options:
        options: Options = build_options(entry.plugin.options, table, self.workspace.folder)
        return options

    def _context(self, entry: Registered[Any], table: str) -> RunContext:
        return RunContext(self.recorder, self.workspace, table, entry.version)
