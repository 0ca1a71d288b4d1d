"""`gather`."""

import numpy as np

from tuitopic.api import Array, InputError, in_blocks
from tuitopic.coding.mentions import mentions_of
from tuitopic.common.wording import counted
from tuitopic.core.matrices import BLOCK_ROWS
from tuitopic.core.records import Part
from tuitopic.core.wording_vectors import unit
from tuitopic.topics.carrying import Translation
from tuitopic.topics.edit import Edit
from tuitopic.topics.edits.by_rule import ByRule
from tuitopic.topics.fitted import FittedModel
from tuitopic.topics.outline import Outline
from tuitopic.topics.placement import NewTexts, Placement

_COSINE_ROUNDING = 1e-5


class Gather(ByRule):
    """A topic of the documents that are close to a query. A row that a coder has judged keeps its codes."""

    kind = "gather"
    query: str
    replaces_codes: bool = False
    """In runs of format 2, its rows lost every other code, even a person's. A refit gives those back."""

    @classmethod
    def plan(cls, query: str, direction: Array, fitted: FittedModel, cosines: Array, threshold: float) -> "Gather":
        rows = np.unique(fitted.text_rows[cosines >= threshold])
        if not len(rows):
            raise InputError(
                f"No document reaches a cosine of {threshold:g}. The closest has {cosines.max():.3f}. Lower the "
                "threshold."
            )
        part = Part(rows=rows.tolist(), size=len(rows), direction=unit(direction).tolist(), offset=-threshold)
        if by_passage := bool(fitted.topic_set.passages):
            part.passages = np.unique(fitted.text_hashes[cosines >= threshold]).tolist()
        return cls(parts=[part], query=query, by_passage=by_passage)

    def __str__(self) -> str:
        documents, threshold = counted(self.size, "document"), -self.parts[0].offset
        return f"made a topic of {documents} with a cosine of {threshold:.3f} or more to “{self.query}”"

    def choose(self, texts: NewTexts, rows: Array) -> Array:
        """A document counts by its closest passage."""
        (part,), embeddings = self.parts, texts.vectors.embeddings
        if embeddings is None or not part.direction:
            return np.full(len(rows), -1)
        direction = np.array(part.direction)
        cosines = np.concatenate([[], *(unit(block) @ direction for block in in_blocks(embeddings, BLOCK_ROWS))])
        return np.where(np.isin(rows, texts.vectors.rows[cosines + part.offset >= -_COSINE_ROUNDING]), 0, -1)

    def change_outline(self, outline: Outline) -> None:
        outline.created.add(outline.new_topic(self.parts[0], self))

    def change_rows(self, placement: Placement, outline: Outline) -> None:
        topic = len(outline.successor) - 1
        rows = np.flatnonzero(placement.is_scored if self.replaces_codes else placement.is_free)
        rows = rows[self.parts_of(placement, rows) >= 0]
        placement.mark_members(topic, rows)
        if self.replaces_codes:
            placement.drop_codes(rows)
            placement.is_judged[rows] = False
        elif placement.spans is not None:  # a text may have several codes, so it keeps the others
            placement.mentions = np.concatenate([placement.mentions, mentions_of(rows, np.full(len(rows), topic), 1.0)])
            passages, _ = self.passage_parts(placement)
            passages = passages[np.isin(placement.spans["row"][passages], rows)]
            # A mention can earn two codes, but a long document's words count only once.
            take = placement.move_passages if outline.fitted.by_words else placement.give_passages
            take(passages, np.full(len(passages), topic))
            rows = rows[placement.members[rows] < 0]
        placement.members[rows] = topic

    def carried(self, to: Translation) -> Edit | None:
        edit = super().carried(to)
        return edit and edit.but(replaces_codes=False)
