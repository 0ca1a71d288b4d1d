"""What the edits share that make topics by a rule: they list a run's own rows, and score any others."""

from collections.abc import Callable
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
    by_passage: bool = False
    """Whether it places passages too. Their rows are listed all the same, for a later fit that keeps texts whole."""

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

    def passage_parts(self, placement: Placement) -> tuple[Array, Array]:
        """The passages that it places, and their parts."""
        if not self.by_passage or placement.spans is None:
            return np.zeros(0, np.int64), np.zeros(0, np.int64)
        passages = self.open_passages(placement, placement.spans)
        if placement.new_texts:
            parts = self.choose(placement.new_texts.by_passage, passages)
        else:
            parts = self._listed_parts(placement.spans["hash"][passages])
        return passages[parts >= 0], parts[parts >= 0]

    def open_passages(self, placement: Placement, spans: Array) -> Array:
        """The rising passages that it has to decide on."""
        return np.arange(len(spans))

    def _listed_parts(self, hashes: Array) -> Array:
        listed = np.full(len(hashes), -1)
        for number, part in enumerate(self.parts):
            listed[np.isin(hashes, np.array(part.passages, dtype=np.uint64))] = number
        return listed

    def with_passages(self: RuleT, placement: Placement, texts: Callable[[], NewTexts]) -> RuleT:
        """The rule places those of these passages that it does not list yet."""
        if not self.by_passage or (spans := placement.spans) is None:
            return self
        passages = self.open_passages(placement, spans)
        passages = passages[self._listed_parts(spans["hash"][passages]) < 0]
        chosen = self.choose(texts().by_passage, passages) if len(passages) else passages
        added = (np.unique(spans["hash"][passages[chosen == number]]).tolist() for number in range(len(self.parts)))
        pairs = zip(self.parts, added, strict=True)
        return self.but(parts=[part.model_copy(update={"passages": part.passages + more}) for part, more in pairs])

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
        return self.with_wave(wave, first_row)

    def with_wave(self: RuleT, wave: Placement, first_row: int) -> RuleT:
        rows, texts = self.candidates(wave), wave.new_texts
        assert texts is not None
        return self.with_rows(first_row + rows, self.parts_of(wave, rows)).with_passages(wave, lambda: texts)

    def carried(self, to: Translation) -> Edit | None:
        """A row that it has placed stays in its part. The rule places the rows that it has not seen."""
        if to.has_topics_of(self):
            return None
        edit = self.but(topics=to.topics_of(self), parts=list(map(to.part, self.parts)))
        if not edit.size:
            raise StaysBehind
        placement = to.results().edited.placement
        # A topic has no share of a long document but by its passages, which a rule for whole texts has yet to see.
        is_newly_cut = to.outline.fitted.by_words and not self.by_passage
        seen = [row for part in edit.parts for row in part.rows] if is_newly_cut else edit.seen_rows(to)
        unseen = np.setdiff1d(edit.candidates(placement), seen)
        edit = edit.with_rows(unseen, edit.choose(to.texts(), unseen)) if len(unseen) else edit
        return edit.but(by_passage=self.by_passage or is_newly_cut).with_passages(placement, to.texts)

    def seen_rows(self, to: Translation) -> Array:
        """Of the new fit's rows, those that it has decided on."""
        return to.shared_rows
