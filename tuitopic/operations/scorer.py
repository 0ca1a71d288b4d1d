"""An earlier fit's plugins, brought back to embed and score texts."""

import os
from collections.abc import Callable
from functools import cached_property, lru_cache, partial

from tuitopic.api import Array, InputError
from tuitopic.coding.vectors import Vectors
from tuitopic.core.fit_log import FitLog
from tuitopic.core.lazy_texts import LazyTexts
from tuitopic.core.workspace import Workspace
from tuitopic.corpus.rows import Corpus
from tuitopic.fitting.encoder import CachedEncoder
from tuitopic.fitting.naming import stored_text
from tuitopic.fitting.pipeline import Pipeline
from tuitopic.fitting.stage import GivenEmbeddings, Toolkit
from tuitopic.fitting.stages.encode import cached_encoder, needs_encoder
from tuitopic.operations.trust import Trust
from tuitopic.store.cache import project_workspace
from tuitopic.store.layout import store_folder
from tuitopic.store.run import StoredRun
from tuitopic.topics.edited import Fold
from tuitopic.topics.placement import NewRows, NewTexts
from tuitopic.topics.results import Results, RowScores

# So that the encoder stays loaded from one search to the next.
_workspace = lru_cache(maxsize=1)(Workspace)


class Scorer:
    """It uses only the plugin files and the encoder that `trust` allows."""

    def __init__(self, results: Results, trust: Trust, workspace: Workspace, log: FitLog | None = None) -> None:
        self.results, self._settings, self.trust = results, results.record.settings, trust
        self.registry, self.workspace, self.log = trust.registry(self._settings), workspace, log or FitLog()

    @classmethod
    def of(cls, run: StoredRun, log: FitLog | None = None) -> "Scorer":
        """New embeddings join the cache of the run's project, if there is one to write to."""
        trust = Trust.of(run)
        if trust.project_file and os.access(store_folder(trust.project_file), os.W_OK):
            return cls(run.results, trust, project_workspace(trust.project_file), log)
        return cls(run.results, trust, _workspace(trust.paths_start), log)

    def for_results(self, results: Results) -> "Scorer":
        """For the same fit with other rows or edits."""
        return Scorer(results, self.trust, self.workspace, self.log)

    @cached_property
    def _pipeline(self) -> Pipeline:
        return Pipeline(self.trust.with_own_key(self._settings), self.registry, self.workspace, self.log)

    @property
    def kit(self) -> Toolkit:
        return self._pipeline.kit

    def new_rows(self, corpus: Corpus, embeddings: GivenEmbeddings | None, how_to_give: str = "") -> NewRows:
        """`how_to_give` says how this front end takes embeddings, for a fit that has no encoder."""
        if needs_encoder(self.kit, embeddings is not None and not self.results.record.cutting):
            self._require_encoder(how_to_give)
        return self._pipeline.transform(corpus, self.results.fitted, embeddings)

    def edited(self, new: NewRows) -> RowScores:
        fold = Fold(self.results.fitted, new.placement(), self.results.edits)
        rows, reasons = fold.placement, (new.outlier_reasons, new.reason_numbers)
        return RowScores(
            fold.theta, rows.members, new.skips, *reasons, rows.final_mentions, has_learned=self.results.has_learned
        )

    def encoder(self, otherwise: str = "") -> CachedEncoder:
        self._require_encoder(otherwise)
        return cached_encoder(self.kit, state=self.results.fitted.encoder_state)

    @property
    def is_vouched_for(self) -> bool:
        return self.trust != Trust()

    @property
    def _has_encoder(self) -> bool:
        """One that embedded the documents."""
        return bool(self.results.record.dimensions) and self.results.fitted.encoder_state is not None

    def cached_embeddings(self, hashes: Array) -> Array | None:
        """Those of the fit's own texts, if its model used any and the cache still has them."""
        encoder_keys = self._settings.encoder
        if not (encoder_keys and self._has_encoder) or (encoder_keys.embeddings and not self.results.record.cutting):
            return None
        try:
            encoder = self.encoder()
        except InputError:  # nobody vouches for it, so nothing of it is cached
            return None
        return encoder.gather(hashes) if encoder.cache.has(hashes).all() else None

    def embeddings_of(self, hashes: Array, text_at: Callable[[int], str], slot: str = "") -> Array | None:
        """Of texts that the fit embedded, encoded again if the cache has lost them. None if it has no encoder."""
        return self.encoder().embed_hashed(LazyTexts(text_at, len(hashes)), hashes, slot) if self._has_encoder else None

    def own_vectors(self) -> Vectors:
        fitted = self.results.fitted
        texts = LazyTexts(partial(stored_text, fitted), len(fitted.text_rows))
        embeddings = self.embeddings_of(fitted.text_hashes, texts.__getitem__, "documents")
        return Vectors(fitted.text_rows, fitted.counts, embeddings, texts)

    def own_texts(self) -> NewTexts:
        """The fit's own, for an edit that works something out from them."""
        embed = self.encoder().embed if self._has_encoder else None
        return NewTexts(self.results.fitted, self.own_vectors(), embed)

    def _require_encoder(self, otherwise: str) -> None:
        if self._settings.encoder is None:
            raise InputError(f"The model {self._settings.model.name} uses no embeddings. {otherwise}")
        if self.results.fitted.encoder_state is None:
            raise InputError(
                f"This model was fitted on precomputed embeddings, so it has no encoder for new texts. {otherwise}"
            )
        self.trust.require_encoder(self._settings, self.registry)
