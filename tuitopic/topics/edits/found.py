"""The new topics that `update` finds in a wave."""

import numpy as np

from tuitopic.api import Array
from tuitopic.common.wording import counted
from tuitopic.core.records import Part
from tuitopic.topics.edits.by_rule import ByRule
from tuitopic.topics.outline import Outline
from tuitopic.topics.placement import NewTexts, Placement


class Found(ByRule):
    """A row of such a topic gets no other, unless only some of its passages are new."""

    kind = "found"

    @classmethod
    def plan(cls, rules: list[Part], wave: Placement, first_row: int) -> "Found | None":
        """The rules decide, so that `apply` gives the wave's documents the same topics."""
        if not rules:
            return None
        by_passage = bool(wave.new_texts and wave.new_texts.model.topic_set.passages)
        parts = cls(parts=rules, by_passage=by_passage).with_wave(wave, first_row).parts
        parts = [part.model_copy(update={"size": len(part.rows)}) for part in parts if part.rows]
        return cls(parts=sorted(parts, key=lambda part: -part.size), by_passage=by_passage) if parts else None

    def __str__(self) -> str:
        return f"found {counted(len(self.parts), 'new topic')} with {counted(self.size, 'document')} in a new wave"

    def choose(self, texts: NewTexts, rows: Array) -> Array:
        scores = self.scores(texts, rows)
        return np.where(scores.max(axis=1) >= 0, scores.argmax(axis=1), -1)

    def parts_of(self, placement: Placement, rows: Array) -> Array:
        if not self.by_passage or placement.spans is None:
            return super().parts_of(placement, rows)
        (passages, parts), of_rows = self.passage_parts(placement), np.full(len(placement.members), -1)
        of_rows[placement.spans["row"][passages]] = parts
        return np.asarray(of_rows[rows])

    def change_outline(self, outline: Outline) -> None:
        outline.found.update([outline.new_topic(part, self) for part in self.parts])
        outline.created |= outline.found

    def change_rows(self, placement: Placement, outline: Outline) -> None:
        topics = np.array(outline.made_by[self.made])
        if self.by_passage and placement.spans is not None:
            passages, parts = self.passage_parts(placement)
            placement.move_passages(passages, topics[parts])
            for topic in topics.tolist():
                placement.mark_members(topic, placement.rows_with(topic))
            return
        rows = np.flatnonzero(placement.is_free)
        parts = self.parts_of(placement, rows)
        placement.drop_codes(rows[parts >= 0])
        for number, topic in enumerate(topics.tolist()):
            placement.mark_members(topic, rows[parts == number])
            placement.members[rows[parts == number]] = topic
