"""The fit stage: calls a model, and holds it to its contract."""

import time
from dataclasses import replace
from typing import Any

import numpy as np

from tuitopic.api import Array, Context, Cost, Documents, Fit, Model, ModelPlugin, Options, Size, State
from tuitopic.engine.context import RunContext
from tuitopic.engine.describing import best_topics
from tuitopic.engine.registry import Registered
from tuitopic.engine.stages.inputs import masked_documents


class CheckedModel:
    """What it returns is float32, finite and of the right shape."""

    def __init__(self, entry: Registered[ModelPlugin], options: Options) -> None:
        self.entry = entry
        self.model: Model[Any] = entry.create(options)

    def cost(self, size: Size) -> Cost:
        with self.entry.blamed():
            cost = self.model.cost(size)
            return Cost(float(cost.memory), float(cost.seconds), str(cost.cheaper))

    def fit(self, documents: Documents, size: int, topics: int, context: Context) -> Fit:
        with self.entry.blamed():
            fit = self.model.fit(documents, topics, context)
            found = len(fit.phi) if np.ndim(fit.phi) == 2 and len(fit.phi) else topics
            theta = self._checked("theta", fit.theta, (size, found))
            phi = self._checked("phi", fit.phi, (found, len(documents.terms)))
        if fit.assignments is None:
            return replace(fit, theta=theta, phi=phi)
        assignments = np.asarray(fit.assignments)
        if assignments.shape != (size,) or not np.isin(assignments, np.arange(-1, found)).all():
            raise self.entry.fault(f"must return {size} assignments, each from -1 to {found - 1}.")
        return replace(fit, theta=theta, phi=phi, assignments=assignments.astype(np.int32))

    def transform(self, documents: Documents, state: State, shape: tuple[int, int]) -> Array:
        with self.entry.blamed():
            return self._checked("the scores of new documents", self.model.transform(documents, state), shape)

    def fit_and_score(self, documents: Documents, training: Array, topics: int, context: Context) -> Fit:
        """Fit the training documents, and score the others by inference."""
        held_out = ~training
        fit = self.fit(masked_documents(documents, training, context.folder), int(training.sum()), topics, context)
        if training.all():
            return fit
        theta = np.empty((len(training), len(fit.phi)), dtype=np.float32)
        theta[training] = fit.theta
        theta[held_out] = self.transform(
            masked_documents(documents, held_out, context.folder), fit.state, theta[held_out].shape
        )
        if fit.assignments is None:
            return replace(fit, theta=theta)
        assignments = best_topics(theta, fit.signed)
        assignments[training] = fit.assignments
        return replace(fit, theta=theta, assignments=assignments)

    def _checked(self, name: str, values: Any, shape: tuple[int, int]) -> Array:
        matrix = np.asarray(values, dtype=np.float32)
        if matrix.shape != shape:
            raise self.entry.fault(f"returned {name} of shape {matrix.shape}, where {shape} is needed.")
        if not np.isfinite(matrix).all():
            raise self.entry.fault(f"returned NaN or infinity in {name}.")
        return matrix


def fit_model(
    entry: Registered[ModelPlugin],
    options: Options,
    context: RunContext,
    documents: Documents,
    training: Array,
    topics: int,
    auto: bool,
) -> tuple[Fit, float]:
    """The fit, and the seconds that it would take with nothing cached. With `auto`, `topics` is the most."""
    model, began = CheckedModel(entry, options), time.monotonic()
    if auto:
        with entry.blamed():
            topics = max(
                1,
                min(
                    int(model.model.choose_topics(masked_documents(documents, training, context.folder), context)),
                    topics,
                ),
            )
    context.resolved(topics=topics)
    fit = model.fit_and_score(documents, training, topics, context)
    with entry.blamed():
        tables = {name: replace(table, rows=[list(row) for row in table.rows]) for name, table in fit.tables.items()}
    return replace(fit, tables=tables), time.monotonic() - began + context.seconds_saved
