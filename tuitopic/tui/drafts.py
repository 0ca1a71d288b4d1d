"""Refits a run with another number of topics, as a draft that the next step replaces."""

import time
from collections.abc import Sequence
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.operations.live import LiveRun
from tuitopic.project import Project
from tuitopic.store.catalog import delete_run
from tuitopic.store.projects import project_registry
from tuitopic.store.run import StoredRun
from tuitopic.workers.worker import WarmWorkers

# How long a step waits for the one before it, since a warm worker is quicker than a new one.
_PATIENCE_SECONDS = 1.0


class Drafts:
    def __init__(self, project_file: Path, workers: WarmWorkers) -> None:
        self.wanted: int | None = None
        """The number that stepping is headed for, until that run is in view."""
        self._project_file, self._workers = project_file, workers
        self._pending: LiveRun | None = None
        self._started = 0.0

    def step(self, shown: LiveRun, change: int) -> None:
        """Steps in quick succession count as one."""
        count = self.wanted or _topic_count(shown)
        if count is None:
            raise InputError("There are no topics yet, so their number cannot be changed.")
        self.wanted = max(1, count + change)

    def advance(self, shown: LiveRun, runs: Sequence[StoredRun]) -> LiveRun:
        """The run to show now. `shown` stays until the next one has topics, or turns out to be slow."""
        try:
            return self._advance(shown, runs)
        except (InputError, OSError):
            self.abandon()
            raise

    def abandon(self) -> None:
        pending, self._pending, self.wanted = self._pending, None, None
        if pending:
            self._discard(pending.run)

    def _advance(self, shown: LiveRun, runs: Sequence[StoredRun]) -> LiveRun:
        patient = time.monotonic() < self._started + _PATIENCE_SECONDS
        if pending := self._pending:
            pending.update()
            if pending.topic_set is None and not pending.running:
                raise InputError(pending.run.error or "")
            if pending.topic_set is None and (patient or not _past_refusal(pending)):
                return shown
            self._pending = None
            return self._replace(shown, pending)
        if self.wanted is None or self.wanted == _topic_count(shown):
            self.wanted = None
            return shown
        if shown.running and shown.run.is_draft and patient:
            return shown
        if finished := _finished_run_with(shown.run, self.wanted, runs, self._project_file):
            return self._replace(shown, LiveRun(finished.path))
        if shown.run.is_draft:
            self._workers.stop([StoredRun(shown.run.path)])
        folder = Project(self._project_file).refit(shown.run, self._workers.free_worker(), self.wanted, draft=True)
        self._pending, self._started = LiveRun(folder), time.monotonic()
        return shown

    def _replace(self, shown: LiveRun, successor: LiveRun) -> LiveRun:
        if shown.run.is_draft:
            self._discard(shown.run)
        if self.wanted == _topic_count(successor):
            self.wanted = None
        return successor

    def _discard(self, run: StoredRun) -> None:
        self._workers.stop([StoredRun(run.path)], then=lambda: delete_run(run.path))


def _past_refusal(live: LiveRun) -> bool:
    """Whether its number of topics has been accepted."""
    return "fit" in live.stages or bool(live.progress and live.progress.stage == "encode" and live.progress.total)


def _topic_count(live: LiveRun) -> int | None:
    """As asked for, where a number was, since a model may find fewer."""
    asked = live.run.manifest.settings.model.topics
    if isinstance(asked, int):
        return asked
    fitted = live.run.results.fitted.topic_set if live.run.has_results else live.topic_set
    return len(fitted.topics) if fitted else None


def _finished_run_with(base: StoredRun, topics: int, runs: Sequence[StoredRun], project_file: Path) -> StoredRun | None:
    """A run that this step would only repeat. Going back to it brings its names back too."""
    settings = base.manifest.settings.with_topics(topics)
    alike = [
        run
        for run in reversed(runs)
        if run.manifest.settings.with_topics(topics) == settings
        and run.path.exists()
        and run.status == "done"
        and run.manifest.resolved_settings()["model"]["topics"] == topics
    ]
    if not alike:
        return None
    from tuitopic.operations.fingerprint import Fingerprints  # which loads numpy

    # The corpus, or another file that the settings name, may have changed since.
    now = Fingerprints(project_registry(project_file), project_file).of(settings)
    return next((run for run in alike if run.manifest.fingerprint == now), None)
