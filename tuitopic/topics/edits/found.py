"""The new topics that `update` finds in a wave."""

import numpy as np

from tuitopic.api import Array
from tuitopic.common.wording import counted
from tuitopic.core.records import Part
from tuitopic.topics.edits.by_rule import ByRule
from tuitopic.topics.outline import Outline
from tuitopic.topics.placement import NewTexts, Placement


class Found(ByRule):
    """The rows of such a topic get no other."""

    kind = "found"

    @classmethod
    def plan(cls, rules: list[Part], wave: Placement, first_row: int) -> "Found | None":
        """The rules decide, so that `apply` gives the wave's documents the same topics."""
        if not rules:
            return None
        rows, edit = np.flatnonzero(wave.is_scored), cls(parts=rules)
        parts = edit.with_rows(first_row + rows, edit.parts_of(wave, rows)).parts
        parts = [part.model_copy(update={"size": len(part.rows)}) for part in parts if part.rows]
        return cls(parts=sorted(parts, key=lambda part: -part.size)) if parts else None

    def __str__(self) -> str:
        return f"found {counted(len(self.parts), 'new topic')} with {counted(self.size, 'document')} in a new wave"

    def choose(self, texts: NewTexts, rows: Array) -> Array:
        scores = self.scores(texts, rows)
        return np.where(scores.max(axis=1) >= 0, scores.argmax(axis=1), -1)

    def change_outline(self, outline: Outline) -> None:
        outline.found.update([outline.new_topic(part, self) for part in self.parts])
        outline.created |= outline.found

    def change_rows(self, placement: Placement, outline: Outline) -> None:
        rows = np.flatnonzero(placement.is_free)
        parts = self.parts_of(placement, rows)
        placement.drop_codes(rows[parts >= 0])
        for number, topic in enumerate(outline.made_by[self.made]):
            placement.mark_members(topic, rows[parts == number])
            placement.members[rows[parts == number]] = topic
