"""A run that is kept in a folder, as those of a project are."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tuitopic.api import InputError
from tuitopic.core.fit_log import FitLog
from tuitopic.operations.live import LiveRun
from tuitopic.run import Run
from tuitopic.settings.columns import KeyPath
from tuitopic.store.run import StoredRun
from tuitopic.store.work import has_arrays, work_stamp
from tuitopic.topics.edit import Edit
from tuitopic.topics.edits.names import Rename, Wording
from tuitopic.topics.results import Results, Topic
from tuitopic.views.progress import Reporting

if TYPE_CHECKING:
    from tuitopic.corpus.wave_rows import WaveRows
    from tuitopic.operations.export import Origin
    from tuitopic.operations.scorer import Scorer


class FolderRun(StoredRun, Run):
    def __init__(self, path: Path, project_file: Path | None = None, reporting: Reporting | None = None) -> None:
        super().__init__(path, project_file)
        self._names_stamp = self._stamp
        if reporting:
            self.reporting = reporting

    def __reduce__(self) -> tuple[type[FolderRun], tuple[Path, Path | None]]:
        """Another process opens it afresh."""
        return FolderRun, (self.path, self.project_file)

    @property
    def topics(self) -> list[Topic]:
        return super().topics if self.has_results else []

    def _take_in_names(self) -> None:
        """Its edits stay as they were when it was opened, so that its topics and its arrays go on agreeing."""
        if self.path.exists() and not has_arrays(self.path, self.results.log):
            self.catch_up()
        if self.path.exists() and self._names_stamp != (stamp := work_stamp(self.path)):
            own, (log, extras, _) = self.results, self._read_work()
            log = replace(log, edits=[*own.edits, *(edit for edit in log.edits if not edit.is_listed)])
            extras = extras.model_copy(update={"updated_as": own.extras.updated_as})
            self.results, self._names_stamp = own.revised(log, extras, own.edited_metrics), stamp

    @contextmanager
    def _changing(self) -> Iterator[None]:
        before = self.results.extras.updated_as
        with self.locked():
            if (successor := self.results.extras.updated_as) != before:
                raise InputError(
                    f"An update has just made the run {successor} from this one, so nothing was changed. Try again in "
                    "that run."
                )
            yield

    def _learn(self, is_derived: bool, log: FitLog) -> Edit:
        if not self._origin.is_writable:
            raise InputError("This run's folder is read-only. Copy it, or load it with TopicModel.load.")
        return super()._learn(is_derived, log)

    def _check(self, edit: Edit) -> None:
        """Topics can be named as soon as they are final, while the fit is still naming and storing them."""
        if self.has_results or not isinstance(edit, Wording) or not (live := LiveRun(self.path)).final:
            return super()._check(edit)
        if isinstance(edit, Rename):
            edit.require_free({topic.id: topic.name for topic in live.topics})

    def _remember(self, edit: Edit) -> None:
        if self._origin.is_writable:
            return super()._remember(edit)
        with self._logging() as log:
            log.warn("This run's folder is read-only, so this result is not saved for the report.")

    def _describe(self, changes: Mapping[KeyPath, Any]) -> None:
        from tuitopic.store.projects import save_changes

        if self.owning_project is None:
            raise InputError(
                "Columns are described in a project file, and this run has none. Open it through its project, or load "
                "it with TopicModel.load."
            )
        save_changes(self.owning_project, changes, whole=False)

    def _scorer(self, log: FitLog) -> Scorer:
        from tuitopic.operations.scorer import Scorer

        self.require_results()
        return Scorer.of(self, log)

    @property
    def _origin(self) -> Origin:
        from tuitopic.operations.export import Origin

        return Origin(self.id, Path(self.manifest.project).stem, [self], os.access(self.path, os.W_OK))

    def _successor(self, update: Callable[[], Results], wave: WaveRows) -> FolderRun:
        before, results = self.results, update()
        if not self._origin.is_writable:
            return self._stored_beside(results, wave)
        with self._changing():
            # An edit that came meanwhile is taken along. Any later one waits for the lock, and is then refused.
            if (self.results.log, self.results.extras) != (before.log, before.extras):
                results = update()
            successor = self._stored_beside(results, wave)
            self._change_extras(updated_as=successor.id)
        return successor

    def _stored_beside(self, results: Results, wave: WaveRows) -> FolderRun:
        """Among the project's runs or, for a run that has no project, next to it."""
        from tuitopic.operations.trust import Trust, remember_trust, trusted_project
        from tuitopic.store.recorder import add_run, save_run
        from tuitopic.store.waves import add_wave

        if project_file := trusted_project(self):
            add_wave(project_file, wave)
            return FolderRun(add_run(project_file, results), project_file, self.reporting)
        stem, waves = self.path.name.partition("-wave-")[0], len(results.record.corpus.waves)
        folders = (self.path.with_name(f"{stem}-wave-{number}") for number in count(waves + 1))
        folder = next(folder for folder in folders if not folder.exists())
        remember_trust(save_run(folder, results), Trust.of(self))
        return FolderRun(folder, None, self.reporting)
