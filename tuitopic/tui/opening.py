"""Opens the screen that suits what the user named."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from textual.app import App

from tuitopic.common.errors import explain
from tuitopic.common.printable import printable
from tuitopic.operations.trust import trusted_project
from tuitopic.store.run import StoredRun, is_run
from tuitopic.tui.feedback import EXPECTED_ERRORS
from tuitopic.tui.session import Session

_DEFAULT_PROJECT = Path("project.toml")


def open_first(app: App[str], start: Callable[[Session], None], target: Path | None) -> None:
    try:
        if target or _DEFAULT_PROJECT.exists():
            open_path(app, start, target or _DEFAULT_PROJECT)
        else:
            from tuitopic.tui.screens.welcome import Welcome

            app.push_screen(Welcome(partial(open_path, app, start)))
    except EXPECTED_ERRORS as error:
        app.exit(f"Error: {printable(explain(error))}", return_code=2)


def open_path(app: App[str], start: Callable[[Session], None], path: Path) -> None:
    """A project file, a run folder, a folder with a project in it, or a corpus."""
    if is_run(path):
        start(Session(trusted_project(StoredRun(path)), path))
    elif (path / _DEFAULT_PROJECT).exists():
        start(Session(path / _DEFAULT_PROJECT))
    elif path.suffix.lower() == ".toml":
        start(Session(path))
    else:
        from tuitopic.settings.project_file import project_for
        from tuitopic.tui.screens.setup import Setup

        project_file = project_for(path, Path.cwd())
        if project_file.exists():
            start(Session(project_file))
        else:
            app.push_screen(Setup(path, project_file, partial(open_path, app, start)))
