"""`merge`."""

import numpy as np

from tuitopic.api import Array, InputError
from tuitopic.topics.carrying import Translation
from tuitopic.topics.edit import Edit, topics_text
from tuitopic.topics.outline import Outline
from tuitopic.topics.placement import Placement, TermWeights


class Merge(Edit):
    """The first topic takes in the others. No other topic's documents move."""

    kind = "merge"
    wins_rows: bool = False
    """In runs of formats 1 and 2, the summed score could also take documents from other topics."""

    def __str__(self) -> str:
        return f"merged {topics_text(self.topics[1:])} into {topics_text(self.topics[:1])}"

    def change_outline(self, outline: Outline) -> None:
        outline.require_editable(*self.topics)
        if len(set(self.topics)) < 2:
            raise InputError("A merge needs at least two different topics.")
        outline.successor = [self.topics[0] if topic in self.topics else topic for topic in outline.successor]
        outline.reshaped.update(self.topics)

    def change_rows(self, placement: Placement, outline: Outline) -> None:
        self._combine(placement.scores_to_change(), outline)
        spans = [] if placement.spans is None else [placement.spans["topics"]]
        for topics in (placement.members, placement.by_model, placement.mentions["topic"], *spans):
            topics[np.isin(topics, self.topics)] = self.topics[0]
        if self.wins_rows and not outline.fitted.clustered:
            best = placement.best(outline.scored, outline.fitted.signed, outline.fitted.min_score)
            placement.follow_scores(best == self.topics[0], best)

    def change_terms(self, weights: TermWeights, outline: Outline) -> None:
        if not weights.are_all_fitted(self.topics):
            return
        parts, sizes = weights.phi[self.topics], weights.sizes[self.topics]
        if not outline.fitted.signed and any(topic.nearest is not None for topic in outline.fitted.topics):
            parts = np.maximum(parts, 0)  # a contrast with the nearest topic no longer holds
        weights.phi[self.topics[0]] = parts.max(axis=0) if outline.fitted.signed else np.average(parts, 0, sizes)
        weights.sizes[self.topics[0]] = sizes.sum()
        if weights.positions is not None:
            self._combine(weights.positions, outline)

    def _combine(self, scores: Array, outline: Outline) -> None:
        scores[:, self.topics[0]] = (np.sum if outline.scores_add_up else np.max)(scores[:, self.topics], axis=1)
        scores[:, self.topics[1:]] = np.nan

    def carried(self, to: Translation) -> Edit | None:
        topics = to.topics_of(self)
        return self.but(topics=topics, wins_rows=False) if len(topics) > 1 else None
