"""Conditions on rows, in the form of `corpus.where`: from what the user types, and into words."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from tuitopic.api import InputError
from tuitopic.common.wording import listed
from tuitopic.core.cells import comma_separated
from tuitopic.settings.keys import check_conditions

_TYPED = re.compile(r"(.+?)(>=|<=|!=|=)(.*)", re.DOTALL)
_TESTS = {"!=": "not", ">=": "min", "<=": "max"}
_WORDS = {"": "is", "not": "is not", "min": "is at least", "max": "is at most"}


def conditions_of(where: Mapping[str, Any] | Iterable[str] | None) -> dict[str, Any]:
    """From a table, or from texts such as "region=North,South" and "age>=18"."""
    if isinstance(where, Mapping):
        try:
            return check_conditions(dict(where))
        except ValueError as error:
            raise InputError(f"where: {error}") from None
    tests: dict[str, dict[str, Any]] = {}
    for typed in [where] if isinstance(where, str) else where or ():
        if not (found := _TYPED.fullmatch(typed)):
            raise InputError(f'"{typed}" is not a condition. Write one such as region=North,South or age>=18.')
        column, test, text = found[1].strip(), _TESTS.get(found[2], ""), found[3].strip()
        own = tests.setdefault(column, {})
        if test in own or (own and "" in (test, *own)):
            raise InputError(f'There are two conditions on "{column}". List its values in one, as in {column}=a,b.')
        own[test] = text if test in ("min", "max") else comma_separated(text) or [""]
    return {column: own.get("", own) for column, own in tests.items()}


def conditions_text(where: Mapping[str, Any]) -> str:
    """As in: region is “North” and age is at least 18."""
    clauses = []
    for column, condition in where.items():
        for test, value in (condition if isinstance(condition, Mapping) else {"": condition}).items():
            values = value if isinstance(value, list) else [value]
            spelled = (str(each) if test in ("min", "max") else f"“{each}”" for each in values)
            clauses.append(f"{column} {_WORDS[test]} {' or '.join(spelled)}")
    return listed(clauses)
