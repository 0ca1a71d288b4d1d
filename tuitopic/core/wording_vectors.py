"""Documents as tf-idf vectors of their terms, and what those say about topics, whichever model found them."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from tuitopic.api import Array
from tuitopic.core.records import TopicSet

_JUDGED_TEXTS = 6000
_FEWEST_TO_JUDGE = 5
_TWIN_COSINE = 0.8


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12))


def idf_of(counts: sparse.csr_array) -> Array:
    return np.asarray(np.log((2 + counts.shape[0]) / (1 + np.bincount(counts.indices, minlength=counts.shape[1]))))


def tf_idf(counts: sparse.csr_array, idf: Array) -> sparse.csr_array:
    """Rows of length one."""
    weights = (1 + np.log(np.maximum(counts.data, 1))) * idf[counts.indices]
    vectors = sparse.csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)
    vectors.data /= np.repeat(np.sqrt(vectors.power(2).sum(axis=1)), np.diff(vectors.indptr))
    return vectors


def membership(groups: Array, count: int) -> sparse.csr_array:
    """Groups × texts, with 1 for a member. A text of group -1 is in none."""
    members = np.flatnonzero(groups >= 0)
    return sparse.csr_array((np.ones(len(members)), (groups[members], members)), shape=(count, len(groups)))


def distinctive_terms(counts: sparse.csr_array, is_member: Array, rivals: Sequence[Array]) -> Array:
    """A weight up to 1 for each term that is common in the members' texts and rarer elsewhere, above all in rivals'."""

    def shares(mask: Array, prior: float) -> Array:
        return np.asarray((np.bincount(counts[mask].indices, minlength=counts.shape[1]) + prior) / max(mask.sum(), 1))

    inside = np.maximum(shares(is_member, -0.5), 0)
    overall = np.bincount(counts.indices, minlength=counts.shape[1])
    outside = (overall - inside * is_member.sum() + 0.5) / (np.sum(~is_member) + 1)
    weights = inside * np.log(1 + inside / outside) ** 2
    for rival in rivals:
        weights *= np.minimum(1, inside / np.maximum(2 * shares(rival, 0.0), 1e-9)) ** (2 / len(rivals))
    return np.asarray(np.sqrt(weights / max(weights.max(), 1e-12)))


def judge_topics(topics: TopicSet, counts: sparse.csr_array, members: Array) -> None:
    """Fill in each shown topic's tightness and twin. `members` has each text's topic."""
    shown = topics.shown
    places = np.full(len(topics.topics) + 1, -1)
    places[[topic.id for topic in shown]] = np.arange(len(shown))
    judged = np.flatnonzero((places[members] >= 0) & (np.diff(counts.indptr) > 0))
    judged = judged[:: 1 + len(judged) // _JUDGED_TEXTS]
    if len(shown) < 2 or not len(judged):
        return
    own, vectors = places[members[judged]], tf_idf(counts[judged], idf_of(counts[judged]))
    sums = membership(own, len(shown)) @ vectors
    gram, products = (sums @ sums.T).toarray(), (vectors @ sums.T).toarray()
    lengths, rows = np.sqrt(np.maximum(np.diag(gram), 1e-12)), np.arange(len(own))
    cosines = products / lengths
    # A text is left out of its own topic, or a small topic would always look tight.
    own_products = products[rows, own]
    cosines[rows, own] = (own_products - 1) / np.sqrt(np.maximum(lengths[own] ** 2 - 2 * own_products + 1, 1e-12))
    sizes = np.bincount(own, minlength=len(shown))
    at_home = np.bincount(own, (cosines.argmax(axis=1) == own) & (cosines[rows, own] > 1e-6), len(shown))

    # The cosine between the topics' true centres: the mean product between texts, over that within each.
    within = np.sqrt(np.maximum(np.diag(gram) - sizes, 1e-12) / np.maximum(sizes * (sizes - 1), 1))
    is_judged = sizes >= _FEWEST_TO_JUDGE
    likeness = gram / np.maximum(np.outer(sizes * within, sizes * within), 1e-12) * np.outer(is_judged, is_judged)
    np.fill_diagonal(likeness, 0)
    for place, topic in enumerate(shown):
        topic.tightness = round(float(at_home[place] / sizes[place]), 3) if is_judged[place] else None
        other = shown[int(likeness[place].argmax())]
        were_split_apart = topic.parent is not None and topic.parent == other.parent
        topic.twin = other.id if likeness[place].max() >= _TWIN_COSINE and not were_split_apart else None
