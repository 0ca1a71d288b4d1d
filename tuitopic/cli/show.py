"""The `show` command."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from rich.text import Text

from tuitopic.analysis.comparison.differences import run_labels
from tuitopic.analysis.summaries import model_title
from tuitopic.analysis.table_rows import rows_as_dicts
from tuitopic.api import InputError
from tuitopic.cli.output import complain, print_json, results, say, warn
from tuitopic.cli.tables import print_diagnostics, print_metrics, print_topics
from tuitopic.cli.targets import open_runs
from tuitopic.common.printable import one_line
from tuitopic.core.records import Question
from tuitopic.store.run import StoredRun
from tuitopic.views.summary import run_summary

if TYPE_CHECKING:
    from tuitopic.analysis.findings.answer import Answer
    from tuitopic.analysis.trends import Trend


def show_runs(target: Path, questions: Sequence[Question], period: str | None, as_json: bool) -> int:
    runs = open_runs(target)
    if questions or period:
        _print_trends(runs, questions, period, as_json)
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
            print_topics(run)
            print_diagnostics(run)
    if as_json:
        print_json({"runs": [run_summary(run) for run in runs]})
    else:
        print_metrics(runs)
    return 1 if any(run.status == "failed" for run in runs) else 0


_WIDTH, _HEIGHT = 110, 9


def _print_trends(runs: Sequence[StoredRun], questions: Sequence[Question], period: str | None, as_json: bool) -> None:
    from tuitopic.analysis.trends import find_trends, trends_table
    from tuitopic.views.findings import answer_view

    trends = [(run, find_trends(run.results, questions, period)) for run in runs]
    if as_json:
        summaries = [
            run_summary(run) | {"trends": rows_as_dicts(trends_table(run.results, own))} for run, own in trends
        ]
        print_json({"runs": summaries})
        return
    for run, trend in ((run, trend) for run, own in trends for trend in own):
        results.print(Text.assemble((model_title(run.manifest.settings), "bold"), f" · {one_line(trend.caption)}"))
        answer = (
            _test_of(run, Question(by=trend.by, where=dict(trend.where)))
            if trend.period or trend.has_many_groups
            else None
        )
        if not trend.has_many_groups:
            _print_plots(run, trend, answer)
            continue
        if answer:
            results.print(answer_view(answer, results.width))
        say(
            f"Of {len(trend.groups):,} groups, only those that stand out are shown. For all of them: "
            f"tuitopic export RUN --table trends --by {shlex.quote(trend.by)} -o trends.csv"
        )


def _test_of(run: StoredRun, question: Question) -> "Answer | None":
    from tuitopic.analysis.findings.answer import find_effects

    try:
        return find_effects(run.results, question)
    except InputError as error:
        warn(f"No difference was tested. {error}")
        return None


def _print_plots(run: StoredRun, trend: "Trend", answer: "Answer | None") -> None:
    """With a test, from the topic that rises most to the one that falls most."""
    from tuitopic.views.trend_plots import trend_plot

    changes = answer.changes() if answer else {}
    order = {topic: place for place, topic in enumerate(changes)}
    for topic in sorted(run.results.topics_and_headings, key=lambda topic: order.get(topic.id, len(order))):
        results.print(
            Text.assemble((f"\n{topic.id} · {one_line(topic.name)}", "bold"), f"  {changes.get(topic.id, '')}".rstrip())
        )
        for line in trend_plot(trend, topic.id, min(results.width, _WIDTH), _HEIGHT):
            results.print(line, no_wrap=True)
