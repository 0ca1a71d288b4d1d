"""Shows a sweep: its runs before they start, a line for each as it ends, and the table after."""

import shlex
import time
from collections.abc import Sequence
from pathlib import Path

from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from tuitopic.analysis.comparison.differences import run_labels
from tuitopic.analysis.comparison.groups import Comparison
from tuitopic.analysis.comparison.run_set import RunSet
from tuitopic.cli.output import messages, results, say, warn
from tuitopic.common.printable import one_line
from tuitopic.common.wording import duration
from tuitopic.operations.live import LiveRun
from tuitopic.store.event_log import has_events
from tuitopic.store.run import StoredRun
from tuitopic.store.worker_files import worker_is_alive
from tuitopic.views.status import progress_text, sweep_text

_POLL_SECONDS, _LOG_SECONDS = 0.2, 30
# Each look visits every waiting run, so a large sweep is looked at less often.
_SECONDS_PER_WAITING_RUN = 0.0005
_RUNS_IN_VIEW = 8


def follow_sweep(folders: Sequence[Path]) -> None:
    runs = list(map(StoredRun, folders))
    say(sweep_text(runs))
    labels = dict(zip(folders, map(one_line, run_labels([run.manifest.settings for run in runs])), strict=True))
    worker = next((run.manifest.worker for run in runs if run.status != "done"), "0")
    waiting = [folder for folder, run in zip(folders, runs, strict=True) if run.status != "done"]
    active: dict[Path, LiveRun] = {}
    warned: set[str] = set()
    next_line = time.monotonic() + _LOG_SECONDS
    with Live(console=messages, transient=True, auto_refresh=False, redirect_stdout=False) as area:
        while waiting or active:
            alive = worker_is_alive(folders[0], worker)
            for folder in [folder for folder in waiting if not alive or has_events(folder)]:
                waiting.remove(folder)
                active[folder] = LiveRun(folder)
            for folder, live in list(active.items()):
                live.update()
                for message in (message for message in live.warnings if message not in warned):
                    warned.add(message)
                    warn(f"{labels[folder]}: {message}")
                if not live.running:
                    del active[folder]
                    _say_ending(live.run, labels[folder], f"{len(runs) - len(waiting) - len(active)}/{len(runs)}")
            lines = [f"{labels[folder]}: {_doing(live)}" for folder, live in active.items()][:_RUNS_IN_VIEW]
            if messages.is_interactive:
                area.update(_status(len(runs) - len(waiting) - len(active), len(runs), lines), refresh=True)
            elif lines and time.monotonic() > next_line:
                next_line = time.monotonic() + _LOG_SECONDS
                say("\n".join(lines))
            time.sleep(max(_POLL_SECONDS, _SECONDS_PER_WAITING_RUN * len(waiting)))


def _doing(live: LiveRun) -> str:
    return next(reversed(live.stages), "starting") + (f", {progress_text(live.progress)}" if live.progress else "")


def _status(ended: int, total: int, lines: Sequence[str]) -> Table:
    top, status = Table.grid(padding=(0, 1)), Table.grid()
    top.add_row(ProgressBar(total, ended, width=24), f"{ended:,} of {total:,} runs")
    status.add_row(top)
    for line in lines:
        status.add_row(Text(f"  {line}", "dim", no_wrap=True, overflow="ellipsis"))
    return status


def _say_ending(run: StoredRun, label: str, count: str) -> None:
    if run.status == "done":
        say(f"{label}  ({duration(sum(run.manifest.seconds.values()))})  {run.id}", f"{count} done", "green")
    elif run.status == "failed":
        say(f"{label}  {run.error}", f"{count} failed", "bold red")


def print_outcome(runs: Sequence[StoredRun], project: Path) -> None:
    from tuitopic.views.comparisons import groups_view, suggestions_view

    run_set = RunSet(runs)
    if run_set.entries:
        results.print()
        for part in (*groups_view(Comparison(run_set), results.width), *suggestions_view(run_set)):
            results.print(part)
        name = shlex.quote(str(project))
        say(f"\nRead the topics with: tuitopic {name}\nGroup and plot with: tuitopic compare {name} --by model")
