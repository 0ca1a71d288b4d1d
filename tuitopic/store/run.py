"""A run folder, as it was when it was opened."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.core.records import EditedMetrics, Extras
from tuitopic.store import layout, work
from tuitopic.store.event_log import has_events
from tuitopic.store.locks import locked
from tuitopic.store.manifest import read_manifest
from tuitopic.store.model_files import StoredModel, require_unchanged, require_whole
from tuitopic.store.worker_files import cause_of_death, worker_is_alive
from tuitopic.topics.edit import Log
from tuitopic.topics.results import Results


def is_run(path: Path) -> bool:
    return (path / layout.MANIFEST).exists() or (path / layout.EVENTS).exists()


class StoredRun:
    """Its place and status. What it found is in `results`, and how in `manifest`."""

    def __init__(self, path: Path, project_file: Path | None = None) -> None:
        """`project_file` is the one through which the user came to it, if any."""
        if not is_run(path):
            raise InputError(f"{path} is not a run. Runs are the folders in .tuitopic/runs beside a project.")
        self.path = path.resolve()
        self.project_file = project_file and project_file.absolute()
        self.manifest = read_manifest(self.path)
        if self.manifest.status == "running" and not worker_is_alive(self.path, self.manifest.worker):
            # Read again: the worker may have finished and left since the first look.
            self.manifest = read_manifest(self.path)
            if self.manifest.status == "running":
                self.manifest.status, self.manifest.error = cause_of_death(self.path, self.manifest.worker)
        self._model = StoredModel(self.path, self.manifest, self._possible_project)
        self._stamp, self.project_stamp = work.work_stamp(self.path), self._model.project_stamp
        self.results = Results(self._model, *self._read_work())

    @property
    def _possible_project(self) -> Path | None:
        beside = layout.folder_above_store(self.path) / Path(self.manifest.project).name
        return self.project_file or (beside if layout.runs_folder(beside) == self.path.parent else None)

    @property
    def owning_project(self) -> Path | None:
        """The project file through which it was opened, or else the one in whose store it lies."""
        path = self._possible_project
        return path if path and (self.project_file or path.is_file()) else None

    def _read_work(self) -> tuple[Log, Extras, EditedMetrics | None]:
        files = self.path, self.manifest
        return work.read_log(*files), work.read_extras(*files), work.read_edited_metrics(*files)

    def catch_up(self) -> bool:
        """Take in the work that any process has stored since. Says whether there was some, or its project changed."""
        project, self.project_stamp = self.project_stamp, self._model.project_stamp
        earlier, self._stamp = self._stamp, work.work_stamp(self.path)
        if earlier != self._stamp:
            self.results = self.results.revised(*self._read_work())
        return (earlier, project) != (self._stamp, self.project_stamp)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Within this, its results are up to date and no other process changes its work."""
        with locked(self.path):
            self.results = self.results.revised(*self._read_work())
            yield

    def store(self, changed: Log | Extras | EditedMetrics) -> None:
        """Call it within `locked`."""
        match changed:
            case Log():
                work.write_log(self.path, changed)
            case Extras():
                work.write_extras(self.path, changed)
            case EditedMetrics():
                work.write_edited_metrics(self.path, changed)
        self.results = self.results.having(changed)

    def __repr__(self) -> str:
        return f"<Run {self.id}: {self.status}>"

    @property
    def id(self) -> str:
        return self.path.name

    @property
    def status(self) -> str:
        return self.manifest.status

    @property
    def error(self) -> str | None:
        return self.manifest.error

    @property
    def has_results(self) -> bool:
        return self.manifest.stored

    def require_results(self) -> None:
        """A failed run says why it has none, before any of its files is missed."""
        if not self.has_results:
            _ = self.results.topic_set

    @property
    def order(self) -> tuple[str, int]:
        """Its fit's time, and its place in that fit."""
        return self.manifest.fit, self.manifest.number

    @property
    def is_draft(self) -> bool:
        return self.manifest.draft and not self.has_work

    @property
    def is_waiting(self) -> bool:
        return self.status == "running" and not has_events(self.path)

    @property
    def has_work(self) -> bool:
        """Whether the user has edited or named anything in it. What was carried to it does not count."""
        return bool(self.results.log.changed)

    @cached_property
    def damage(self) -> InputError | None:
        """Names the first stored file that is missing or not at its size."""
        try:
            require_whole(self.path, self.manifest)
        except InputError as error:
            return error
        return None

    @property
    def is_intact(self) -> bool:
        """By every stored file's checksum, which takes longer to tell than `damage`."""
        try:
            require_unchanged(self.path, self.manifest)
        except InputError:
            return False
        return True
