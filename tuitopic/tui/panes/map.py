"""A map of the documents, and the texts in a region of it."""

from dataclasses import replace
from pathlib import Path

from rich.text import Text
from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.widgets import Label, Select, Static

from tuitopic.analysis.document_map import Colouring, DocumentMap, colouring
from tuitopic.analysis.documents import read_document
from tuitopic.common.printable import printable
from tuitopic.common.wording import counted
from tuitopic.folder_run import FolderRun
from tuitopic.operations.live import LiveRun
from tuitopic.tui.cycling import next_choice
from tuitopic.tui.panes.base import Selection, Tab
from tuitopic.tui.panes.reader import ReaderDialog
from tuitopic.tui.session import Session
from tuitopic.tui.widgets.canvas import Canvas
from tuitopic.tui.widgets.fields import choice_field, choices
from tuitopic.tui.widgets.line_list import LineList
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.bars import cell
from tuitopic.views.document_map import Region, colour_key, map_lines
from tuitopic.views.styles import FAINT

_BY_TOPIC = [("topic", "")]
_REACHES = (0.07, 0.14, 0.035)


class MapPlot(Canvas, can_focus=True):
    BINDINGS = [
        Binding("left,h", "move(-1, 0)", "move", key_display="←↑↓→"),
        Binding("right,l", "move(1, 0)", "Right", show=False),
        Binding("up,k", "move(0, 1)", "Up", show=False),
        Binding("down,j", "move(0, -1)", "Down", show=False),
        Binding("enter", "app.focus_next", "its texts"),
    ]

    def action_move(self, right: int, up: int) -> None:
        self.query_ancestor(MapTab).move_region(right, up)

    def on_click(self, event: events.Click) -> None:
        if at := event.get_content_offset(self):
            self.query_ancestor(MapTab).place_region(
                (at.x + 0.5) / self.size.width, 1 - (at.y + 0.5) / self.size.height
            )


class MapTab(Tab):
    BINDINGS = [
        Binding("t", "next_topic", "next topic"),
        Binding("z", "next_size", "size"),
        Binding("b", "next_column", "colour"),
        Binding("escape", "leave_list", "Back to the map", show=False),
    ]

    def __init__(self, session: Session, selection: Selection, id: str) -> None:
        super().__init__(session, selection, id)
        self._plot, self._list = MapPlot("map-plot", "pane"), LineList("region", "pane")
        self._by, self._key = choice_field(_BY_TOPIC, "", "colour"), Static(id="map-key")
        self._columns: list[str] = []
        self._layouts: dict[Path, DocumentMap] = {}
        """By run. An edit moves no text."""
        self._shown: tuple[LiveRun, DocumentMap, Colouring] | None = None
        self._places: dict[int, tuple[float, float]] = {}
        self._region = Region(0.5, 0.5, _REACHES[0])
        self._rows: list[int] = []

    def compose(self) -> ComposeResult:
        yield from (HorizontalGroup(Label("Colour"), self._by, classes="toolbar"), self._key, self._plot, self._list)

    def enter(self) -> None:
        self._plot.focus()

    @on(Select.Changed)
    def sync(self) -> None:
        live = self.stored
        if live and (columns := self.column_names()) != self._columns:
            self._columns = columns
            self._by.set_options(choices([*_BY_TOPIC, *((name, name) for name in columns)]))
        if not self.outdated("map", *self.run_in_view, self._by.value):
            return
        if live is None or live.run.path not in self._layouts:
            self._say(Text("Laying out the texts…", FAINT) if live else self.waiting_message())
        if live:
            self._lay_out(live, str(self._by.value))

    def _lay_out(self, live: LiveRun, column: str) -> None:
        def lay_out() -> tuple[DocumentMap, Colouring]:
            drawn = self._layouts.get(live.run.path) or self.session.ask_slowly(live, FolderRun.lay_out_map)[0]
            return drawn, colouring(live.run.results, drawn.rows, column)

        self.work_out(
            "map",
            lay_out,
            lambda layout: self._show(live, column, *layout),
            lambda problem: self._say(Text(printable(problem))),
        )

    def _show(self, live: LiveRun, column: str, drawn: DocumentMap, colours: Colouring) -> None:
        is_first = self._shown is None
        self._shown, self._layouts[live.run.path] = (live, drawn, colours), drawn
        self._places = drawn.name_places(live.run.results)
        self._key.update(colour_key(colours))
        self._key.display = bool(column)
        start = self._places.get(self.selection.topic) if is_first else None
        self.place_region(*(start or (self._region.x, self._region.y)))

    def _say(self, message: Text) -> None:
        self._shown, self._rows, self._key.display = None, [], False
        set_titles(self._plot, "Map")
        set_titles(self._list, "Texts in the frame")
        self._plot.show(lambda width, _: [Text(), *message.wrap(self.app.console, width)])
        self._list.show_message(Text())

    def move_region(self, right: int, up: int) -> None:
        step = 0.7 * self._region.reach
        self.place_region(self._region.x + right * step, self._region.y + up * step)

    def place_region(self, x: float, y: float) -> None:
        if self._shown is None:
            return
        live, drawn, colours = self._shown
        region = self._region = replace(self._region, x=min(max(x, 0), 1), y=min(max(y, 0), 1))
        names = [(live.topic(topic).name, *place) for topic, place in self._places.items()]
        sample = f"a random {len(drawn.rows):,} of {drawn.documents:,}" if len(drawn.rows) < drawn.documents else ""
        set_titles(self._plot, "Texts that are alike in topics and words lie close", sample)
        self._plot.show(lambda width, height: map_lines(drawn.points, colours, names, region, width, height))
        inside = region.holds(drawn.points).nonzero()[0]
        inside = inside[((drawn.points[inside] - (region.x, region.y)) ** 2).sum(axis=1).argsort()]
        rows = self._rows = drawn.rows[inside].tolist()

        def line(index: int, width: int) -> list[Text]:
            group = colours.places[inside[index]]
            text = read_document(live.run.results, rows[index]).cleaned
            lead = cell(colours.groups[group] if group >= 0 else "–", min(22, width // 4), FAINT)
            return [Text.assemble(lead, " ", cell(text[: 4 * width], width - lead.cell_len - 1))]

        set_titles(self._list, f"{counted(len(rows), 'text')} in the frame", "Enter reads · Esc: back to the map")
        self._list.show(len(rows), line, cursor=0)

    @on(LineList.Chosen)
    def _read(self) -> None:
        if self._shown:
            live, row = self._shown[0], self._rows[self._list.cursor]
            topic = int(live.run.results.assignments[row])
            self.app.push_screen(ReaderDialog(live, row, topic if topic >= 0 else self.selection.topic))

    def action_leave_list(self) -> None:
        self.enter()

    def action_next_topic(self) -> None:
        if self._shown and (topics := sorted(self._places)):
            self.selection.topic = next((topic for topic in topics if topic > self.selection.topic), topics[0])
            self.place_region(*self._places[self.selection.topic])

    def action_next_size(self) -> None:
        self._region = replace(self._region, reach=next_choice(_REACHES, self._region.reach))
        self.move_region(0, 0)

    def action_next_column(self) -> None:
        self._by.value = next_choice(["", *self._columns], str(self._by.value))
