"""A run folder, as it was when it was opened."""

from functools import cached_property, partial
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.core.records import Edit
from tuitopic.core.results import Results
from tuitopic.store import layout
from tuitopic.store.annotations import (
    forget_topics,
    read_edited_metrics,
    read_edits,
    read_notes,
    stamp_of_edits,
    stamp_of_notes,
    write_edits,
)
from tuitopic.store.event_log import has_events
from tuitopic.store.locks import locked
from tuitopic.store.manifest import read_manifest
from tuitopic.store.model_files import StoredModel, require_unchanged, require_whole
from tuitopic.store.worker_files import cause_of_death, worker_is_alive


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
        model = StoredModel(self.path, self.manifest)
        self.results = Results(
            model, read_edits(self.path), partial(read_notes, self.path), read_edited_metrics(self.path)
        )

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
        return self.manifest.draft and not self.edited_at

    @property
    def is_waiting(self) -> bool:
        return self.status == "running" and not has_events(self.path)

    @property
    def edited_at(self) -> int:
        """When the user last named or edited anything in it, or 0."""
        return max(stamp_of_notes(self.path), stamp_of_edits(self.path)).nanoseconds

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


def add_edit(folder: Path, edit: Edit, after: list[Edit] | None = None) -> Edit:
    """Returns it as it was stored. The run is read afresh under its lock, so that another process's edit is kept.

    `after` has the edits that this one was worked out from, if it holds only for those.
    """
    with locked(folder):
        results = StoredRun(folder).results
        if after is not None and after != results.edits:
            raise InputError("The run was edited elsewhere in the meantime, so nothing was changed. Try again.")
        edit = results.checked(edit)
        write_edits(folder, [*results.edits, edit])
    return edit


def undo_edit(folder: Path) -> Edit:
    with locked(folder):
        if not (edits := read_edits(folder)):
            raise InputError(
                "There is no edit to undo. Undo does not cover names and notes: to change one, write it again."
            )
        if edits[-1].new or edits[-1].action == "group":
            forget_topics(folder, len(Results(StoredRun(folder).results.fitted, edits[:-1]).edit_summary.successor))
        write_edits(folder, edits[:-1])
    return edits[-1]
