"""Which rows are used, by `corpus.where` and `corpus.sample`, and which the model learns from."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tuitopic.api import Array, Context, InputError
from tuitopic.common.wording import counted, suggest
from tuitopic.core.cells import NA, answer_text, cell_number, folded
from tuitopic.corpus.text.dates import read_dates

_FEWEST = 3


def meets(column: str, cells: Sequence[str], condition: Any, day_first: bool | None, context: Context) -> Array:
    """For each cell, whether it meets a condition of `corpus.where`."""
    if not isinstance(condition, Mapping):
        return _is_one_of(column, cells, condition, context)
    kept = np.ones(len(cells), dtype=bool)
    if "not" in condition:
        kept &= ~_is_one_of(column, cells, condition["not"], context)
    if bounds := {test: condition[test] for test in ("min", "max") if test in condition}:
        kept &= _is_within(column, cells, bounds, day_first, context)
    return kept


def _comparable(value: Any) -> float | str:
    number = cell_number(value)
    return folded(answer_text(value)) if number is None else number


def _is_one_of(column: str, cells: Sequence[str], values: Any, context: Context) -> Array:
    counts = Counter(cells)
    forms = {cell: _comparable(cell) for cell in counts}
    wanted = {_comparable(value): value for value in (values if isinstance(values, list) else [values])}
    if "" in wanted and "na" not in wanted:
        forms |= {cell: "" for cell in forms if cell == NA}
    for form in wanted.keys() - forms.values():
        known = [cell[:40] for cell, _ in counts.most_common(200)]
        context.warn(
            f'corpus.where: no row has the value "{wanted[form]}" in the column '
            f'"{column}".{suggest(str(wanted[form]), known)}'
        )
    return np.array([forms[cell] in wanted for cell in cells], dtype=bool)


def _is_within(
    column: str, cells: Sequence[str], bounds: Mapping[str, Any], day_first: bool | None, context: Context
) -> Array:
    numeric = not any(isinstance(bound, str) for bound in bounds.values())
    if numeric:
        values, limits = np.array([cell_number(cell) for cell in cells], dtype=float), bounds
    else:
        values = read_dates(cells, day_first, context.warn)
        limits = day_bounds(column, bounds, "corpus.where")
    kept = ~np.isnan(values)
    if unread := [cell for cell, readable in zip(cells, kept, strict=True) if cell not in ("", NA) and not readable]:
        what = "number" if numeric else "date"
        problem = (
            f'corpus.where: "{column}" is not a {what} in {counted(len(unread), "row")}, such as "{unread[0][:40]}".'
        )
        if not kept.any():
            raise InputError(f'{problem} For numbers, write min = 18. For dates, write min = "2024-01-01".')
        context.warn(f"{problem} Those rows are filtered out.")
    for test, limit in limits.items():
        kept &= values >= limit if test == "min" else values <= limit
    return np.asarray(kept)


def day_bounds(column: str, bounds: Mapping[str, Any], key: str) -> dict[str, Any]:
    """ "2020" and "2020-03" bound by their first day from below, and by their last from above."""
    try:
        periods = {test: np.datetime64(str(bound)) for test, bound in bounds.items()}
    except ValueError:
        raise InputError(f'{key}: min and max for "{column}" must be numbers, or dates such as "2024-12-31".') from None
    return {test: _last_day(at) if test == "max" else at.astype("datetime64[D]") for test, at in periods.items()}


def _last_day(period: np.datetime64) -> Any:
    unit: Any = np.datetime_data(period.dtype)
    return (period + np.timedelta64(1, unit)).astype("datetime64[D]") - np.timedelta64(1, "D")


def random_mask(key: str, size: int | float | None, documents: int, seed: int) -> Array:
    """A mask for `corpus.train` or `corpus.sample`. Under one seed, a smaller draw is part of every larger one."""
    if size is None:
        return np.ones(documents, dtype=bool)
    count = size if isinstance(size, int) else math.floor(size * documents + 0.5)
    if not _FEWEST <= count <= documents:
        raise InputError(
            f"corpus.{key} = {size} asks for {count:,} documents, but {documents:,} have text. Ask for between "
            f"{_FEWEST} and {documents:,}."
        )
    return np.asarray(np.random.default_rng([seed, 1 if key == "train" else 2]).permutation(documents) < count)
