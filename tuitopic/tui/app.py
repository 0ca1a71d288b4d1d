"""The application. It paints a first frame before it imports the lower layers or any screen."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich.text import Text
from textual import events
from textual.app import App, ComposeResult, SystemCommand
from textual.binding import Binding
from textual.screen import Screen
from textual.widgets import Static

from tuitopic.tui.key_queue import KeyQueue
from tuitopic.tui.theme import NARROW_BELOW, TERMINAL, chosen_theme, remember_theme
from tuitopic.views.styles import FAINT, POSITIVE

if TYPE_CHECKING:
    from tuitopic.tui.screens.workbench import Workbench
    from tuitopic.tui.session import Session


class TuitopicApp(App[str]):
    TITLE = "tuitopic"
    CSS_PATH = "tuitopic.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (NARROW_BELOW, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (42, "-tall")]
    BINDINGS = [Binding("ctrl+c", "quit", show=False)]

    def __init__(self, target: Path | None) -> None:
        # Textual picks its NO_COLOR filter before any theme is set, and would paint black on black.
        super().__init__(ansi_color=True if "NO_COLOR" in os.environ else None)
        self._target, self.keys = target, KeyQueue(self)
        self.session: Session | None = None
        self.workbench: Workbench | None = None
        # Every frame of an animation would cross the network.
        self.animation_level = "none"
        self.register_theme(TERMINAL)
        chosen = chosen_theme()
        self.theme = chosen if chosen in self.available_themes and not self.no_color else TERMINAL.name

    def compose(self) -> ComposeResult:
        yield Static(Text.assemble((" tuitopic ", f"bold {POSITIVE}"), ("opening…", FAINT)))

    def on_ready(self) -> None:
        from tuitopic.tui.opening import open_first

        self.theme_changed_signal.subscribe(self, lambda _: self._remember_theme())
        open_first(self, self._start, self._target)
        self.run_worker(self.keys.run(), "keys")

    def _start(self, session: "Session") -> None:
        from tuitopic.tui.screens.workbench import Workbench

        self.session, self.workbench = session, Workbench(session)
        while len(self.screen_stack) > 1:
            self.pop_screen()
        self.push_screen(self.workbench)

    async def on_event(self, event: events.Event) -> None:
        if not self.keys.holds_back(event):
            await super().on_event(event)

    def on_unmount(self) -> None:
        if self.session:
            self.session.close()

    async def action_quit(self) -> None:
        if self.workbench is None:
            self.exit()
        elif self.screen is self.workbench:
            self.workbench.action_leave()
        else:
            self.screen.dismiss(None)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if self.workbench and screen is self.workbench:
            yield from self.workbench.commands()
        yield SystemCommand("Choose a colour theme", "", self.action_change_theme)

    def _remember_theme(self) -> None:
        from tuitopic.tui.feedback import reporting

        if not self.no_color:
            with reporting(self):
                remember_theme(self.theme)
