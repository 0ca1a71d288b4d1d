"""Which topics there are after some edits, and what the user has decided about rows. It needs no arrays."""

from typing import NamedTuple

from tuitopic.api import InputError
from tuitopic.core.records import CoderTrial, GivenName, TopicSet
from tuitopic.topics.edit import Edit


class Offer(NamedTuple):
    """The topics that a coder could give: those with an id below `count_of_ids`, apart from the `unasked`."""

    count_of_ids: int
    unasked: frozenset[int] = frozenset()


class Labelling(NamedTuple):
    """What a language model said of some rows, and the topics that it could choose from."""

    coder: str
    topics: list[int]
    codes: dict[int, list[int]]


class Outline:
    def __init__(self, fitted: TopicSet, rows: int) -> None:
        self.fitted, self.fitted_count, self._rows = fitted, len(fitted.topics), rows
        self.successor = list(range(len(fitted.topics)))
        """For each topic, the one that it is part of now: itself, unless it was merged."""
        self.hidden: set[int] = set()
        self.reshaped: set[int] = set()
        """The topics that are no longer as they were fitted."""
        self.flipped: set[int] = set()
        self.headings = {topic.id for topic in fitted.topics if topic.is_heading}
        """Groups, and topics that were split."""
        self.parents: dict[int, int] = {}
        self.groups = {topic.id: topic.group for topic in fitted.topics if topic.group is not None}
        """From a topic to the group that it stands under."""
        self.names: dict[int, GivenName] = {}
        """Of the topics and groups that edits made."""
        self.made_by: dict[str, list[int]] = {}
        """By `Edit.made`, the ids of those."""
        self.created: set[int] = set()
        """New topics that no score of the model stands behind."""
        self.found: set[int] = set()
        """Those of them that an update found."""
        self.by_hand: dict[int, list[int]] = {}
        """Those of them that a person made, with their first rows."""
        self.definitions: dict[int, str] = {}
        self.banned: set[str] = set()
        self.coders: dict[int, str] = {}
        """From a row that was judged to who did so last."""
        self.offered: dict[int, Offer] = {}
        """From a row that was judged to what its last coder could choose from."""
        self.sampled: dict[int, Offer] = {}
        """The same for a row that was drawn at random and coded blind, as it was then."""
        self.quotes: dict[int, bool] = {}
        """By row: True if it is pinned as a quote, and False if it is dropped."""
        self.has_learned = False
        self.labelling: Labelling | None = None
        self.trial: CoderTrial | None = None
        self.labelled: set[int] = set()
        """The rows that have the codes of the language model in `trial`."""
        self.unlearned: list[str] = []
        """By `Edit.made`, the edits that the learner has yet to take in."""

    def add(self, edit: Edit) -> None:
        for topic in edit.topics:
            self.require(topic)
        for row in edit.rows:
            if not 0 <= row < self._rows:
                raise InputError(
                    f"There is no row {row + 1:,}. Name a row from 1 to {self._rows:,} (in Python, one less)."
                )
        edit.change_outline(self)

    @property
    def holding(self) -> list[int]:
        """The topics that can hold documents, hidden ones too."""
        return sorted(set(self.successor) - self.headings)

    @property
    def shown(self) -> list[int]:
        return [topic for topic in self.holding if topic not in self.hidden]

    @property
    def scored(self) -> list[int]:
        """Those of `holding` that the model's scores stand behind."""
        return [topic for topic in self.holding if topic not in self.created]

    @property
    def scores_are_confidence(self) -> bool:
        return self.fitted.scores_are_confidence or self.has_learned

    @property
    def scores_add_up(self) -> bool:
        """Shares of a document add up. Positions on axes and cosines to centres do not."""
        are_cosines = self.fitted.clustered and not self.fitted.by_words
        return self.scores_are_confidence or not (self.fitted.signed or are_cosines)

    def parts(self, topic: int) -> list[int]:
        """The topics that make up this one. It has none if it was merged into another."""
        return [part for part, successor in enumerate(self.successor) if successor == topic]

    def was_asked(self, offer: Offer) -> list[bool]:
        """For each topic, whether that coder could have given it. One that came later says nothing by its lack."""
        lacking = {self.successor[topic] for topic in (*offer.unasked, *range(offer.count_of_ids, len(self.successor)))}
        return [topic not in lacking for topic in range(len(self.successor))]

    def new_topic(self, name: GivenName, edit: Edit) -> int:
        self.successor.append(topic := len(self.successor))
        self.names[topic] = GivenName(name=name.name, summary=name.summary)
        self.made_by.setdefault(edit.made, []).append(topic)
        self.reshaped.add(topic)
        return topic

    def require(self, topic: int) -> None:
        if not 0 <= topic < len(self.successor):
            raise InputError(f"There is no topic {topic}. This run's topics go from 0 to {len(self.successor) - 1}.")
        if self.successor[topic] != topic:
            raise InputError(
                f"Topic {topic} has been merged into topic {self.successor[topic]}. Use that topic instead."
            )

    def require_editable(self, *topics: int, hidden: bool = False) -> None:
        for topic in topics:
            self.require(topic)
            if topic in self.headings:
                raise InputError(
                    f"Topic {topic} is a heading: its documents are in the topics under it. Use one of those instead."
                )
            if (topic in self.hidden) != hidden:
                raise InputError(f"Topic {topic} is {'not hidden' if hidden else 'hidden. Unhide it first'}.")
