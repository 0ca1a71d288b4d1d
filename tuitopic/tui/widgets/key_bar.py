"""The footer. Unlike Textual's, it drops keys from the middle when narrow, so help and quit stay."""

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Input

from tuitopic.views.styles import POSITIVE

_ALWAYS_SHOWN = 2
_GAP = 2
_KEY_STYLE = f"bold {POSITIVE}"


class KeyBar(Widget):
    ALLOW_SELECT = False

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.refresh())

    def _hints(self) -> list[tuple[str, Text]]:
        """Keys, each with its hint, as many as fit."""
        shown: dict[str, Binding] = {}
        typing = isinstance(self.screen.focused, Input)
        for key, active in self.screen.active_bindings.items():
            if active.binding.show and (not typing or key == "escape" or key.startswith("ctrl+")):
                shown.setdefault(active.binding.action, active.binding)
        hints = [
            (binding.key, Text.assemble((self.app.get_key_display(binding), _KEY_STYLE), f" {binding.description}"))
            for binding in shown.values()
        ]
        while len(hints) > _ALWAYS_SHOWN and sum(hint.cell_len + _GAP for _, hint in hints) - _GAP > self.size.width:
            del hints[-_ALWAYS_SHOWN - 1]
        return hints

    def render(self) -> Text:
        return Text(" " * _GAP, no_wrap=True).join(hint for _, hint in self._hints())

    def on_click(self, event: events.Click) -> None:
        right_edge = self.gutter.left
        for key, hint in self._hints():
            right_edge += hint.cell_len + _GAP
            if event.x < right_edge:
                self.app.simulate_key(key)
                return
