"""A dialog that writes a file in the background, and asks before it replaces one that may hold work."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from rich.text import Text
from textual.app import App
from textual.widgets import Input, Static

from tuitopic.common.files import user_path
from tuitopic.common.printable import printable
from tuitopic.operations.own_outputs import may_hold_work
from tuitopic.tui.background import in_background
from tuitopic.tui.dialogs.questions import Dialog
from tuitopic.tui.feedback import tell
from tuitopic.tui.widgets.fields import text_field

Done = str | Callable[[], object]
"""What to tell the user, or what to do once the dialog has closed."""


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

    def is_forced(self, path: Path) -> bool:
        """Whether the user has agreed to replace this file."""
        return path == self._may_replace

    def write(self, task: Callable[[Path], str]) -> None:
        """`task` writes the file, and returns what to tell the user."""
        path = typed_path(self.file)
        if self.file.disabled:
            return
        if not self.is_forced(path) and may_hold_work(path):
            self._may_replace = path
            self.say(f"{path} exists, and may hold someone's work. Press Enter again to replace it.")
        else:
            self.start("Writing…", task)

    def start(self, message: str, task: Callable[[Path], Done]) -> None:
        if not self.file.disabled:
            self.say(message)
            self.file.disabled = True
            # The app owns the work, so that its outcome is told even if the dialog has been closed.
            app, work = self.app, partial(task, typed_path(self.file))
            in_background(app, work, partial(self._finish, app), partial(self._refuse, app))

    def _refuse(self, app: App[Any], problem: str) -> None:
        if self in app.screen_stack:
            self.say(problem)
            self.file.disabled = False
            self.file.focus()
        else:
            tell(app, problem, "error")

    def _finish(self, app: App[Any], outcome: Done) -> None:
        if self in app.screen_stack:
            self.dismiss(None)
        if isinstance(outcome, str):
            tell(app, outcome)
        else:
            outcome()
