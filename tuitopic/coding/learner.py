"""Learns from the rows that people have coded, on top of any model, and gives each code of each row a probability.

1. For each code, a kernel ridge regression finds how people's codes differ from the model's, and from what the
   codebook's wording suggests. Two rows are alike as far as their passages are, in meaning and in spelling.
2. Each coded row is scored by all the others, which has a closed form. So no row vouches for itself.
3. A logistic regression on those scores weighs the three sources, and turns their sum into a probability.

"No code" is learned like one more code.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from tuitopic.api import Array, State
from tuitopic.coding.coded import Coded
from tuitopic.coding.mentions import (
    coding_matrix,
    dense_scores,
    first_topics,
    mentions_of,
    passage_mentions,
    set_top_scores,
    strongest_mentions,
)
from tuitopic.coding.rules import with_word_rules
from tuitopic.coding.vectors import Vectors, spelling_of, spelling_state, stored_spelling
from tuitopic.coding.wording import matches
from tuitopic.core.wording_vectors import membership, unit

LIKELY = 0.35
"""A code is given from this probability. For the best F1, that is about half of the F1."""
_MOST_PASSAGES = 6000  # time and memory grow with the square of this
_LOCALITY, _CONSTANT, _RIDGE = 1.0, 0.1, 0.25
_DILUTION = 0.35  # at 0 a row would be the sum of its passages, and at 1 their mean
_WORDING_TEMPERATURE = 0.05
_FIRMNESS = 0.6  # the weight of the model's decisions, beside its scores
# The weights of people, the model and the wording, and the intercept. These leave the model's codes as they are,
# apart from those of texts that are like a corrected one.
_FIRST_WEIGHTS = np.array([10.0, 10.0, 0.0, -5.0])
_WEIGHT_BOUNDS: list[tuple[float, float]] = [(2, 40), (0, 40), (0, 40), (-20, 0)]
_FIRST_CURVE, _CURVE_BOUNDS = np.array([1.0, 0.3, 0.0]), [(0.5, 3.0), (0.1, 3.0), (-2.0, 2.0)]
# The first rows that a user codes are often just those that the model got wrong, and say little of the rest.
_ROWS_FOR_HALF_TRUST = 15
_WORDING = "wording_"


@dataclass(frozen=True)
class Lessons:
    """What people have decided."""

    rows: Array
    """They rise."""
    has_code: Array
    """Those rows × topics."""
    was_asked: Array
    """The same. False where a topic came after the row was coded."""


@dataclass(frozen=True)
class Task:
    topics: list[int]
    """Those that can hold texts."""
    unscored: list[int]
    """Those that the model knows nothing of, or knew by another definition."""
    gathered: list[int]
    """Those that a search or a wave has made. They keep their rows."""
    rules: list[tuple[int, list[str], bool]]
    allows_several: bool
    by_words: bool
    """Every passage of a long document counts."""
    is_learned: bool
    """The model's scores come from earlier learning."""


def likeness(cosines: Array) -> Array:
    """1 for the same text, and 0 for an unrelated one."""
    return np.asarray(np.expm1(_LOCALITY * cosines) / np.float32(np.expm1(_LOCALITY)))


class _Evidence:
    """What is known of some rows before any learning. Matrices have a last column for no code."""

    def __init__(self, state: State, draft: Coded, given: sparse.csr_array, texts: Vectors, numbers: Array) -> None:
        """`numbers` are those of all the rows' texts."""
        self.rows, self._firsts, self.owners, sizes = np.unique(texts.rows[numbers], True, True, True)
        self.to_rows = sparse.diags_array(sizes**-_DILUTION) @ membership(self.owners, len(self.rows))
        self.spelling, self.points = spelling_of(texts.texts_at(numbers), state["letter_idf"]), None
        width, self.spans = state["width"], None if draft.spans is None else draft.spans[numbers]
        self.wording = np.zeros((len(numbers), width + 1), dtype=np.float32)
        if "centre" in state and texts.embeddings is not None:
            self.points = unit(unit(texts.embeddings[numbers].astype(np.float64)) - state["centre"])
            if wording := {key.removeprefix(_WORDING): state[key] for key in state if key.startswith(_WORDING)}:
                scores = matches(wording, texts.embeddings[numbers], self.spelling, width)
                self.wording[:, :-1] = softmax(scores / _WORDING_TEMPERATURE, axis=1)
        self.row_wording = self.highest(self.wording)
        self.model, self.row_model = self._of_model(draft, given[self.rows].toarray()[:, :width], state["is_learned"])
        self.model[:, state["unscored"]] = self.wording[:, state["unscored"]]
        self.row_model[:, state["unscored"]] = self.row_wording[:, state["unscored"]]

    def highest(self, by_passage: Array) -> Array:
        return np.asarray(np.maximum.reduceat(by_passage, self._firsts))

    def _of_model(self, draft: Coded, given: Array, is_learned: bool) -> tuple[Array, Array]:
        """By passage and by row. A code that the model gave has more than a half, and any other has less."""
        width, scores = given.shape[1], draft.theta[self.rows, : given.shape[1]]
        if self.spans is not None:
            own, topics = dense_scores(self.spans, draft.theta.shape[1])[:, :width], first_topics(self.spans)
            scores = scores if is_learned else np.maximum(scores, self.highest(own))
        by_row = np.column_stack(
            [scores if is_learned else _FIRMNESS * given + (1 - _FIRMNESS) * scores, draft.members[self.rows] < 0]
        )
        if self.spans is None:
            return by_row[self.owners], by_row
        own = _FIRMNESS * (topics[:, None] == np.arange(width)) + (1 - _FIRMNESS) * own
        return np.column_stack([own, topics < 0]), by_row

    def likeness_to(self, points: Array | None, spelling: sparse.csr_array) -> Array:
        """Passages × those others."""
        by_spelling = (self.spelling @ spelling.T).toarray()
        if self.points is None or points is None:
            return np.asarray(by_spelling)
        return np.asarray((by_spelling + likeness(self.points @ points.T)) / 2)


def teach(task: Task, draft: Coded, texts: Vectors, lessons: Lessons, wording: State | None) -> tuple[State, Coded]:
    """All that `recode` needs for new texts, and the codes of these. A row that taught gets what the others say."""
    state: State = vars(task) | {"width": draft.theta.shape[1]}
    state |= {"letter_idf": wording["letter_idf"] if wording else texts.letter_idf()}
    state |= {f"{_WORDING}{key}": value for key, value in (wording or {}).items()}
    state |= {} if texts.embeddings is None else texts.space()
    lessons = _most_telling(lessons, texts)
    taught = _Evidence(state, draft, _given(draft), texts, np.flatnonzero(np.isin(texts.rows, lessons.rows)))
    points = None if taught.points is None else taught.points.astype(np.float32)
    kernel = taught.to_rows @ (taught.to_rows @ taught.likeness_to(points, taught.spelling)).T + _CONSTANT
    people = np.column_stack([lessons.has_code, ~lessons.has_code.any(axis=1)]).astype(float)
    # A row with no code may belong to one that came later.
    knows_none = lessons.has_code.any(axis=1) | lessons.was_asked[:, task.topics].all(axis=1)
    was_asked = np.column_stack([lessons.was_asked, knows_none])
    was_asked[:, np.setdiff1d(np.arange(state["width"]), task.topics)] = False

    duals, surprises = left_out(kernel, np.stack([people, taught.row_model, taught.row_wording]), was_asked)
    signals = np.stack([people - surprises[0], *surprises[1:], np.ones_like(people)], axis=-1)
    weights = _logistic(signals, people, was_asked, _FIRST_WEIGHTS, _WEIGHT_BOUNDS)
    scores = np.einsum("rts,st->rt", signals, weights)
    curve = _logistic(_bent(scores), people, was_asked, _FIRST_CURVE, _CURVE_BOUNDS)
    combined = weights[0] * duals[0] - weights[1] * duals[1] - weights[2] * duals[2]
    state |= spelling_state(taught.spelling) | ({} if points is None else {"points": points})
    state |= {"duals": taught.to_rows.T @ combined, "offsets": _CONSTANT * combined.sum(axis=0) + weights[3]}
    state |= {"weights": weights, "curve": curve}
    return state, recode(state, draft, texts, (lessons.rows, np.where(was_asked, scores, np.nan)))


def _given(draft: Coded) -> sparse.csr_array:
    return sparse.csr_array(coding_matrix(draft.members, draft.mentions, draft.theta.shape[1]))


def _most_telling(lessons: Lessons, texts: Vectors) -> Lessons:
    """Of too many rows, each set of codes gives as many as any other, as far as it can."""
    sizes = np.bincount(texts.rows)[lessons.rows]
    if sizes.sum() <= _MOST_PASSAGES:
        return lessons
    order, seen, turns = np.random.default_rng(0).permutation(len(sizes)), Counter[bytes](), []
    for codes in lessons.has_code[order]:
        seen[codes.tobytes()] += 1
        turns.append(seen[codes.tobytes()])
    order = order[np.argsort(turns, kind="stable")]
    kept = np.sort(order[: max(1, int(np.sum(np.cumsum(sizes[order]) <= _MOST_PASSAGES)))])
    return Lessons(lessons.rows[kept], lessons.has_code[kept], lessons.was_asked[kept])


def ridge(rows: int) -> float:
    """A lone correction may be a slip, and should not recode all that is like it."""
    return _RIDGE + 4 / max(rows, 1)


def left_out(kernel: Array, targets: Array, was_asked: Array) -> tuple[Array, Array]:
    """Kernel ridge regression of each source × row × topic: its duals, and what the other rows leave unexplained."""
    duals, residuals = np.zeros(targets.shape), np.zeros(targets.shape)
    patterns, pattern_of = np.unique(was_asked, axis=1, return_inverse=True)
    for number, is_asked in enumerate(patterns.T):
        rows, topics = np.flatnonzero(is_asked), np.flatnonzero(pattern_of == number)
        inverse = np.linalg.inv(kernel[np.ix_(rows, rows)] + ridge(len(rows)) * np.eye(len(rows)))
        cells = np.ix_(np.arange(len(targets)), rows, topics)
        duals[cells] = inverse @ targets[cells]
        residuals[cells] = duals[cells] / np.diag(inverse)[:, None]
    return duals, residuals


def _logistic(
    signals: Array, people: Array, was_asked: Array, first: Array, bounds: list[tuple[float, float]]
) -> Array:
    """Signals × topics, from one regression for all. A topic that few rows were asked about stays near `first`."""
    from scipy.optimize import minimize

    signals, has_code, rows = signals[was_asked], people[was_asked], was_asked.sum(axis=0)

    def loss(weights: Array) -> tuple[float, Array]:
        logits, change = signals @ weights, weights - first
        value = np.sum(np.logaddexp(0, logits) - has_code * logits) + change @ change / 100
        return value, signals.T @ (expit(logits) - has_code) + change / 50

    fitted = minimize(loss, first, jac=True, bounds=bounds).x
    return np.asarray(first[:, None] + np.outer(fitted - first, rows**2 / (rows**2 + _ROWS_FOR_HALF_TRUST**2)))


def _probabilities(scores: Array, state: State) -> Array:
    return np.asarray(expit(np.einsum("rts,st->rt", _bent(scores), state["curve"])))


def _bent(scores: Array) -> Array:
    """The log odds rise more slowly among high scores, as even the clearest case is sometimes coded otherwise."""
    return np.stack([np.minimum(scores, 0), np.maximum(scores, 0), np.ones_like(scores)], axis=-1)


def recode(state: State, draft: Coded, texts: Vectors, held_out: tuple[Array, Array] | None = None) -> Coded:
    """A row that is not among `texts` has no code. `held_out` has some rows, and the log odds to use for them."""
    width, (_, by_model, by_wording, _) = state["width"], state["weights"]
    is_open = np.isin(np.arange(width + 1), [*state["topics"], width])
    theta, given, basis = np.full(draft.theta.shape, np.nan, np.float32), _given(draft), stored_spelling(state)
    spans, mentions = None if draft.spans is None else np.array(draft.spans), [mentions_of(np.zeros(0), np.zeros(0), 0)]
    for numbers in texts.blocks():
        block = _Evidence(state, draft, given, texts, numbers)
        learned = block.likeness_to(state.get("points"), basis) @ state["duals"]
        logits = (
            block.to_rows @ learned + state["offsets"] + by_model * block.row_model + by_wording * block.row_wording
        )
        if held_out:
            _, here, there = np.intersect1d(block.rows, held_out[0], return_indices=True)
            logits[here] = np.where(np.isnan(held_out[1][there]), logits[here], held_out[1][there])
        chances = _probabilities(logits, state) * is_open
        gathered = state["gathered"]
        chances[:, gathered] = np.maximum(chances[:, gathered], block.row_model[:, gathered] >= 0.999)
        theta[block.rows, :width] = chances[:, :-1]
        has_code = ((chances >= LIKELY) | (np.arange(width + 1) == chances.argmax(axis=1)[:, None]))[:, :-1]
        if spans is None:
            rows, topics = has_code.nonzero()
            mentions.append(mentions_of(block.rows[rows], topics, chances[rows, topics]))
            continue
        own = learned + state["offsets"] + by_model * block.model + by_wording * block.wording
        own = _probabilities(own, state) * is_open
        spans[numbers], earned = _earned(block, own, has_code, state["by_words"])
        earned["score"] = theta[earned["row"], earned["topic"]]
        mentions.append(earned)
    coded = Coded.of(theta, np.concatenate(mentions), spans, state["allows_several"])
    return with_word_rules(coded, state["rules"], texts, state["allows_several"])


def _earned(block: _Evidence, chances: Array, has_code: Array, by_words: bool) -> tuple[Array, Array]:
    """The passages with their scores, and for each code of a row the passage that is likeliest to have it."""
    assert block.spans is not None
    spans, own = np.array(block.spans), chances[:, :-1]
    if by_words:
        set_top_scores(spans, own * (own.max(axis=1) >= chances[:, -1])[:, None])
        return spans, passage_mentions(spans)
    earns = has_code[block.owners] & ((own >= LIKELY) | (own == block.highest(own)[block.owners]))
    set_top_scores(spans, own * earns)
    passages, topics = earns.nonzero()
    found = spans[passages]
    return spans, strongest_mentions(mentions_of(found["row"], topics, own[earns], found["start"], found["stop"]))
