"""Corrects the model's coding by a random sample that people coded: prediction-powered inference.

Each text counts for the model's probability that it has a code. A sampled text adds the model's error on it, once for
each text that it stands for. Any mean or least-squares fit of these values is then true of what the people would have
coded, and its robust error allows for the sample. This is Egami et al.'s design-based form of the method.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from tuitopic.analysis.estimates.sampling import FEWEST_SAMPLED, Strata, shortfalls_of
from tuitopic.api import Array
from tuitopic.common.wording import counted, listed
from tuitopic.topics.results import Results
from tuitopic.topics.teaching import lessons_of, sample_of
from tuitopic.topics.tree import topic_tree

_NEGLIGIBLE = 0.005  # a probability. Any prediction is valid, and zeros keep a large corpus small
_UNSEEN_ERRORS = 0.3  # a sample that shows no error on a rare code does not prove that there is none


@dataclass(frozen=True)
class Correction:
    """Columns go by the ids of topics and headings. One more is for having no topic."""

    values: sparse.csc_array
    """Texts × columns. Those of a topic that is not corrected are the plain codes."""
    stands_for: Array
    """For each column, how many texts each that a person coded stands for, on average. 0 if it is not corrected."""
    found: Array
    """For each column, how many texts a person gave it."""

    @property
    def is_corrected(self) -> Array:
        return np.asarray(self.stands_for > 0)

    @property
    def unseen(self) -> Array:
        """For each column, what to add to the sum of the squared errors of all the run's texts."""
        return np.asarray(_UNSEEN_ERRORS * self.stands_for * np.maximum(self.stands_for - 1, 0))

    def only(self, rows: Array) -> "Correction":
        return replace(self, values=sparse.csc_array(self.values[rows]))


def correction_of(results: Results) -> Correction | None:
    """None if no topic can be corrected. A judgement does not say how many of a long document's words have a topic."""
    if (
        results.fitted.topic_set.by_words
        or not results.is_coding
        or shortfalls_of(results, strata := Strata.of(results)).any()
    ):
        return None
    lessons, drawn, model = lessons_of(results), sample_of(results), results.by_model
    coded = sparse.hstack([results.membership, sparse.csc_array((results.members < 0)[:, None])], format="csc")
    # A topic that was split is what its coders chose. Any other heading is known as far as all under it are.
    leaves = {node.topic.id: [leaf.id for leaf in node.leaves] for node in topic_tree(results.topic_set)}
    asked_as = leaves | {parent: [parent] for parent in results.outline.parents.values()}
    columns, stands_for, found = [], [], []
    for topic in range(coded.shape[1]):
        values, is_none = coded[:, [topic]].toarray()[:, 0].astype(float), topic == coded.shape[1] - 1
        asked = [] if is_none else asked_as.get(topic, [topic])
        known, sample = (each.rows[each.was_asked[:, asked].all(axis=1)] for each in (lessons, drawn))
        sample, factor = np.intersect1d(sample, known), 0.0
        found.append(values[known].sum())
        if not strata.shortfalls(known, sample).any():
            guesses = _of_no_topic(model) if is_none else _probabilities(model, leaves.get(topic, [topic]))
            weights = strata.weights(known, sample)
            values, factor = _corrected(guesses, values, known, sample, weights), weights.mean() if len(sample) else 1
        columns.append(sparse.csc_array(values[:, None]))
        stands_for.append(factor)
    correction = Correction(sparse.hstack(columns, format="csc"), np.array(stands_for), np.array(found))
    return correction if correction.is_corrected[:-1].any() else None


def basis_sentence(results: Results, correction: Correction | None) -> str:
    """Empty for topics that nobody has set out to measure."""
    sampled = len(results.outline.sampled)
    if correction is None:
        if sampled >= FEWEST_SAMPLED and not results.topic_set.by_words:
            return f"The shares are the model's draft: texts that came later need {FEWEST_SAMPLED} random ones too."
        is_draft = sampled or results.fitted.topic_set.has_codes
        return "The shares are the model's draft, which no random sample has corrected." if is_draft else ""
    drafts = [f"“{topic.name}”" for topic in results.topics if not correction.is_corrected[topic.id]]
    apart = f", apart from {listed(drafts[:3] + ['others'] * (len(drafts) > 3))}, which came later" if drafts else ""
    if not sampled:
        return f"The shares are as people coded the texts{apart}."
    return f"The shares are corrected by {counted(sampled, 'random text')}, coded blind{apart}."


def _probabilities(model: Results, topics: list[int]) -> Array:
    """That a row has any of these topics."""
    chances = np.nan_to_num(model.theta[:, topics]) if model.has_learned else model.coding[:, topics].toarray()
    return np.asarray(np.minimum(chances.sum(axis=1, dtype=float), 1))


def _of_no_topic(model: Results) -> Array:
    """Once it has learned, by the probabilities: a model-labelled row's codes are not what the sample has measured."""
    if not model.has_learned:
        return np.asarray((model.members < 0) * model.is_scored)
    return np.asarray((1 - _probabilities(model, model.outline.holding)) * model.is_scored)


def _corrected(guesses: Array, coded: Array, known: Array, sample: Array, weights: Array) -> Array:
    """A row that a person coded, and that was not drawn at random, counts for itself alone."""
    # Guesses count for less where the sample shows them to be false alarms, so that they cannot add much noise.
    trust = min(1.0, (guesses[sample] @ coded[sample] + 1) / (guesses[sample] @ guesses[sample] + 1))
    guesses = np.where(guesses >= _NEGLIGIBLE, trust * guesses, 0)
    values = guesses.copy()
    values[known] = coded[known]
    values[sample] = guesses[sample] + weights * (coded[sample] - guesses[sample])
    return values
