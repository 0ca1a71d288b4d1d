"""A column as it is understood: what every table, test, trend and report reads."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from tuitopic.api import Array, InputError
from tuitopic.common.wording import counted, listed, shortened
from tuitopic.core.conditions import conditions_text
from tuitopic.core.wording_vectors import membership
from tuitopic.corpus.columns.cells import commonest
from tuitopic.settings.columns import ColumnKeys

_LONGEST_NAME, _LONGEST_WORDING = 4, 100  # words, and characters
_OWN_NUMBER = re.compile(r"^-?\d+ ?[-–:=.)] ?(?=[^\W\d])")


@dataclass(frozen=True)
class Column:
    name: str
    keys: ColumnKeys
    """All that is understood of it, whether the user said so, the file did, or its values show it."""
    groups: list[str]
    """What its rows are counted by: its groups or options, the steps of a scale, or the bands of a number."""
    places: Array
    """For each row, its place among `groups`, or -1 if it has no value. With `ticks`, its row of those."""
    numbers: Array | None = None
    """For each row, its number or its step on a scale, or NaN. A date is a number of days since 1970."""
    ticks: Array | None = None
    """For choices: each combination that occurs × `groups`."""
    unit: str = ""
    left_out: Mapping[str, int] = field(default_factory=dict)
    """The answers that count as missing, with their rows."""
    doubts: tuple[str, ...] = ()
    """What the user should check, each with its fix."""
    problem: str = ""
    """Why it cannot be used as it is."""
    has_unknown_labels: bool = False
    """Whether its numbers have words beside them that are of no scale we know."""

    @property
    def kind(self) -> str:
        return str(self.keys.kind)

    @property
    def is_question(self) -> bool:
        """Whether it has a question's wording, or is named with one."""
        wording = self.keys.wording or self.name
        return "?" in wording or len(wording.split()) > _LONGEST_NAME

    @property
    def title(self) -> str:
        """As a sentence calls it."""
        wording = " ".join((self.keys.wording or self.name).split())
        return f"“{shortened(wording, _LONGEST_WORDING)}”" if self.keys.wording or self.is_question else self.name

    @property
    def first_step(self) -> float:
        """The number of the first answer in its order."""
        return self.keys.range[0] if self.keys.range else 1

    @property
    def ends(self) -> tuple[float, float] | None:
        """Of a whole scale, which may go beyond anybody's answer."""
        if self.keys.order:
            return self.first_step, self.first_step + len(self.keys.order) - 1
        return (self.keys.range[0], self.keys.range[1]) if self.keys.range else None

    @property
    def is_turned(self) -> bool:
        """Whether its order runs against the numbers that its answers have, as where 1 is "Very satisfied"."""
        own = [int(found[0]) for step in self.keys.order or () if (found := re.search(r"\d+", str(step)))]
        return self.kind == "scale" and len(own) == len(self.keys.order or ()) > 1 and own == sorted(own, reverse=True)

    def name_of(self, number: float) -> str:
        if self.kind != "scale" or not self.keys.order:
            return f"{number:,.10g}"
        step = str(self.keys.order[int(number - self.first_step)])
        return step if step.isdigit() else f"“{_OWN_NUMBER.sub('', step)}”"

    @property
    def notes(self) -> list[str]:
        """How it was read, for whoever reads an estimate that rests on it. They quote no single row."""
        notes = []
        if missing := [f"“{value}”" for value in self.keys.missing or ()]:
            notes.append(f'In "{self.name}", {listed(missing)} stood for no answer.')
        if self.kind == "scale" and self.keys.order and not self.is_yes_no:
            steps = (f"{self.first_step + place:g} = “{step}”" for place, step in enumerate(self.keys.order))
            notes.append(f'"{self.name}" was read as equal steps: {", ".join(steps)}.')
        if self.keys.where:
            notes.append(f'"{self.name}" counts only where {conditions_text(self.keys.where)}.')
        return notes

    @property
    def named_doubts(self) -> list[str]:
        return [f'Check "{self.name}" under [columns]. {doubt}' for doubt in self.doubts]

    @property
    def checks(self) -> list[str]:
        """For the analyst alone, as they may quote a cell."""
        rows = counted(sum(self.left_out.values()), "row")
        left_out = f'In "{self.name}", tuitopic treats {commonest(self.left_out, 3)} as missing ({rows}).'
        return [*([left_out] if self.left_out else []), *self.named_doubts]

    def checked(self) -> "Column":
        if self.problem:
            raise InputError(f'The column "{self.name}" cannot be used. {self.problem}')
        return self

    @property
    def has_value(self) -> Array:
        return np.asarray(self.places >= 0)

    @property
    def is_ordered(self) -> bool:
        return self.numbers is not None or (self.ticks is None and bool(self.keys.order or self.kind == "choices"))

    @property
    def is_yes_no(self) -> bool:
        """The second group is then the yes, the tick, or the higher of two steps."""
        return len(self.groups) == 2 and self.is_ordered and not self.keys.bands

    @property
    def is_grouped(self) -> bool:
        """Whether it is compared group by group, and not along a line."""
        return self.kind != "date" and (self.numbers is None or self.is_yes_no or bool(self.keys.bands))

    @property
    def values(self) -> Array:
        """Its numbers or, if it has none, its places."""
        return self.places.astype(float) if self.numbers is None else self.numbers

    @property
    def as_outcome(self) -> Array:
        """Its numbers, or 0 and 1 for a yes/no column."""
        return self.places.astype(float) if self.is_yes_no else self.values

    @property
    def days(self) -> Array:
        return np.where(self.has_value, np.nan_to_num(self.values).astype("datetime64[D]"), np.datetime64("NaT"))

    @property
    def members(self) -> sparse.csr_array:
        """Groups × rows. With choices, a row is in each group that it ticked."""
        if self.ticks is None:
            return membership(self.places, len(self.groups))
        return sparse.csr_array(sparse.csr_array(self.ticks.T, dtype=float) @ membership(self.places, len(self.ticks)))

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(self.groups, np.diff(self.members.indptr).tolist(), strict=True))

    def only(self, rows: Array) -> "Column":
        return replace(self, places=self.places[rows], numbers=None if self.numbers is None else self.numbers[rows])

    def missing_in(self, is_missing: Array) -> "Column":
        numbers = None if self.numbers is None else np.where(is_missing, np.nan, self.numbers)
        return replace(self, places=np.where(is_missing, -1, self.places), numbers=numbers)

    def options(self) -> list["Column"]:
        """Choices as a yes/no column for each option."""
        assert self.ticks is not None
        return [
            replace(self, groups=[f"not {option}", option], places=np.append(ticked, -1)[self.places], ticks=None)
            for option, ticked in zip(self.groups, self.ticks.T.astype(np.int64), strict=True)
        ]
