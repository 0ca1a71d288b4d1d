"""`split`."""

from collections.abc import Callable

import numpy as np

from tuitopic.api import Array, InputError
from tuitopic.coding.mentions import passage_topics
from tuitopic.core.records import Part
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

        def features(chosen: Array, owners: Array = fitted.text_rows) -> Features:
            """`owners` has what each of the fit's texts belongs to: its row, or itself."""
            vectors = embeddings_of(fitted.text_hashes[np.isin(owners, chosen)]) if len(chosen) else None
            return Features.of(chosen, owners, fitted.counts, idf_of(fitted.counts), vectors)

        def parts_of(chosen: Array, owners: Array) -> list[Part]:
            texts = np.flatnonzero(np.isin(owners, chosen))
            hashes = PassageScores(owners[texts]).total(fitted.text_hashes[texts])
            distinct = np.sort(np.unique(hashes, return_index=True)[1])
            return split_documents(chosen, features(chosen, owners), distinct, into, results.record.settings.seed)

        if results.passages is None:
            parts = parts_of(np.flatnonzero(results.members == topic), fitted.text_rows)
        else:
            parts = parts_of(np.flatnonzero(results.text_topics == topic), np.arange(len(fitted.text_rows)))
            parts = _with_rows_of_passages(parts, results.passages)
        edit = cls(topics=[topic], parts=parts, by_passage=results.passages is not None)
        if len(mentioned := np.setdiff1d(results.rows_with(topic), edit._rows)):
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

    def open_passages(self, placement: Placement, spans: Array) -> Array:
        topics = passage_topics(spans, placement.members, placement.mentions, placement.is_judged)
        return np.flatnonzero(topics == self.topics[0])

    def choose(self, texts: NewTexts, rows: Array) -> Array:
        return np.asarray(self.scores(texts, rows).argmax(axis=1))

    def change_outline(self, outline: Outline) -> None:
        (parent,) = self.topics
        outline.require_editable(parent)
        outline.headings.add(parent)
        outline.reshaped.add(parent)
        outline.parents.update({outline.new_topic(part, self): parent for part in self.parts})

    def change_rows(self, placement: Placement, outline: Outline) -> None:
        """A row's score goes to the parts that it has. If it has none, it is shared out, or given to each part."""
        (parent,), children = self.topics, np.array(outline.made_by[self.made])
        members, mentions, candidates = placement.members, placement.mentions, self.candidates(placement)
        passages, parts = self.passage_parts(placement)
        # The words that each row has in each part. A row that the edit does not list goes to the largest part.
        words = np.zeros((len(members), len(children)), dtype=np.float32)
        if (spans := placement.spans) is not None and len(passages):
            np.add.at(words, (spans["row"][passages], parts), np.maximum(spans["words"][passages], 1))
        by_passages = np.asarray(words.any(axis=1))
        whole = candidates[~by_passages[candidates]]
        if len(whole):
            words[whole, np.maximum(self.parts_of(placement, whole), 0)] = 1
        child_of, is_member, is_mention = children[words.argmax(axis=1)], members == parent, mentions["topic"] == parent
        members[is_member], mentions["topic"][is_mention] = child_of[is_member], child_of[mentions["row"][is_mention]]
        if spans is not None:
            placement.mentions = mentions[~(is_mention & by_passages[mentions["row"]])]
            spans["topics"] = np.where(spans["topics"] == parent, child_of[spans["row"], None], spans["topics"])
            placement.give_passages(passages, children[parts])
        theta, own = placement.scores_to_change(len(outline.successor)), np.flatnonzero(is_member | by_passages)
        sizes = np.array([part.size for part in self.parts]) / max(self.size, 1)
        theta[:, children] = theta[:, [parent]] * (sizes if outline.scores_add_up else 1)
        shares = words[own] / words[own].sum(axis=1, keepdims=True) if outline.scores_add_up else words[own] > 0
        theta[np.ix_(own, children)] = theta[own, parent, None] * shares
        theta[:, parent] = np.nan


def _with_rows_of_passages(parts: list[Part], spans: Array) -> list[Part]:
    """The parts list passages as their rows. Each real row is listed in the part that has most of its words."""
    words = np.array(
        [np.bincount(spans["row"][part.rows], spans["words"][part.rows], spans["row"][-1] + 1) for part in parts]
    )
    listed = []
    for number, part in enumerate(parts):
        rows = np.flatnonzero((words.argmax(axis=0) == number) & words.any(axis=0)).tolist()
        hashes = np.unique(spans["hash"][part.rows]).tolist()
        listed.append(part.model_copy(update={"rows": rows, "size": len(rows), "passages": hashes}))
    return listed
