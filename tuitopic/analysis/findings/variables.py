"""The user's columns as the variables of a regression: groups, numbers or dates."""

import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import compress

import numpy as np

from tuitopic.api import Array, InputError
from tuitopic.common.wording import counted
from tuitopic.core.cells import cell_text, is_number, spelling_groups
from tuitopic.core.records import Question
from tuitopic.corpus.columns import find_column
from tuitopic.corpus.text.dates import read_date, read_dates
from tuitopic.corpus.text.scales import Scale, commonest, read_scale
from tuitopic.topics.results import Results

DAYS_IN_YEAR = 365.25
_TRIED_AS_DATES = 20
_FEWEST_IDS = 20
_NAMED_AS_ID = re.compile(r"(^|[\W_])(?i:id)$|[a-z]I[dD]$")


class Kind(Enum):
    GROUPS = auto()
    NUMBER = auto()
    DATE = auto()


@dataclass(frozen=True)
class Column:
    """Of the scored rows."""

    name: str
    answers: list[str]
    """Its distinct cells."""
    places: Array
    """For each row, its place among `answers`, or -1 if it is empty."""

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(self.answers, np.bincount(self.places + 1)[1:].tolist(), strict=True))

    def spread(self, values: Iterable[float]) -> Array:
        """From a value for each answer to one for each row, with NaN for an empty cell."""
        return np.asarray(np.array([*values, np.nan])[self.places])


@dataclass(frozen=True)
class Variable:
    name: str
    kind: Kind
    values: Array
    """For each scored row: a number, a date in years, or a place among `groups`. NaN where it is missing."""
    groups: tuple[str, ...] = ()
    scale: Scale | None = None
    notes: tuple[str, ...] = ()
    """How it was read, where the user could not be sure."""

    @property
    def is_yes_no(self) -> bool:
        """The second group is then the "yes", or the higher of two numbers."""
        return self.kind is Kind.GROUPS and len(self.groups) == 2 and self.scale is not None


def scored_rows(results: Results) -> Array:
    return np.flatnonzero(results.fitted.skips == 0)


def read_columns(results: Results, names: Iterable[str]) -> dict[str, Column]:
    """In one pass over the rows, which takes seconds for a large run."""
    answers = {name: {"": -1} for name in names}
    places = {name: array("i") for name in answers}
    for row in compress(results.fitted.rows, (results.fitted.skips == 0).tolist()) if answers else ():
        for name, seen in answers.items():
            places[name].append(seen.setdefault(cell_text(row.get(name)), len(seen) - 1))
    return {name: Column(name, list(seen)[1:], np.array(places[name], np.int64)) for name, seen in answers.items()}


def read_variable(results: Results, column: Column, order: Sequence[str] = ()) -> Variable:
    """As dates or numbers if it has those, and otherwise as groups."""
    if not order and (days := _days(results, column)) is not None:
        years = np.where(np.isnat(days), np.nan, 1970 + days.astype(np.int64) / DAYS_IN_YEAR)
        return Variable(column.name, Kind.DATE, years)
    counts = column.counts
    if (scale := read_scale(column.name, counts, order)) is None:
        return as_groups(column)
    values, notes = column.spread(scale.numbers.get(answer, np.nan) for answer in column.answers), []
    if others := {answer: count for answer, count in counts.items() if answer not in scale.numbers}:
        texts = counted(sum(others.values()), "text")
        notes.append(f'In "{column.name}", tuitopic treats {commonest(others, 3)} as missing ({texts}).')
    notes += [f'"{column.name}" {scale.note}.'] if scale.note else []
    levels = np.unique(values[~np.isnan(values)])
    if len(levels) == 2:
        spelling = {scale.numbers[answer]: answer for answer in sorted(scale.numbers, key=counts.__getitem__)}
        groups = tuple(spelling[level] if scale.steps else f"{level:.10g}" for level in levels.tolist())
        return Variable(column.name, Kind.GROUPS, (values - levels[0]) / np.ptp(levels), groups, scale, tuple(notes))
    if scale.steps:
        steps = ", ".join(f"{number} = {answer}" for number, answer in enumerate(scale.steps, 1))
        notes.append(f'"{column.name}" was read as equal steps: {steps}.')
    return Variable(column.name, Kind.NUMBER, values, (), scale, tuple(notes))


def as_groups(column: Column) -> Variable:
    """The largest first. Answers that differ only in letter case or spacing are one group."""
    groups = spelling_groups(column.counts)
    places = {answer: place for place, answers in enumerate(groups) for answer in answers}
    names = tuple(answers[0] for answers in groups)
    return Variable(column.name, Kind.GROUPS, column.spread(map(places.__getitem__, column.answers)), names)


def _days(results: Results, column: Column) -> Array | None:
    if column.name == results.record.corpus.roles.get("date") and results.fitted.dates is not None:
        return np.asarray(results.fitted.dates[scored_rows(results)])
    # A bare number could be a year or a spreadsheet's day, but is far more often just a number.
    tried = [
        not (is_number(answer) and len(re.findall(r"\d+", answer)) < 3 and "-" not in answer[4:])
        and re.search(r"\d{4}(?!/\d\d$)|\d+[-./ ]\w+[-./ ]\d", answer) is not None
        and bool(read_date(answer, False) or read_date(answer, True))
        for answer in column.answers[:_TRIED_AS_DATES]
    ]
    if not tried or np.mean(tried) < 0.8:
        return None
    days = read_dates(column.answers, results.record.settings.corpus.day_first)
    return np.asarray(np.append(days, np.datetime64("NaT"))[column.places])


def require_no_id(results: Results, variable: Variable, flag: str) -> None:
    values = variable.values[~np.isnan(variable.values)]
    distinct, name = len(np.unique(values)), variable.name
    is_id = distinct > max(_FEWEST_IDS, len(values) / 2)
    if variable.kind is Kind.NUMBER:
        is_named_so = name == results.record.corpus.roles.get("id") or _NAMED_AS_ID.search(name)
        is_row_number = distinct == len(values) and (values % 1 == 0).all() and np.ptp(values) < 2 * len(values)
        if is_named_so and not is_id:
            raise InputError(
                f'"{name}" looks like an id, so it makes no sense as a number. To compare its values as groups, use '
                f'--by "{name}" --groups. To allow for texts that share one, use --cluster.'
            )
        is_id = is_id and bool(is_named_so or is_row_number)
    if is_id and variable.kind is not Kind.DATE:
        raise InputError(
            f'"{name}" looks like an id: it has {distinct:,} different values in {counted(len(values), "text")}. '
            f"For {flag}, choose a column whose values many texts share."
        )


def checked(results: Results, question: Question, outcome_flag: str = "--outcome") -> Question:
    """With each column spelled as the corpus has it."""
    corpus = results.record.corpus
    if bool(question.by) == bool(question.outcome):
        others = ", ".join(name for name in corpus.columns if name not in corpus.text_columns)
        raise InputError(
            "Name one column. Use --by to see how the topics differ across it, or --outcome to see how it goes "
            + (f"with each topic. This run has: {others}." if others else "with each topic. This run has only texts.")
        )
    if question.groups and (question.outcome or question.order):
        raise InputError("--groups only works with --by. It cannot be combined with --outcome or --order.")

    def spelled(name: str, flag: str) -> str:
        if name and (name := find_column(name, corpus.columns, flag)) in corpus.text_columns:
            raise InputError(f'{flag}: "{name}" holds the texts themselves. Choose another column.')
        return name

    flags = {"by": "--by", "outcome": outcome_flag, "cluster": "--cluster", "weight": "--weight"}
    keys = {key: spelled(getattr(question, key), flag) for key, flag in flags.items()}
    controls = list(dict.fromkeys(spelled(name, "--control") for name in question.controls if name))
    question = question.model_copy(update=keys | {"controls": controls})
    if question.column in (*controls, question.cluster):
        flag = "--control" if question.column in controls else "--cluster"
        raise InputError(f'"{question.column}" is the column that you ask about, so it cannot be the {flag} too.')
    return question


def require_rating(variable: Variable, column: Column) -> None:
    if variable.kind is Kind.DATE:
        raise InputError(f'"{column.name}" has dates. To see what is rising, use --by "{column.name}".')
    if variable.kind is Kind.GROUPS and not variable.is_yes_no and len(variable.groups) > 1:
        raise InputError(
            f'"{column.name}" is not a number, a rating or a yes/no column: it has {commonest(column.counts)}. If '
            'these have an order, list them from lowest to highest, as in --order "low,middle,high". To compare them '
            "as groups, use --by."
        )
