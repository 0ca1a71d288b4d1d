"""`split`."""

from collections.abc import Callable

import numpy as np

from tuitopic.api import Array, InputError
from tuitopic.core.wording_vectors import idf_of
from tuitopic.topics.carrying import Translation
from tuitopic.topics.edit import topics_text
from tuitopic.topics.edits.by_rule import ByRule
from tuitopic.topics.outline import Outline
from tuitopic.topics.passage_scores import PassageScores
from tuitopic.topics.placement import NewTexts, Placement
from tuitopic.topics.results import Results
from tuitopic.topics.splitting import Features, split_documents


class Split(ByRule):
    """The topic becomes the heading of its parts."""

    kind = "split"

    @classmethod
    def plan(
        cls, results: Results, topic: int, into: int | None, embeddings_of: Callable[[Array], Array | None]
    ) -> "Split":
        """By wording, and by embeddings too where `embeddings_of` has them for the hashes of the fit's texts."""
        fitted = results.fitted
        results.outline.require_editable(topic)
        if into is not None and into < 2:
            raise InputError(f"A topic must be split into 2 parts or more, not {into}.")

        def features(rows: Array) -> Features:
            vectors = embeddings_of(fitted.text_hashes[np.isin(fitted.text_rows, rows)]) if len(rows) else None
            return Features.of(rows, fitted.text_rows, fitted.counts, idf_of(fitted.counts), vectors)

        rows = np.flatnonzero(results.members == topic)
        texts = np.flatnonzero(np.isin(fitted.text_rows, rows))
        hashes = PassageScores(fitted.text_rows[texts]).total(fitted.text_hashes[texts])
        distinct = np.sort(np.unique(hashes, return_index=True)[1])
        parts = split_documents(rows, features(rows), distinct, into, results.record.settings.seed)
        edit = cls(topics=[topic], parts=parts)
        if len(mentioned := np.setdiff1d(results.rows_with(topic), rows)):
            edit = edit.with_rows(mentioned, features(mentioned).scores(parts).argmax(axis=1))
        return edit

    def __str__(self) -> str:
        return f"split {topics_text(self.topics)} into {len(self.parts)}"

    def check(self, results: Results) -> None:
        if sorted(self._rows) != sorted(results.rows_with(self.topics[0]).tolist()):
            raise InputError(f"Topic {self.topics[0]} has changed since this split was worked out. Split it again.")

    @property
    def _rows(self) -> list[int]:
        return [row for part in self.parts for row in part.rows]

    def seen_rows(self, to: Translation) -> Array:
        return np.array(self._rows)

    def candidates(self, placement: Placement) -> Array:
        return placement.rows_with(self.topics[0])

    def choose(self, texts: NewTexts, rows: Array) -> Array:
        return np.asarray(self.scores(texts, rows).argmax(axis=1))

    def change_outline(self, outline: Outline) -> None:
        (parent,) = self.topics
        outline.require_editable(parent)
        outline.headings.add(parent)
        outline.reshaped.add(parent)
        outline.parents.update({outline.new_topic(part, self): parent for part in self.parts})

    def change_rows(self, placement: Placement, outline: Outline) -> None:
        """A member's score goes to its own part. Any other document's is shared out, or given to each part."""
        (parent,), children = self.topics, np.array(outline.made_by[self.made])
        members, mentions, candidates = placement.members, placement.mentions, self.candidates(placement)
        # A row that the edit does not list goes to the largest part.
        child_of = np.full(len(members), children[0])
        child_of[candidates] = children[np.maximum(self.parts_of(placement, candidates), 0)]
        rows, is_mention = np.flatnonzero(members == parent), mentions["topic"] == parent
        members[rows], mentions["topic"][is_mention] = child_of[rows], child_of[mentions["row"][is_mention]]
        if (spans := placement.spans) is not None:
            spans["topics"] = np.where(spans["topics"] == parent, child_of[spans["row"], None], spans["topics"])
        theta = placement.scores_to_change(len(outline.successor))
        shares = np.array([part.size for part in self.parts]) / max(self.size, 1)
        theta[:, children] = theta[:, [parent]] * (shares if outline.scores_add_up else 1)
        theta[np.ix_(rows, children)] = theta[rows, parent, None] * (members[rows, None] == children)
        theta[:, parent] = np.nan
