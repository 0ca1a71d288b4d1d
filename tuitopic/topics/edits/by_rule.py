"""What the edits share that make topics by a rule: they list a run's own rows, and score any others."""

from typing import TypeVar

import numpy as np

from tuitopic.api import Array
from tuitopic.core.records import GivenName, Part
from tuitopic.core.wording_vectors import idf_of
from tuitopic.topics.carrying import StaysBehind, Translation
from tuitopic.topics.edit import Edit
from tuitopic.topics.outline import Outline
from tuitopic.topics.placement import NewTexts, Placement
from tuitopic.topics.splitting import Features

RuleT = TypeVar("RuleT", bound="ByRule")


class ByRule(Edit):
    parts: list[Part]
    """They get the next free ids."""

    @property
    def size(self) -> int:
        return sum(part.size for part in self.parts)

    def candidates(self, placement: Placement) -> Array:
        """The rising rows that it has to decide on."""
        return np.flatnonzero(placement.is_scored)

    def choose(self, texts: NewTexts, rows: Array) -> Array:
        """The rule: for each of these rising rows, the number of its part, or -1."""
        raise NotImplementedError

    def scores(self, texts: NewTexts, rows: Array) -> Array:
        """Rows × parts."""
        vectors = texts.vectors
        embeddings = None if vectors.embeddings is None else vectors.embeddings[np.isin(vectors.rows, rows)]
        features = Features.of(rows, vectors.rows, vectors.counts, idf_of(texts.model.counts), embeddings)
        return features.scores(self.parts)

    def parts_of(self, placement: Placement, rows: Array) -> Array:
        if placement.new_texts:
            return self.choose(placement.new_texts, rows)
        listed = np.full(len(placement.members), -1)
        for number, part in enumerate(self.parts):
            listed[part.rows] = number
        return np.asarray(listed[rows])

    def with_rows(self: RuleT, rows: Array, chosen: Array) -> RuleT:
        """These rows too, each in its chosen part."""
        parts = [
            part.model_copy(update={"rows": [*part.rows, *rows[chosen == number].tolist()]})
            for number, part in enumerate(self.parts)
        ]
        return self.but(parts=parts)

    def with_names(self: RuleT, names: list[GivenName]) -> RuleT:
        pairs = zip(self.parts, names, strict=True)
        return self.but(parts=[part.model_copy(update=given.model_dump()) for part, given in pairs])

    def extended(self: RuleT, wave: Placement, outline: Outline, first_row: int) -> RuleT:
        rows = self.candidates(wave)
        return self.with_rows(first_row + rows, self.parts_of(wave, rows))

    def carried(self, to: Translation) -> Edit | None:
        """A row that it has placed stays in its part. The rule places the rows that it has not seen."""
        if to.has_topics_of(self):
            return None
        edit = self.but(topics=to.topics_of(self), parts=list(map(to.part, self.parts)))
        if not edit.size:
            raise StaysBehind
        unseen = np.setdiff1d(edit.candidates(to.results().edited.placement), edit.seen_rows(to))
        return edit.with_rows(unseen, edit.choose(to.texts(), unseen)) if len(unseen) else edit

    def seen_rows(self, to: Translation) -> Array:
        """Of the new fit's rows, those that it has decided on."""
        return to.shared_rows
