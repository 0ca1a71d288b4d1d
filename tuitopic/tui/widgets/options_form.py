"""A form made from declared options, so that any plugin has one."""

from collections.abc import Iterable, Mapping
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.widgets import Input, Label, Select, Static

from tuitopic.common.printable import one_line
from tuitopic.settings.options import OptionHelp, as_toml
from tuitopic.settings.toml import parse_value
from tuitopic.tui.widgets.fields import choice_field, text_field


def form_row(name: str, field: Input | Select[Any], help: str = "") -> HorizontalGroup:
    label, note = Label(Text(one_line(name)), classes="name"), Static(Text(one_line(help)), classes="help")
    return HorizontalGroup(label, field, note, classes="form-row")


def _shown(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else as_toml(value)


class OptionsForm(VerticalGroup):
    """A field that is left empty, or on its default, leaves its key out of the file."""

    def __init__(self, options: Iterable[OptionHelp], values: Mapping[str, Any]) -> None:
        super().__init__()
        self._options = list(options)
        self._given = {option.name: values.get(option.name) for option in self._options}
        self._fields = {option.name: self._field(option) for option in self._options}

    def _field(self, option: OptionHelp) -> Input | Select[Any]:
        given = _shown(self._given[option.name])
        default = "required" if option.required else _shown(option.default)
        if not option.choices:
            return text_field(given, placeholder=default or "not set")
        # A wrong value from the file is offered too, so that it is seen and can be changed.
        listed = [value for value in dict.fromkeys([*map(_shown, option.choices), given]) if value]
        unset = default if option.required else f"{default} (default)" if default else "(default)"
        return choice_field([(unset, ""), *((value, value) for value in listed)], given)

    def compose(self) -> ComposeResult:
        for option in self._options:
            yield form_row(option.name, self._fields[option.name], option.help)

    def values(self) -> dict[str, Any]:
        """None for a key that is left out."""
        values: dict[str, Any] = {}
        for option in self._options:
            field, given = self._fields[option.name], self._given[option.name]
            text = str(field.value) if field.is_mounted else _shown(given)
            if text == _shown(given):
                values[option.name] = given
            else:
                values[option.name] = (text if option.is_text else parse_value(text)) if text.strip() else None
        return values
