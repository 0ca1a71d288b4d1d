"""The `show` command."""

from pathlib import Path

from tuitopic.cli.output import complain, print_json, say, warn
from tuitopic.cli.tables import print_diagnostics, print_metrics, print_topics
from tuitopic.cli.targets import open_runs
from tuitopic.engine.comparison.differences import run_labels


def show_runs(target: Path, by: str | None, period: str | None, as_json: bool) -> int:
    runs = open_runs(target)
    if by or period:
        from tuitopic.cli.trends import print_trends

        print_trends(runs, by, period, as_json)
        return 0
    for run, label in zip(runs, run_labels([run.manifest.settings for run in runs]), strict=True):
        say(f"{run.id} ({run.status}){f'  {label}' * (len(runs) > 1)}", "Run", "bold")
        for warning in run.warnings:
            warn(warning)
        if run.error:
            complain(run.error)
        if run.manifest.stored and not as_json:
            print_topics(run, run.topic_set, run.notes())
            print_diagnostics(run)
    if as_json:
        print_json({"runs": [run.summary() for run in runs]})
    else:
        print_metrics(runs)
    return 1 if any(run.status == "failed" for run in runs) else 0
