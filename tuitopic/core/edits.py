"""What a list of edits comes to, and whether one more is allowed."""

from collections.abc import Iterable

from tuitopic.api import InputError
from tuitopic.core.records import Edit, TopicSet


class EditSummary:
    def __init__(self, fitted: TopicSet, rows: int, edits: Iterable[Edit] = ()) -> None:
        self._signed, self._rows = fitted.signed, rows
        self.successor = list(range(len(fitted.topics)))
        """For each topic, the one that it is part of now: itself, unless it was merged."""
        self.hidden: set[int] = set()
        self.reshaped: set[int] = set()
        """The topics that are no longer what the metrics scored."""
        self.banned: set[str] = set()
        self.moved: dict[int, int] = {}
        self.assign_outliers = False
        for edit in edits:
            self.add(edit)

    @property
    def shown(self) -> list[int]:
        return [
            topic for topic, successor in enumerate(self.successor) if topic == successor and topic not in self.hidden
        ]

    def parts(self, topic: int) -> list[int]:
        """The fitted topics that make up this one. It has none if it was merged into another."""
        return [part for part, successor in enumerate(self.successor) if successor == topic]

    def is_banned(self, term: str, with_its_phrases: bool) -> bool:
        return term in self.banned or (with_its_phrases and not self.banned.isdisjoint(term.split(" ")))

    def require(self, topic: int) -> None:
        if not 0 <= topic < len(self.successor):
            raise InputError(f"There is no topic {topic}. This run's go from 0 to {len(self.successor) - 1}.")
        if self.successor[topic] != topic:
            raise InputError(f"Topic {topic} has been merged into topic {self.successor[topic]}. Name that one.")

    def add(self, edit: Edit) -> None:
        topics = set(edit.topics)
        for topic in edit.topics:
            self.require(topic)
            if (topic in self.hidden) != (edit.action == "unhide"):
                raise InputError(
                    f"Topic {topic} is {'hidden. Unhide it first' if topic in self.hidden else 'not hidden'}."
                )
        match edit.action:
            case "merge":
                if len(topics) < 2:
                    raise InputError("A merge needs at least two different topics.")
                self.successor = [edit.topics[0] if topic in topics else topic for topic in self.successor]
                self.reshaped |= topics
            case "hide":
                if topics >= set(self.shown):
                    raise InputError("That would hide every topic. Keep at least one.")
                self.hidden |= topics
            case "unhide":
                self.hidden -= topics
            case "flip":
                if not self._signed:
                    raise InputError("This model's topics have only one pole, so there is nothing to flip.")
                self.reshaped |= topics
            case "ban":
                self.banned.update(edit.terms)
            case "move":
                if edit.row is None or not 0 <= edit.row < self._rows or len(topics) != 1:
                    raise InputError(f"A move needs one topic, and a row from 1 to {self._rows:,}.")
                self.moved[edit.row] = edit.topics[0]
            case "assign-outliers":
                self.assign_outliers = True


def describe_edit(edit: Edit) -> str:
    def listed(topics: list[int]) -> str:
        return f"{'topics' if len(topics) > 1 else 'topic'} {', '.join(map(str, topics))}"

    match edit.action:
        case "merge":
            return f"merged {listed(edit.topics[1:])} into {listed(edit.topics[:1])}"
        case "ban":
            return "banned " + ", ".join(f"“{term}”" for term in edit.terms)
        case "move":
            return f"moved row {(edit.row or 0) + 1:,} to {listed(edit.topics)}"
        case "assign-outliers":
            return "gave each outlier to its nearest topic"
    verb = {"hide": "hid", "unhide": "unhid", "flip": "flipped"}[edit.action]
    return f"{verb} {listed(edit.topics)}"
