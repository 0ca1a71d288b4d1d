"""The encode stage: the embeddings that the model needs, from the user, the cache or the encoder."""

from collections.abc import Callable, Sequence
from functools import partial

from tuitopic import api
from tuitopic.api import Array, InputError, State
from tuitopic.common.wording import counted
from tuitopic.core.records import FitRecord
from tuitopic.fitting.encoder import CachedEncoder, embed_documents, training_texts
from tuitopic.fitting.forecast import encoding_forecast
from tuitopic.fitting.given_embeddings import check_term_encoder, given_embeddings, read_embeddings
from tuitopic.fitting.stage import Batch, Stage, Toolkit
from tuitopic.fitting.stages.fit_model import count_topics
from tuitopic.fitting.token_budget import within_budget
from tuitopic.topics.fitted import FittedModel


def needs_encoder(kit: Toolkit, embeddings_are_given: bool) -> bool:
    """Given embeddings are those of whole documents, and of nothing else."""
    return bool(set(kit.needs) - {"counts", "embeddings"}) or ("embeddings" in kit.needs and not embeddings_are_given)


def cached_encoder(kit: Toolkit, texts: Sequence[str] = (), state: State | None = None) -> CachedEncoder:
    """Prepared for these texts, or else as an earlier fit left it."""
    assert kit.settings.encoder is not None
    plugin = kit.plugin(api.EncoderPlugin, kit.settings.encoder)
    context = kit.context("encoder", plugin)
    context.on_progress = encoding_forecast(plugin.plugin.cheaper, kit.log.announce)
    return CachedEncoder(plugin, context, texts, state)


class Encode(Stage):
    """It also settles the number of topics, so that a fit which cannot work is refused before the long wait."""

    def fit(self, batch: Batch, record: FitRecord) -> None:
        if (settings := self.settings.encoder) is None:
            batch.topics = count_topics(self.kit, batch, None)
            return
        if batch.given is None and settings.embeddings:
            batch.given = partial(read_embeddings, settings.embeddings, self.kit.workspace.folder, record.corpus.rows)
        self._pass_over_given(batch)

        def preview(sample: Array) -> None:
            if batch.previews and batch.encoder and not record.encoded_sample:
                topics = None if self.settings.model.topics == "auto" else batch.topics
                batch.previews.while_encoding(sample, topics, batch.inputs, batch.encoder)

        with self.log.stage("encode") as stage:
            self._take_given(batch)
            self._prepare(batch)
            if batch.encoder and "embeddings" in self.kit.needs and batch.given is None:
                batch.encoder, record.encoded_sample = within_budget(settings, batch.inputs, batch.encoder, preview)
            stage.summary = self._embed(batch, preview)
            if record.encoded_sample:
                stage.summary = f"{record.encoded_sample:,} documents encoded in full, and the others estimated"
        record.dimensions = batch.inputs.documents.embeddings.shape[1] if "embeddings" in self.kit.needs else 0

    def transform(self, batch: Batch, fitted: FittedModel) -> None:
        if self.settings.encoder is None or not len(batch.inputs.texts):
            return
        self._pass_over_given(batch)
        with self.log.stage("encode") as stage:
            self._take_given(batch, fitted.record.dimensions)
            if needs_encoder(self.kit, batch.given is not None):
                batch.encoder = cached_encoder(self.kit, state=fitted.encoder_state)
            stage.summary = self._embed(batch, lambda sample: None)

    def _pass_over_given(self, batch: Batch) -> None:
        if batch.cutting and batch.given:
            self.log.warn("The given embeddings are of whole texts, so the encoder embeds the passages instead.")
            batch.given = None

    def _take_given(self, batch: Batch, dimensions: int = 0) -> None:
        if batch.given is None or "embeddings" not in self.kit.needs:
            return
        if dimensions and (given := batch.given().shape[1]) != dimensions:
            raise InputError(
                f"The embeddings have {given:,} dimensions, and those of the fit had {dimensions:,}. "
                "Use the same encoder."
            )
        embeddings = given_embeddings(batch.given, batch.inputs, self.kit.workspace.cache.scratch_folder)
        batch.inputs = batch.inputs.with_matrices(embeddings=embeddings)

    def _prepare(self, batch: Batch) -> None:
        inputs = batch.inputs
        if not needs_encoder(self.kit, batch.given is not None):
            batch.topics = count_topics(self.kit, batch, inputs.documents.embeddings.shape[1])
            return
        batch.encoder = batch.exact_encoder = cached_encoder(self.kit, training_texts(inputs))
        batch.topics = count_topics(self.kit, batch, batch.encoder.embed(inputs.vocabulary.terms[:1]).shape[1])
        if inputs.documents.embeddings is not None:
            check_term_encoder(inputs, batch.encoder)

    def _embed(self, batch: Batch, on_batch: Callable[[Array], None]) -> str:
        """What the model needs and was not given. Returns a summary of the work."""
        encoder, summary = batch.encoder, ""
        if batch.inputs.documents.embeddings is not None:
            summary = f"{counted(len(batch.inputs.texts), 'document')} with given embeddings"
        elif encoder and "embeddings" in self.kit.needs:
            vectors, summary = embed_documents(batch.inputs, encoder, on_batch)
            batch.inputs = batch.inputs.with_matrices(embeddings=vectors)
        if encoder and "term_embeddings" in self.kit.needs:
            vectors = encoder.embed(batch.inputs.documents.terms, unit="terms")
            batch.inputs = batch.inputs.with_matrices(term_embeddings=vectors)
        return summary
