"""Checks a question against the corpus's columns, before anything is estimated."""

from tuitopic.api import InputError
from tuitopic.core.records import Question
from tuitopic.corpus.columns.table import Columns


def checked(columns: Columns, question: Question, outcome_flag: str = "--outcome") -> Question:
    """With each column spelled as the corpus has it."""
    if bool(question.by) == bool(question.outcome):
        others = ", ".join(columns.names)
        raise InputError(
            "Name one column. Use --by to see how the topics differ across it, or --outcome to see how it goes "
            + (f"with each topic. This run has: {others}." if others else "with each topic. This run has only texts.")
        )
    if question.groups and (question.outcome or question.order):
        raise InputError("--groups only works with --by. It cannot be combined with --outcome or --order.")
    flags = {"by": "--by", "outcome": outcome_flag, "cluster": "--cluster", "weight": "--weight"}
    keys = {key: columns.find(name, flag) for key, flag in flags.items() if (name := getattr(question, key))}
    controls = list(dict.fromkeys(columns.find(name, "--control") for name in question.controls if name))
    where = {columns.find(name, "--where"): condition for name, condition in question.where.items()}
    question = question.model_copy(update={**keys, "controls": controls, "where": where})
    if question.column in (*controls, question.cluster):
        flag = "--control" if question.column in controls else "--cluster"
        raise InputError(f'"{question.column}" is the column that you ask about, so it cannot be the {flag} too.')
    return question
