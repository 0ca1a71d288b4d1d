"""The dialogs for checking a coding against a person's, and for adding a wave."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from tuitopic.coding.codebook import NO_CODE
from tuitopic.common.printable import printable
from tuitopic.common.wording import counted
from tuitopic.folder_run import FolderRun
from tuitopic.operations.live import LiveRun
from tuitopic.tui.dialogs.file_dialog import FileDialog, typed_path
from tuitopic.tui.dialogs.questions import Dialog, dialog_box
from tuitopic.tui.session import Session
from tuitopic.tui.widgets.fields import text_field
from tuitopic.tui.widgets.options_form import form_row
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.coding import growth_view, validation_view


class Outcome(Dialog[None]):
    def __init__(self, title: str, content: RenderableType) -> None:
        super().__init__()
        self._heading, self._content = title, content

    def compose(self) -> ComposeResult:
        box = VerticalScroll(Static(self._content), classes="dialog", id="outcome")
        set_titles(box, self._heading, "↑/↓ scroll · Esc closes")
        yield box


def _with_remarks(remarks: list[str], view: RenderableType) -> Group:
    return Group(*(Text(f"{printable(remark)}\n") for remark in remarks), view)


class ValidateDialog(FileDialog):
    def __init__(self, live: LiveRun, session: Session) -> None:
        hint = "To get a random sample for someone to code, name a new file. To take in a coded sheet, name that."
        super().__init__(f"{Path(live.run.manifest.project).stem}-check.xlsx", hint)
        self._live, self._session, self._run = live, session, session.run_of(live)
        self._coder = text_field(placeholder="who coded it, or else the file's name")

    def compose(self) -> ComposeResult:
        rows = form_row("sheet", self.file), form_row("coder", self._coder)
        yield dialog_box("Check the coding", "Tab: next field · Enter goes on · Esc cancels", *rows, self.status)

    def on_input_submitted(self) -> None:
        app = self.app

        def sample(path: Path) -> str:
            rows = self._run.validate(output=path)["rows"]
            return (
                f"Wrote {counted(rows, 'text')} to {path.absolute()}. Fill in its column "
                f'"code", with ";" between codes and "{NO_CODE}" where none fits. Then press V again.'
            )

        def compare(path: Path) -> Callable[[], object]:
            coders = [name] if (name := self._coder.value.strip()) else []
            said = self._session.ask(self._live, FolderRun.validate, path, coders=coders)[1]
            self._run.catch_up()
            view = _with_remarks(said.warnings, validation_view(self._run.results, with_sheets=True))
            return lambda: app.push_screen(Outcome("Agreement", view))

        if typed_path(self.file).exists():
            self.start("Comparing…", compare)
        else:
            self.write(sample)


class UpdateDialog(FileDialog):
    def __init__(self, live: LiveRun, session: Session) -> None:
        super().__init__(
            "",
            "This makes a new run with the new rows. It keeps this run's topics, names and codes, and adds any new "
            "topics.",
        )
        self._live, self._session = live, session
        self._column = text_field(placeholder=", ".join(live.corpus.text_columns))

    def compose(self) -> ComposeResult:
        rows = form_row("file", self.file), form_row("column", self._column)
        yield dialog_box("Add a wave", "Tab: next field · Enter adds · Esc cancels", *rows, self.status)

    def on_input_submitted(self) -> None:
        app, column = self.app, self._column.value.strip()
        keys: dict[str, Any] = {"text": column} if column else {}

        def update(path: Path) -> str | Callable[[], object]:
            run, said = self._session.ask(self._live, FolderRun.update, path, **keys)
            assert isinstance(run, FolderRun)
            if (folder := run.path) == self._live.run.path:
                return "\n".join([*said.remarks, *said.warnings])
            view = _with_remarks([*said.remarks, *said.warnings], growth_view(run.results))

            def show() -> None:
                self._session.open(folder)
                app.push_screen(Outcome("The new wave", view))

            return show

        if self.file.value.strip():
            self.start("Adding the rows…", update)
        else:
            self.say("Name the file of new documents.")
