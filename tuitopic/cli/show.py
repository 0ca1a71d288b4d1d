"""The `show` command."""

from collections.abc import Sequence
from pathlib import Path

from rich.text import Text

from tuitopic.analysis.comparison.differences import run_labels
from tuitopic.analysis.summaries import model_title
from tuitopic.cli.output import complain, print_json, results, say, warn
from tuitopic.cli.tables import print_diagnostics, print_metrics, print_topics
from tuitopic.cli.targets import open_runs
from tuitopic.common.printable import one_line
from tuitopic.store.run import StoredRun
from tuitopic.views.summary import run_summary


def show_runs(target: Path, by: str | None, period: str | None, as_json: bool) -> int:
    runs = open_runs(target)
    if by or period:
        _print_trends(runs, by, period, as_json)
        return 0
    for run, label in zip(runs, run_labels([run.manifest.settings for run in runs]), strict=True):
        say(f"{run.id} ({run.status}){f'  {label}' if len(runs) > 1 else ''}", "Run", "bold")
        for warning in run.manifest.warnings:
            warn(warning)
        for remark in run.manifest.remarks:
            say(remark)
        if run.error:
            complain(run.error)
        if run.has_results and not as_json:
            print_topics(run, run.results.topic_set, run.results.notes())
            print_diagnostics(run)
    if as_json:
        print_json({"runs": [run_summary(run) for run in runs]})
    else:
        print_metrics(runs)
    return 1 if any(run.status == "failed" for run in runs) else 0


_WIDTH, _HEIGHT = 110, 9


def _print_trends(runs: Sequence[StoredRun], by: str | None, period: str | None, as_json: bool) -> None:
    from tuitopic.analysis.tables import trends_table
    from tuitopic.analysis.trends import find_trend
    from tuitopic.views.trend_plots import trend_plot

    trends = [(run, find_trend(run.results, by, period)) for run in runs]
    if as_json:
        tables = [(run, trends_table(run.results, trend)) for run, trend in trends]
        print_json(
            {
                "runs": [
                    run_summary(run) | {"trends": [dict(zip(t.columns, row, strict=True)) for row in t.rows]}
                    for run, t in tables
                ]
            }
        )
        return
    for run, trend in trends:
        results.print(Text.assemble((model_title(run.manifest.settings), "bold"), f" · {one_line(trend.caption)}"))
        for topic in run.results.topics:
            results.print(f"\n{topic.id} · {one_line(topic.name)}", style="bold")
            for line in trend_plot(trend, topic.id, min(results.width, _WIDTH), _HEIGHT):
                results.print(line, no_wrap=True)
