"""How common each topic is, over time or by any column."""

from rich.text import Text
from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, HorizontalGroup, Vertical
from textual.widgets import Label, Select, Static

from tuitopic.analysis.trends import PERIODS, Trend, find_trend, trend_columns
from tuitopic.common.errors import explain
from tuitopic.common.printable import one_line, printable
from tuitopic.execution.live import LiveRun
from tuitopic.tui.feedback import EXPECTED_ERRORS
from tuitopic.tui.panes.base import Selection, Tab
from tuitopic.tui.session import Session
from tuitopic.tui.widgets.canvas import ScrollingCanvas
from tuitopic.tui.widgets.fields import choice_field, choices
from tuitopic.tui.widgets.line_list import LineList
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.bars import cell
from tuitopic.views.styles import FAINT, POSITIVE
from tuitopic.views.trend_plots import sparkline, trend_plot

_NO_COLUMN = ["(no column)"]
_AUTO = "auto"


class TrendsTab(Tab):
    BINDINGS = [
        Binding("left,h", "turn(-1)", "topic", key_display="←/→"),
        Binding("right,l", "turn(1)", "Next topic", show=False),
        Binding("b", "next_column", "by"),
        Binding("p", "next_period", "period"),
    ]

    def __init__(self, session: Session, selection: Selection, id: str) -> None:
        super().__init__(session, selection, id)
        self.trend: Trend | None = None
        self._columns = _NO_COLUMN
        self._by = choice_field([(name, name) for name in self._columns], self._columns[0], "by")
        self._period = choice_field([(name, name) for name in (_AUTO, *PERIODS)], _AUTO, "period")
        self._list, self._caption = LineList("trend-list", "pane"), Static(id="trend-caption")
        self._plot = ScrollingCanvas("trend-plot")
        self._frame = Vertical(self._plot, self._caption, classes="pane", id="trend-frame")
        self._message = Text()

    def compose(self) -> ComposeResult:
        yield HorizontalGroup(Label("By"), self._by, self._period, classes="toolbar")
        yield Horizontal(self._list, self._frame)

    def enter(self) -> None:
        (self._plot if self.screen.has_class("-narrow") else self._list).focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "next_period" or self._period.display

    @on(Select.Changed)
    def sync(self) -> None:
        live = self.stored
        columns = (live and trend_columns(live.run.results)) or _NO_COLUMN
        if columns != self._columns:
            self._columns = columns
            self._by.set_options(choices((name, name) for name in columns))
        if self.outdated("trend", live, live is None and self.session.running, self._by.value, self._period.value):
            self._period.display = bool(live and live.corpus.roles.get("date") == self._by.value)
            self.refresh_bindings()
            self.trend, self._message = None, Text("Counting…", FAINT) if live else self.waiting_message()
            if live and columns is _NO_COLUMN:
                self._message = Text("The corpus has no column besides its text to count by.", FAINT)
            elif live:
                self._count(self._question())
        if self.outdated("drawing", id(self.trend), self._message, live and live.notes, self.selection.topic):
            self._draw()

    def _question(self) -> tuple[LiveRun | None, str, str | None]:
        period = self._period.value if self._period.display else _AUTO
        return self.stored, str(self._by.value), None if period == _AUTO else str(period)

    @work(thread=True)
    def _count(self, question: tuple[LiveRun, str, str | None]) -> None:
        """In a thread, since a column of a large run takes seconds to read."""
        live, by, period = question
        try:
            answer: Trend | str = find_trend(live.run.results, by, period)
        except EXPECTED_ERRORS as error:
            answer = explain(error)
        self.call_later(self._counted, question, answer)

    def _counted(self, question: object, answer: Trend | str) -> None:
        if question == self._question():
            self.trend, self._message = (None, Text(printable(answer))) if isinstance(answer, str) else (answer, Text())
            self.sync()

    def _draw(self) -> None:
        live, trend = self.stored, self.trend
        set_titles(self._list, "Topics")
        self._caption.update(Text(one_line(trend.caption) if trend else ""))
        if not (live and trend):
            set_titles(self._frame, "Trend")
            self._list.show_message(Text())
            self._plot.show(lambda width, _: [Text(), *self._message.wrap(self.app.console, width)])
            return
        topics, selected = live.topics, live.next_topic(self.selection.topic, 0)

        def line(index: int, width: int) -> list[Text]:
            spark = sparkline(trend, topics[index].id, width // 2)
            name = cell(f"{topics[index].id:2} {topics[index].name}", width - len(spark) - 2)
            return [Text.assemble(name, " ", (spark, POSITIVE))]

        self._list.show(len(topics), line, cursor=[topic.id for topic in topics].index(selected))
        set_titles(self._frame, f"{selected} · {live.topic(selected).name}", "e exports")
        self._plot.show(lambda width, height: trend_plot(trend, selected, width, min(height - 1, 26)))

    @on(LineList.Moved, "#trend-list")
    def _select_topic(self) -> None:
        if self.stored:
            self.selection.topic = self.stored.topics[self._list.cursor].id
            self.sync()

    def action_turn(self, step: int) -> None:
        if self.stored:
            self.selection.topic = self.stored.next_topic(self.selection.topic, step)
            self.sync()

    def action_next_column(self) -> None:
        self._by.value = self._columns[(self._columns.index(str(self._by.value)) + 1) % len(self._columns)]

    def action_next_period(self) -> None:
        shown = self.trend.period if self.trend and self.trend.period else PERIODS[-1]
        self._period.value = PERIODS[(PERIODS.index(shown) + 1) % len(PERIODS)]
