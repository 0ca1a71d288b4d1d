"""A dialog that writes a file in the background, and asks before it replaces one."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rich.text import Text
from textual import work
from textual.app import App
from textual.widgets import Input, Static

from tuitopic.common.errors import explain
from tuitopic.common.files import user_path
from tuitopic.common.printable import printable
from tuitopic.tui.dialogs.questions import Dialog
from tuitopic.tui.feedback import EXPECTED_ERRORS, tell
from tuitopic.tui.widgets.fields import text_field


def typed_path(field: Input) -> Path:
    return user_path(Path(), field.value.strip())


class FileDialog(Dialog[None]):
    AUTO_FOCUS = "Input"

    def __init__(self, file_name: str, hint: str) -> None:
        super().__init__()
        self.file, self.status = text_field(file_name), Static(Text(hint), classes="status")
        self._may_replace: Path | None = None

    def say(self, message: str) -> None:
        self.status.update(Text(printable(message)))

    def write(self, task: Callable[[Path], str]) -> None:
        """`task` writes the file, and returns what to tell the user."""
        path = typed_path(self.file)
        if self.file.disabled:
            return
        if os.path.isfile(path) and path != self._may_replace:
            self._may_replace = path
            self.say(f"{path} exists. Press Enter again to replace it.")
        else:
            self.say("Writing…")
            self.file.disabled = True
            self._run_task(task, path)

    @work(thread=True)
    def _run_task(self, task: Callable[[Path], str], path: Path) -> None:
        app, problem = self.app, ""
        try:
            tell(app, task(path))
        except EXPECTED_ERRORS as error:
            problem = explain(error)
        if app.is_running:
            app.call_from_thread(self._finish, app, problem)

    def _finish(self, app: App[Any], problem: str) -> None:
        if self not in app.screen_stack:
            if problem:
                tell(app, problem, "error")
        elif problem:
            self.say(problem)
            self.file.disabled = False
            self.file.focus()
        else:
            self.dismiss(None)
