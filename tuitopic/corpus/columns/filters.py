"""Which rows meet a question's or a column's `where`. Unlike `corpus.where`, it goes by the typed columns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from tuitopic.api import Array, InputError
from tuitopic.common.wording import suggest
from tuitopic.core.cells import cell_number
from tuitopic.corpus.columns.cells import commonest, same_answer
from tuitopic.corpus.columns.column import Column
from tuitopic.corpus.row_filters import day_bounds


def meets(column: Column, condition: Any, key: str) -> Array:
    """For each row. `key` is the flag or setting that the condition came from."""
    kept = np.ones(len(column.places), bool)
    if column.is_turned and (ends := column.ends):  # the user means the numbers that the file has
        order = list(reversed(column.keys.order or ()))
        column = replace(column, keys=column.keys.but(order=order), numbers=sum(ends) - column.values)
    for test, value in (condition if isinstance(condition, Mapping) else {"": condition}).items():
        if test in ("min", "max"):
            bound = _bound(column, test, value, key)
            kept &= column.values >= bound if test == "min" else column.values <= bound
        else:
            kept &= _is_one_of(column, value if isinstance(value, list) else [value], key) ^ (test == "not")
    return kept


def _is_one_of(column: Column, values: Sequence[object], key: str) -> Array:
    """An empty value stands for a missing one."""
    places = {same_answer(group): place for place, group in enumerate(column.groups)}
    found = np.zeros(len(column.places), bool)
    for value in values:
        if same_answer(value) in places:
            found[column.members[[places[same_answer(value)]]].indices] = True
        elif value == "":
            found |= ~column.has_value
        elif column.numbers is not None:
            low, high = (_bound(column, test, value, key) for test in ("min", "max"))
            found |= (low <= column.numbers) & (column.numbers <= high)
        else:
            raise InputError(
                f'{key}: no row has "{value}" in "{column.name}".{suggest(str(value), column.groups[:200])} '
                f"Its values are {commonest(column.counts)}."
            )
    return found


def _bound(column: Column, test: str, value: object, key: str) -> float:
    if column.kind == "date":
        return float(day_bounds(column.name, {test: value}, key)[test].astype(np.int64))
    steps = [same_answer(step) for step in column.keys.order or ()]
    if column.numbers is not None and same_answer(value) in steps:
        return steps.index(same_answer(value)) + column.first_step
    if column.numbers is None or (number := cell_number(value)) is None:
        raise InputError(
            f'{key}: "{column.name}" cannot be compared with "{value}". A bound needs a column of numbers or dates, '
            "or a scale."
        )
    return number
