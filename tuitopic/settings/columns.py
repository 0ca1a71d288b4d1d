"""What the user says of the columns: `[columns]`, `corpus.weight` and `corpus.cluster`. No fit depends on it."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import field_validator

from tuitopic.api import Options, option
from tuitopic.settings.keys import check_conditions
from tuitopic.settings.layers import Layer, Merged
from tuitopic.settings.options import check_table

Kind = Literal["groups", "choices", "scale", "number", "date", "ignore"]
KeyPath = tuple[str | int, ...]
"""Such as ("encoder", "model"), or ("model", 0, "topics") for the first [[model]]."""
Value = str | int | float


class ColumnKeys(Options):
    kind: Kind | None = option(None, "What the column holds. choices are tick boxes. Default: told from its values.")
    wording: str | None = option(None, "The question as it was asked, for findings to quote.")
    order: list[Value] | None = option(
        None, "A scale's answers from lowest to highest, also those that nobody chose. Or the order to show groups in."
    )
    range: list[int | float] | None = option(
        None, "The lowest and highest possible number, as [1, 5]. Any other counts as missing."
    )
    best: Literal["high", "low", "unknown"] | None = option(
        None, 'Which end of a scale is the good one. With "unknown", it gives no tone unasked.'
    )
    missing: list[Value] | None = option(None, 'Values that stand for no answer, such as [99, "Refused"].')
    recode: dict[str, Value] | None = option(
        None, 'Values to rename or join, such as {m = "Male", 1 = "North"}. The other keys use the new values.'
    )
    bands: list[int | float] | None = option(
        None, "Compare a number in bands, of which each of these starts a new one, as in [30, 50, 65]."
    )
    separator: str | None = option(None, "What stands between the choices in one cell.")
    columns: list[str] | None = option(None, "For choices that have a column each: those columns.")
    decimal: Literal[".", ","] | None = option(None, "The decimal mark. Default: told from the numbers.")
    day_first: bool | None = option(None, "True if 01/02/2024 means 1 February.")
    where: dict[str, Any] | None = option(
        None, 'Count it only in the rows that match, such as {has_car = "Yes"}. It is missing in the others.'
    )

    @field_validator("range")
    @classmethod
    def _two_ends(cls, ends: list[float] | None) -> list[float] | None:
        if ends is not None and not (len(ends) == 2 and ends[0] < ends[1]):
            raise ValueError("give the lowest number and then the highest, as in [1, 5].")
        return ends

    @field_validator("separator")
    @classmethod
    def _not_empty(cls, separator: str | None) -> str | None:
        if separator == "":
            raise ValueError('it is empty. Give one such as ";", or leave the key out.')
        return separator

    @field_validator("where")
    @classmethod
    def _conditions(cls, where: dict[str, Any] | None) -> dict[str, Any] | None:
        return where and check_conditions(where)

    @property
    def table(self) -> dict[str, Any]:
        """As the project file has it."""
        return self.model_dump(exclude_none=True)

    def but(self, **keys: Any) -> "ColumnKeys":
        return self.model_copy(update=keys)


class DesignKeys(Options):
    """Those of `[corpus]`."""

    weight: str | None = None
    cluster: str | None = None


def check_columns(layers: Sequence[Layer]) -> dict[str, dict[str, Any]]:
    """By column, the keys that are given. Of the layers, the last wins."""
    tables, checked = [layer.table("columns") for layer in layers], {}
    for name in dict.fromkeys(name for table in tables for name in table.values):
        own = [table.table(name) for table in tables]
        with (merged := Merged(*own, home=own[0])).located():
            checked[name] = ColumnKeys(**check_table(merged.values, ColumnKeys)).table
    return checked


@dataclass(frozen=True)
class Description:
    columns: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    weight: str | None = None
    cluster: str | None = None
    """For both, None leaves it to the columns' names and values, and "" says that there is none."""

    @classmethod
    def in_file(cls, file: Layer) -> "Description":
        corpus = file.table("corpus")
        with Merged(corpus, home=corpus).located():
            design = check_table({key: corpus.values.get(key) for key in DesignKeys.model_fields}, DesignKeys)
        return cls(check_columns([file]), **design)

    @property
    def by_key(self) -> dict[str, Any]:
        columns = {f"columns.{name}": table for name, table in self.columns.items()}
        return {"weight": self.weight, "cluster": self.cluster, **columns}

    def changed(self, changes: Mapping[KeyPath, Any]) -> "Description":
        """Checked as a project file's would be. A value of None removes the key."""
        file: Any = {"columns": copy.deepcopy(self.columns), "corpus": {"weight": self.weight, "cluster": self.cluster}}
        for (*tables, key), value in changes.items():
            table = file
            for name in tables:
                table = table.setdefault(name, {})
            table[key] = value
        return Description.in_file(Layer(file, ""))

    def overruled_by(self, other: "Description") -> dict[str, Any]:
        """By key, its own values where the other has different ones."""
        own = self.by_key
        return {key: own.get(key) for key, value in other.by_key.items() if own.get(key) != value}

    def corrected(self, file: "Description", overruled: Mapping[str, Any]) -> "Description":
        """As the project file has it now. What `--set` overruled stays so, until the file changes that key too.

        Say the file had no weight, and the run was fitted with `--set corpus.weight=w`. Then `overruled` is
        {"weight": None}, and the run keeps "w" for as long as the file still has none.
        """
        own, keys = self.by_key, file.by_key
        keys |= {key: own.get(key) for key, value in overruled.items() if keys.get(key) == value}
        weight, cluster = keys.pop("weight"), keys.pop("cluster")
        return Description({key.removeprefix("columns."): table or {} for key, table in keys.items()}, weight, cluster)
