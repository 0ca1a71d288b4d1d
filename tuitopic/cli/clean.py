"""The `clean` command."""

import shlex
from pathlib import Path

from rich.filesize import decimal

from tuitopic.analysis.comparison.differences import run_labels
from tuitopic.cli.output import results, say, warn
from tuitopic.common.printable import one_line
from tuitopic.common.wording import counted
from tuitopic.project import Project
from tuitopic.store.cleanup import DiskUsage, bytes_in
from tuitopic.store.run import StoredRun
from tuitopic.views.grids import plain_table

_LISTED_RUNS = 20


def clean_project(path: Path, cache: bool, runs: bool) -> None:
    usage = (project := Project(path)).disk_usage()
    for problem in usage.problems:
        warn(f"{problem} If you do not need it, delete its folder.")
    if not (cache or runs):
        return _print_usage(usage, shlex.quote(str(path)))
    if cache:
        size = decimal(bytes_in(usage.cache))
        project.clear_cache(usage)
        say(f"Cleared the cache, which freed {size}. The next fit will read and encode the texts again.")
    if runs and not usage.old_runs:
        say("There are no old runs to delete.")
    elif runs:
        size = _size(usage.old_runs)
        project.delete_old_runs(usage)
        say(f"Deleted {counted(len(usage.old_runs), 'old run')}, which freed {size}.")


def _size(runs: list[StoredRun]) -> str:
    return decimal(bytes_in(run.path for run in runs))


def _print_usage(usage: DiskUsage, project: str) -> None:
    table = plain_table("What", "Size", "To free it")
    table.columns[1].justify = "right"
    table.add_row("The cache", decimal(bytes_in(usage.cache)), one_line(f"tuitopic clean {project} --cache"))
    if old := usage.old_runs:
        table.add_row(counted(len(old), "old run"), _size(old), one_line(f"tuitopic clean {project} --runs"))
    for reason, runs in usage.kept_runs.items():
        table.add_row(f"{counted(len(runs), 'run')} {reason}", _size(runs), "kept")
    results.print(table)
    if old:
        results.print("\nThe old runs, which cannot be brought back once deleted:")
        for run, label in zip(old[:_LISTED_RUNS], run_labels([run.manifest.settings for run in old]), strict=False):
            results.print(one_line(f"{run.id}  {label} ({run.status})"), soft_wrap=True)
        if len(old) > _LISTED_RUNS:
            results.print(f"and {len(old) - _LISTED_RUNS:,} more")
