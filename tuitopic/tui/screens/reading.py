"""A whole document, over the workbench."""

from collections.abc import Sequence

from textual.app import ComposeResult
from textual.binding import Binding

from tuitopic.engine.live.monitor import LiveRun
from tuitopic.tui.panes.reader import Reader, copy_document
from tuitopic.tui.screens.dialogs import Dialog
from tuitopic.tui.widgets.key_bar import KeyBar


class Reading(Dialog[None]):
    BINDINGS = [Binding("c", "copy", "copy"), Binding("q,enter", "dismiss(None)", "Close", show=False)]

    def __init__(self, live: LiveRun, row: int, topic: int, searched: Sequence[str] = ()) -> None:
        super().__init__()
        self._live, self._row, self._topic, self._searched = live, row, topic, searched

    def compose(self) -> ComposeResult:
        yield from (Reader("whole-document"), KeyBar())

    def on_mount(self) -> None:
        self.query_one(Reader).show(self._live, self._row, self._topic, self._searched)

    def action_copy(self) -> None:
        copy_document(self, self._live, self._row)
