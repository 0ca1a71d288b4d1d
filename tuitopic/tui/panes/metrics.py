"""The run's metrics, as they arrive, each with what it means and which way is better."""

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Static

from tuitopic.common.printable import one_line
from tuitopic.common.wording import metric_text
from tuitopic.operations.live import LiveRun
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.styles import FAINT


class MetricsPane(VerticalScroll):
    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="pane")
        self._table = Static()
        self._live: LiveRun | None = None

    def compose(self) -> ComposeResult:
        yield self._table

    def show(self, live: LiveRun | None) -> None:
        self._live = live
        self._draw()

    def _draw(self) -> None:
        live = self._live
        lower = live and any(not metric.higher_is_better for metric in live.metrics.values())
        set_titles(
            self,
            f"Metrics of {live.run.results.scored_on}" if live and live.run.results.edits else "Metrics",
            "↑ higher is better" + (", ↓ lower" if lower else ""),
        )
        table = Table.grid(padding=(0, 1), expand=True)
        table.add_column(no_wrap=True)
        table.add_column(justify="right", no_wrap=True)
        table.add_column(no_wrap=True)
        table.add_column(style=FAINT, ratio=1)
        if live:
            names = [entry.name for entry in live.run.manifest.settings.metrics]
            # All the values come before all of the explanations. With the focus, the pane scrolls.
            brief = self.size.height < 2 * len(names) and not self.has_focus
            for name in names:
                value, arrow, meaning = _cells(live, name)
                explanation = Text(one_line(meaning), no_wrap=brief, overflow="ellipsis")
                table.add_row(Text(one_line(name)), Text(value, "bold"), arrow, explanation)
        self._table.update(table)

    def on_resize(self) -> None:
        self._draw()

    def watch_has_focus(self, _has_focus: bool) -> None:
        super().watch_has_focus(_has_focus)
        self._draw()


def _cells(live: LiveRun, name: str) -> tuple[str, str, str]:
    metric = live.metrics.get(name)
    if metric is None:
        return ("…", "", "") if live.running else ("", "", "not scored")
    if metric.value is None:
        return metric_text(None), "", metric.note
    return metric_text(metric.value), "↑" if metric.higher_is_better else "↓", f"{metric.summary} {metric.note}"
