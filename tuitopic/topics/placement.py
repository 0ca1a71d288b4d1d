"""The numbers that edits change: where each row is, and what each term weighs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from tuitopic.api import Array
from tuitopic.coding.coded import Coded
from tuitopic.coding.mentions import MENTION, confidences, passage_mentions, strongest_mentions, with_codes, with_moved
from tuitopic.coding.vectors import Vectors
from tuitopic.topics.describing import best_topics
from tuitopic.topics.fitted import FittedModel


@dataclass(frozen=True)
class NewTexts:
    """What an edit's rule needs to place rows that the edit has never seen."""

    model: FittedModel
    vectors: Vectors
    embed: Callable[[list[str]], Array] | None = None
    """For further texts, such as a code's definition."""

    @property
    def by_passage(self) -> "NewTexts":
        return NewTexts(self.model, self.vectors.by_passage)


class Placement:
    """Each row's scores and topics. A run's own rows and new ones go through the same edits."""

    def __init__(
        self,
        theta: Array,
        members: Array,
        is_scored: Array,
        spans: Array | None = None,
        mentions: Array | None = None,
        new_texts: NewTexts | None = None,
    ) -> None:
        self.theta, self._owns_theta = theta, False
        self.are_confidences = False
        """Whether an edit has turned the model's scores into confidences."""
        self.members = np.array(members, dtype=np.int32)
        """Each row's main topic, which may be a hidden one, or -1."""
        self.by_model = self.members.copy()
        """The same, as far as the model's own scores decide it."""
        self.is_scored, self.is_judged = is_scored, np.zeros(len(members), dtype=bool)
        self.spans = None if spans is None else np.array(spans)
        """None unless the texts are cut."""
        self._mentions = np.zeros(0, MENTION) if mentions is None else np.array(mentions)
        self._judged: dict[int, list[int]] = {}
        self.new_texts = new_texts
        """None for the run's own rows, which are the ones that the edits list."""

    @classmethod
    def of_fit(cls, model: FittedModel) -> "Placement":
        placement = cls(model.theta, model.assignments, model.skips == 0, model.spans, model.mentions)
        if model.known is not None:
            placement.is_judged |= model.known
        return placement

    @property
    def is_free(self) -> Array:
        """The rows that a machine may place."""
        return np.asarray(self.is_scored & ~self.is_judged)

    @property
    def mentions(self) -> Array:
        # A long review has thousands of judgements, which are applied all at once.
        if self._judged:
            self._mentions, self._judged = with_codes(self._mentions, self._judged), {}
        return self._mentions

    @mentions.setter
    def mentions(self, mentions: Array) -> None:
        self._mentions = mentions

    @property
    def final_mentions(self) -> Array:
        return strongest_mentions(self.mentions[self.members[self.mentions["row"]] >= 0])

    def as_draft(self, are_confidences: bool, with_spans: bool) -> Coded:
        """In format 2, spans were scored beside their texts, and not in their place."""
        scores = confidences(self.theta, are_confidences or self.are_confidences)
        return Coded(scores, self.members, self.spans if with_spans else None, self.final_mentions)

    def scores_to_change(self, width: int = 0) -> Array:
        """The fit's scores are copied only when an edit changes them. A new column has NaN."""
        if not self._owns_theta or width > self.theta.shape[1]:
            more = [(0, 0), (0, max(0, width - self.theta.shape[1]))]
            self.theta, self._owns_theta = np.pad(self.theta, more, constant_values=np.nan), True
        return self.theta

    def judge(self, rows: Sequence[int], topics: list[int]) -> None:
        self.members[rows], self.is_judged[rows] = topics[0] if topics else -1, True
        self._judged |= dict.fromkeys(rows, topics)

    def rows_with(self, topic: int) -> Array:
        """As their main topic or not."""
        return np.union1d(np.flatnonzero(self.members == topic), self.mentions["row"][self.mentions["topic"] == topic])

    def best(self, topics: list[int], signed: bool, min_score: float | None = None) -> Array:
        """For each row, which of these topics it scores highest on, or -1."""
        return np.array([*topics, -1], dtype=np.int32)[best_topics(self.theta[:, topics], signed, min_score)]

    def follow_scores(self, is_chosen: Array, topics: Array) -> None:
        is_moved = is_chosen & self.is_free
        self.members[is_moved] = self.by_model[is_moved] = topics[is_moved]

    def drop_codes(self, rows: Array) -> None:
        """But for the main one."""
        self.mentions = self.mentions[~np.isin(self.mentions["row"], rows)]
        if self.spans is not None:
            self.spans["scores"][np.isin(self.spans["row"], rows)] = 0

    def give_passages(self, passages: Array, topics: Array) -> None:
        """Each passage gets its topic, and its row a mention of that."""
        assert self.spans is not None
        self.spans["topics"][passages, 0] = topics
        self.spans["scores"][passages, 0] = np.where(
            self.spans["scores"][passages, 0] > 0, self.spans["scores"][passages, 0], 1
        )
        self.mentions = np.concatenate([self.mentions, passage_mentions(self.spans[passages])])

    def move_passages(self, passages: Array, topics: Array) -> None:
        """The same in rows that a machine may place. A row loses a topic with the last passage that had it."""
        assert self.spans is not None
        is_free = self.is_free[self.spans["row"][passages]]
        passages, topics = passages[is_free], topics[is_free]
        rows = self.spans["row"][passages]
        left = passage_mentions(self.spans[passages])
        self.give_passages(passages, topics)
        self.mentions = with_moved(self.mentions, left, passage_mentions(self.spans[np.isin(self.spans["row"], rows)]))
        keeps_main = self.mentions["row"][self.mentions["topic"] == self.members[self.mentions["row"]]]
        has_lost = ~np.isin(rows, keeps_main)
        self.members[rows[has_lost]] = topics[has_lost]

    def mark_members(self, topic: int, rows: Array | Sequence[int]) -> None:
        """The scores of a topic that the model knows nothing of: 1 for its rows, and 0 for the others."""
        theta = self.scores_to_change(topic + 1)
        theta[self.is_scored, topic] = 0
        theta[rows, topic] = 1


class TermWeights:
    """Of the model's own topics. One that an edit made gets its terms from its documents."""

    def __init__(self, model: FittedModel) -> None:
        self.phi = np.array(model.phi)
        self.sizes = np.array([max(topic.size, 1) for topic in model.topic_set.topics])
        self.positions = None if model.term_positions is None else np.array(model.term_positions)
        """Terms × topics, where the model can score a term as a document."""

    def are_all_fitted(self, topics: Sequence[int]) -> bool:
        return max(topics) < len(self.phi)


@dataclass(frozen=True)
class NewRows:
    """Documents that a fit has not seen, as its model scores them before any edit. Arrays go by row."""

    texts: NewTexts
    text_hashes: Array
    skips: Array
    theta: Array
    members: Array
    spans: Array | None
    mentions: Array | None
    outlier_reasons: list[str]
    reason_numbers: Array | None

    def placement(self) -> Placement:
        return Placement(self.theta, self.members, self.skips == 0, self.spans, self.mentions, self.texts)
