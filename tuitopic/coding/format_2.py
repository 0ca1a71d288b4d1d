"""Scores new texts with what a run of format 2 had learned. Nothing learns in this way now."""

from typing import Any

import numpy as np
from scipy import sparse

from tuitopic.api import Array, State
from tuitopic.coding.coded import Coded
from tuitopic.coding.mentions import (
    TOP_SCORES,
    dense_scores,
    first_topics,
    mentions_of,
    passage_mentions,
    set_top_scores,
    strongest_mentions,
)
from tuitopic.coding.vectors import Vectors
from tuitopic.core.wording_vectors import unit

_BLOCK = 4096
_LOCALITY, _SCORE_WEIGHT, _LEAST_TRUST = 1.2, 0.15, 0.2
_SURE_SPAN, _SURE_LONG_SPAN, _LONG_SPAN_CHARACTERS = 0.5, 0.7, 200
_PRESENT = 0.42


def is_of_format_2(learned: State) -> bool:
    return "trust" in learned


def recode(state: State | None, draft: Coded, texts: Vectors, by_words: bool) -> Coded:
    """With no `state`, it is the draft with only those further codes that a passage is sure of."""
    coded = _corrected(state, draft, texts) if state else draft
    if coded.spans is None or (state and state["several"] and not by_words):
        return coded
    mentions = passage_mentions(coded.spans) if by_words else _sure_mentions(coded.members, coded.spans)
    return Coded(coded.theta, coded.members, coded.spans, mentions)


def _corrected(state: State, draft: Coded, texts: Vectors) -> Coded:
    width, basis = state["width"] - 1, _basis(state)
    basis_scores = unit(np.sqrt(dense_scores(state["example_scores"], width + 1)))

    def raw_scores(points: Any, scores: Array, members: Array) -> Array:
        prior, best = _with_no_code(scores, members), np.zeros(len(scores), TOP_SCORES)
        set_top_scores(best, prior)
        cosines = points @ basis.T
        cosines = cosines.toarray() if sparse.issparse(cosines) else cosines
        cosines += _SCORE_WEIGHT * unit(np.sqrt(dense_scores(best, width + 1))) @ basis_scores.T
        likeness = np.expm1(cosines * (_LOCALITY / (1 + _SCORE_WEIGHT))) / np.float32(np.expm1(_LOCALITY))
        raw = np.maximum(state["trust"] * prior + likeness @ state["duals"], 1e-6)
        return np.where(np.isin(np.arange(width + 1), [*state["topics"], width]), raw, 0)

    theta, members = np.full(draft.theta.shape, np.nan, np.float32), np.full(len(draft.members), -1, np.int32)
    presence, scored = np.zeros(theta.shape, np.float32), np.unique(texts.rows)
    for rows in (scored[start : start + _BLOCK] for start in range(0, len(scored), _BLOCK)):
        raw = raw_scores(texts.points(rows, state), draft.theta[rows, :width], draft.members[rows])
        members[rows] = np.where(raw.argmax(axis=1) == width, -1, raw.argmax(axis=1))
        presence[rows, :width], theta[rows, :width] = np.minimum(raw[:, :-1], 1), _shares(raw, state["trust"])
    if draft.spans is None:
        return Coded(theta, members, None, None)
    spans = np.array(draft.spans)
    for start in range(0, len(spans), _BLOCK):
        block = spans[start : start + _BLOCK]
        points = texts.by_passage.points(start + np.arange(len(block)), state)
        raw = raw_scores(points, dense_scores(block, width), first_topics(block))
        set_top_scores(block, np.minimum(raw[:, :-1], 1) if state["several"] else _shares(raw, state["trust"]))
    mentions = _present_codes(presence, spans)
    if state["several"]:  # a text that seems to have no code as a whole may have one in a clause
        members = np.where(members < 0, Coded.of(presence, mentions, None, True).members, members)
    return Coded(theta, members, spans, mentions)


def _basis(state: State) -> Any:
    if "centre" in state:
        return state["points"]
    shape = len(state["example_scores"]), len(state["idf"])
    points = sparse.csr_array((state["data"], state["terms"], state["starts"]), shape=shape, copy=True)
    points.check_format()  # a stored run may be damaged, and scipy would read past the end of an array
    return points


def _with_no_code(scores: Array, members: Array) -> Array:
    rest = np.clip(1 - scores.sum(axis=1), 0, 1)
    prior = np.column_stack([scores, np.where(members < 0, rest, np.minimum(rest, scores.max(axis=1)))])
    prior[np.arange(len(prior)), members] = prior.max(axis=1) + 1e-3
    return prior.astype(np.float32)


def _shares(raw: Array, trust: float) -> Array:
    power = 2 - (trust - _LEAST_TRUST) / (1 - _LEAST_TRUST)
    return np.asarray((raw**power / np.maximum((raw**power).sum(axis=1, keepdims=True), trust**power))[:, :-1])


def _sure_mentions(members: Array, spans: Array) -> Array:
    topics, scores, main = spans["topics"][:, 0], spans["scores"][:, 0], members[spans["row"]]
    is_sure = scores >= np.where(spans["stop"] - spans["start"] > _LONG_SPAN_CHARACTERS, _SURE_LONG_SPAN, _SURE_SPAN)
    is_earned = (is_sure | ((topics == main) & (scores > 0))) & (main >= 0)
    return strongest_mentions(mentions_of(spans["row"], topics, scores, spans["start"], spans["stop"])[is_earned])


def _present_codes(presence: Array, spans: Array) -> Array:
    rows, topics = np.nonzero(presence >= _PRESENT)
    found = [mentions_of(rows, topics, presence[rows, topics])]
    for topics, scores in zip(spans["topics"].T, spans["scores"].T, strict=True):
        is_present = (scores + presence[spans["row"], topics]) / 2 >= _PRESENT
        found.append(mentions_of(spans["row"], topics, scores, spans["start"], spans["stop"])[is_present])
    return strongest_mentions(np.concatenate(found))
