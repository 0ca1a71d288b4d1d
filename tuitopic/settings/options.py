"""From one declaration of an option to its validation, its help line and its form field."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from tuitopic.api import InputError, Options
from tuitopic.common.files import user_path
from tuitopic.common.wording import suggest

OptionsT = TypeVar("OptionsT", bound=Options)

_TYPE_WORDS = {
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "string": "text in quotes",
    "object": "a table",
}


class SettingError(InputError):
    """A mistake under one key. The caller knows which table and file the key is in."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}")
        self.key, self.problem = key, problem


class UnknownKey(SettingError):
    pass


@dataclass(frozen=True)
class OptionHelp:
    name: str
    help: str
    allowed: str
    default: Any
    required: bool
    choices: tuple[Any, ...]
    """Every allowed value, where they can be listed."""
    is_text: bool


@cache
def describe(options: type[Options]) -> dict[str, OptionHelp]:
    schema = options.model_json_schema()
    described = {}
    for name, field in schema["properties"].items():
        forms = _forms(field, schema.get("$defs", {}))
        listable = all(_choices(form) for form in forms)
        described[name] = OptionHelp(
            name=name,
            help=field.get("description", ""),
            allowed=" or ".join(_in_words(form) for form in forms),
            default=field.get("default"),
            required=name in schema.get("required", ()),
            choices=tuple(value for form in forms for value in _choices(form)) if listable else (),
            is_text=all(form.get("type") == "string" for form in forms),
        )
    return described


def _forms(field: Mapping[str, Any], definitions: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """The alternatives of a union, without null, which TOML cannot write."""
    forms = [
        definitions[form["$ref"].rpartition("/")[2]] if "$ref" in form else form for form in field.get("anyOf", [field])
    ]
    return [form for form in forms if form.get("type") != "null"]


def _choices(form: Mapping[str, Any]) -> list[Any]:
    if form.get("type") == "boolean":
        return [True, False]
    return [form["const"]] if "const" in form else list(form.get("enum", []))


def _in_words(form: Mapping[str, Any]) -> str:
    if "const" in form or "enum" in form:
        return " or ".join(map(as_toml, _choices(form)))
    if form.get("type") == "array":
        return f"a list (each item {' or '.join(map(_in_words, _forms(form.get('items', {}), {})))})"
    words = "a path in quotes" if form.get("format") == "path" else _TYPE_WORDS.get(form.get("type", ""))
    low, high = form.get("minimum"), form.get("maximum")
    if low is not None:
        return f"{words} from {low:.10g}" + ("" if high is None else f" to {high:.10g}")
    return (words or "any value") + ("" if high is None else f" up to {high:.10g}")


def as_toml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{as_toml(key)} = {as_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False, default=str).replace("\x7f", "\\u007f")


def check_table(table: Mapping[str, Any], *declarations: type[Options]) -> dict[str, Any]:
    """Validate a table whose keys come from several declarations, and fill in their defaults. The last one wins."""
    known = [name for options in declarations for name in options.model_fields]
    reject_unknown_keys(table, known)
    filled: dict[str, Any] = {}
    for number, options in enumerate(declarations, 1):
        taken = {name for later in declarations[number:] for name in later.model_fields}
        own = {key: value for key, value in table.items() if key not in taken}
        filled |= _validate(options, own).model_dump(mode="json")
    return filled


def reject_unknown_keys(table: Mapping[str, Any], known: list[str]) -> None:
    for key in table:
        if key not in known:
            raise UnknownKey(key, f"unknown key.{suggest(key, known)} Allowed: {', '.join(known)}.")


def build_options(options: type[OptionsT], table: Mapping[str, Any], folder: Path) -> OptionsT:
    """The options object for a checked table, with its paths starting from the project's folder."""
    built = _validate(options, table)
    paths = {name: user_path(folder, value) for name, value in built if isinstance(value, Path)}
    return built.model_copy(update=paths)


def _validate(options: type[OptionsT], table: Mapping[str, Any]) -> OptionsT:
    own = {key: value for key, value in table.items() if key in options.model_fields}
    try:
        # Through JSON, where strict validation still accepts a string for a path and a list for a tuple.
        return options.model_validate_json(json.dumps(own, default=str))
    except ValidationError as error:
        problem = error.errors()[0]
    key = str(problem["loc"][0]) if problem["loc"] else ""
    if problem["type"] == "value_error" or not key:
        raise SettingError(key, problem["msg"].removeprefix("Value error, "))
    option = describe(options)[key]
    if key not in own:
        raise SettingError(key, f"this key is required. Give {option.allowed}.")
    words = [choice for choice in option.choices if isinstance(choice, str)]
    hint = suggest(str(own[key]), words)
    raise SettingError(key, f"{as_toml(own[key])} is not allowed.{hint} Give {option.allowed}.")
