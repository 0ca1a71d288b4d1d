"""The naming stage: gives each topic the name that it has until the user types one."""

from tuitopic.core.records import TopicRecord, TopicSet

_NAMING_TERMS = 3


def name_from_terms(topic: TopicRecord) -> str:
    return ", ".join(topic.positive.terms[:_NAMING_TERMS]) or f"topic {topic.id}"


def name_topics(topic_set: TopicSet) -> None:
    for topic in topic_set.topics:
        topic.name = name_from_terms(topic)
