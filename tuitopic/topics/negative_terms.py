"""What a topic's negative terms are, and how far documents bear them out."""

from enum import Enum, auto

from tuitopic.common.wording import counted
from tuitopic.core.records import TOP_TERMS, TopicRecord, TopicSet

# A negative pole's documents, as a share of the positive pole's.
_EMPTY_BELOW, _WEAK_BELOW = 0.15, 0.5
_FEWEST_DOCUMENTS = 3
_TERMS_OF_A_WEAK_POLE = 3


class NegativeSide(Enum):
    POLE = auto()
    WEAK_POLE = auto()
    EMPTY_POLE = auto()
    CONTRAST = auto()
    """The terms of the nearest topic that this one lacks."""


def negative_side(topic: TopicRecord, topics: TopicSet) -> NegativeSide:
    if topic.nearest is not None:
        return NegativeSide.CONTRAST
    negative, positive = topic.negative.documents, topic.positive.documents
    # A model with a least weight has tested its terms already.
    if negative is None or positive is None or topics.min_weight:
        return NegativeSide.POLE
    if negative < max(_EMPTY_BELOW * positive, min(_FEWEST_DOCUMENTS, positive), 1):
        return NegativeSide.EMPTY_POLE
    return NegativeSide.WEAK_POLE if negative < _WEAK_BELOW * positive else NegativeSide.POLE


def supported_negative_terms(topic: TopicRecord, topics: TopicSet) -> list[str]:
    """Those that are worth showing. Exports have them all."""
    limits = {NegativeSide.EMPTY_POLE: 0, NegativeSide.WEAK_POLE: _TERMS_OF_A_WEAK_POLE}
    return topic.negative.terms[: limits.get(negative_side(topic, topics), TOP_TERMS)]


def negative_label(topic: TopicRecord, topics: TopicSet) -> str:
    """What to say before the negative terms. Empty for an ordinary pole."""
    documents = counted(topic.negative.documents or 0, "document")
    match negative_side(topic, topics):
        case NegativeSide.CONTRAST if topic.negative.terms:
            return f"unlike topic {topic.nearest}"
        case NegativeSide.EMPTY_POLE:
            return "empty pole"
        case NegativeSide.WEAK_POLE:
            return f"weak pole of {documents}"
    return ""


def negative_line(topic: TopicRecord, topics: TopicSet, most: int = TOP_TERMS) -> str:
    terms = ", ".join(supported_negative_terms(topic, topics)[:most])
    return ": ".join(filter(None, [negative_label(topic, topics), terms]))
