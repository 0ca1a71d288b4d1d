"""Scores new texts for a stored run of the former encoder "distilled". Its state has a vector for each word piece."""

from collections.abc import Callable, Sequence
from pathlib import Path

from tuitopic.api import Embeddings, State
from tuitopic_builtin.encoders.sentence.layout import read_layout
from tuitopic_builtin.encoders.sentence.pieces import PieceSplitter
from tuitopic_builtin.encoders.sentence.regression import SHORT_PIECES, piece_counts, weighted
from tuitopic_builtin.vectors import unit


class TableEstimator:
    def __init__(self, folder: Path) -> None:
        self._splitter = PieceSplitter(folder, read_layout(folder, ""))

    def encode(self, texts: Sequence[str], state: State, exact: Callable[[list[str]], Embeddings]) -> Embeddings:
        ids, cut = self._splitter.split(texts)
        bags = weighted(piece_counts(ids, self._splitter.size), state["pieces"], state["weights"])
        vectors = state["length"] * unit(bags @ state["table"] + state["centre"])
        if short := [row for row, pieces in enumerate(ids) if len(pieces) - self._splitter.markers <= SHORT_PIECES]:
            vectors[short] = exact([texts[row] for row in short]).vectors
        return Embeddings(vectors, cut)
