"""`hide` and `unhide`."""

from tuitopic.api import InputError
from tuitopic.topics.carrying import Translation
from tuitopic.topics.edit import Edit, topics_text
from tuitopic.topics.outline import Outline


class Hide(Edit):
    kind = "hide"
    hidden: bool = True

    def __str__(self) -> str:
        return f"{'hid' if self.hidden else 'unhid'} {topics_text(self.topics)}"

    def change_outline(self, outline: Outline) -> None:
        outline.require_editable(*self.topics, hidden=not self.hidden)
        if self.hidden and set(self.topics) >= set(outline.shown):
            raise InputError("That would hide every topic. Keep at least one.")
        outline.hidden ^= set(self.topics)

    def carried(self, to: Translation) -> Edit | None:
        topics = [topic for topic in to.topics_of(self) if (topic in to.outline.hidden) != self.hidden]
        return self.but(topics=topics) if topics else None
