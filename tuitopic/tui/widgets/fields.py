"""One-line inputs. Their labels are never read as markup, and their cursor does not blink."""

from collections.abc import Iterable
from typing import Any

from rich.text import Text
from textual.binding import Binding
from textual.widgets import Input, Select

from tuitopic.common.printable import one_line


def text_field(value: str = "", placeholder: str = "", id: str | None = None) -> Input:
    field = Input(value, one_line(placeholder), id=id, compact=True, select_on_focus=False)
    field.cursor_blink = False  # an idle screen sends nothing
    return field


def choices(options: Iterable[tuple[str, Any]]) -> list[tuple[Text, Any]]:
    return [(Text(one_line(label), no_wrap=True, overflow="ellipsis"), value) for label, value in options]


class Dropdown(Select[Any]):
    """Up and down move between fields, where Select would open its list."""

    BINDINGS = [
        Binding("up", "app.focus_previous", "Previous field", show=False),
        Binding("down", "app.focus_next", "Next field", show=False),
    ]


def choice_field(options: Iterable[tuple[str, Any]], value: Any, id: str | None = None) -> Select[Any]:
    return Dropdown(choices(options), value=value, allow_blank=False, compact=True, id=id)
