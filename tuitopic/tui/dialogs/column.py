"""The form that corrects one column."""

from collections.abc import Callable

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Static

from tuitopic.common.errors import explain
from tuitopic.common.printable import printable
from tuitopic.corpus.columns.column import Column
from tuitopic.settings.columns import ColumnKeys
from tuitopic.settings.options import describe
from tuitopic.tui.dialogs.questions import Dialog
from tuitopic.tui.feedback import EXPECTED_ERRORS
from tuitopic.tui.widgets.options_form import OptionsForm
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.styles import ERROR


class ColumnDialog(Dialog[None]):
    AUTO_FOCUS = "Select"
    BINDINGS = [
        Binding("ctrl+s", "save", "save"),
        Binding("up", "app.focus_previous", show=False),
        Binding("down", "app.focus_next", show=False),
    ]

    def __init__(self, column: Column, save: Callable[..., None]) -> None:
        super().__init__()
        self._column, self._save = column, save
        self._form = OptionsForm(describe(ColumnKeys).values(), column.keys.table)
        self._problem = Static(classes="status")

    def compose(self) -> ComposeResult:
        box = VerticalScroll(self._form, self._problem, classes="pane", id="column-form", can_focus=False)
        set_titles(box, self._column.name, "↑/↓ fields · Ctrl+S saves · Esc cancels")
        yield box

    def on_input_submitted(self) -> None:
        self.action_save()

    def action_save(self) -> None:
        before, keys = self._column.keys.table, self._form.values()
        if keys["kind"] != before["kind"]:  # what went with the old kind is told anew
            keys |= {key: None for key in ("order", "range", "best", "bands") if keys[key] == before.get(key)}
        try:
            if keys != {key: before.get(key) for key in keys}:
                self._save(**keys)
        except EXPECTED_ERRORS as error:
            self._problem.update(Text.assemble(("✗ ", ERROR), printable(explain(error).rpartition(".toml: ")[2])))
            self._problem.scroll_visible(animate=False)
        else:
            self.dismiss(None)
