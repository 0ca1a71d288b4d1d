"""Corrects the model's coding by a random sample that people coded: prediction-powered inference.

Each text counts for the model's probability that it has a code. A sampled text adds the model's error on it, once for
each text that it stands for. Any mean or least-squares fit of these values is then true of what the people would have
coded, and its robust error allows for the sample. This is Egami et al.'s design-based form of the method.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from tuitopic.api import Array
from tuitopic.common.wording import counted, listed
from tuitopic.topics.edits.draw import Draw
from tuitopic.topics.results import Results
from tuitopic.topics.teaching import lessons_of
from tuitopic.topics.tree import topic_tree

FEWEST_SAMPLED = 30
_UNCHECKED = 0.02  # the share of the texts that may lie outside every sample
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


def may_be_corrected(results: Results) -> bool:
    """A judgement says that a document has a topic, and not how many of its words do."""
    return not results.fitted.topic_set.by_words and results.is_coding


def correction_of(results: Results) -> Correction | None:
    """None if no topic can be corrected."""
    if not may_be_corrected(results) or not len((lessons := lessons_of(results)).rows):
        return None
    strata, scored = _strata(results), results.is_scored
    is_random = np.isin(lessons.rows, list(results.outline.sampled))
    if is_random.sum() < FEWEST_SAMPLED and len(lessons.rows) < (1 - _UNCHECKED) * scored.sum():
        return None
    leaves = {node.topic.id: [leaf.id for leaf in node.leaves] for node in topic_tree(results.topic_set)}
    coded = sparse.hstack([results.membership, sparse.csc_array((results.members < 0)[:, None])], format="csc")
    model, sizes, columns, stands_for, found = results.by_model, np.bincount(strata[scored]), [], [], []
    for topic in range(coded.shape[1]):
        own, values = leaves.get(topic, [topic]), coded[:, [topic]].toarray()[:, 0].astype(float)
        is_none, was_split = topic == coded.shape[1] - 1, topic in results.outline.parents.values()
        is_asked = (
            np.ones(len(is_random), bool) if is_none else lessons.was_asked[:, [topic] if was_split else own].all(1)
        )
        known, sample = lessons.rows[is_asked], lessons.rows[is_asked & is_random]
        sampled, settled = (np.bincount(strata[rows], minlength=len(sizes)) for rows in (sample, known))
        rest, is_enough = sizes - settled, sampled >= FEWEST_SAMPLED
        factor = 0.0
        if rest[~is_enough].sum() <= _UNCHECKED * sizes.sum():
            guesses = (model.members < 0) * scored if is_none else _probabilities(model, own)
            weights = np.where(is_enough, 1 + rest / np.maximum(sampled, 1), 1)[strata[sample]]
            values, factor = _corrected(guesses, values, known, sample, weights), weights.mean() if len(sample) else 1
        columns.append(sparse.csc_array(values[:, None]))
        stands_for.append(factor)
        found.append(coded[known][:, [topic]].sum())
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
    return f"The shares are corrected by {counted(sampled, 'random text')} that people coded{apart}."


def _strata(results: Results) -> Array:
    """For each row, a number that it shares with those that had the same chances of being drawn."""
    corpus, strata = results.record.corpus, np.zeros(results.record.corpus.rows, dtype=np.int64)
    for first in corpus.rows - np.cumsum([wave.rows for wave in reversed(corpus.waves)], dtype=np.int64):
        strata[first:] += 1
    for draw in (edit for edit in results.log.edits if isinstance(edit, Draw) and edit.outside):
        strata = 2 * strata + np.isin(np.arange(corpus.rows), draw.outside)
        strata = np.unique(strata, return_inverse=True)[1]
    return strata


def _probabilities(model: Results, topics: list[int]) -> Array:
    """That a row has any of these topics."""
    chances = np.nan_to_num(model.theta[:, topics]) if model.has_learned else model.coding[:, topics].toarray()
    return np.asarray(np.minimum(chances.sum(axis=1, dtype=float), 1))


def _corrected(guesses: Array, coded: Array, known: Array, sample: Array, weights: Array) -> Array:
    """A row that a person coded, and that was not drawn at random, counts for itself alone."""
    # Guesses count for less where the sample shows them to be false alarms, so that they cannot add much noise.
    trust = min(1.0, (guesses[sample] @ coded[sample] + 1) / (guesses[sample] @ guesses[sample] + 1))
    guesses = np.where(guesses >= _NEGLIGIBLE, trust * guesses, 0)
    values = guesses.copy()
    values[known] = coded[known]
    values[sample] = guesses[sample] + weights * (coded[sample] - guesses[sample])
    return values
