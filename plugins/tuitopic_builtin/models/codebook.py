"""Drafts a coding from a codebook alone. The corpus shows what the codes look like in it.

1. A text's match with each code's wording is blended with that of its nearest neighbours.
2. Each code moves towards the texts that it has won, and a text gains by being near to those.
3. A text has the code that it scores highest on, unless that score is low for that code.

What people have coded is learned on top of this by tuitopic itself, as it is for any model.
"""

import math
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from tuitopic.api import Array, Context, Cost, Documents, Fit, Model, Size, State, in_blocks
from tuitopic_builtin.models import CodebookOptions, ThemesOptions
from tuitopic_builtin.models.codebook_format_2 import scores_of_format_2
from tuitopic_builtin.models.theme_terms import leaf_terms, term_weights
from tuitopic_builtin.models.themes import Themes, auto_count
from tuitopic_builtin.vectors import chosen_rows, unit

_SAMPLE, _BEST_SAMPLED, _BLOCK = 10_000, 20, 2048
_NEIGHBOURS, _ROUNDS = 11, 8
_SPREAD, _PULL = 0.83, 1.1  # the weights of a text's neighbours, and of a code's texts
_TEXTS_FOR_HALF_WEIGHT = 50  # in a small corpus, other texts say less about a text than it does itself
_WINNING, _CONFIDENCE = 0.02, 0.1  # temperatures
_SHORTEST_REACH, _LONGEST_REACH = 0.15, 0.6  # of a match, from a code's farthest texts to its nearest
_PRESENT = 0.5  # a code whose best text is less near than this may be absent, and moves less
_MIN_SCORE = 0.01
_FEWEST_TO_DISCOVER, _TEXTS_FOR_A_THEME = 20, 10
_DISCOVERED_CONFIDENCE = 0.4
_DISCOVERED = "discovered_"  # before the names in the state of the discovered themes


class Codebook(Model[CodebookOptions]):
    def cost(self, size: Size) -> Cost:
        seconds = 3e-8 * min(size.documents, _SAMPLE) * size.documents
        return Cost(8 * size.documents * size.topics, seconds, "Fewer codes need less memory.")

    def describe(self, chose_topics: bool) -> str:
        return (
            "It matches texts to the codes' wording by embeddings and spelling, blends each text's match with its "
            "neighbours', and moves each code towards its texts."
        )

    def choose_topics(self, documents: Documents, context: Context) -> int:
        return len(documents.code_embeddings)

    def fit(self, documents: Documents, topics: int, context: Context) -> Fit:
        context.progress(0, None, "matching texts to codes")
        sampled = np.random.default_rng(context.seed).permutation(len(documents.embeddings)) < _SAMPLE
        for matches in documents.code_matches.T:  # a code's best texts are those that its neighbours most need
            sampled[np.argsort(-matches)[: min(_BEST_SAMPLED, _SAMPLE // topics)]] = True
        state = _adapted(unit(chosen_rows(documents.embeddings, sampled)), documents.code_matches[sampled])
        theta = self._code_scores(documents, state)
        members = np.where(theta.max(axis=1) >= _MIN_SCORE, theta.argmax(axis=1), -1)
        if self.options.discover:
            state |= self._discover(documents, members < 0, context)
            theta = self._with_discovered(theta, documents, state)
            members = np.where(theta.max(axis=1) >= _MIN_SCORE, theta.argmax(axis=1), -1)
        phi = _term_weights(documents.terms, documents.counts[sampled], members[sampled], theta.shape[1])
        return Fit(theta, phi, state, assignments=members, min_score=_MIN_SCORE, scores_are_confidence=True)

    def transform(self, documents: Documents, state: State) -> Array:
        return self._with_discovered(self._code_scores(documents, state), documents, state)

    def why_no_topic(self, documents: Documents, state: State) -> list[str]:
        return ["no code fits it"] * len(documents.embeddings)

    def _code_scores(self, documents: Documents, state: State) -> Array:
        """Those of a text that no code fits are scaled to below the least score."""
        blocks, scores_of = [], scores_of_format_2 if "intercepts" in state else _scores
        for number, block in enumerate(in_blocks(documents.embeddings, _BLOCK)):
            rows = slice(number * _BLOCK, number * _BLOCK + len(block))
            scores, has_code = scores_of(documents, rows, state, self.options.min_fit)
            blocks.append((scores * np.where(has_code, 1, _MIN_SCORE / 2)[:, None]).astype(np.float32))
        return np.concatenate(blocks)

    def _discover(self, documents: Documents, is_uncoded: Array, context: Context) -> State:
        if is_uncoded.sum() < _FEWEST_TO_DISCOVER:
            context.note(f"Too few texts are uncoded ({is_uncoded.sum():,}) to discover themes among them.")
            return {}
        uncoded, themes = _some(documents, is_uncoded), Themes(ThemesOptions())
        count = self.options.discover
        if count == "auto":
            count = min(auto_count(uncoded, context), int(is_uncoded.sum()) // _TEXTS_FOR_A_THEME)
        fit = themes.fit(uncoded, count, context)
        context.note(f"Themes discovered among the {is_uncoded.sum():,} texts that no code fits: {len(fit.phi)}.")
        return {f"{_DISCOVERED}{name}": value for name, value in fit.state.items()}

    def _with_discovered(self, theta: Array, documents: Documents, state: State) -> Array:
        own = {name.removeprefix(_DISCOVERED): value for name, value in state.items() if name.startswith(_DISCOVERED)}
        if not own:
            return theta
        found = np.zeros((len(theta), own["theme_of_leaf"].max() + 1), dtype=np.float32)
        if (is_uncoded := theta.max(axis=1) < _MIN_SCORE).any():
            found[is_uncoded] = Themes(ThemesOptions()).transform(_some(documents, is_uncoded), own)
        return np.hstack([theta, found * _DISCOVERED_CONFIDENCE])


def _some(documents: Documents, mask: Array) -> Documents:
    return replace(documents, counts=documents.counts[mask], embeddings=chosen_rows(documents.embeddings, mask))


def _adapted(vectors: Array, matches: Array) -> State:
    """Steps 1 and 2, on a sample. Its texts are the neighbours of all others."""
    centre, weight = vectors.mean(axis=0), len(vectors) / (len(vectors) + _TEXTS_FOR_HALF_WEIGHT)
    anchors = unit(vectors - centre).astype(np.float16)
    points, spread = anchors.astype(np.float32), weight * _SPREAD
    neighbours = sparse.vstack([_neighbours(block, points) for block in in_blocks(points, _BLOCK)], format="csr")
    blended = matches
    for _ in range(_ROUNDS):
        blended = (1 - spread) * matches + spread * (neighbours @ blended)
    # The texts nearest to its wording count most, or a rare code would drift off to a common subject.
    floors, reaches = _range_of(matches, _LONGEST_REACH)
    nearness, scores = np.clip((matches - floors) / reaches, 0, 1) ** 2, blended
    strengths = weight * _PULL * np.minimum(nearness.max(axis=0) / _PRESENT, 1)[:, None]
    for _ in range(_ROUNDS):
        pulls = strengths * unit((softmax(scores / _WINNING, axis=1) * nearness).T @ points)
        scores = blended + points @ pulls.T
    floors, reaches = _range_of(scores, _LONGEST_REACH * (1 + weight * _PULL))
    state = {"centre": centre, "anchors": anchors, "spread": spread, "blended": blended.astype(np.float32)}
    return state | {"pulls": pulls, "floors": floors, "reaches": reaches}


def _neighbours(points: Array, anchors: Array) -> sparse.csr_array:
    """Points × anchors, with weights that add up to 1 on the nearest few."""
    count, cosines = min(_NEIGHBOURS, math.ceil(math.sqrt(len(anchors)) / 2)), points @ anchors.T
    # A weight fades out towards the first that is left out, so that rounding cannot change a score much.
    nearest = np.argpartition(-cosines, min(count, len(anchors) - 1), axis=1)[:, : count + 1]
    own = np.take_along_axis(cosines, nearest, axis=1).astype(np.float64)
    weights = np.minimum((own - own.min(axis=1, keepdims=True)) / 0.02, 1) * np.maximum(own, 0) ** 2 + 1e-9
    weights /= weights.sum(axis=1, keepdims=True)
    starts = np.arange(0, nearest.size + 1, nearest.shape[1])
    return sparse.csr_array((weights.ravel(), nearest.ravel(), starts), shape=cosines.shape)


def _range_of(scores: Array, longest: float) -> tuple[Array, Array]:
    """For each code, the score of its farthest texts, and how far above that its nearest are.

    A code that no text is about would reach only a little way, so it is held to what most codes reach.
    """
    floors = np.quantile(scores, 0.05, axis=0)
    reaches = np.sort(scores, axis=0)[-min(5, 1 + len(scores) // 100) :].mean(axis=0) - floors
    return floors, np.clip(np.maximum(reaches, np.median(reaches)), _SHORTEST_REACH, longest)


def _scores(documents: Documents, rows: slice, state: State, min_fit: float) -> tuple[Array, Array]:
    """Each code's confidence, and whether the best one fits."""
    points = unit(unit(documents.embeddings[rows].astype(np.float64)) - state["centre"])
    of_neighbours = _neighbours(points.astype(np.float32), state["anchors"].astype(np.float32)) @ state["blended"]
    scores = (1 - state["spread"]) * documents.code_matches[rows] + state["spread"] * of_neighbours
    scores += points @ state["pulls"].T
    margins = (scores - state["floors"]) / state["reaches"] - min_fit if min_fit else np.ones_like(scores)
    confidences = softmax(scores / _CONFIDENCE, axis=1) * expit(margins / _CONFIDENCE)
    texts, best = np.arange(len(scores)), confidences.argmax(axis=1)
    confidences[texts, best] = np.maximum(confidences[texts, best], 2 * _MIN_SCORE)
    return confidences, margins[texts, best] >= 0


def _term_weights(terms: list[str], counts: sparse.csr_array, members: Array, topics: int) -> Array:
    """As for themes, with the uncoded texts as one more group to differ from."""
    groups = topics + bool((members < 0).any())
    uses = leaf_terms(counts, terms, np.where(members < 0, topics, members), groups) | {"distinct_texts": len(members)}
    return np.maximum(term_weights(terms, uses, np.arange(groups), np.arange(groups)), 0)[:topics]
