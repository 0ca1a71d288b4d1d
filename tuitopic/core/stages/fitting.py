"""The fit stage: calls a model, and holds it to its contract."""

import time
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from tuitopic.api import Array, Context, Cost, Documents, Fit, Model, ModelPlugin, Size, State
from tuitopic.common.files import to_json
from tuitopic.core.context import StageContext
from tuitopic.core.stages.inputs import masked_documents
from tuitopic.core.topics import best_topics
from tuitopic.settings.registry import ConfiguredPlugin


class CheckedModel:
    """What it returns is float32, finite and of the right shape."""

    def __init__(self, plugin: ConfiguredPlugin[ModelPlugin]) -> None:
        self.plugin = plugin
        self.model: Model[Any] = plugin.create()

    def cost(self, size: Size) -> Cost:
        with self.plugin.blamed():
            cost = self.model.cost(size)
            return Cost(float(cost.memory), float(cost.seconds), str(cost.cheaper))

    def fit(self, documents: Documents, size: int, topics: int, context: Context) -> Fit:
        with self.plugin.blamed():
            fit = self.model.fit(documents, topics, context)
            found = len(fit.phi) if np.ndim(fit.phi) == 2 and len(fit.phi) else topics
            theta = self._checked("theta", fit.theta, (size, found))
            phi = self._checked("phi", fit.phi, (found, len(documents.terms)))
        if fit.assignments is None:
            return replace(fit, theta=theta, phi=phi)
        assignments = np.asarray(fit.assignments)
        if assignments.shape != (size,) or not np.isin(assignments, np.arange(-1, found)).all():
            raise self.plugin.fault(f"must return {size} assignments, each from -1 to {found - 1}.")
        return replace(fit, theta=theta, phi=phi, assignments=assignments.astype(np.int32))

    def transform(self, documents: Documents, state: State, shape: tuple[int, int]) -> Array:
        with self.plugin.blamed():
            return self._checked("the scores of new documents", self.model.transform(documents, state), shape)

    def fit_and_score(self, documents: Documents, training: Array, topics: int, context: StageContext) -> Fit:
        """Fit the training documents, and score the others by inference."""
        held_out, scratch = ~training, context.workspace.cache.scratch_folder
        fit = self.fit(masked_documents(documents, training, scratch), int(training.sum()), topics, context)
        if training.all():
            return fit
        theta = np.empty((len(training), len(fit.phi)), dtype=np.float32)
        theta[training] = fit.theta
        theta[held_out] = self.transform(
            masked_documents(documents, held_out, scratch), fit.state, theta[held_out].shape
        )
        if fit.assignments is None:
            return replace(fit, theta=theta)
        assignments = best_topics(theta, fit.signed)
        assignments[training] = fit.assignments
        return replace(fit, theta=theta, assignments=assignments)

    def _checked(self, name: str, values: Any, shape: tuple[int, int]) -> Array:
        matrix = np.asarray(values, dtype=np.float32)
        if matrix.shape != shape:
            raise self.plugin.fault(f"returned {name} of shape {matrix.shape}, where {shape} is needed.")
        if not np.isfinite(matrix).all():
            raise self.plugin.fault(f"returned NaN or infinity in {name}.")
        return matrix


def fit_model(
    plugin: ConfiguredPlugin[ModelPlugin],
    context: StageContext,
    documents: Documents,
    training: Array,
    topics: int,
    auto: bool,
) -> tuple[Fit, float]:
    """The fit, and the seconds that it would take with nothing cached. With `auto`, `topics` is the most."""
    model, began = CheckedModel(plugin), time.monotonic()
    if auto:
        training_documents = masked_documents(documents, training, context.workspace.cache.scratch_folder)
        with plugin.blamed():
            topics = max(1, min(int(model.model.choose_topics(training_documents, context)), topics))
        del training_documents
    context.resolved(topics=topics)
    fit = model.fit_and_score(documents, training, topics, context)
    with plugin.blamed():
        tables = {name: replace(table, rows=[list(row) for row in table.rows]) for name, table in fit.tables.items()}
        check_state(fit.state)
        check_state({name: table.rows for name, table in tables.items()})
    return replace(fit, tables=tables), time.monotonic() - began + context.seconds_saved


def place_terms(model: CheckedModel, documents: Documents, fit: Fit) -> Array | None:
    """Each term scored as a document, which puts terms and any new phrase on one scale."""
    if documents.embeddings is None or documents.term_embeddings is None:
        return None
    counts = sparse.eye_array(len(documents.terms), dtype=np.int32, format="csr")
    as_documents = replace(documents, counts=counts, embeddings=documents.term_embeddings)
    return model.transform(as_documents, fit.state, fit.phi.T.shape)


def check_state(state: State) -> None:
    """Raise if it could not be stored, while it is still known which plugin is to blame."""
    for name, value in state.items():
        if not isinstance(value, np.ndarray):
            to_json(value)
        elif not name.isidentifier():
            raise ValueError(f"an array's name must be an identifier, and {name!r} is not")
        elif value.dtype.hasobject:
            raise ValueError(f"the array {name} holds Python objects; use numeric arrays and JSON values")
