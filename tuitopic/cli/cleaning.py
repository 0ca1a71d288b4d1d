"""The `clean` command."""

import shlex
from pathlib import Path

from rich.filesize import decimal

from tuitopic.cli.output import results, say, warn
from tuitopic.cli.tables import plain_table
from tuitopic.cli.targets import require_project
from tuitopic.engine.comparison.differences import run_labels
from tuitopic.engine.phrases import counted
from tuitopic.engine.printable import one_line
from tuitopic.engine.store.cleaning import Holdings, clear_cache, delete_old_runs, holdings, size_of
from tuitopic.engine.store.run import Run

_LISTED_RUNS = 20


def clean_project(project: Path, cache: bool, runs: bool) -> None:
    held = holdings(require_project(project))
    for problem in held.problems:
        warn(f"{problem} If you do not need it, delete its folder.")
    if not (cache or runs):
        return _print_holdings(held, shlex.quote(str(project)))
    if cache:
        size = decimal(size_of(held.cache))
        clear_cache(project, held)
        say(f"Cleared the cache, which took {size}. The next fit reads and encodes afresh.")
    if runs and not held.old_runs:
        say("There are no old runs to delete.")
    elif runs:
        size = _size(held.old_runs)
        delete_old_runs(project, held)
        say(f"Deleted {counted(len(held.old_runs), 'old run')}, which took {size}.")


def _size(runs: list[Run]) -> str:
    return decimal(size_of(run.path for run in runs))


def _print_holdings(held: Holdings, project: str) -> None:
    table = plain_table("What", "Size", "To free it")
    table.columns[1].justify = "right"
    table.add_row("The cache", decimal(size_of(held.cache)), one_line(f"tuitopic clean {project} --cache"))
    if old := held.old_runs:
        table.add_row(counted(len(old), "old run"), _size(old), one_line(f"tuitopic clean {project} --runs"))
    for reason, runs in held.kept_runs.items():
        table.add_row(f"{counted(len(runs), 'run')} {reason}", _size(runs), "kept")
    results.print(table)
    if old:
        results.print("\nThe old runs, which cannot be brought back once deleted:")
        for run, label in zip(old[:_LISTED_RUNS], run_labels([run.manifest.settings for run in old]), strict=False):
            results.print(one_line(f"{run.id}  {label} ({run.status})"), soft_wrap=True)
        if len(old) > _LISTED_RUNS:
            results.print(f"and {len(old) - _LISTED_RUNS:,} more")
