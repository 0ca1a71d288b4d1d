"""The answers to all of a report's questions, and the strongest findings among them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tuitopic.analysis.estimates.quality import code_qualities
from tuitopic.analysis.findings.answer import Answer, Answers, find_effects, without_repeats
from tuitopic.analysis.findings.asking import checked
from tuitopic.analysis.findings.effect import Effect, corrected
from tuitopic.analysis.findings.suggestions import usual_questions
from tuitopic.api import InputError
from tuitopic.core.records import Question
from tuitopic.topics.results import Results
from tuitopic.topics.tree import topic_tree


def latest_answers(results: Results, questions: Sequence[Question] = ()) -> Answers:
    """To these questions, or else to the one that was asked last, or else to the first of the usual ones."""
    if not (questions := questions or (results.notes.asked.questions or usual_questions(results))[:1]):
        raise InputError("The effects table needs a question. Name a column with --by or --outcome.")
    return Answers([find_effects(results, question) for question in questions])


@dataclass(frozen=True)
class Findings:
    answers: list[Answer]
    refusals: list[tuple[Question, str]]
    """The questions that could not be answered, and why."""
    unreported: int = 0
    """Further questions that the user has put to the run, such as the same with other controls."""
    shaky: frozenset[int] = frozenset()
    unmeasured: frozenset[int] = frozenset()
    """The codes whose texts no random sample has shown to be about what their names say."""

    def doubt(self, answer: Answer, effect: Effect) -> str:
        """Why no headline may rest on it, if there is a reason. A corrected share is true whatever the model does."""
        if answer.wording.sample.is_corrected(effect.topic):
            return ""
        if effect.topic in self.unmeasured:
            return "This rests on the model's draft of the code."
        return "This theme is shaky." if effect.topic in self.shaky else ""

    def strongest(self, most: int) -> list[tuple[Answer, Effect]]:
        """From each answer in turn, and so that one topic does not take all the places.

        Each is beyond chance also when the tests of all the questions are counted together.
        """
        tested = [effect for answer in self.answers for effect in answer.tested]
        kept = {id(effect) for effect, jointly in zip(tested, corrected(tested), strict=True) if jointly.is_finding}
        stated = [
            (answer, effect)
            for answer in self.answers
            for effect in answer.findings
            if id(effect) in kept and not self.doubt(answer, effect)
        ]
        kept = set(map(id, without_repeats(stated)))
        queues = [(answer, [effect for effect in answer.findings if id(effect) in kept]) for answer in self.answers]
        chosen: list[tuple[Answer, Effect]] = []
        while len(chosen) < most and any(queue for _, queue in queues):
            for answer, queue in (each for each in queues if each[1]):
                uses = Counter(effect.topic for _, effect in chosen)
                most_uses = 0 if any(earlier is answer for earlier, _ in chosen) else 1
                effect = next((effect for effect in queue[:3] if uses[effect.topic] <= most_uses), queue[0])
                queue.remove(effect)
                chosen.append((answer, effect))
        order = [id(answer) for answer in self.answers]
        return sorted(chosen[:most], key=lambda each: order.index(id(each[0])))


def _unmeasured(results: Results) -> frozenset[int]:
    """In a run of themes, only those that a sample has shown to be poorly coded."""
    qualities = code_qualities(results)
    if results.fitted.topic_set.has_codes:
        is_all_coded = results.edited.placement.is_free.sum() == 0
        fair = {each.topic for each in qualities if each.is_fair} | set(results.outline.shown if is_all_coded else ())
    else:
        fair = set(results.outline.shown) - {each.topic for each in qualities if each.is_judged and not each.is_fair}
    nodes = topic_tree(results.topic_set)
    return frozenset(node.topic.id for node in nodes if any(leaf.id not in fair for leaf in node.leaves))


def answer_all(results: Results) -> Findings:
    """Of several questions about one column and the same rows, the first is answered.

    Outcomes come first, and answers with no finding last.
    """
    asked = results.notes.asked
    shaky = frozenset(topic.id for topic in results.topic_set.topics if results.topic_set.is_shaky(topic.id))
    findings, answered = Findings([], [], asked.replaced, shaky, _unmeasured(results)), []
    for question in (*asked.questions, *usual_questions(results)):
        try:
            question = checked(results.columns, question)
            if (about := (question.column, question.where)) not in answered:
                answered.append(about)
                findings.answers.append(find_effects(results, question))
        except InputError as error:
            findings.refusals.append((question, str(error)))
    findings.answers.sort(key=lambda answer: (not answer.findings, not answer.question.outcome))
    return findings
