"""What the tabs of the workbench share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from rich.text import Text
from textual.containers import Container
from textual.message import Message

from tuitopic.api import InputError
from tuitopic.operations.live import LiveRun
from tuitopic.tui.background import in_background
from tuitopic.tui.feedback import reporting, tell
from tuitopic.tui.session import Session
from tuitopic.views.styles import FAINT

T = TypeVar("T")


@dataclass
class Selection:
    """The topic that all tabs are about."""

    topic: int = 0


class Tab(Container):
    class Edited(Message):
        """The run in view has a new list of edits."""

    def __init__(self, session: Session, selection: Selection, id: str) -> None:
        super().__init__(id=id)
        self.session, self.selection = session, selection
        self._drawn: dict[str, tuple[object, ...]] = {}
        self._pending: dict[str, object] = {}
        """By part, the background work whose result it is waiting for."""

    def sync(self) -> None:
        """Redraw whatever the session has outdated."""

    def enter(self) -> None:
        """Take the focus, on being shown."""

    def for_export(self) -> dict[str, Any]:
        """The fields of `InView` that the user has chosen here."""
        return {}

    def outdated(self, part: str, *sources: object) -> bool:
        """True if a part's sources differ from those it was last drawn from."""
        if self._drawn.get(part) == sources:
            return False
        self._drawn[part] = sources
        self._pending.pop(part, None)
        return True

    def work_out(
        self, part: str, work: Callable[[], T], on_result: Callable[[T], object], on_error: Callable[[str], object]
    ) -> None:
        """In the background. The outcome is dropped if the part is outdated or another run is in view by then."""
        live, self._pending[part] = self.session.current, work

        def if_still_wanted(callback: Callable[[Any], object], outcome: object) -> None:
            if self._pending.get(part) is work and self.session.current is live:
                callback(outcome)

        in_background(self, work, partial(if_still_wanted, on_result), partial(if_still_wanted, on_error))

    @property
    def stored(self) -> LiveRun | None:
        """The run in view, once its scores are on disk."""
        live = self.session.current
        return live if live and live.run.has_results else None

    @property
    def run_in_view(self) -> tuple[object, ...]:
        """Sources for `outdated`: the stored run with its names and its project's columns, or why there is none."""
        live = self.stored
        return (live, live.notes, live.run.project_stamp) if live else (self.session.running,)

    def column_names(self) -> list[str]:
        """Those to compare the topics by. If the project describes them wrongly, using one will say so."""
        if (live := self.stored) is None:
            return []
        try:
            return [column.name for column in live.run.results.columns.usable()]
        except InputError:
            return [name for name in live.corpus.columns if name not in live.corpus.text_columns]

    @property
    def topic_to_edit(self) -> int:
        return self.selection.topic

    def action_edit(self, name: str, *arguments: object) -> None:
        """Call one of `Editor`'s methods."""
        from tuitopic.tui.panes.editor import Editor

        if self.stored is None:
            tell(self, "Topics can be edited once the fit has finished.", "warning")
            return
        with reporting(self):
            editor = Editor(
                self, self.session, self.stored, self.topic_to_edit, lambda: self.post_message(Tab.Edited())
            )
            getattr(editor, name)(*arguments)

    def waiting_message(self) -> Text:
        live = self.session.current
        return Text("This appears once the fit has its topics." if live and live.running else "Press f to fit.", FAINT)
