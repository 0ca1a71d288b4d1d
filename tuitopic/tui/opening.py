"""Opens the screen that suits what the user named."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tuitopic.engine.errors import explain
from tuitopic.engine.live.session import Session
from tuitopic.engine.printable import printable
from tuitopic.engine.project.trust import trusted_project
from tuitopic.engine.store.run import MANIFEST_FILE, Run
from tuitopic.tui.feedback import EXPECTED_ERRORS
from tuitopic.tui.screens.workbench import Workbench

if TYPE_CHECKING:
    from tuitopic.tui.app import TuitopicApp

_DEFAULT_PROJECT = Path("project.toml")


def open_first(app: "TuitopicApp", target: Path | None) -> None:
    try:
        if target or _DEFAULT_PROJECT.exists():
            open_path(app, target or _DEFAULT_PROJECT)
        else:
            from tuitopic.tui.screens.welcome import Welcome

            app.push_screen(Welcome(partial(open_path, app)))
    except EXPECTED_ERRORS as error:
        app.exit(f"Error: {printable(explain(error))}", return_code=2)


def open_path(app: "TuitopicApp", path: Path) -> None:
    """A project file, a run folder, a folder with a project in it, or a corpus."""
    if (path / MANIFEST_FILE).exists():
        _start(app, Session(trusted_project(Run(path)), path))
    elif (path / _DEFAULT_PROJECT).exists():
        _start(app, Session(path / _DEFAULT_PROJECT))
    elif path.suffix.lower() == ".toml":
        _start(app, Session(path))
    else:
        from tuitopic.engine.project.starting import project_for
        from tuitopic.tui.screens.setup import Setup

        project_file = project_for(path, Path.cwd())
        if project_file.exists():
            _start(app, Session(project_file))
        else:
            app.push_screen(Setup(path, project_file, partial(open_path, app)))


def _start(app: "TuitopicApp", session: Session) -> None:
    app.session, app.workbench = session, Workbench(session)
    while len(app.screen_stack) > 1:
        app.pop_screen()
    app.push_screen(app.workbench)
