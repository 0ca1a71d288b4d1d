"""Which runs of a sweep an earlier fit has finished already."""

from tuitopic.api import InputError
from tuitopic.engine.project.fingerprint import Fingerprints
from tuitopic.engine.project.loading import Project
from tuitopic.engine.project.settings import Settings
from tuitopic.engine.store.catalog import delete_run, project_runs
from tuitopic.engine.store.run import Run


def _earlier_tries(project: Project) -> list[list[Run]]:
    """For each run of the project, those with its settings, latest first."""
    by_settings: dict[str, list[Run]] = {}
    for run in reversed(project_runs(project.path).runs):
        by_settings.setdefault(run.manifest.settings.identity, []).append(run)
    return [by_settings.get(settings.identity, []) for settings in project.runs]


def with_finished_runs(project: Project) -> list[Settings | Run]:
    """The project's runs, with a finished one in place of each that it would only repeat."""
    fingerprints = Fingerprints(project.registry, project.path.parent)

    def finished(settings: Settings, tries: list[Run]) -> Settings | Run:
        done = (run for run in tries if run.status == "done")
        same = (run for run in done if run.manifest.fingerprint == fingerprints.of(settings))
        return next((run for run in same if run.is_whole), settings)

    return list(map(finished, project.runs, _earlier_tries(project)))


def clear_the_way(project: Project) -> None:
    """Delete the earlier tries that came to nothing, so that restarts do not pile them up."""
    tries = [run for runs in _earlier_tries(project) for run in runs]
    if any(run.status == "running" for run in tries):
        name = project.path.name
        raise InputError(
            f"This sweep is running already. Watch it with: tuitopic {name}, or end it: tuitopic stop {name}"
        )
    for run in tries:
        if not (run.manifest.stored or run.has_own_work):
            delete_run(run.path)
