"""What the trends and the heat map share: a column and a period to choose, and the counts by them."""

from typing import Any

from rich.text import Text
from textual import on
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.widgets import Label, Select

from tuitopic.analysis.periods import PERIODS
from tuitopic.analysis.trends import Trend, find_trend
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
        self._period.display = False
        self.toolbar = HorizontalGroup(Label("By"), self._by, self._period, classes="toolbar")

    def draw(self) -> None:
        """Show the trend, or else the message."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "next_period" or self._period.display

    def for_export(self) -> dict[str, Any]:
        return {"trends": [self.trend]} if self.display and self.trend else {}

    @on(Select.Changed)
    def sync(self) -> None:
        live = self.stored
        columns = self.column_names() or _NO_COLUMN
        if columns != self._columns:
            self._columns = columns
            self._by.set_options(choices((name, name) for name in columns))
        if self.outdated(
            "trend", live, live.run.project_stamp if live else self.session.running, self._by.value, self._period.value
        ):
            self.trend, self.message = None, Text("Counting…", FAINT) if live else self.waiting_message()
            if live and columns is _NO_COLUMN:
                self.message = Text("The corpus has no column to count by.", FAINT)
            elif live:
                self._count(live)
        if self.outdated("drawing", id(self.trend), self.message, live and live.notes, self.selection.topic):
            self.draw()

    def _count(self, live: LiveRun) -> None:
        """In the background, since a column of a large run takes seconds to read."""
        results, by, period = live.run.results, str(self._by.value), str(self._period.value)

        def count() -> Trend:
            return find_trend(results, by, period if period != _AUTO and results.columns[by].kind == "date" else None)

        self.work_out("trend", count, self._show_trend, self._show_problem)

    def _show_trend(self, trend: Trend) -> None:
        self.trend, self.message, self._period.display = trend, Text(), bool(trend.period)
        self.refresh_bindings()
        self.sync()

    def _show_problem(self, problem: str) -> None:
        self.trend, self.message = None, Text(printable(problem))
        self.sync()

    def action_next_column(self) -> None:
        self._by.value = next_choice(self._columns, str(self._by.value))

    def action_next_period(self) -> None:
        shown = self.trend.period if self.trend and self.trend.period else PERIODS[-1]
        self._period.value = next_choice(PERIODS, shown)
