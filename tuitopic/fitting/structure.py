"""Whether texts have subjects at all. Any model finds topics, even in words that were dealt out at random."""

import numpy as np
from scipy import sparse

from tuitopic.api import Array, State
from tuitopic.core.context import StageContext
from tuitopic.core.records import NO_STRUCTURE, TopicSet
from tuitopic.fitting.inputs import Inputs

_MOST_TEXTS = 1500
_MOST_WORDS = 20  # of a text, the rarest. Any two long texts share many common ones
_SHUFFLES = 10
_MOST_SWAPS = 20
_BEYOND_CHANCE = 4  # standard deviations of the shuffles
_FIRM = 0.8  # a mean stability, at which the embeddings show a structure that the words do not

# Real texts have more than so many times the shared pairs of a shuffle. A whole answer mixes subjects, and has fewest.
_LEAST_IN_TEXTS = 1.2
_LEAST_IN_MENTIONS = 1.75


def judge_structure(topics: TopicSet, inputs: Inputs, context: StageContext) -> None:
    """Where the texts are too few or too short to tell, they get the benefit of the doubt."""
    stabilities = [topic.stability for topic in topics.shown if topic.stability is not None]
    if topics.has_codes or (stabilities and np.mean(stabilities) >= _FIRM):
        return
    # In the order of their hashes, which is random. Copies would pass for structure, and so would a phrase's words.
    counts = inputs.counts[np.unique(inputs.keys, return_index=True)[1][:_MOST_TEXTS]]
    pairs = context.cached(
        shared_pairs, counts[:, np.flatnonzero([" " not in term for term in inputs.vocabulary.terms])]
    )
    found, mean, spread = pairs["found"], pairs["by_chance"].mean(), pairs["by_chance"].std()
    least = _LEAST_IN_MENTIONS if topics.passages and not topics.by_words else _LEAST_IN_TEXTS
    if found <= mean + _BEYOND_CHANCE * spread and found + 2 * spread < least * mean:
        topics.has_structure = False
        context.warn(NO_STRUCTURE)


def shared_pairs(counts: sparse.csr_array) -> State:
    """How often two texts have the same two words: as they are, and with their words dealt out again."""
    texts, words = counts.nonzero()
    uses = np.bincount(words, minlength=counts.shape[1])
    rarest_first = np.lexsort((words, uses[words], texts))
    rarest_first = rarest_first[uses[words[rarest_first]] > 1]
    texts, words = texts[rarest_first].astype(np.int64), words[rarest_first]
    is_kept = np.arange(len(texts)) - np.searchsorted(texts, texts) < _MOST_WORDS
    texts, words, generator = texts[is_kept], words[is_kept], np.random.default_rng(0)
    idf = np.log((2 + counts.shape[0]) / (1 + np.bincount(words, minlength=counts.shape[1])))

    def count(dealt: Array) -> float:
        """Rare words count most."""
        present = sparse.csr_array((np.ones(len(dealt)), (texts, dealt)), counts.shape) > 0
        shared, squares = (sparse.triu((present * idf**power) @ present.T, k=1) for power in (2, 4))
        return float(np.sum(shared.data**2) - squares.sum())

    return {
        "found": count(words),
        "by_chance": np.array([count(_dealt(words, texts, generator)) for _ in range(_SHUFFLES)]),
    }


def _dealt(words: Array, texts: Array, generator: np.random.Generator) -> Array:
    """Each text gets as many different words as it had. One that it gets twice is swapped."""
    words = generator.permutation(words)
    for _ in range(_MOST_SWAPS):
        firsts = np.unique((texts << 32) + words, return_index=True)[1]
        twice = np.setdiff1d(np.arange(len(words)), firsts, assume_unique=True)[: len(firsts)]
        swapped = np.concatenate([twice, generator.permutation(firsts)[: len(twice)]])
        words[swapped] = words[np.roll(swapped, len(twice))]
    return words
