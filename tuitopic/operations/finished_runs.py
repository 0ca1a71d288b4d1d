"""The runs that a sweep has tried before."""

from tuitopic.api import InputError
from tuitopic.settings.project import Plan
from tuitopic.settings.schema import Settings
from tuitopic.store.catalog import delete_run, project_runs
from tuitopic.store.run import StoredRun


def _earlier_tries(plan: Plan) -> list[list[StoredRun]]:
    """For each run of the project, those that were given its settings or came to them, latest first."""
    by_settings: dict[str, list[StoredRun]] = {}
    for run in reversed(project_runs(plan.path).runs):
        for digest in {run.manifest.asked, run.manifest.settings.digest}:
            by_settings.setdefault(digest, []).append(run)
    return [by_settings.get(settings.digest, []) for settings in plan.runs]


def with_finished_runs(plan: Plan) -> list[Settings | StoredRun]:
    """The project's runs, with a finished one in place of each that it would only repeat."""
    from tuitopic.operations.fingerprint import Fingerprints  # which loads numpy

    fingerprints = Fingerprints(plan.registry, plan.path)

    def is_up_to_date(run: StoredRun) -> bool:
        try:
            return run.manifest.fingerprint == fingerprints.of(run.manifest.settings)
        except InputError:  # a cleaner that was chosen for it is no longer installed
            return False

    def finished(settings: Settings, tries: list[StoredRun]) -> Settings | StoredRun:
        done = (run for run in tries if run.status == "done")
        return next((run for run in done if is_up_to_date(run) and run.is_intact), settings)

    return list(map(finished, plan.runs, _earlier_tries(plan)))


def delete_failed_tries(plan: Plan) -> None:
    """Delete the earlier tries that came to nothing, so that restarts do not pile them up."""
    tries = {run for runs in _earlier_tries(plan) for run in runs}
    if any(run.status == "running" for run in tries):
        name = plan.path.name
        raise InputError(
            f"This sweep is running already. Watch it with: tuitopic {name}, or end it: tuitopic stop {name}"
        )
    for run in tries:
        if not (run.manifest.stored or run.has_work):
            delete_run(run.path)
