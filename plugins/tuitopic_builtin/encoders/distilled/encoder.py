"""The encoder plugin: the transformer embeds word pieces, a sample and terms, and the learned map all else."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tuitopic.api import Array, Context, Embeddings, Encoder, InputError, State
from tuitopic_builtin.encoders import DistilledOptions
from tuitopic_builtin.encoders.sentence.encoder import SentenceEncoder
from tuitopic_builtin.encoders.sentence.hub import locate
from tuitopic_builtin.encoders.sentence.layout import Unsupported, read_layout
from tuitopic_builtin.encoders.sentence.pieces import PieceSplitter
from tuitopic_builtin.encoders.sentence.regression import SHORT_PIECES, learn_table, piece_counts, weighted
from tuitopic_builtin.vectors import unit

_SURVEYED_TEXTS, _MOST_PIECES = 30_000, 30_000
_READ_CHARACTERS = 8000
_TEACHING_CHARACTERS, _TEACHING_TEXTS = 60_000, 512


class DistilledEncoder(Encoder[DistilledOptions]):
    _splitter: PieceSplitter | None = None

    def __init__(self, options: DistilledOptions) -> None:
        super().__init__(options)
        self._teacher = SentenceEncoder(options)

    def prepare(self, texts: Sequence[str], context: Context) -> State:
        teacher = self._teacher.prepare(texts, context)
        # A fixed draw, so that fits with other seeds share the embeddings.
        drawn = np.random.default_rng(0).permutation(len(texts))[:_SURVEYED_TEXTS].tolist()
        sample = [texts[index][:_READ_CHARACTERS] for index in drawn]
        return {"teacher": teacher, **context.cached(distil, sample, dict(self.options), teacher, context)}

    def encode(self, texts: Sequence[str], state: State, context: Context) -> Embeddings:
        splitter = self._splitter = self._splitter or _splitter_of(self.options.model, state["teacher"], context)
        ids, cut = splitter.split(texts)
        bags = weighted(piece_counts(ids, splitter.size), state["pieces"], state["weights"])
        vectors = state["length"] * unit(bags @ state["table"] + state["centre"])
        if short := [row for row, pieces in enumerate(ids) if len(pieces) - splitter.markers <= SHORT_PIECES]:
            vectors[short] = self._teacher.encode([texts[row] for row in short], state["teacher"], context).vectors
        return Embeddings(vectors, cut)


def distil(texts: list[str], table: dict[str, Any], state: State, context: Context) -> State:
    """`table` has the options, and `state` is the transformer's. It embeds the first of these texts."""
    options = DistilledOptions(**table)
    teacher, splitter = SentenceEncoder(options), _splitter_of(options.model, state, context)

    def embedded(some: list[str], what: str) -> Array:
        parts, size = [], min(_TEACHING_TEXTS, _TEACHING_CHARACTERS * len(some) // (1 + sum(map(len, some))))
        for start in range(0, len(some), size):
            context.progress(start, len(some), what)
            parts.append(teacher.encode(some[start : start + size], state, context).vectors)
        return np.concatenate(parts)

    context.progress(0, None, "counting word pieces")
    batches = (texts[start : start + 1000] for start in range(0, len(texts), 1000))
    present = np.concatenate([piece_counts(splitter.split(batch)[0], splitter.size).indices for batch in batches])
    frequency = np.bincount(present, minlength=splitter.size)
    pieces = np.sort(np.argsort(-frequency, kind="stable")[: min(_MOST_PIECES, np.count_nonzero(frequency))])
    weights = np.log((1 + len(texts)) / frequency[pieces]).astype(np.float32)
    taught = texts[: options.sample]
    piece_vectors, targets = embedded(splitter.spell(pieces), "word pieces"), embedded(taught, "sample documents")
    context.progress(0, None, "learning the map")
    bags = weighted(piece_counts(splitter.split(taught)[0], splitter.size), pieces, weights)
    vectors, centre = learn_table(bags, piece_vectors, targets)
    length = float(np.linalg.norm(targets, axis=1).mean())
    return {"pieces": pieces, "weights": weights, "table": vectors, "centre": centre, "length": length}


def _splitter_of(model: str, teacher: State, context: Context) -> PieceSplitter:
    folder = locate(model, context, teacher["revision"]).folder
    try:
        return PieceSplitter(folder, read_layout(folder, ""))
    except Unsupported as reason:
        raise InputError(
            f'{model} cannot be distilled, as {reason}. Set encoder.name = "sentence-transformers".'
        ) from None
