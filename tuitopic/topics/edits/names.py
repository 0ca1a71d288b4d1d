"""`rename` and `note`."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from tuitopic.api import InputError
from tuitopic.coding.codebook import name_key
from tuitopic.core.records import Code, Notes, TopicNote
from tuitopic.topics.edit import Edit

if TYPE_CHECKING:
    from tuitopic.topics.carrying import Translation
    from tuitopic.topics.results import Results


class Wording(Edit):
    """The user's words for one topic. An empty text takes them away, also from later fits."""

    is_listed = False
    outlasts_model = True
    field: ClassVar[str]
    """Of `TopicNote`."""
    text: str = ""

    def __str__(self) -> str:
        if not self.text:
            return f"removed the {self.field} of topic {self.topics[0]}"
        return f'gave topic {self.topics[0]} the {self.field} "{self.text}"'

    @property
    def is_missed(self) -> bool:
        return bool(self.text)

    def check(self, results: Results) -> None:
        results.outline.require(*self.topics)

    def change_notes(self, notes: Notes) -> None:
        earlier = notes.topics.get(self.topics[0], TopicNote())
        changes = {self.field: self.text, "carried_from": self.carried_from}
        notes.topics[self.topics[0]] = earlier.model_copy(update=changes)

    def carried(self, to: Translation) -> Edit | None:
        (topic,) = self.topics
        if getattr(to.source.notes.topics[topic], self.field) != self.text:  # the user has written another since
            return None
        if (target := to.named_topic(topic)) is None:
            return None
        if to.is_of_sibling and any(type(own) is type(self) and own.topics == [target] for own in to.carried):
            return None
        code = to.outline.fitted.topics[target].code if target < to.outline.fitted_count else None
        is_in_book = code is not None and self.text == self.in_codebook(code)
        return self.but(topics=[target], text="" if is_in_book else self.text)

    def in_codebook(self, code: Code) -> str:
        raise NotImplementedError


class Rename(Wording):
    kind = "rename"
    field = "name"

    def check(self, results: Results) -> None:
        """A coder, a codebook and a table all tell topics apart by their names."""
        super().check(results)
        (topic,), outline = self.topics, results.outline
        peers = outline.headings if topic in outline.headings else outline.holding
        self.require_free(results.firm_names(peers))

    def require_free(self, names: dict[int, str]) -> None:
        for other, name in names.items():
            if self.text and other != self.topics[0] and name_key(name) == name_key(self.text):
                raise InputError(
                    f'Topic {other} is already called "{name}". Choose a name that differs by more than letter case, '
                    "or merge the two topics."
                )

    def in_codebook(self, code: Code) -> str:
        return code.name

    def carried(self, to: Translation) -> Edit | None:
        edit = super().carried(to)
        if isinstance(edit, Rename) and edit.text:
            renamed = [record.code for record in to.source.topic_set.topics if self._has_name(to.source, record.id)]
            codes = {topic.id: topic.code for topic in to.outline.fitted.shown if topic.code}
            freed = {code.name for code in renamed if code}
            edit.require_free({topic: code.name for topic, code in codes.items() if code.name not in freed})
            # Two runs may each have given this name to another topic. The later one has it.
            clashing = [other for other in to.carried if isinstance(other, Rename) and edit.clashes_with(other, to)]
            if clashing and to.is_of_sibling:
                return None
            to.displace(clashing)
        return edit

    @staticmethod
    def _has_name(results: Results, topic: int) -> bool:
        return bool(results.notes.topics.get(topic, TopicNote()).name)

    def clashes_with(self, other: Rename, to: Translation) -> bool:
        are_seen = {*self.topics, *other.topics} <= set(to.outline.holding)
        return are_seen and other.topics != self.topics and name_key(other.text) == name_key(self.text)


class Note(Wording):
    kind = "note"
    field = "note"

    def in_codebook(self, code: Code) -> str:
        return code.description
