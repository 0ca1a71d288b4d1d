"""A column's cells as its distinct answers, so that each is read once however many rows there are."""

import re
from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tuitopic.api import Array, Row
from tuitopic.common.wording import listed
from tuitopic.core.cells import SET_ASIDE, answer_text, folded

_WHOLE = re.compile(r"(-?\d+)[.,]0{1,2}")


@dataclass(frozen=True)
class Cells:
    name: str
    answers: list[str]
    places: Array
    """For each row, its place among `answers`, or -1 if it is empty."""

    @cached_property
    def counts(self) -> dict[str, int]:
        counts = np.bincount(self.places + 1, minlength=len(self.answers) + 1)
        return dict(zip(self.answers, counts[1:].tolist(), strict=True))

    def spread(self, values: Iterable[Any], empty: Any = np.nan) -> Array:
        """From a value for each answer to one for each row."""
        return np.asarray(np.array([*values, empty])[self.places])

    def renamed(self, names: Mapping[str, str]) -> "Cells":
        """Answers that get the same name become one, and those that get "" become empty."""
        if not names:
            return self
        places = {"": -1}
        new = [places.setdefault(names.get(answer, answer), len(places) - 1) for answer in self.answers]
        return Cells(self.name, list(places)[1:], self.spread(new, -1))

    def recoded(self, recode: Mapping[str, object] | None) -> "Cells":
        names = new_names_of(recode)
        return self.renamed({answer: names[same_answer(answer)] for answer in self.matching(names)})

    def matching(self, values: Iterable[object]) -> list[str]:
        """The answers that the user means by these."""
        wanted = set(map(same_answer, values))
        return [answer for answer in self.answers if same_answer(answer) in wanted] if wanted else []


def same_answer(value: object) -> str:
    """Equal for "North" and " north", and for 1 and "1.0"."""
    text = folded(str(value))
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def new_names_of(recode: Mapping[str, object] | None) -> dict[str, str]:
    """By `same_answer`."""
    return {same_answer(old): str(new) for old, new in (recode or {}).items()}


def read_cells(rows: Iterable[Row], names: Iterable[str]) -> dict[str, Cells]:
    """In one pass over the rows, which takes seconds for a large run. A row that was set aside has only empty cells."""
    answers = {name: {"": -1} for name in names}
    places = {name: array("i") for name in answers}
    for row in rows if answers else ():
        cells = {} if SET_ASIDE in row else row
        for name, seen in answers.items():
            places[name].append(seen.setdefault(answer_text(cells.get(name)), len(seen) - 1))
    return {name: Cells(name, list(seen)[1:], np.array(places[name], np.int32)) for name, seen in answers.items()}


def commonest(counts: Mapping[str, int], most: int = 7) -> str:
    answers = [f'"{answer[:40]}"' for answer in sorted(counts, key=lambda answer: -counts[answer])[:most]]
    return listed(answers + ([f"{len(counts) - most:,} more"] if len(counts) > most else []))
