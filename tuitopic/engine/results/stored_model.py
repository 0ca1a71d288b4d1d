"""A run's preprocessing, encoder and model, brought back to score new texts."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from scipy import sparse

from tuitopic.api import Array, Context, Documents, EncoderPlugin, InputError, ModelPlugin
from tuitopic.engine.options import build_options
from tuitopic.engine.project.loading import load_project, project_registry
from tuitopic.engine.project.trust import is_default_encoder, trusted_settings
from tuitopic.engine.registry import Registry
from tuitopic.engine.results.cleaned_corpus import StoredSteps
from tuitopic.engine.stages.encoding import CachedEncoder
from tuitopic.engine.stages.fitting import CheckedModel
from tuitopic.engine.store.run import Run
from tuitopic.engine.text.counting import count_terms, in_vocabulary
from tuitopic.engine.workspace import Workspace


class StoredModel:
    def __init__(self, run: Run, project_file: Path | None, workspace: Workspace, context: Context) -> None:
        self._run, self._settings, self._project_file = run, run.manifest.settings, project_file
        self._workspace, self._context = workspace, context

    @cached_property
    def registry(self) -> Registry:
        """Local plugins are those of the project file, and never those that the run names."""
        return project_registry(self._project_file) if self._project_file else Registry()

    @cached_property
    def model(self) -> CheckedModel:
        entry = self.registry.get(ModelPlugin, self._run.model)
        return CheckedModel(entry, build_options(entry.plugin.options, self._settings.model, self._workspace.folder))

    @cached_property
    def encoder(self) -> CachedEncoder:
        table = self._settings.encoder
        assert table is not None
        if not is_default_encoder(table, self.registry):
            if self._project_file is None:
                raise InputError(
                    "This run's encoder is not the default, so it is used only if a project file names it too. "
                    "Put the run into .tuitopic/runs beside such a file, and work in that file's folder."
                )
            trusted_settings(self._settings, load_project(self._project_file))
        entry = self.registry.get(EncoderPlugin, table["name"])
        return CachedEncoder(entry, table, self._workspace, self._context, self._run.state("encoder"))

    def counts(self, texts: Sequence[str]) -> sparse.csr_array:
        steps = StoredSteps(self._run)
        tokens, preprocessor = steps.tokens(texts), steps.preprocessor
        terms, counts = count_terms(tokens, preprocessor.is_term(tokens.words), preprocessor.steps.ngrams)
        return in_vocabulary(counts, terms, self._run.terms)

    def scores(self, counts: sparse.csr_array, embeddings: Array | None) -> Array:
        """Texts × topics, as the model was fitted: before any edit."""
        needs = self.model.entry.plugin.needs
        matrices = {"counts": counts, "embeddings": embeddings}
        if "term_embeddings" in needs:
            matrices["term_embeddings"] = self.encoder.embed(self._run.terms, "terms")
        documents = Documents(self._run.terms, **{need: matrices[need] for need in needs})
        shape = counts.shape[0], len(self._run.topic_set.topics)
        return self.model.transform(documents, self._run.state("model"), shape)
