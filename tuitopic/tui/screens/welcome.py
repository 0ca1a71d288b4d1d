"""With nothing named: a file picker, and the demo."""

from collections.abc import Callable
from pathlib import Path

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import Static

from tuitopic.api import ReaderPlugin
from tuitopic.common.printable import one_line
from tuitopic.settings.registry import Registry
from tuitopic.tui.feedback import reporting
from tuitopic.tui.widgets.key_bar import KeyBar
from tuitopic.tui.widgets.line_list import LineList
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.bars import cell
from tuitopic.views.styles import FAINT, POSITIVE

Entry = tuple[str, str, Path | None]
"""A name, what it is, and its path. The demo has no path."""


class Welcome(Screen[None]):
    BINDINGS = [
        Binding("d", "demo", "demo"),
        Binding("o", "open_folder", "read this folder's text files"),
        Binding("backspace,left", "up", "up", key_display="←"),
        Binding("q", "app.quit", "quit"),
    ]

    def __init__(self, open_path: Callable[[Path], None]) -> None:
        super().__init__()
        self._open, self._list = open_path, LineList("files", "pane")
        registry = Registry()
        self._suffixes = tuple(registry.suffixes(ReaderPlugin))
        self._demo = [registry.get(ReaderPlugin, name).plugin for name in registry.defaults(ReaderPlugin)][:1]
        self._folder = Path.cwd()
        self._entries: list[Entry] = []

    def compose(self) -> ComposeResult:
        greeting = " finds the topics in a collection of texts.\nChoose a file of texts, a project, or the demo."
        yield Static(Text.assemble(("tuitopic", f"bold {POSITIVE}"), greeting), classes="greeting")
        yield from (self._list, KeyBar())

    def on_mount(self) -> None:
        self._browse(self._folder)

    def _browse(self, folder: Path) -> None:
        with reporting(self):
            paths = sorted((p for p in folder.iterdir() if p.name[0] != "."), key=lambda p: p.name.casefold())
            entries: list[Entry] = [("Try the demo", plugin.summary, None) for plugin in self._demo]
            entries += [(p.name, "project", p) for p in paths if p.suffix == ".toml" and p.name != "pyproject.toml"]
            entries += [(p.name, "texts", p) for p in paths if p.name.lower().endswith(self._suffixes)]
            entries += [("../", "", folder.parent), *((f"{p.name}/", "", p) for p in paths if p.is_dir())]
            self._folder, self._entries = folder, entries

            def draw(index: int, width: int) -> list[Text]:
                name, kind, path = entries[index]
                label = cell(name, min(40, width // 2) if path else 14, "" if path else "bold")
                return [Text.assemble(label, (one_line(kind), FAINT))]

            set_titles(self._list, str(folder), "Enter opens")
            self._list.show(len(entries), draw, cursor=0)

    def on_line_list_chosen(self) -> None:
        path = self._entries[self._list.cursor][2]
        if path is None:
            self.action_demo()
        elif path.is_dir():
            self._browse(path)
        else:
            with reporting(self):
                self._open(path)

    def action_up(self) -> None:
        self._browse(self._folder.parent)

    def action_open_folder(self) -> None:
        with reporting(self):
            self._open(self._folder)

    def action_demo(self) -> None:
        from tuitopic.settings.project_file import demo_project

        with reporting(self):
            self._open(demo_project(Path.cwd()))
