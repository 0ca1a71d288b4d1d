"""`code` and `move`: a coder says that some rows have these codes."""

import numpy as np

from tuitopic.api import InputError
from tuitopic.core.records import USER, GivenName
from tuitopic.topics.carrying import StaysBehind, Translation
from tuitopic.topics.edit import Edit, rows_text, topics_text
from tuitopic.topics.outline import Outline
from tuitopic.topics.placement import Placement
from tuitopic.topics.results import Results


class Judgement(Edit):
    """The rows have exactly these topics, the main one first. No later edit by a machine takes them away."""

    kind = "judgement"
    outlasts_model = True
    coder: str = USER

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
        outline.coders.update(dict.fromkeys(self.rows, self.coder))
        outline.codes_to_learn += len(self.rows)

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
        return Judgement(made=self.made, rows=to.rows(self.rows), topics=topics, coder=self.coder)

    def _carried_topics(self, to: Translation) -> list[int]:
        return to.topics_of(self)


class NewTopic(Judgement):
    """The rows have a topic that this edit makes. No new document joins it until `learn`."""

    kind = "new-topic"
    name: GivenName = GivenName()

    def __str__(self) -> str:
        return f"made a topic of {rows_text(self.rows)}"

    def change_outline(self, outline: Outline) -> None:
        super().change_outline(outline)
        outline.created.add(outline.new_topic(self.name, self))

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
