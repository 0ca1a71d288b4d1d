"""Prints each topic's trend."""

from collections.abc import Sequence

from rich.text import Text

from tuitopic.cli.output import print_json, results
from tuitopic.engine.display import model_title
from tuitopic.engine.printable import one_line
from tuitopic.engine.results.tables import trends_table
from tuitopic.engine.results.trends import find_trend
from tuitopic.engine.store.run import Run
from tuitopic.views.trend_plots import trend_plot

_WIDTH, _HEIGHT = 110, 9


def print_trends(runs: Sequence[Run], by: str | None, period: str | None, as_json: bool) -> None:
    trends = [(run, find_trend(run, by, period)) for run in runs]
    if as_json:
        tables = [(run, trends_table(run, trend)) for run, trend in trends]
        print_json(
            {
                "runs": [
                    run.summary() | {"trends": [dict(zip(t.columns, row, strict=True)) for row in t.rows]}
                    for run, t in tables
                ]
            }
        )
        return
    for run, trend in trends:
        results.print(Text.assemble((model_title(run), "bold"), f" · {one_line(trend.caption)}"))
        for topic in run.topics:
            results.print(f"\n{topic.id} · {one_line(topic.name)}", style="bold")
            for line in trend_plot(trend, topic.id, min(results.width, _WIDTH), _HEIGHT):
                results.print(line, no_wrap=True)
