"""The `status` and `stop` commands."""

from pathlib import Path

from tuitopic.cli.output import results, say, warn
from tuitopic.cli.targets import require_project
from tuitopic.engine.comparison.differences import run_labels
from tuitopic.engine.display import progress_text
from tuitopic.engine.jobs.stopping import stop
from tuitopic.engine.live.monitor import LiveRun
from tuitopic.engine.phrases import counted
from tuitopic.engine.printable import one_line, printable
from tuitopic.engine.store.catalog import Catalog, project_runs
from tuitopic.engine.store.run import Run


def _catalog(project: Path) -> Catalog:
    catalog = project_runs(require_project(project))
    for problem in catalog.problems.values():
        warn(problem)
    return catalog


def _state(run: Run) -> str:
    if run.status != "running":
        return f"{run.status}: {run.error}" if run.error else run.status
    live = LiveRun(run.path)
    if not live.stages:
        return "waiting"
    progress = f", {progress_text(live.progress)}" if live.progress else ""
    return f"running: {next(reversed(live.stages))}{progress}"


def show_status(project: Path) -> None:
    catalog = _catalog(project)
    if not catalog.running:
        results.print("No fit is running." + " The latest:" * bool(catalog.runs))
    fits = {run.manifest.fit for run in catalog.running or catalog.latest_fit}
    runs = sorted((run for run in catalog.runs if run.manifest.fit in fits), key=lambda run: run.manifest.number)
    for run, label in zip(runs, run_labels([run.manifest.settings for run in runs]), strict=True):
        results.print(printable(f"{run.id}  {one_line(label)}  {_state(run)}"), soft_wrap=True)


def stop_fits(project: Path) -> None:
    running = _catalog(project).running
    stop(running)
    stopped = f"Stopped {counted(len(running), 'run')}. The next fit carries on from what was cached."
    say(stopped if running else "No fit is running.")
