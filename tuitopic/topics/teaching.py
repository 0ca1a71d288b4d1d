"""Sets the learner its task on a run: the model's draft, what people decided, and what each topic is said to be."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from tuitopic.api import Array, State
from tuitopic.coding.coded import Coded
from tuitopic.coding.learner import Lessons, Task, teach
from tuitopic.coding.rules import word_rules
from tuitopic.coding.wording import describe
from tuitopic.core.records import Code, CoderTrial
from tuitopic.topics.labelled import Labelled
from tuitopic.topics.outline import Offer
from tuitopic.topics.placement import NewTexts
from tuitopic.topics.results import Results


@dataclass(frozen=True)
class Taught:
    state: State
    coded: Coded
    examples: int
    """The rows that people had coded."""
    trial: CoderTrial | None = None
    labelled: list[int] = field(default_factory=list)
    """The rows that have a language model's codes."""


def taught(results: Results, texts: NewTexts) -> Taught:
    """`texts` are the run's own. Model-labelled rows count only while their coder beats the learner without them."""
    fitted, outline, lessons, vectors = results.fitted.topic_set, results.outline, lessons_of(results), texts.vectors
    draft = results.by_model.edited.placement.as_draft(fitted.scores_are_confidence, bool(fitted.passages))
    codes, wording = {topic: code_of(results, topic) for topic in outline.holding}, None
    if texts.embed and vectors.embeddings is not None and (fitted.has_codes or outline.definitions):
        stored = results.fitted.wording
        wording = describe(codes, texts.embed, vectors, stored["letter_idf"] if stored else vectors.letter_idf())
    # A split's own rule has divided the coded rows. That is good enough to learn from, though not to measure by.
    for part, parent in sorted(outline.parents.items()):
        lessons.was_asked[:, part] |= lessons.was_asked[:, parent]
    redefined = outline.definitions.keys() if wording else set()
    has_several = results.record.cutting is not None or bool(lessons.has_code.sum(axis=1).max(initial=0) > 1)
    task = Task(
        topics=outline.holding,
        unscored=sorted((outline.by_hand.keys() | redefined) & set(outline.holding)),
        gathered=sorted((outline.created - outline.by_hand.keys() - redefined) & set(outline.holding)),
        rules=word_rules(codes),
        allows_several=has_several and results.record.settings.allows_several_topics,
        by_words=fitted.by_words,
        is_learned=results.has_learned,
    )
    state, coded = teach(task, draft, vectors, lessons, wording)
    if outline.labelling is None:
        return Taught(state, coded, len(lessons.rows))
    labelled = Labelled(outline.labelling, outline, task)
    if not (trial := labelled.trial(sample_of(results), coded)).is_passed:
        return Taught(state, coded, len(lessons.rows), trial)
    state, coded = teach(task, draft, vectors, labelled.added_to(lessons), wording)
    rows = labelled.rows_besides(lessons)
    return Taught(state, labelled.laid_over(coded, rows), len(lessons.rows), trial, rows.tolist())


def lessons_of(results: Results, rows: Array | None = None, offers: Mapping[int, Offer] | None = None) -> Lessons:
    """By default of all the judged rows, as they stand."""
    outline, coding = results.outline, results.coding
    rows = np.flatnonzero(results.edited.placement.is_judged) if rows is None else rows
    own = [(offers or outline.offered).get(row, Offer(outline.fitted_count)) for row in rows.tolist()]
    was_asked = np.array(list(map(cache(outline.was_asked), own)), dtype=bool).reshape(len(rows), coding.shape[1])
    return Lessons(rows, coding[rows].toarray() > 0, was_asked)


def sample_of(results: Results) -> Lessons:
    """The rows that were drawn at random, with what their coders were asked then."""
    sampled = results.outline.sampled
    return lessons_of(results, np.array(sorted(sampled), dtype=np.int64), sampled)


def code_of(results: Results, topic: int) -> Code:
    """What the codebook says of all that was merged into it, with any definition that the user has given since."""
    outline, records = results.outline, results.fitted.topic_set.topics
    own = [code for part in outline.parts(topic) if part < len(records) and (code := records[part].code)]
    definition = outline.definitions.get(topic)
    if not own:
        about = results.topic(topic)
        return Code(name=about.name, description=", ".join(about.terms) if definition is None else definition)
    described = "; ".join(filter(None, [own[0].description, *(f"{code.name}: {code.description}" for code in own[1:])]))
    return Code(
        name=own[0].name,
        description=described if definition is None else definition,
        examples=[example for code in own for example in code.examples],
        words=[word for code in own for word in code.words],
        is_catch_all=all(code.is_catch_all for code in own),
        takes_non_answers=any(code.takes_non_answers for code in own),
    )
