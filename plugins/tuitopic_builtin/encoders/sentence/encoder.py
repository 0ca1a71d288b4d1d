"""The encoder plugin: finds the model, settles the backend, and loads it only when a text is not cached."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from tuitopic.api import Array, Context, Embeddings, Encoder, InputError, NotApplicable, State, read_whole
from tuitopic_builtin.encoders import SentenceOptions
from tuitopic_builtin.encoders.sentence.backends import Backend, choose_backend, load_as_fitted
from tuitopic_builtin.encoders.sentence.hub import ModelFiles, locate
from tuitopic_builtin.encoders.sentence.layout import MOST_ESTIMATED_BYTES, Unsupported, own_prompt

if TYPE_CHECKING:
    from tuitopic_builtin.encoders.sentence.distilled_runs import TableEstimator
    from tuitopic_builtin.encoders.sentence.estimator import Estimator

_BYTES_PER_TOKEN = 6  # prose has between 4 and 5, so a text with more than this hardly ever fits


class SentenceEncoder(Encoder[SentenceOptions]):
    _loaded: tuple[State, Backend] | None = None
    _loaded_estimator: "tuple[str, Estimator] | None" = None
    _loaded_table: "tuple[str, TableEstimator] | None" = None

    def prepare(self, texts: Sequence[str], context: Context) -> State:
        model = locate(self.options.model, context)
        prompt = own_prompt(model.folder, self.options.model) if self.options.prompt is None else self.options.prompt
        backend = choose_backend(self.options.backend, model, prompt, context)
        context.resolved(backend=backend, prompt=prompt)
        return {"backend": backend, "prompt": prompt, "revision": model.revision}

    def encode(self, texts: Sequence[str], state: State, context: Context) -> Embeddings:
        if "teacher" in state:
            exact = partial(self.encode, state=state["teacher"], context=context)
            estimator = self._table_estimator if "table" in state else self._estimator
            estimate = partial(estimator(state["teacher"], context).encode, state=state, exact=exact)
            return read_whole(estimate, texts, MOST_ESTIMATED_BYTES)
        if self._loaded is None or self._loaded[0] != state:
            model = self._model(state, context)
            self._loaded = state, load_as_fitted(state["backend"], model, state["prompt"], context)
        backend = self._loaded[1]
        return read_whole(backend.encode, texts, backend.window and _BYTES_PER_TOKEN * backend.window)

    def sample_within(self, budget: int, texts: Sequence[str], state: State, context: Context) -> Array | None:
        try:
            return self._estimator(state, context).sample_within(budget, texts, context)
        except Unsupported as reason:
            raise NotApplicable(str(reason)) from None

    def learn_from_sample(
        self, texts: Sequence[str], sample: Array, vectors: Array, state: State, context: Context
    ) -> State:
        return {"teacher": state, **self._estimator(state, context).learn(texts, sample, vectors, context)}

    def _estimator(self, state: State, context: Context) -> "Estimator":
        from tuitopic_builtin.encoders.sentence.estimator import Estimator

        if self._loaded_estimator is None or self._loaded_estimator[0] != state["revision"]:
            self._loaded_estimator = state["revision"], Estimator(self._model(state, context).folder)
        return self._loaded_estimator[1]

    def _table_estimator(self, state: State, context: Context) -> "TableEstimator":
        from tuitopic_builtin.encoders.sentence.distilled_runs import TableEstimator

        if self._loaded_table is None or self._loaded_table[0] != state["revision"]:
            self._loaded_table = state["revision"], TableEstimator(self._model(state, context).folder)
        return self._loaded_table[1]

    def _model(self, state: State, context: Context) -> ModelFiles:
        model = locate(self.options.model, context, state["revision"])
        if model.revision != state["revision"]:
            raise InputError(f"The model {self.options.model} has changed since this run was made. Fit again.")
        return model
