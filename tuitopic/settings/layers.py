"""Merges the places that a setting may come from, and remembers which place each value came from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from tuitopic.api import InputError
from tuitopic.settings.keys import TopKeys
from tuitopic.settings.options import SettingError, UnknownKey, reject_unknown_keys
from tuitopic.settings.toml import parse_value


@dataclass(frozen=True)
class Layer:
    values: Mapping[str, Any]
    place: str
    """What stands before a key in a message: "project.toml: model." or "--set "."""
    optional: bool = False
    """Its keys are meant for several plugins, and pass by those that lack them."""

    def table(self, key: str) -> "Layer":
        values = self.values.get(key, {})
        if not isinstance(values, Mapping):
            raise InputError(f"{self.place}{key} must be a table. Write [{key}], with its keys below it.")
        return Layer(values, f"{self.place}{key}.", self.optional)

    def without(self, *keys: str) -> "Layer":
        return replace(self, values={key: value for key, value in self.values.items() if key not in keys})

    def as_optional(self) -> "Layer":
        return replace(self, optional=True)


class Merged:
    """One table from several layers, of which the last wins."""

    def __init__(self, *layers: Layer, home: Layer) -> None:
        self.values: dict[str, Any] = {}
        self.origins: dict[str, Layer] = {}
        self.layers, self._home = layers, home
        for layer in layers:
            self.values.update(layer.values)
            self.origins.update(dict.fromkeys(layer.values, layer))

    @classmethod
    def for_plugin(cls, *layers: Layer, home: Layer, default: str) -> "Merged":
        """As the constructor, but options written for another plugin than the final one are dropped."""
        kept: list[Layer] = [Layer({"name": default}, home.place)]
        name = default
        for layer in layers:
            if "name" in layer.values and layer.values["name"] != name:
                name, kept = layer.values["name"], []
            kept.append(layer)
        return cls(*kept, home=home)

    @contextmanager
    def located(self, key: str = "") -> Iterator[None]:
        """Put the file and the key in front of a mistake. `key` is for mistakes that name none."""
        try:
            yield
        except InputError as error:
            key, problem = (error.key, error.problem) if isinstance(error, SettingError) else (key, str(error))
            if key in TopKeys.model_fields and isinstance(error, UnknownKey):
                problem = "this key belongs at the top of the file, above the first [table]."
            place = f"{self.origins.get(key, self._home).place}{key}".rstrip(".")
            raise InputError(f"{place}: {problem}") from None


class OptionalKeys:
    """Lets an optional key pass by a plugin that lacks it, as long as some run takes it."""

    def __init__(self) -> None:
        self._taken: set[tuple[str, str]] = set()
        self._passed: dict[tuple[str, str], InputError] = {}

    def taken_by(self, table: Merged, known: list[str]) -> dict[str, Any]:
        values = dict(table.values)
        for key, origin in table.origins.items():
            if key in known:
                self._taken.update((layer.place, key) for layer in table.layers)
            elif origin.optional:
                try:
                    with table.located():
                        reject_unknown_keys({key: values.pop(key)}, known)
                except InputError as error:
                    self._passed.setdefault((origin.place, key), error)
        return values

    def require_taken(self) -> None:
        for key, error in self._passed.items():
            if key not in self._taken:
                raise error


def only_tables(command: Layer, *tables: str) -> Layer:
    """For a command that takes no other settings."""
    if other := command.without(*tables).values:
        raise InputError(f"--set {next(iter(other))}: this command takes only keys of {' and '.join(tables)}.")
    return command


def command_line_layer(assignments: Sequence[str]) -> Layer:
    values: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        *tables, last = parts = [part.strip() for part in key.split(".")]
        if not equals or not all(parts):
            # Only as far as it looks like a key, since the rest may be a secret that was pasted after it.
            raise InputError(
                f"--set {re.split(r'[^a-zA-Z0-9_.]', assignment)[0]}: write KEY=VALUE, as in --set model.topics=10."
            )
        table = values
        for name in tables:
            table = table.setdefault(name, {})
            if not isinstance(table, dict):
                raise InputError(f"--set {assignment}: another --set gave {name} a value. Keep one of them.")
        table[last] = parse_value(text.strip())
    return Layer(values, "--set ")
