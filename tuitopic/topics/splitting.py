"""Splits a topic by its documents' wording and embeddings, and places new documents in the topics that edits made."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from tuitopic.api import Array, InputError
from tuitopic.common.wording import counted
from tuitopic.core.records import Part
from tuitopic.core.wording_vectors import membership, tf_idf, unit

_SAMPLE = 3000
_DIMENSIONS = 40
_NEIGHBOURS, _SMOOTHING_ROUNDS = 10, 3
_MOST_CHOSEN, _SMALLEST_CHOSEN = 6, 8  # parts, and their mean size, when the number is automatic
_COST_OF_A_PART = 0.02  # in silhouette
_STORED_TERMS = 600
_HALF_WEIGHT_TERMS = 10  # beside an embedding, the wording of a text with so many terms counts half


@dataclass(frozen=True)
class Features:
    """Of some documents."""

    wording: sparse.csr_array
    embeddings: Array | None
    """Of length one."""

    @classmethod
    def of(
        cls, rows: Array, text_rows: Array, counts: sparse.csr_array, idf: Array, vectors: Array | None
    ) -> "Features":
        """`rows` rise. `vectors` are those of the texts of these rows. A document's passages are added up."""
        texts = np.flatnonzero(np.isin(text_rows, rows))
        by_row = membership(np.searchsorted(rows, text_rows[texts]), len(rows))
        return cls(tf_idf(by_row @ counts[texts], idf), None if vectors is None else unit(by_row @ unit(vectors)))

    def scores(self, parts: list[Part]) -> Array:
        """Documents × parts."""
        columns = []
        for part in parts:
            column = self.wording[:, part.terms] @ np.array(part.weights) + part.offset
            if part.direction and self.embeddings is not None:
                column = column + self.embeddings @ np.array(part.direction)
            columns.append(column)
        return np.column_stack(columns)


def split_documents(rows: Array, features: Features, distinct: Array, into: int | None, seed: int) -> list[Part]:
    """The parts, largest first. `distinct` has the positions of the documents that are no copy of an earlier one."""
    if len(distinct) < (into or 2):
        raise InputError(
            f"This topic has {counted(len(distinct), 'distinct text')}, too few for {into or 2} parts."
            + (" Ask for fewer parts." if len(distinct) > 1 else "")
        )
    sample = np.sort(np.random.default_rng(seed).permutation(distinct)[:_SAMPLE])
    wording, embeddings = features.wording[sample], None if features.embeddings is None else features.embeddings[sample]
    terms = float(np.median(np.diff(wording.indptr)))
    weight = 1.0 if embeddings is None else terms / (terms + _HALF_WEIGHT_TERMS)
    import sklearn.cluster  # noqa: F401 (its threads can be limited only once it is loaded)

    # On matrices this small, threads only get in each other's way.
    with threadpool_limits(1):
        clusters = _clusters(_points(wording, embeddings, weight), into, seed)
    parts = [_centre(wording[clusters == part], embeddings, clusters == part, weight) for part in np.unique(clusters)]
    # The stored scores decide, so that `apply` gives these documents the same parts.
    chosen = features.scores(parts).argmax(axis=1)
    for number, part in enumerate(parts):
        part.rows = rows[chosen == number].tolist()
        part.size = len(part.rows)
    parts = sorted((part for part in parts if part.rows), key=lambda part: -len(part.rows))
    if len(parts) < (into or 2):
        raise InputError(
            f"This topic's documents are too similar to split into {into or 2} parts."
            + (f" Ask for {len(parts)}." if len(parts) > 1 else "")
        )
    return parts


def _points(wording: sparse.csr_array, embeddings: Array | None, weight: float) -> Array:
    """The main directions of both kinds of features, smoothed over each document's neighbours."""
    from sklearn.utils.extmath import randomized_svd

    def main_directions(matrix: Array) -> Array:
        if not matrix.shape[1]:
            return np.zeros((matrix.shape[0], 1))
        left, values, _ = randomized_svd(
            matrix.astype(np.float32), min(_DIMENSIONS, *matrix.shape), n_iter=3, random_state=0
        )
        points = unit(left * values)
        return unit(points - points.mean(axis=0))

    shared = np.bincount(wording.indices, minlength=wording.shape[1]) > 1
    points = weight * main_directions(wording[:, shared if shared.any() else np.unique(wording.indices)])
    if embeddings is not None:
        points = np.hstack([points, main_directions(embeddings - embeddings.mean(axis=0))])
    points = unit(points).astype(np.float32)
    if (neighbours := min(_NEIGHBOURS, len(points) // 20)) > 1:
        nearest = np.argpartition(points @ points.T, -neighbours, axis=1)[:, -neighbours:]
        for _ in range(_SMOOTHING_ROUNDS):
            points = unit(points + points[nearest].sum(axis=1))
    return points


def _clusters(points: Array, into: int | None, seed: int) -> Array:
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    variety = len(np.unique(points.round(4), axis=0))

    def k_means(count: int) -> Array:
        return np.asarray(KMeans(min(count, variety), n_init=4, random_state=seed).fit_predict(points))

    if into or variety < 3 or len(points) < 3 * _SMALLEST_CHOSEN:
        return k_means(into or 2)
    some = slice(None, None, 1 + len(points) // 600)

    def merit(clusters: Array) -> float:
        found = len(np.unique(clusters[some]))
        return float(silhouette_score(points[some], clusters[some])) - _COST_OF_A_PART * found if found > 1 else -1.0

    return max(map(k_means, range(2, min(_MOST_CHOSEN, len(points) // _SMALLEST_CHOSEN) + 1)), key=merit)


def _centre(own: sparse.csr_array, embeddings: Array | None, is_own: Array, weight: float) -> Part:
    """A document's score for a part is its cosine to this centre, in wording and in embedding."""
    mean = own.mean(axis=0)
    terms = np.sort(np.argsort(-mean, kind="stable")[: min(_STORED_TERMS, np.count_nonzero(mean))])
    part = Part(terms=terms.tolist(), weights=(weight * unit(mean[terms])).round(5).tolist())
    if embeddings is not None:
        direction = unit(embeddings[is_own].mean(axis=0) - embeddings.mean(axis=0)).astype(np.float64).round(5)
        part.direction, part.offset = direction.tolist(), float(-embeddings.mean(axis=0) @ direction)
    return part
