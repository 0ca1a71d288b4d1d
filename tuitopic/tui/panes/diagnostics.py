"""The heat map of topics by class, and the tables that the model gave."""

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, Vertical
from textual.widgets import Label, Select

from tuitopic.analysis.tables import classes_table
from tuitopic.common.errors import explain
from tuitopic.common.printable import one_line, printable
from tuitopic.common.wording import counted, share_text
from tuitopic.execution.live import LiveRun
from tuitopic.tui.feedback import EXPECTED_ERRORS
from tuitopic.tui.panes.base import Selection, Tab
from tuitopic.tui.session import Session
from tuitopic.tui.widgets.canvas import Canvas
from tuitopic.tui.widgets.fields import choice_field, choices
from tuitopic.tui.widgets.line_list import LineList
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.grids import Grid, HeatMap
from tuitopic.views.styles import FAINT

_HEAT_MAP = "topics by class"


def _heat_map(live: LiveRun) -> HeatMap:
    rows = [list(row) for row in classes_table(live.run.results).rows]
    columns = ["class", *(str(topic.id) for topic in live.topics), "–"]
    shown = len(columns) - (not any(row[-1] for row in rows))
    return HeatMap(columns[:shown], [row[:shown] for row in rows])


class DiagnosticsTab(Tab):
    BINDINGS = [
        Binding("t", "next_table", "next table"),
        Binding("left,h", "scroll_columns(-1)", "columns", key_display="←/→"),
        Binding("right,l", "scroll_columns(1)", "Later columns", show=False),
    ]

    def __init__(self, session: Session, selection: Selection, id: str) -> None:
        super().__init__(session, selection, id)
        self._names = [_HEAT_MAP]
        self._picker = choice_field([(_HEAT_MAP, _HEAT_MAP)], _HEAT_MAP)
        self._heading, self._rows, self._caption = Canvas("grid-heading"), GridRows("grid"), Canvas("grid-caption")
        self._frame = Vertical(self._heading, self._rows, self._caption, classes="pane", id="grid-frame")
        self._grid: Grid | None = None

    def compose(self) -> ComposeResult:
        yield from (HorizontalGroup(Label("Table"), self._picker, classes="toolbar"), self._frame)

    def enter(self) -> None:
        self._rows.focus()

    @on(Select.Changed)
    def sync(self) -> None:
        live = self.stored
        if not self.outdated("table", live, live and live.notes, self.session.running, self._picker.value):
            return
        self._grid = None
        set_titles(self._frame, "Diagnostics")
        try:
            message = self._choose_grid(live) if live else self.waiting_message()
        except EXPECTED_ERRORS as error:
            message = Text(printable(explain(error)))
        self._rows.cursor = 0
        self._draw(message)

    def _choose_grid(self, live: LiveRun) -> Text:
        tables = live.run.results.fitted.tables
        names = [_HEAT_MAP, *tables] if live.run.results.fitted.classes or not tables else list(tables)
        if names != self._names:
            self._names = names
            self._picker.set_options(choices((name, name) for name in names))
        name = str(self._picker.value)
        if name in tables:
            self._grid = Grid(tables[name].columns, list(tables[name].rows), tables[name].plot)
            title = name.capitalize() + (", of the fit before its edits" if live.run.results.edits else "")
            set_titles(self._frame, title, f"{counted(len(self._grid.rows), 'row')} · e exports")
        elif live.run.results.fitted.classes:
            self._grid = _heat_map(live)
            set_titles(self._frame, "Per cent of each class in each topic")
        return Text("Name a column of classes as corpus.label, to see how the topics divide them.", FAINT)

    def _draw(self, message: Text | None = None) -> None:
        grid = self._grid
        # The list has a margin for its cursor, and a scroll bar.
        self._heading.show(lambda width, _: [Text("  ") + grid.heading(width - 3)] if grid else [])
        if grid:
            self._rows.show(len(grid.rows), lambda index, _: [grid.line(index, self._heading.size.width - 3)])
        else:
            self._rows.show_message(message or Text())
        self._explain_row()

    @on(LineList.Moved)
    def _explain_row(self) -> None:
        lines = []
        if isinstance(self._grid, HeatMap) and self.stored:
            label, *counts = self._grid.rows[self._rows.cursor]
            lines.append(Text(f"  {one_line(label)}: {counted(sum(counts), 'document')}", "bold"))
            for count, topic in sorted(zip(counts, self.stored.topics, strict=False), key=lambda pair: -pair[0])[:3]:
                if count:
                    share = share_text(count, sum(counts))
                    lines.append(Text(f"  {share:>4} in {topic.id} · {one_line(topic.name)}"))
        self._caption.display = bool(lines)
        self._caption.show(lambda *_: lines)

    def action_next_table(self) -> None:
        self._picker.value = self._names[(self._names.index(str(self._picker.value)) + 1) % len(self._names)]

    def action_scroll_columns(self, step: int) -> None:
        if self._grid:
            self._grid.scroll(step * (5 if isinstance(self._grid, HeatMap) else 1))
            self._draw()


class GridRows(LineList):
    """A reversed band would hide a heat map's shades."""

    BAND = False
