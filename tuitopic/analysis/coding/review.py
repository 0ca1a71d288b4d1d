"""Which texts a person should look at first: doubtful ones that stand for many others."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from tuitopic.api import Array, Table
from tuitopic.coding.codebook import CODE_SEPARATOR, NO_CODE
from tuitopic.coding.learner import likeness
from tuitopic.coding.mentions import confidences
from tuitopic.coding.vectors import Vectors
from tuitopic.core.cells import row_text
from tuitopic.topics.passage_scores import PassageScores
from tuitopic.topics.results import Results, distinct_names

_CANDIDATES, _CODED = 2000, 1500
_LEAST_DOUBT = 0.02


def row_confidences(results: Results, rows: Array) -> Array:
    """Rows × topics, from 0 to 1, for any model."""
    return confidences(results.theta[rows], results.scores_are_confidence)


def review_order(
    results: Results, count: int, texts: Vectors | None = None, passed_over: Sequence[int] = ()
) -> list[int]:
    """Each next row is the one most like the doubtful texts that no earlier or coded row is like.

    Texts are compared by their words, unless `texts` has their embeddings.
    """
    fitted, by_person = results.fitted, results.row_scores.by_person
    passages = PassageScores(fitted.text_rows)
    rows, hashes = passages.rows, passages.total(fitted.text_hashes)
    is_coded = np.zeros(len(rows), dtype=bool) if by_person is None else by_person[rows]
    is_open = ~np.isin(hashes, hashes[is_coded]) & ~np.isin(rows, passed_over)
    _, firsts, copies = np.unique(hashes[is_open], return_index=True, return_counts=True)
    if not len(open_rows := rows[is_open][firsts]):
        return []
    doubt = _doubt(results, open_rows)
    # A weighted draw, in which a doubtful text with many copies is nearly sure to be.
    chosen = np.argsort(np.random.default_rng(0).exponential(size=len(doubt)) / (doubt * copies))[:_CANDIDATES]
    chosen = chosen[np.argsort(open_rows[chosen])]
    candidates, weights = open_rows[chosen], (doubt * np.sqrt(copies))[chosen].astype(np.float32)
    compared = np.union1d(candidates, rows[is_coded][:: 1 + is_coded.sum() // _CODED])
    texts = texts or Vectors(fitted.text_rows, fitted.counts, None)
    points, is_candidate = texts.points(compared, texts.space()), np.isin(compared, candidates)
    cosines = points[is_candidate] @ points.T
    alike = likeness(cosines.toarray() if sparse.issparse(cosines) else cosines) ** 2
    covered = alike[:, ~is_candidate].max(axis=1, initial=0)
    alike, order = np.ascontiguousarray(alike[:, is_candidate]), list[int]()
    gains = np.maximum(alike - covered, 0) @ weights
    for _ in range(min(count, len(candidates))):
        merit = gains * doubt[chosen]
        merit[order] = -np.inf
        order.append(best := int(merit.argmax()))
        nearer = np.flatnonzero(alike[best] > covered)
        gains -= (np.clip(alike[nearer].T, covered[nearer], alike[best, nearer]) - covered[nearer]) @ weights[nearer]
        covered[nearer] = alike[best, nearer]
    return list(candidates[order].tolist())


def review_table(results: Results, rows: Sequence[int]) -> Table:
    names, lines = distinct_names(results.topics), []
    for row in rows:
        codes = [names[each.topic] for each in results.row_scores.mentions_of(row) if each.topic in names]
        text = row_text(results.fitted.rows[row], results.record.corpus.text_columns)
        lines.append([row, CODE_SEPARATOR.join(codes) or NO_CODE, text])
    return Table(["row", "codes", "text"], lines)


def _doubt(results: Results, rows: Array) -> Array:
    """1 where the best code that a text did not get ties with its main one, or where it has no code."""
    scores, has_code = row_confidences(results, rows), results.coding[rows].toarray() > 0
    main, rival = (scores * has_code).max(axis=1), (scores * ~has_code).max(axis=1)
    return np.asarray(np.minimum(np.maximum(rival, (1 - main) / 10) / np.maximum(main, 1e-6), 1) ** 0.5 + _LEAST_DOUBT)
