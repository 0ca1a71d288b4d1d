"""Semantic Signal Separation (Kardos et al., section 3): topics as independent axes of meaning."""

import numpy as np
from scipy import sparse

from tuitopic.api import Array, Context, Cost, Documents, Fit, InputError, Model, Size, State
from tuitopic_builtin.models import S3Options
from tuitopic_builtin.models.ica import fast_ica, project, tail, whitening
from tuitopic_builtin.models.matrices import largest_first
from tuitopic_builtin.vectors import unit

_LEAST_SCORE = 0.5  # standard deviations from the mean of all documents
_FAR_OUT = 2.0
_MOST_COMPARED = 20_000  # documents


class S3(Model[S3Options]):
    def cost(self, size: Size) -> Cost:
        scores = size.documents * size.topics
        seconds = 1e-10 * size.documents * size.dimensions**2 + 2e-8 * scores * (size.topics + 30)
        return Cost(4 * (5 * scores + size.entries), seconds, "Fewer model.topics cost less.")

    def describe(self, chose_topics: bool) -> str:
        departures = {
            "Unlike the published method, we used a one-sided contrast function, and pointed each axis at its long "
            "tail of documents.": self.options.orient,
            "The published ranking of terms was weighted by each term's correlation with the documents at that "
            "pole.": self.options.importance == "grounded",
        }
        return " ".join(departure for departure, applies in departures.items() if applies)

    def fit(self, documents: Documents, topics: int, context: Context) -> Fit:
        X, V = documents.embeddings, documents.term_embeddings
        white = context.cached(whitening, X)
        mean, directions = white["mean"], white["directions"][:topics]
        if len(directions) < topics:
            raise InputError(_too_many(topics, len(directions)))

        whitened = project(X, mean, directions)
        rotation, converged = fast_ica(whitened, context.seed, self.options.max_iterations, self.options.orient)
        if not converged:
            context.warn(
                f"ICA did not converge in {self.options.max_iterations} iterations, so some topics may "
                "change with the seed. Try fewer topics, or raise model.max_iterations."
            )
        rotation = rotation[largest_first(whitened @ rotation.T.astype(np.float32))]

        del whitened
        C = rotation @ directions  # the unmixing matrix
        S = project(X, mean, C)  # documents × topics
        W = project(V, mean, C)  # terms × topics
        phi = self._importance(W, S, documents.counts).T
        # Without orientation, either pole may be the meaningful one, and a low score does not mean a poor fit.
        min_score, nearest = (_LEAST_SCORE, _nearest_axes(X, S)) if self.options.orient else (None, None)
        state = {"mean": mean, "unmixing": C}
        return Fit(theta=S, phi=phi, state=state, signed=True, min_score=min_score, nearest=nearest)

    def why_no_topic(self, documents: Documents, state: State) -> list[str]:
        return ["at no topic's positive pole"] * len(documents.embeddings)

    def transform(self, documents: Documents, state: State) -> Array:
        return project(documents.embeddings, state["mean"], state["unmixing"])

    def _importance(self, W: Array, S: Array, counts: sparse.csr_array) -> Array:
        cosine: Array = W / np.maximum(np.linalg.norm(W, axis=1, keepdims=True), 1e-12)
        match self.options.importance:
            case "axial":
                return W
            case "angular":
                return cosine
            case "combined":
                return np.asarray(W**2 * cosine)
            case "grounded":
                return _grounded(W, S, counts)


def _nearest_axes(X: Array, S: Array) -> Array:
    """For an axis with a theme at only one end, the one that has most of its near misses. Or else -1."""
    step = max(1, len(S) // _MOST_COMPARED)
    X, S = unit(X[::step]), S[::step]
    owners, nearest = np.where(S.max(axis=1) >= _LEAST_SCORE, S.argmax(axis=1), -1), np.full(S.shape[1], -1)
    is_furthest = np.abs(S) == np.abs(S).max(axis=1, keepdims=True)
    above, below = (np.sum(is_furthest & (sign * S >= _FAR_OUT), axis=0) for sign in (1, -1))
    for axis in np.flatnonzero(below <= above / 2):
        is_own, others = owners == axis, np.flatnonzero((owners != axis) & (owners >= 0))
        if is_own.any() and len(others):
            misses = others[np.argsort(-(X @ X[is_own].mean(axis=0))[others], kind="stable")[: is_own.sum()]]
            nearest[axis] = np.bincount(owners[misses]).argmax()
    return nearest


def _grounded(W: Array, S: Array, counts: sparse.csr_array) -> Array:
    """The root of a term's axial score, times r between its presence and how far out a document is at that pole."""
    presence = sparse.csr_array((np.ones(counts.nnz, np.float32), counts.indices, counts.indptr), counts.shape)
    share = np.bincount(counts.indices, minlength=len(W))[:, None].astype(np.float32) / len(S)
    # The negative side has no long tail to go by. The slight slope serves a positive side that has none either.
    reach = np.hstack([tail(S) + 0.02 * S, -S])
    reach -= reach.mean(axis=0, dtype=np.float64)
    reach /= np.sqrt(np.einsum("ij,ij->j", reach, reach, dtype=np.float64) / len(S))
    r = presence.T @ reach / len(S) / np.sqrt(np.maximum(share * (1 - share), 1e-6))
    positive, negative = np.hsplit(np.where(r > 1e-3, r, 0), 2)
    # Single words can nearly all lie to one side of the documents. Each pole keeps a tenth of them.
    W = W - np.clip(0, *np.quantile(W, [0.1, 0.9], axis=0)).astype(np.float32)
    grounded: Array = np.sqrt(np.abs(W)) * np.where(W > 0, positive, -negative)
    return grounded


def _too_many(topics: int, rank: int) -> str:
    if not rank:
        return "All documents have the same embedding, so there is nothing to separate. Check corpus.text."
    return (
        f"{topics} topics are too many, as the documents' embeddings vary in only {rank} directions. "
        f"The largest possible number is {rank}. Lower model.topics."
    )
