"""Calls a model, and holds it to its contract."""

import time
from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from tuitopic.api import Array, Context, Cost, Documents, Fit, Model, ModelPlugin, Size, State
from tuitopic.common.files import to_json
from tuitopic.core.context import StageContext
from tuitopic.fitting.inputs import Inputs, masked_documents
from tuitopic.settings.registry import ConfiguredPlugin
from tuitopic.topics.describing import best_topics, heading_count

_MOST_REASONS = 20


class CheckedModel:
    """What it returns is float32, finite and of the right shape."""

    def __init__(self, plugin: ConfiguredPlugin[ModelPlugin]) -> None:
        self.plugin = plugin
        self.model: Model[Any] = plugin.create()

    def cost(self, size: Size) -> Cost:
        with self.plugin.blamed():
            cost = self.model.cost(size)
            return Cost(float(cost.memory), float(cost.seconds), str(cost.cheaper))

    def describe(self, chose_topics: bool) -> str:
        with self.plugin.blamed():
            return str(self.model.describe(chose_topics))

    def choose_topics(self, documents: Documents, most: int, context: Context) -> int:
        with self.plugin.blamed():
            return max(1, min(int(self.model.choose_topics(documents, context)), most))

    def fit(self, documents: Documents, size: int, topics: int, context: Context) -> Fit:
        with self.plugin.blamed():
            fit = self.model.fit(documents, topics, context)
            found = len(fit.phi) if np.ndim(fit.phi) == 2 and len(fit.phi) else topics
            theta = self._checked("theta", fit.theta, (size, found))
            phi = self._checked("phi", fit.phi, (found, len(documents.terms)))
            min_score = None if fit.min_score is None else float(fit.min_score)
        assignments = self._checked_topics("assignments", fit.assignments, size, found)
        nearest = self._checked_topics("nearest topics", fit.nearest, found, found)
        headings = self._checked_topics("headings", fit.headings, found, found)
        fit = replace(fit, theta=theta, phi=phi, assignments=assignments, nearest=nearest, headings=headings)
        with self.plugin.blamed():
            shape = (found + heading_count(fit),)
            stability = None if fit.stability is None else self._checked("stability", fit.stability, shape)
        return replace(fit, stability=stability, min_score=min_score)

    def _checked_topics(self, name: str, values: Any, size: int, topics: int) -> Array | None:
        if values is None:
            return None
        if np.shape(values) != (size,) or not np.isin(values, np.arange(-1, topics)).all():
            raise self.plugin.fault(f"must return {size} {name}, each from -1 to {topics - 1}.")
        return np.asarray(values, dtype=np.int32)

    def why_no_topic(self, inputs: Inputs, members: Array, state: State) -> tuple[list[str], Array | None]:
        """The model's reasons, and for each row its reason's number from 1. `members` has each scored row's topic."""
        outliers, given = np.flatnonzero(members < 0), list[str]()
        first_texts = inputs.passages.first(np.arange(len(inputs.texts)))[outliers]
        for documents in inputs.blocks_at(first_texts):
            with self.plugin.blamed():
                if (block := self.model.why_no_topic(documents, state)) is None:
                    return [], None
                given += map(str, block)
        reasons = [reason for reason, _ in Counter(given).most_common()]
        if len(given) != len(outliers) or len(reasons) > _MOST_REASONS:
            raise self.plugin.fault(f"must give each document one of at most {_MOST_REASONS} reasons for no topic.")
        numbers = np.zeros(len(members), dtype=np.uint8)
        numbers[outliers] = [reasons.index(reason) + 1 for reason in given]
        return reasons, inputs.by_row(numbers, 0) if reasons else None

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
        assignments = best_topics(theta, fit.signed, fit.min_score)
        assignments[training] = fit.assignments
        return replace(fit, theta=theta, assignments=assignments)

    def _checked(self, name: str, values: Any, shape: tuple[int, ...]) -> Array:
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
        topics = model.choose_topics(training_documents, topics, context)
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
