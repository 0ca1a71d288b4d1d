"""Documents' embeddings that the user brings in a .npy file or an array."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from tuitopic.api import Array, InputError, in_blocks
from tuitopic.common.files import user_path
from tuitopic.core.matrices import BLOCK_ROWS, stacked
from tuitopic.fitting.encoder import CachedEncoder
from tuitopic.fitting.inputs import Inputs

_COMPARED, _SAME_MODEL = 8, 0.9


def is_matrix_of_numbers(array: Array) -> bool:
    return array.ndim == 2 and array.dtype.kind in "fiu" and array.shape[1] > 0


def read_embeddings(name: str, folder: Path, rows: int) -> Array:
    path = user_path(folder, name)
    try:
        vectors = np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
    except FileNotFoundError:
        raise InputError(
            f"encoder.embeddings: {path} does not exist. Paths are relative to the project's folder."
        ) from None
    except (OSError, ValueError, EOFError):
        vectors = np.array(None)
    if not is_matrix_of_numbers(vectors):
        raise InputError(f"encoder.embeddings: {path} is not a matrix of numbers. Write it with numpy.save.")
    if len(vectors) != rows:
        raise InputError(
            f"encoder.embeddings: {path.name} has {len(vectors):,} vectors, but the corpus has {rows:,} rows. "
            "Give one for each row, in order, also for rows with no text."
        )
    return vectors


def given_embeddings(by_row: Callable[[], Array], inputs: Inputs, scratch_folder: Path | None) -> Array:
    """For each text. Copies of a text take its first vector, so that they get the same scores."""
    _, first, copy_of = np.unique(inputs.keys, return_index=True, return_inverse=True)
    rows = inputs.corpus.text_rows[inputs.texts[first[copy_of]]]

    def blocks() -> Iterator[Array]:
        for some in in_blocks(rows, BLOCK_ROWS):
            # A file is mapped anew for each block, so that the pages read do not add up.
            block = by_row()[some].astype(np.float32, copy=False)
            if len(faulty := some[~np.isfinite(block).all(axis=1)]):
                raise InputError(
                    f"encoder.embeddings: the vector of row {faulty[0] + 1:,} contains NaN or infinity. Replace that "
                    "vector."
                )
            yield block

    return stacked(blocks(), (len(rows), by_row().shape[1]), scratch_folder)


def check_term_encoder(inputs: Inputs, encoder: CachedEncoder) -> None:
    """Terms must lie in the documents' space, so a few documents are embedded again and compared."""
    given = inputs.documents.embeddings
    some = np.unique(np.linspace(0, len(given) - 1, _COMPARED).astype(int))
    own, theirs = encoder.embed([inputs.corpus.texts[index] for index in inputs.texts[some]]), given[some]
    if own.shape[1] != theirs.shape[1]:
        raise InputError(
            f"encoder.embeddings has {theirs.shape[1]:,} dimensions, but the encoder that embeds the terms gives "
            f"{own.shape[1]:,}. Name the model that made them as encoder.model."
        )
    lengths = np.maximum(np.linalg.norm(own, axis=1) * np.linalg.norm(theirs, axis=1), 1e-12)
    if (cosine := float(np.mean(np.sum(own * theirs, axis=1) / lengths))) < _SAME_MODEL:
        encoder.context.warn(
            f"The vectors of encoder.embeddings differ from the encoder's own (cosine {cosine:.2f}), so the terms may "
            "be wrong. Name the model that made them as encoder.model, and check the order of their rows."
        )
