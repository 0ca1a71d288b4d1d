"""Each group's share of every topic, at a glance."""

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding

from tuitopic.common.printable import one_line
from tuitopic.common.wording import counted, percent_text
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

    def column_names(self) -> list[str]:
        """The date comes last, as the trends show it better."""
        date = self.stored and self.stored.corpus.roles.get("date")
        return sorted(super().column_names(), key=lambda name: name == date)

    def draw(self) -> None:
        live, trend = self.stored, self.trend
        set_titles(self._pane, "Per cent of each group that has each topic", "e exports" if trend else "")
        if live and trend:
            ids = [topic.id for topic in live.run.results.topics_and_headings]
            rows = [
                [group, *shares]
                for group, shares in zip(trend.groups, trend.shares.share[:, ids].tolist(), strict=True)
            ]
            self._pane.show(HeatMap([trend.period or trend.by, *map(str, ids)], rows))
        else:
            self._pane.show(self.message)
        self._explain_row()

    @on(LineList.Moved)
    def _explain_row(self) -> None:
        live, trend, group = self.stored, self.trend, self._pane.rows.cursor
        if not (live and trend):
            return self._pane.set_caption([])
        shares, total = trend.shares.share[group], int(trend.shares.bases[group])
        largest = [topic for topic in sorted(live.topics, key=lambda topic: -shares[topic.id])[:3] if shares[topic.id]]
        lines = [f"{percent_text(shares[topic.id]):>4} in {topic.id} · {one_line(topic.name)}" for topic in largest]
        heading = Text(f"  {one_line(trend.groups[group])}: {counted(total, 'document')}", "bold")
        self._pane.set_caption([heading, *(Text(f"  {line}") for line in lines)])

    def action_scroll_columns(self, step: int) -> None:
        self._pane.scroll_columns(step)
