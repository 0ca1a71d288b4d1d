"""The answers to all of a report's questions, and the strongest findings among them."""

from collections import Counter
from dataclasses import dataclass

from tuitopic.analysis.findings.answer import Answer, find_effects
from tuitopic.analysis.findings.effect import Effect, corrected
from tuitopic.analysis.findings.suggestions import usual_questions
from tuitopic.analysis.findings.variables import checked, read_columns
from tuitopic.api import InputError
from tuitopic.core.records import Question
from tuitopic.topics.results import Results


def latest_answer(results: Results) -> Answer:
    """To the question that was asked last, or else to the first of the usual ones."""
    if not (questions := results.notes.asked.questions or usual_questions(results)):
        raise InputError("The effects table needs a question. Name a column with --by or --outcome.")
    return find_effects(results, questions[0])


@dataclass(frozen=True)
class Findings:
    answers: list[Answer]
    refusals: list[tuple[Question, str]]
    """The questions that could not be answered, and why."""
    unreported: int = 0
    """Further questions that the user has put to the run, such as the same with other controls."""

    def strongest(self, most: int) -> list[tuple[Answer, Effect]]:
        """From each answer in turn, and so that one topic does not take all the places.

        Each is beyond chance also when the tests of all the questions are counted together.
        """
        tested = [effect for answer in self.answers for effect in answer.tested]
        kept = {id(effect) for effect, jointly in zip(tested, corrected(tested), strict=True) if jointly.is_finding}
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


def answer_all(results: Results) -> Findings:
    """Of several questions about one column, the first is answered.

    Outcomes come first, and answers with no finding last.
    """
    asked = results.notes.asked
    distinct: dict[str, Question] = {}
    for question in (checked(results, question) for question in (*asked.questions, *usual_questions(results))):
        distinct.setdefault(question.column, question)
    findings = Findings([], [], asked.replaced)
    columns = read_columns(results, (name for question in distinct.values() for name in question.columns))
    for question in distinct.values():
        try:
            findings.answers.append(find_effects(results, question, columns))
        except InputError as error:
            findings.refusals.append((question, str(error)))
    findings.answers.sort(key=lambda answer: (not answer.findings, not answer.question.outcome))
    return findings
