"""`define`."""

from tuitopic.api import InputError
from tuitopic.topics.carrying import Translation
from tuitopic.topics.edit import Edit, topics_text
from tuitopic.topics.outline import Outline
from tuitopic.topics.results import Results


class Define(Edit):
    """What a topic is about, in place of the codebook's description. The learner then goes by it."""

    kind = "define"
    outlasts_model = True
    text: str

    def __str__(self) -> str:
        return f'defined {topics_text(self.topics)} as "{self.text}"'

    def check(self, results: Results) -> None:
        if not self.text:
            raise InputError("A definition cannot be empty. To go back to the earlier one, use undo.")

    def change_outline(self, outline: Outline) -> None:
        outline.require_editable(*self.topics)
        outline.definitions[self.topics[0]] = self.text
        outline.unlearned.append(self.made)

    def carried(self, to: Translation) -> Edit | None:
        """The codebook's file has the last word, if the user has changed the description there since."""
        (old,), (new,) = self.topics, to.topics_of(self)
        before, now = (
            code.description if topic < len(records) and (code := records[topic].code) else None
            for topic, records in ((old, to.source.fitted.topic_set.topics), (new, to.outline.fitted.topics))
        )
        return self.but(topics=[new]) if now in (None, before) else None
