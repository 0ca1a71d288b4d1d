"""What every kind of edit is, and the log that holds them. The kinds are in `edits/`, one to a file."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, ClassVar, TypeVar

from pydantic import Field

from tuitopic.api import InputError, State
from tuitopic.common.wording import counted
from tuitopic.core.records import Notes, Record

if TYPE_CHECKING:
    from tuitopic.topics.carrying import Translation
    from tuitopic.topics.outline import Outline
    from tuitopic.topics.placement import Placement, TermWeights
    from tuitopic.topics.results import Results

EditT = TypeVar("EditT", bound="Edit")
KINDS: dict[str, type[Edit]] = {}


class Outdated(InputError):
    """The run has changed since an edit was worked out for it."""


class Arrays(Record):
    """What an edit has worked out that is too large for the log. It is stored beside it, and read when needed."""

    key: str = Field(pattern=r"^[0-9a-f]+$")
    """Their hash."""
    load: Callable[[], State] = Field(default=dict, exclude=True, repr=False)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Arrays) and other.key == self.key


class Edit(Record):
    """One decision of the user's. A kind sets `kind`, describes itself, and overrides the steps that concern it.

    Storing, listing, undoing, scoring new texts and carrying to a refit then need no more code.
    """

    kind: ClassVar[str]
    """Its name on disk."""
    is_listed: ClassVar[bool] = True
    """False for a name, a note or a question, which `undo` passes over."""
    is_work: ClassVar[bool] = True
    """False for a question, which alone is no reason to keep a run."""
    changes_topics: ClassVar[bool] = True
    """Whether metrics and agreement are out of date after it."""
    outlasts_model: ClassVar[bool] = False
    """Whether it still holds once the user asks for other topics: another model, another number, or a codebook."""

    made: str = ""
    """When. This identifies the edit in every run that it is carried to, and orders the edits of a project."""
    carried_from: str = ""
    """The run that it was made in, if that is another."""
    is_derived: bool = False
    """It follows from the edits before it, and is no decision of the user's. So no list has it, and no undo."""
    topics: list[int] = []
    rows: list[int] = []
    """Of the run's own copy of the corpus, which never changes. Another run finds them by their text and cells."""
    arrays: Arrays | None = None

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            KINDS[cls.kind] = cls

    def __repr__(self) -> str:
        return f"<Edit: {self}>"

    def __str__(self) -> str:
        """What the user did, as in "hid topic 3"."""
        raise NotImplementedError

    def check(self, results: Results) -> None:
        """Before it is stored: raise InputError for a reason that the outline alone does not show."""

    def added_to(self, log: Log) -> Log:
        return log.plus(self)

    def change_notes(self, notes: Notes) -> None:
        """For an edit that is not listed."""

    def change_outline(self, outline: Outline) -> None:
        """Raises InputError if the topics are not in a state for it."""

    def change_rows(self, placement: Placement, outline: Outline) -> None:
        """After the outline has changed. The rows are the run's own, or new ones that are being scored."""

    def change_terms(self, weights: TermWeights, outline: Outline) -> None:
        pass

    @property
    def batch(self) -> str:
        """Edits that were made together have the same, and are undone together."""
        return self.made

    def without_replaced(self, earlier: list[Edit]) -> list[Edit]:
        """Those of the edits before it that still have an effect."""
        return earlier

    def extended(self: EditT, wave: Placement, outline: Outline, first_row: int) -> EditT:
        """With its answers for the rows of a new wave, as the edits before it have left them."""
        return self

    def carried(self, to: Translation) -> Edit | None:
        """The same decision for another fit, or None if it is not needed there. Raises StaysBehind if it cannot be."""
        return self.but(topics=to.topics_of(self), rows=to.rows(self.rows))

    def as_remnant(self) -> Edit:
        """Where part of a random sample that was coded in its run has stayed behind."""
        return self

    @property
    def is_missed(self) -> bool:
        """Whether to tell the user if it cannot follow."""
        return True

    def but(self: EditT, **changes: object) -> EditT:
        return self.model_copy(update=changes)


def topics_text(topics: Sequence[int]) -> str:
    return f"{'topics' if len(topics) > 1 else 'topic'} {', '.join(map(str, topics))}" if topics else "no topic"


def rows_text(rows: Sequence[int]) -> str:
    return f"row {rows[0] + 1:,}" if len(rows) == 1 else counted(len(rows), "document")


def in_effect(edits: Iterable[Edit]) -> list[Edit]:
    kept: list[Edit] = []
    for edit in edits:
        kept = edit.without_replaced(kept)
        kept.append(edit)
    return kept


def version_of(edits: Iterable[Edit]) -> str:
    """Of the topics after these edits. It is empty for the topics as they were fitted."""
    times = [edit.made for edit in edits if edit.is_listed and edit.changes_topics]
    return hashlib.sha256(" ".join(times).encode()).hexdigest() if times else ""


@dataclass(frozen=True)
class Log:
    """All that the user has decided about a run, in order."""

    edits: list[Edit] = field(default_factory=list)
    undone: list[str] = field(default_factory=list)
    """By `Edit.made`. Another run may still hold them, and must not bring them back."""
    left_behind: list[str] = field(default_factory=list)
    """By `Edit.made`, the project's edits that could not follow into this run, or not in full."""
    changed: str = ""
    """When the user last edited or named anything in it. Empty if it holds only questions and what was carried."""

    @property
    def listed(self) -> list[Edit]:
        return [edit for edit in self.edits if edit.is_listed]

    @property
    def known(self) -> set[str]:
        return {edit.made for edit in self.edits if not edit.is_derived} | set(self.undone)

    def next_time(self) -> str:
        """Now, but after all that it holds even if a clock is wrong."""
        now = datetime.now(timezone.utc)
        if latest := max([*self.undone, *(edit.made for edit in self.edits)], default=""):
            now = max(now, datetime.fromisoformat(latest.split()[0]) + timedelta(microseconds=1))
        return now.isoformat(timespec="microseconds")

    def plus(self, edit: Edit) -> Log:
        made = self.next_time()
        changed = made if edit.is_work and not edit.is_derived else self.changed
        return replace(self, edits=[*self.edits, edit.but(made=made)], changed=changed)

    def minus(self, edits: Sequence[Edit]) -> Log:
        times, undone = {edit.made for edit in edits}, [edit.made for edit in edits if not edit.is_derived]
        kept = [edit for edit in self.edits if edit.made not in times]
        changed = self.next_time() if undone else self.changed
        return replace(self, edits=kept, undone=[*self.undone, *undone], changed=changed)
