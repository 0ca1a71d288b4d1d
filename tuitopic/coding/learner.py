"""Learns from the texts that a person coded, on top of any model's scores.

A kernel ridge regression predicts how far the person's codes differ from the model's scores, and that difference is
added to the scores of similar texts. So with nothing to correct nothing changes, and one correction changes little.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from tuitopic.api import Array, State
from tuitopic.coding.mentions import (
    TOP_SCORES,
    dense_scores,
    find_mentions,
    first_topics,
    present_codes,
    set_top_scores,
)
from tuitopic.core.wording_vectors import idf_of, membership, tf_idf, unit

_MOST_EXAMPLES = 4000  # time and memory grow with the square of this
_BLOCK = 4096
_LOCALITY = 1.2
_SCORE_WEIGHT = 0.15  # in the likeness of two texts: of the model's scores, where their meaning weighs 1
_RIDGE = 0.3
_LEAST_TRUST = 0.2
# Once a person has given several codes to so many texts, one clause may earn several too.
_FEWEST_WITH_SEVERAL, _SEVERAL_CODES_SHARE = 10, 0.03


@dataclass(frozen=True)
class Vectors:
    """Texts as the learner compares them: by their embeddings or, with none, by their words."""

    rows: Array
    """For each text, its row. They rise, and the passages of a document share one."""
    counts: sparse.csr_array | None
    embeddings: Array | None

    @property
    def by_passage(self) -> "Vectors":
        """With each text as a row of its own."""
        return Vectors(np.arange(len(self.rows)), self.counts, self.embeddings)

    def space(self) -> State:
        if self.embeddings is None:
            return {"idf": idf_of(self.counts)}
        some = self.embeddings[:: 1 + len(self.embeddings) // 20_000]
        return {"centre": unit(some).mean(axis=0)}

    def points(self, rows: Array, space: State) -> Any:
        """Of length one, for these rising rows."""
        starts, stops = np.searchsorted(self.rows, rows), np.searchsorted(self.rows, rows, side="right")
        sizes = stops - starts
        texts = np.repeat(stops - np.cumsum(sizes), sizes) + np.arange(sizes.sum())
        by_row = membership(np.repeat(np.arange(len(rows)), sizes), len(rows)).astype(np.float32)
        if "idf" in space:
            assert self.counts is not None
            return tf_idf(by_row @ self.counts[texts][:, : len(space["idf"])], space["idf"]).astype(np.float32)
        assert self.embeddings is not None
        return unit(unit(by_row @ self.embeddings[texts]) - space["centre"]).astype(np.float32)


@dataclass(frozen=True)
class Recoded:
    theta: Array
    """Confidence."""
    members: Array
    spans: Array | None
    mentions: Array | None


def with_no_code(scores: Array, members: Array) -> Array:
    """Confidences with a last column for no code, in which each text's highest is for the topic that it has."""
    rest = np.clip(1 - scores.sum(axis=1), 0, 1)
    prior = np.column_stack([scores, np.where(members < 0, rest, np.minimum(rest, scores.max(axis=1)))]).astype(
        np.float32
    )
    prior[np.arange(len(prior)), members] = prior.max(axis=1) + 1e-3
    return prior


def most_telling(codes: dict[int, list[int]]) -> Array:
    """The rows to learn from, rising. Of too many, each set of codes gives as many as any other, as far as it can."""
    rows, seen = np.random.default_rng(0).permutation(np.array(list(codes), dtype=np.int64)), Counter[tuple[int, ...]]()
    turns = []
    for row in rows.tolist():
        seen[key := tuple(codes[row])] += 1
        turns.append(seen[key])
    return np.sort(rows[np.argsort(turns, kind="stable")[:_MOST_EXAMPLES]])


def targets_of(codes: list[list[int]], width: int) -> Array:
    targets = np.zeros((len(codes), width + 1), dtype=np.float32)
    for number, topics in enumerate(codes):
        targets[number, topics or [-1]] = 1
    return targets


def teach(points: Any, prior: Array, targets: Array, space: State, topics: list[int], is_first: bool) -> State:
    """All that `recode` needs. `topics` can hold texts. The model's scores are doubted only the first time."""
    examples = np.zeros(len(prior), TOP_SCORES)
    set_top_scores(examples, prior)
    basis = (
        {"points": points}
        if "centre" in space
        else {"data": points.data, "terms": points.indices, "starts": points.indptr}
    )
    state = {**space, **basis, "example_scores": examples, "width": prior.shape[1], "topics": topics}
    trust = _trust(prior, targets, topics) if is_first else 1.0
    likeness = likeness_among(points, prior) + _RIDGE * np.eye(len(prior), dtype=np.float32)
    duals = np.linalg.solve(likeness, targets - trust * prior).astype(np.float32)
    several = bool(np.sum(targets.sum(axis=1) > 1) >= max(_FEWEST_WITH_SEVERAL, _SEVERAL_CODES_SHARE * len(targets)))
    return state | {"duals": duals, "trust": trust, "several": several}


def _trust(prior: Array, targets: Array, topics: list[int]) -> float:
    """The weight of the model's scores. It falls if they were often wrong, but only once most codes have examples."""
    right = float(targets[np.arange(len(prior)), prior.argmax(axis=1)].mean())
    examples = float(np.quantile(targets[:, topics].sum(axis=0), 0.25))
    return max(_LEAST_TRUST, right**2 / (1 + examples / 10), 1 / (1 + 0.7 * examples))


def _basis(state: State) -> tuple[Any, Array]:
    scores = unit(np.sqrt(dense_scores(state["example_scores"], state["width"])))
    if "centre" in state:
        return state["points"], scores
    shape = len(scores), len(state["idf"])
    points = sparse.csr_array((state["data"], state["terms"], state["starts"]), shape=shape, copy=True)
    points.check_format()  # a stored run may be damaged, and scipy would read past the end of an array
    return points, scores


def _likeness(points: Any, prior: Array, basis: tuple[Any, Array]) -> Array:
    """1 for the same text, and 0 for an unrelated one."""
    cosines = points @ basis[0].T
    cosines = cosines.toarray() if sparse.issparse(cosines) else cosines
    cosines += _SCORE_WEIGHT * _score_points(prior) @ basis[1].T
    return np.asarray(np.expm1(cosines * (_LOCALITY / (1 + _SCORE_WEIGHT))) / np.float32(np.expm1(_LOCALITY)))


def likeness_among(points: Any, prior: Array) -> Array:
    return _likeness(points, prior, (points, _score_points(prior)))


def _score_points(prior: Array) -> Array:
    best = np.zeros(len(prior), TOP_SCORES)
    set_top_scores(best, prior)
    return unit(np.sqrt(dense_scores(best, prior.shape[1])))


def recode(
    state: State, scores: Array, members: Array, texts: Vectors, spans: Array | None, span_texts: Vectors | None
) -> Recoded:
    """`scores` are confidences, by row. A row that is not among `texts` has no topic."""
    basis, width = _basis(state), state["width"] - 1
    is_open = np.isin(np.arange(width + 1), [*state["topics"], width])

    def corrected(points: Any, prior: Array) -> Array:
        raw = state["trust"] * prior + _likeness(points, prior, basis) @ state["duals"]
        return np.where(is_open, np.maximum(raw, 1e-6), 0)

    theta, new_members = np.full(scores.shape, np.nan, dtype=np.float32), np.full(len(members), -1, dtype=np.int32)
    presence = np.zeros(scores.shape, dtype=np.float32) if state["several"] and spans is not None else theta
    scored = np.unique(texts.rows)
    for rows in (scored[start : start + _BLOCK] for start in range(0, len(scored), _BLOCK)):
        raw = corrected(texts.points(rows, state), with_no_code(scores[rows, :width], members[rows]))
        new_members[rows] = np.where(raw.argmax(axis=1) == width, -1, raw.argmax(axis=1))
        presence[rows, :width] = np.minimum(raw[:, :-1], 1)
        theta[rows, :width] = _shares(raw, state["trust"])
    if spans is None or span_texts is None:
        return Recoded(theta, new_members, None, None)
    spans = np.array(spans)
    for start in range(0, len(spans), _BLOCK):
        block = spans[start : start + _BLOCK]
        members = first_topics(block)
        raw = corrected(
            span_texts.points(start + np.arange(len(block)), state), with_no_code(dense_scores(block, width), members)
        )
        set_top_scores(block, np.minimum(raw[:, :-1], 1) if state["several"] else _shares(raw, state["trust"]))
    if not state["several"]:
        return Recoded(theta, new_members, spans, find_mentions(new_members, spans))
    mentions = present_codes(presence, spans)
    # A text that seems to have no code as a whole may have one in a clause.
    best_last = mentions[np.argsort(presence[mentions["row"], mentions["topic"]], kind="stable")]
    best_last = best_last[new_members[best_last["row"]] < 0]
    new_members[best_last["row"]] = best_last["topic"]
    return Recoded(theta, new_members, spans, mentions)


def _shares(raw: Array, trust: float) -> Array:
    """Without the column for no code. The more the regression counts, the more its timid scores are sharpened."""
    power = 2 - (trust - _LEAST_TRUST) / (1 - _LEAST_TRUST)
    return np.asarray((raw**power / np.maximum((raw**power).sum(axis=1, keepdims=True), trust**power))[:, :-1])
