"""The `compare` command."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rich.console import RenderableType

from tuitopic.analysis.comparison.groups import Comparison
from tuitopic.analysis.comparison.matching import pair_topics, pairs_table, stability, stability_table
from tuitopic.analysis.comparison.run_set import RunSet
from tuitopic.analysis.comparison.topic_counts import suggestions
from tuitopic.analysis.table_rows import rows_as_dicts
from tuitopic.api import InputError, Table
from tuitopic.cli.output import print_json, results, say
from tuitopic.cli.run_commands import replacing_text
from tuitopic.cli.targets import one_run, open_runs
from tuitopic.operations.export import table_writer
from tuitopic.store.run import StoredRun
from tuitopic.views import comparisons as views
from tuitopic.views.summary import run_summary

_PLOT_HEIGHT = 18


def compare_targets(
    targets: Sequence[Path],
    by: Sequence[str],
    plot: str | None,
    latest: bool,
    output: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    keys = [key.strip() for text in by for key in text.split(",") if key.strip()]
    if len(targets) > 2:
        raise InputError(
            "Too many arguments. Give one project to compare its runs, two runs to match their topics, or one run to "
            "check its stability."
        )
    if len(targets) == 1 and targets[0].is_file():
        return _compare_project(open_runs(targets[0], latest), keys, plot, output, force, as_json)
    if by or plot or latest:
        raise InputError("--by, --plot and --latest only work with a project. Give one project file.")
    runs = list(map(one_run, targets))
    if len(runs) == 2:
        pairs = pair_topics(runs[0].results, runs[1].results)
        name, table, view = "pairs", pairs_table(pairs), views.pairs_view(runs[0], runs[1], pairs)
    else:
        project = runs[0].owning_project
        topics = stability(runs[0], open_runs(project, latest=False) if project else [])
        name, table, view = "stability", stability_table(topics), views.stability_view(topics)
    _put_out(runs, output, force, lambda typeset: table, {name: rows_as_dicts(table)} if as_json else None, view)


def _compare_project(
    runs: list[StoredRun], by: list[str], plot: str | None, output: Path | None, force: bool, as_json: bool
) -> None:
    run_set = RunSet(runs)
    if not (run_set.entries or as_json):
        raise InputError(" ".join(["No run has results to compare yet.", *run_set.caveats]))
    if plot:
        run_set.require_metric(plot)
    comparison = Comparison(run_set, by)
    summary = {
        "groups": comparison.summary(),
        "suggestions": list(map(asdict, suggestions(run_set))),
        "notes": comparison.notes,
    }
    view = (
        views.plots_view(run_set, plot, by, results.width, _PLOT_HEIGHT)
        if plot
        else views.groups_view(comparison, results.width)
    )
    _put_out(
        runs, output, force, comparison.table, summary if as_json else None, [*view, *views.suggestions_view(run_set)]
    )
    for note in comparison.notes if plot or output else ():
        say(note)


def _put_out(
    runs: Sequence[StoredRun],
    output: Path | None,
    force: bool,
    table: Callable[[bool], Table],
    summary: dict[str, Any] | None,
    view: Iterable[RenderableType],
) -> None:
    if output:
        write, replaced = table_writer(runs, output, force=force), replacing_text(output)
        write(table(write.entry.plugin.typesets))
        say(f"Wrote {output}{replaced}")
    if summary:
        print_json({"runs": [run_summary(run) for run in runs], **summary})
    elif not output:
        for part in view:
            results.print(part)
