"""The `status` and `stop` commands."""

from pathlib import Path

from tuitopic.analysis.comparison.differences import run_labels
from tuitopic.cli.output import results, say
from tuitopic.cli.targets import warn_of_damage
from tuitopic.common.printable import one_line, printable
from tuitopic.common.wording import counted
from tuitopic.operations.live import LiveRun
from tuitopic.project import Project
from tuitopic.store.run import StoredRun
from tuitopic.views.status import progress_text


def _state(run: StoredRun) -> str:
    if run.status != "running":
        return f"{run.status}: {run.error}" if run.error else run.status
    live = LiveRun(run.path)
    if not live.stages:
        return "waiting"
    progress = f", {progress_text(live.progress)}" if live.progress else ""
    return f"running: {next(reversed(live.stages))}{progress}"


def show_status(project: Path) -> None:
    catalog = warn_of_damage(Project(project).catalog())
    if not catalog.running:
        results.print("No fit is running." + (" The latest:" if catalog.runs else ""))
    fits = {run.manifest.fit for run in catalog.running or catalog.latest_fit}
    runs = sorted((run for run in catalog.runs if run.manifest.fit in fits), key=lambda run: run.manifest.number)
    for run, label in zip(runs, run_labels([run.manifest.settings for run in runs]), strict=True):
        results.print(printable(f"{run.id}  {one_line(label)}  {_state(run)}"), soft_wrap=True)


def stop_fits(project: Path) -> None:
    count = Project(project).stop(warn_of_damage(Project(project).catalog()))
    stopped = f"Stopped {counted(count, 'run')}. The next fit will resume from the cache."
    say(stopped if count else "No fit is running.")
