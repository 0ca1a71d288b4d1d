"""Each topic's share of a long document's words."""

import numpy as np

from tuitopic.api import Array
from tuitopic.core.records import TopicSet
from tuitopic.topics.fitted import FittedModel
from tuitopic.topics.outline import Outline
from tuitopic.topics.passage_scores import PassageScores


def word_shares(model: FittedModel, outline: Outline, theta: Array, text_topics: Array, is_judged: Array) -> Array:
    """Rows × topics. A passage's words all go to its topic, unless the model mixes topics, as LDA does."""
    scored, width = PassageScores(model.text_rows), theta.shape[1]
    words = model.spans["words"] if model.spans is not None and model.topic_set.passages else np.ones(len(text_topics))
    shares = np.zeros(theta.shape, dtype=np.float32)
    shares[scored.rows] = scored.shares(words, text_topics, width)
    if not (outline.fitted.signed or outline.fitted.clustered or outline.scores_are_confidence):
        # What a person or a rule has placed stays where it is.
        mixed = np.ix_(scored.rows[~is_judged[scored.rows]], np.array(outline.scored, dtype=np.int64))
        proportions = theta[mixed] / np.maximum(theta[mixed].sum(axis=1, keepdims=True), 1e-30)
        shares[mixed] = proportions * shares[mixed].sum(axis=1, keepdims=True)
    return shares


def note_shares(topics: TopicSet, shares: Array) -> None:
    """Give each topic its mean share over the scored rows, so that a list of topics needs no arrays."""
    for topic, total in zip(topics.topics, shares.sum(axis=0, dtype=np.float64).tolist(), strict=True):
        topic.word_share = round(total / max(topics.documents, 1), 6)
