"""The runs that a command's RUN or PROJECT stands for."""

from functools import partial
from pathlib import Path

from tuitopic.analysis.summaries import model_title
from tuitopic.api import InputError
from tuitopic.cli.output import messages, say, warn
from tuitopic.common.wording import counted
from tuitopic.folder_run import FolderRun
from tuitopic.project import Project
from tuitopic.store.catalog import Catalog, find_runs
from tuitopic.store.run import StoredRun
from tuitopic.views.progress import showing_events


def warn_of_damage(catalog: Catalog) -> Catalog:
    for problem in catalog.problems.values():
        warn(problem)
    return catalog


def open_runs(target: Path, latest: bool = True) -> list[StoredRun]:
    """A damaged run is named, and among several it is left out if its topics cannot be read."""
    catalog = warn_of_damage(find_runs(target))
    runs = catalog.latest_fit if latest else catalog.runs
    readable: list[StoredRun] = []
    for run in runs:
        try:
            if latest and run.has_results and run.results.edits and run.results.outline.unlearned:
                run.results = FolderRun(run.path, run.project_file, partial(showing_events, messages)).learned
            if run.has_results:
                _ = run.results.topics, run.results.fitted.tables
        except InputError as error:
            if run is runs[-1] and not readable:
                raise
            warn(str(error))
            continue
        readable.append(run)
        if run.damage:
            warn(str(run.damage))
    return readable


def one_run(target: Path) -> FolderRun:
    """For a project, it says which run that is, and warns if the user's work is in another."""
    catalog, reporting = warn_of_damage(find_runs(target)), partial(showing_events, messages)
    if not target.is_file():
        (run := FolderRun(catalog.runs[0].path, reporting=reporting)).require_results()
        return run
    run, warning = Project(target).latest_run(catalog, reporting)
    run.require_results()
    topics = counted(len(run.results.topic_set.shown), "topic")
    draft = ", a draft from the workbench" if run.is_draft else ""
    say(f"{run.id} ({model_title(run.manifest.settings)}, {topics}{draft})", "Run", "bold")
    if warning:
        warn(warning)
    return run
