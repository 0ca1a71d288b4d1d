"""Asks for a file of new documents, and writes their scores."""

from pathlib import Path
from typing import Any

from textual.app import ComposeResult

from tuitopic.folder_run import FolderRun
from tuitopic.operations.live import LiveRun
from tuitopic.tui.dialogs.file_dialog import FileDialog, typed_path
from tuitopic.tui.dialogs.questions import dialog_box
from tuitopic.tui.session import Session
from tuitopic.tui.widgets.fields import text_field
from tuitopic.tui.widgets.options_form import form_row


class ApplyDialog(FileDialog):
    def __init__(self, live: LiveRun, session: Session) -> None:
        run = live.run
        super().__init__(
            f"{Path(run.manifest.project).stem}-applied.csv",
            "The new documents are scored with this run's topics, names and edits.",
        )
        self._live, self._session = live, session
        self._corpus = text_field(placeholder="the file of new documents")
        self._column = text_field(placeholder=", ".join(run.manifest.corpus.text_columns))

    def compose(self) -> ComposeResult:
        rows = form_row("corpus", self._corpus), form_row("column", self._column), form_row("output", self.file)
        yield dialog_box("Score new documents", "Tab: next field · Enter scores · Esc cancels", *rows, self.status)

    def on_input_submitted(self) -> None:
        corpus, column = typed_path(self._corpus), self._column.value.strip()
        keys: dict[str, Any] = {"text": column} if column else {}

        def apply(path: Path) -> str:
            _, said = self._session.ask(self._live, FolderRun.apply, corpus, path, force=self.is_forced(path), **keys)
            return "\n".join([*said.remarks, f"Wrote {path.absolute()}", *said.warnings])

        if self._corpus.value.strip():
            self.write(apply)
        else:
            self.say("Name the file of new documents.")
