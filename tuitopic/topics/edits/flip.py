"""`flip`."""

import numpy as np

from tuitopic.api import Array, InputError
from tuitopic.coding.mentions import AXES, first_topics
from tuitopic.topics.carrying import Translation
from tuitopic.topics.edit import Edit, Log, topics_text
from tuitopic.topics.outline import Outline
from tuitopic.topics.placement import Placement, TermWeights


class Flip(Edit):
    """Swaps the poles of axes. Their documents, and those that they now win, go where they score highest."""

    kind = "flip"

    def __str__(self) -> str:
        return f"flipped {topics_text(self.topics)}"

    def added_to(self, log: Log) -> Log:
        """Before any learning that can be done again."""
        return log.minus([edit for edit in log.listed[-1:] if edit.is_derived]).plus(self)

    def change_outline(self, outline: Outline) -> None:
        outline.require_editable(*self.topics)
        if not outline.fitted.signed:
            raise InputError("This model's topics have only one pole, so there is nothing to flip.")
        if outline.has_learned:
            raise InputError(
                "Topics cannot be flipped after learning from corrections, because scores then have no sign. Undo the "
                "learning, or the edits that build on it."
            )
        if any(part >= outline.fitted_count for topic in self.topics for part in outline.parts(topic)):
            raise InputError("A topic that was made by an edit has only one pole, so there is nothing to flip.")
        outline.reshaped.update(self.topics)
        outline.flipped ^= set(self.topics)

    def change_rows(self, placement: Placement, outline: Outline) -> None:
        placement.scores_to_change()[:, self.topics] *= -1
        if placement.spans is not None and AXES in (placement.spans.dtype.names or ()):
            self._change_passages(placement.spans, placement, outline)
            return
        members, mentions = placement.members, placement.mentions
        best = placement.best(outline.scored, signed=True, min_score=outline.fitted.min_score)
        is_affected = np.isin(members, self.topics) | np.isin(best, self.topics)
        placement.follow_scores(is_affected & ~np.isin(members, list(outline.created)), best)
        placement.mentions = mentions[~np.isin(mentions["topic"], self.topics) | placement.is_judged[mentions["row"]]]

    def _change_passages(self, spans: Array, placement: Placement, outline: Outline) -> None:
        spans[AXES][:, [part for topic in self.topics for part in outline.parts(topic)]] *= -1
        best, now = np.array(outline.successor)[spans[AXES].argmax(axis=1)], first_topics(spans)
        # An axis that was split keeps its passages in its parts. One that it wins goes to the largest.
        for part, parent in sorted(outline.parents.items()):
            best[best == parent] = outline.successor[part]
        is_affected = (np.isin(now, self.topics) | np.isin(best, self.topics)) & ~np.isin(now, list(outline.created))
        placement.move_passages(np.flatnonzero(is_affected), best[is_affected])

    def change_terms(self, weights: TermWeights, outline: Outline) -> None:
        weights.phi[self.topics] *= -1
        if weights.positions is not None:
            weights.positions[:, self.topics] *= -1

    def carried(self, to: Translation) -> Edit | None:
        """An axis that the new fit has the right way round is left as it is."""
        topics = to.topics_of(self.but(topics=[topic for topic in self.topics if not to.is_found_as_edited(topic)]))
        return self.but(topics=topics) if topics else None
