"""Names against their texts, with the real encoder."""

import pytest

from tuitopic import TopicModel
from tuitopic.fitting.naming import naming_task

FRAMES = ["On the trip, {}.", "I think {} on our trip.", "Last week {}.", "{}!", "As usual on a trip, {}.", "Well, {}."]
SUBJECTS = {
    "waiter": ["the waiter was rude", "the waiter ignored us", "our waiter was unfriendly", "the waiter Henry shouted"],
    "parking": ["parking was easy", "we found parking nearby", "the parking is free", "there is plenty of parking"],
    "goal": ["the striker scored a goal", "a late goal won the match", "the keeper saved a goal", "a goal by Arsenal"],
}
TEXTS = [frame.format(text) for own in SUBJECTS.values() for text in own for frame in FRAMES]


@pytest.fixture(scope="module")
def model():
    return TopicModel(topics=3, corpus={"unit": "text"}).fit(TEXTS)


@pytest.mark.parametrize(
    ("subject", "name", "fault"),
    [
        ("waiter", "Rude waiter", ""),
        ("waiter", "Restaurant staff", ""),
        ("goal", "Football", ""),
        ("waiter", "Excellent waiter", "stance of “excellent”"),
        ("parking", "Terrible parking", "stance of “terrible”"),
        ("parking", "No parking", "no negation"),
        ("goal", "Arsenal goals", "do not mention “arsenal”"),
        ("waiter", "Parking", "does not tell"),
        ("waiter", "The trip", "does not tell"),
    ],
)
def test_a_name_must_be_true_of_most_texts_and_tell_them_from_others(model, subject, name, fault):
    run = model.run_
    task = naming_task(run.results, [0, 1, 2], run._scorer(None).encoder().embed)
    (topic,) = [topic.id for topic in run.topics if subject in topic.terms[0]]
    found = task.check(topic, name)
    assert (fault in found, bool(found)) == (True, bool(fault))


@pytest.mark.slow
def test_the_local_model_gives_names_that_pass_and_phrases_serve_without_it(model):
    phrases = [topic.name for topic in model.topics_]
    small = "HuggingFaceTB/SmolLM2-135M-Instruct"
    topics = TopicModel(topics=3, corpus={"unit": "text"}, naming={"name": "local", "model": small}).fit(TEXTS).topics_
    words = {"waiter": ("waiter",), "parking": ("park",), "goal": ("goal", "football", "soccer")}
    for topic in topics:
        (subject,) = [each for each in SUBJECTS if each in topic.terms[0]]
        assert any(word in topic.name.lower() for word in words[subject])
        assert topic.summary.startswith("Mentions of")
    with pytest.warns(UserWarning, match="could not be downloaded"):
        without = TopicModel(topics=3, corpus={"unit": "text"}, naming={"name": "local", "model": "./no/such"}).fit(
            TEXTS
        )
    assert [topic.name for topic in without.topics_] == phrases
