"""`label`: what a language model made of some rows. It is no person's judgement, and never part of a sample."""

from tuitopic.common.wording import counted
from tuitopic.topics.carrying import Translation
from tuitopic.topics.edit import Edit
from tuitopic.topics.outline import Labelling, Outline


class Labels(Edit):
    """`topics` are those that it could choose from. Only a run's last `Labels` count."""

    kind = "labels"
    outlasts_model = True
    coder: str
    codes: list[list[int]]
    """For each of `rows`, the main one first."""

    def __str__(self) -> str:
        return f"had {self.coder} label {counted(len(self.rows), 'text')}"

    def change_outline(self, outline: Outline) -> None:
        outline.labelling = Labelling(self.coder, self.topics, dict(zip(self.rows, self.codes, strict=True)))
        outline.unlearned.append(self.made)

    def carried(self, to: Translation) -> Edit | None:
        lost = set(to.lost_rows(self.rows))
        topics = {topic: to.topics_of(self.but(topics=[topic]))[0] for topic in self.topics}
        kept = (own for row, own in zip(self.rows, self.codes, strict=True) if row not in lost)
        codes = [[topics[topic] for topic in own] for own in kept]
        return self.but(topics=to.topics_of(self), rows=to.rows(self.rows, in_order=True), codes=codes)
