"""Each group's share of every topic, at a glance."""

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from tuitopic.common.printable import one_line
from tuitopic.common.wording import counted, share_text
from tuitopic.operations.live import LiveRun
from tuitopic.tui.panes.base import Selection
from tuitopic.tui.panes.by_column import ByColumnTab
from tuitopic.tui.session import Session
from tuitopic.tui.widgets.grid_pane import GridPane
from tuitopic.tui.widgets.line_list import LineList
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.grids import HeatMap


class HeatMapTab(ByColumnTab):
    BINDINGS = [
        Binding("left,h", "scroll_columns(-5)", "columns", key_display="←/→"),
        Binding("right,l", "scroll_columns(5)", "Later columns", show=False),
    ]

    def __init__(self, session: Session, selection: Selection, id: str) -> None:
        super().__init__(session, selection, id)
        self._pane = GridPane()

    def compose(self) -> ComposeResult:
        yield from (self.toolbar, self._pane)

    def enter(self) -> None:
        self._pane.rows.focus()

    def columns(self, live: LiveRun) -> list[str]:
        """The date comes last, as the trends show it better."""
        return sorted(super().columns(live), key=lambda name: name == live.corpus.roles.get("date"))

    def draw(self) -> None:
        live, trend = self.stored, self.trend
        set_titles(self._pane, "Per cent of each group that has each topic", "e exports" if trend else "")
        if live and trend:
            ids = [topic.id for topic in live.topics]
            rows = [[group, *shares] for group, shares in zip(trend.groups, trend.shares[:, ids].tolist(), strict=True)]
            self._pane.show(HeatMap([trend.period or trend.by, *map(str, ids)], rows))
        else:
            self._pane.show(self.message)
        self._explain_row()

    @on(LineList.Moved)
    def _explain_row(self) -> None:
        live, trend, group = self.stored, self.trend, self._pane.rows.cursor
        if not (live and trend):
            return self._pane.set_caption([])
        counts, total = trend.members[group], int(trend.documents[group])
        largest = [topic for topic in sorted(live.topics, key=lambda topic: -counts[topic.id])[:3] if counts[topic.id]]
        lines = [
            f"{share_text(counts[topic.id], total):>4} in {topic.id} · {one_line(topic.name)}" for topic in largest
        ]
        heading = Text(f"  {one_line(trend.groups[group])}: {counted(total, 'document')}", "bold")
        self._pane.set_caption([heading, *(Text(f"  {line}") for line in lines)])

    def action_scroll_columns(self, step: int) -> None:
        self._pane.scroll_columns(step)
