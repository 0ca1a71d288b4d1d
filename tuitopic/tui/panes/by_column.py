"""What the trends and the heat map share: a column and a period to choose, and the counts by them."""

from functools import partial
from typing import Any

from rich.text import Text
from textual import on
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.widgets import Label, Select

from tuitopic.analysis.trends import PERIODS, Trend, find_trend, trend_columns
from tuitopic.common.printable import printable
from tuitopic.operations.live import LiveRun
from tuitopic.tui.cycling import next_choice
from tuitopic.tui.panes.base import Selection, Tab
from tuitopic.tui.session import Session
from tuitopic.tui.widgets.fields import choice_field, choices
from tuitopic.views.styles import FAINT

_NO_COLUMN = ["(no column)"]
_AUTO = "auto"


class ByColumnTab(Tab):
    BINDINGS = [Binding("b", "next_column", "by"), Binding("p", "next_period", "period")]

    def __init__(self, session: Session, selection: Selection, id: str) -> None:
        super().__init__(session, selection, id)
        self.trend: Trend | None = None
        self.message = Text()
        """Why there is no trend."""
        self._columns = _NO_COLUMN
        self._by = choice_field([(name, name) for name in self._columns], self._columns[0], "by")
        self._period = choice_field([(name, name) for name in (_AUTO, *PERIODS)], _AUTO, "period")
        self.toolbar = HorizontalGroup(Label("By"), self._by, self._period, classes="toolbar")

    def columns(self, live: LiveRun) -> list[str]:
        return trend_columns(live.run.results)

    def draw(self) -> None:
        """Show the trend, or else the message."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "next_period" or self._period.display

    def for_export(self) -> dict[str, Any]:
        return {"trend": self.trend} if self.display else {}

    @on(Select.Changed)
    def sync(self) -> None:
        live = self.stored
        columns = (live and self.columns(live)) or _NO_COLUMN
        if columns != self._columns:
            self._columns = columns
            self._by.set_options(choices((name, name) for name in columns))
        if self.outdated("trend", live, live is None and self.session.running, self._by.value, self._period.value):
            self._period.display = bool(live and live.corpus.roles.get("date") == self._by.value)
            self.refresh_bindings()
            self.trend, self.message = None, Text("Counting…", FAINT) if live else self.waiting_message()
            if live and columns is _NO_COLUMN:
                self.message = Text("The corpus has only a text column, so there is nothing to count by.", FAINT)
            elif live:
                self._count(live)
        if self.outdated("drawing", id(self.trend), self.message, live and live.notes, self.selection.topic):
            self.draw()

    def _count(self, live: LiveRun) -> None:
        """In the background, since a column of a large run takes seconds to read."""
        period = str(self._period.value) if self._period.display and self._period.value != _AUTO else None
        count = partial(find_trend, live.run.results, str(self._by.value), period)
        self.work_out("trend", count, self._show_trend, self._show_problem)

    def _show_trend(self, trend: Trend) -> None:
        self.trend, self.message = trend, Text()
        self.sync()

    def _show_problem(self, problem: str) -> None:
        self.trend, self.message = None, Text(printable(problem))
        self.sync()

    def action_next_column(self) -> None:
        self._by.value = next_choice(self._columns, str(self._by.value))

    def action_next_period(self) -> None:
        shown = self.trend.period if self.trend and self.trend.period else PERIODS[-1]
        self._period.value = next_choice(PERIODS, shown)
