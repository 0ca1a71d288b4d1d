"""Under a budget of tokens: chooses the texts that the transformer sees, and estimates the others' embeddings.

The estimate is a regression on a text's word pieces and on the model's own input vectors for them, which cost nothing.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import xxhash
from scipy import sparse

from tuitopic.api import Array, Context, Embeddings, State
from tuitopic_builtin.encoders.sentence.layout import MOST_ESTIMATED_BYTES, read_layout
from tuitopic_builtin.encoders.sentence.pieces import WordSplitter
from tuitopic_builtin.encoders.sentence.regression import SHORT_PIECES, piece_counts, ridge_regression, weighted
from tuitopic_builtin.encoders.sentence.weights import Weights
from tuitopic_builtin.vectors import unit

_SURVEYED_TEXTS, _SURVEYED_BUDGETS = 5000, 4  # the sample is chosen from at least so many texts and tokens
_MOST_REGRESSED_TEXTS = 4000  # the regression's memory grows with the square of this
_FEWEST_SAMPLED = 10
_LONGEST_SHARE, _NEVER_TOO_LONG = 0.003, 256  # for one text of the sample: a share of the budget, and tokens
_BATCH = 1000


class Estimator:
    def __init__(self, folder: Path) -> None:
        layout = read_layout(folder, "")
        self._splitter = WordSplitter(folder, layout)
        self._piece_vectors = Weights(folder, layout.config).words
        self._piece_vectors -= self._piece_vectors.mean(axis=0)
        self._own_vectors: tuple[str, Array, Array] | None = None

    def sample_within(self, budget: int, texts: Sequence[str], context: Context) -> Array | None:
        """Half of the budget goes to random texts. The rest goes to those least like them, the short ones sooner."""
        surveyed, counts = _draw(len(texts)), []
        tokens = np.zeros(0, dtype=np.int64)
        for batch in self._count_in_batches(texts, surveyed, context):
            counts.append(batch)
            tokens = np.append(tokens, batch.sum(axis=1).astype(np.int64) + self._splitter.markers)
            if len(tokens) >= _SURVEYED_TEXTS and tokens.sum() > _SURVEYED_BUDGETS * budget:
                break
        if tokens.sum() <= budget or len(texts) <= _FEWEST_SAMPLED:
            return None
        # A few very long texts would use up the budget, and teach little.
        median = np.sort(tokens)[max(_FEWEST_SAMPLED, len(tokens) // 2)]
        is_short = tokens <= max(_LONGEST_SHARE * budget, _NEVER_TOO_LONG, median)
        surveyed, tokens = surveyed[: len(tokens)][is_short], tokens[is_short]
        pieces = sparse.vstack(counts, format="csr")[is_short]
        rough = unit(self._bags(pieces, _idf(pieces)) @ self._piece_vectors)
        rough = unit(rough - rough.mean(axis=0))
        first = max(_FEWEST_SAMPLED, int(np.sum(np.cumsum(tokens) <= budget / 2)))
        blocks = (rough[start : start + _BATCH] for start in range(first, len(rough), _BATCH))
        doubt = np.concatenate([[], *(1 - (block @ rough[:first].T).max(axis=1) for block in blocks)]) ** 2
        # A weighted draw, as always taking the most doubtful would fill the sample with oddities.
        waits = np.random.default_rng(0).exponential(size=len(doubt)) * tokens[first:] / (doubt + 1e-12)
        order = np.concatenate([np.arange(first), first + np.argsort(waits, kind="stable")])
        return np.asarray(surveyed[order[: max(first, int(np.sum(np.cumsum(tokens[order]) <= budget)))]])

    def learn(self, texts: Sequence[str], sample: Array, vectors: Array, context: Context) -> State:
        surveyed = _draw(len(texts))[:_SURVEYED_TEXTS]
        idf = _idf(sparse.vstack(list(self._count_in_batches(texts, surveyed, context)), format="csr"))
        taught = _draw(len(sample))[:_MOST_REGRESSED_TEXTS]
        bags = self._bags(sparse.vstack(list(self._count_in_batches(texts, sample[taught], context)), "csr"), idf)
        context.progress(0, None, "learning to estimate the other documents")
        mapping, duals, centre = ridge_regression(bags, bags @ self._piece_vectors, vectors[taught])
        hashes = _hashes([texts[index] for index in sample.tolist()])
        return {
            "name": xxhash.xxh3_128_hexdigest(duals.tobytes()),
            "idf": idf,
            "mapping": mapping,
            "duals": duals,
            "centre": centre,
            "length": float(np.linalg.norm(vectors, axis=1).mean()),
            "bag_weights": bags.data,
            "bag_pieces": bags.indices,
            "bag_starts": bags.indptr,
            "sample_hashes": np.sort(hashes),
            "sample_vectors": vectors[np.argsort(hashes)].astype(np.float16),
        }

    def encode(self, texts: Sequence[str], state: State, exact: Callable[[list[str]], Embeddings]) -> Embeddings:
        """A text of the sample keeps its true vector. A very short one, such as a term, is encoded by `exact`."""
        ids = self._splitter.split(texts)
        bags = self._bags(piece_counts(ids, len(self._piece_vectors)), state["idf"])
        pieces, own_vectors = self._learned_piece_vectors(state)
        # In float64, so that rounding to float32 hides the order in which a library sums.
        mapped = (bags @ self._piece_vectors).astype(np.float64) @ state["mapping"]
        vectors = state["length"] * unit(mapped + bags[:, pieces] @ own_vectors + state["centre"])
        hashes = _hashes(texts)
        places = np.searchsorted(state["sample_hashes"], hashes) % len(state["sample_hashes"])
        sampled = state["sample_hashes"][places] == hashes
        vectors[sampled] = state["sample_vectors"][places[sampled]]
        if short := [row for row, found in enumerate(ids) if len(found) <= SHORT_PIECES and not sampled[row]]:
            vectors[short] = exact([texts[row] for row in short]).vectors
        return Embeddings(vectors.astype(np.float32))

    def _learned_piece_vectors(self, state: State) -> tuple[Array, Array]:
        """The sample's pieces, and how each departs from what its input vector predicts. Too large to store."""
        if self._own_vectors is None or self._own_vectors[0] != state["name"]:
            pieces, columns = np.unique(state["bag_pieces"], return_inverse=True)
            shape = len(state["duals"]), len(pieces)
            bags = sparse.csr_array((state["bag_weights"], columns, state["bag_starts"]), shape=shape)
            bags.check_format()  # a stored run may be damaged, and scipy would read past the end of an array
            self._own_vectors = state["name"], pieces, bags.T @ state["duals"]
        return self._own_vectors[1:]

    def _bags(self, counts: sparse.csr_array, idf: Array) -> sparse.csr_array:
        return weighted(counts, np.arange(len(idf)), idf)

    def _count_in_batches(self, texts: Sequence[str], indexes: Array, context: Context) -> Iterator[sparse.csr_array]:
        context.progress(0, None, "counting word pieces")
        for start in range(0, len(indexes), _BATCH):
            heads = [texts[index][:MOST_ESTIMATED_BYTES] for index in indexes[start : start + _BATCH].tolist()]
            yield piece_counts(self._splitter.split(heads), len(self._piece_vectors))


def _draw(size: int) -> Array:
    """The same for every seed, so that fits with other seeds share the embeddings."""
    return np.random.default_rng(0).permutation(size)


def _idf(counts: sparse.csr_array) -> Array:
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    return np.asarray(np.log((2 + counts.shape[0]) / (1 + frequency)), dtype=np.float32)


def _hashes(texts: Sequence[str]) -> Array:
    return np.array([xxhash.xxh3_64_intdigest(text.encode(errors="replace")) for text in texts], dtype=np.uint64)
