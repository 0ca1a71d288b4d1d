"""The `fit` command."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from tuitopic.cli.output import complain, print_json, say, warn
from tuitopic.cli.progress import showing_events
from tuitopic.cli.sweeping import follow_sweep, print_outcome
from tuitopic.cli.tables import print_diagnostics, print_metrics, print_topics
from tuitopic.engine.display import model_title
from tuitopic.engine.jobs.following import Follower
from tuitopic.engine.jobs.starting import attended_fit, start_fit
from tuitopic.engine.phrases import counted
from tuitopic.engine.project.loading import load_project
from tuitopic.engine.store.events import TopicsEvent
from tuitopic.engine.store.run import Run


def fit_project(path: Path, assignments: Sequence[str], detach: bool, dry_run: bool, refit: bool, as_json: bool) -> int:
    project = load_project(path, assignments)
    for warning in project.registry.warnings:
        warn(warning)
    if dry_run:
        from tuitopic.cli.dry_run import print_plan

        print_plan(project, refit, as_json)
        return 0
    if detach:
        _, folders = start_fit(project, refit)
        name = shlex.quote(str(path))
        say(f"The fit has started. Watch it with: tuitopic {name}, or: tuitopic status {name}")
        if as_json:
            print_json({"runs": [Run(folder).summary() for folder in folders]})
        else:
            print(*folders, sep="\n")
        return 0
    try:
        with attended_fit(project, refit) as folders:
            if project.swept:
                follow_sweep(folders)
            for number, folder in enumerate(() if project.swept else folders, 1):
                if len(folders) > 1:
                    say(model_title(Run(folder)), f"Run {number} of {len(folders)}", "bold")
                _follow(folder, as_json)
    except KeyboardInterrupt:
        say("Stopped. The next fit carries on from what was cached.")
        return 130
    runs = [Run(folder) for folder in folders]
    if as_json:
        print_json({"runs": [run.summary() for run in runs]})
    elif project.swept:
        print_outcome(runs, path)
    else:
        print_metrics(runs)
    for run in runs:
        if run.manifest.stored and not project.swept:
            say(f"Saved as {os.path.relpath(run.path)}")
    if project.swept and (unfinished := sum(run.status != "done" for run in runs)):
        complain(f"{unfinished:,} of {counted(len(runs), 'run')} did not finish. The next fit tries only those again.")
    if all(run.status == "done" for run in runs):
        return 0
    if any(run.status == "stopped" for run in runs):
        return 130
    return 2 if all(run.manifest.input_error for run in runs) else 1


def _follow(folder: Path, as_json: bool) -> None:
    with showing_events() as show:
        for event in Follower(folder):
            show(event)
            if isinstance(event, TopicsEvent) and not event.provisional and not as_json:
                print_topics(run := Run(folder), event.topics, run.notes())
    run = Run(folder)
    if not as_json:
        print_diagnostics(run)
    if run.error:
        complain(run.error)
