"""`code` and `move`: a coder says that some rows have these codes."""

import numpy as np
from pydantic import Field

from tuitopic.api import InputError
from tuitopic.core.records import USER, GivenName
from tuitopic.topics.carrying import StaysBehind, Translation
from tuitopic.topics.edit import Edit, rows_text, topics_text
from tuitopic.topics.outline import Offer, Outline
from tuitopic.topics.placement import Placement
from tuitopic.topics.results import Results


class Judgement(Edit):
    """The rows have exactly these topics, the main one first. No later edit by a machine takes them away."""

    kind = "judgement"
    outlasts_model = True
    coder: str = USER
    teaches: bool = False
    """Whether the other rows are to follow it. A move in a run that is not being coded concerns only its own rows."""
    is_random: bool = False
    """The rows were drawn at random, and the coder did not see the model's codes."""
    is_remnant: bool = False
    """The rest of its sample could not follow into this run, so what is left is no longer random."""
    formerly: str = ""
    """The name that this coder's earlier judgements of these rows went by."""
    settles: bool = False
    """It decides between coders who differed."""
    sheet: str = ""
    """When the sheet that it is from was read."""
    unasked: list[int] = Field(default=[])
    """Topics of this run that the coder's did not have."""

    @property
    def batch(self) -> str:
        return self.sheet or self.made

    def __str__(self) -> str:
        rows, topics = rows_text(self.rows), topics_text(self.topics)
        coder = "" if self.coder == USER else f" (coder: {self.coder})"
        return (f"coded {rows} as {topics}" if len(self.topics) > 1 else f"moved {rows} to {topics}") + coder

    def check(self, results: Results) -> None:
        if not self.rows:
            raise InputError("Name at least one row.")
        results.require_scored(self.rows)

    def change_outline(self, outline: Outline) -> None:
        outline.require_editable(*self.topics)
        offer = Offer(len(outline.successor), frozenset(outline.hidden.union(self.unasked)))
        outline.coders.update(dict.fromkeys(self.rows, self.coder))
        outline.offered.update(dict.fromkeys(self.rows, offer))
        for row in self.rows if self.is_random and not self.is_remnant else ():
            # A code that was made for this very row did not find it by chance.
            own = [topic for topic, rows in outline.by_hand.items() if row in rows]
            outline.sampled.setdefault(row, offer._replace(unasked=offer.unasked.union(own)))
        if self.teaches:
            outline.unlearned.append(self.made)

    def change_rows(self, placement: Placement, outline: Outline) -> None:
        if placement.new_texts is None:
            placement.judge(self.rows, self.topics)

    def carried(self, to: Translation) -> Edit | None:
        try:
            topics = self._carried_topics(to)
            to.outline.require_editable(*topics)
        except (StaysBehind, InputError):
            # The coder has overruled any earlier judgement of these rows, so that must not stand in for this one.
            to.withdraw(self.rows, Judgement)
            raise
        kept = self.model_dump(include={"made", "coder", "is_random", "formerly", "settles", "sheet"})
        teaches = self.teaches or to.outline.fitted.has_codes
        unasked = [topic for topic in to.unasked(to.ids_at(self), self.unasked) if topic not in topics]
        return Judgement(rows=to.rows(self.rows), topics=topics, teaches=teaches, unasked=unasked, **kept)

    def as_remnant(self) -> Edit:
        return self.but(is_remnant=self.is_random)

    def _carried_topics(self, to: Translation) -> list[int]:
        """A random row says as much of the codes that remain, if the codebook has lost one."""
        if self.is_random and to.outline.fitted.has_codes and to.source.fitted.topic_set.has_codes:
            return to.remaining_topics(self)
        return to.topics_of(self)


class NewTopic(Judgement):
    """The rows have a topic that this edit makes. No other text joins it but by learning."""

    kind = "new-topic"
    name: GivenName = GivenName()

    def __str__(self) -> str:
        return f"made a topic of {rows_text(self.rows)}"

    def change_outline(self, outline: Outline) -> None:
        outline.created.add(topic := outline.new_topic(self.name, self))
        outline.by_hand[topic] = self.rows
        super().change_outline(outline)

    def change_rows(self, placement: Placement, outline: Outline) -> None:
        topic, rows = len(outline.successor) - 1, self.rows if placement.new_texts is None else []
        placement.mark_members(topic, rows)
        placement.drop_codes(np.array(rows))
        placement.judge(rows, [topic])

    def with_names(self, names: list[GivenName]) -> "NewTopic":
        return self.but(name=names[0])

    def carried(self, to: Translation) -> Edit | None:
        if to.has_topics_of(self) or to.is_into_codebook:
            return super().carried(to)
        return self.but(rows=to.rows(self.rows))

    def _carried_topics(self, to: Translation) -> list[int]:
        return list(map(to.topic, to.source.outline.made_by[self.made]))
