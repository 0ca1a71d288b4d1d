"""`group`."""

from tuitopic.api import InputError
from tuitopic.core.records import GivenName
from tuitopic.topics.edit import Edit, topics_text
from tuitopic.topics.outline import Outline
from tuitopic.topics.placement import Placement
from tuitopic.topics.results import Results


class Group(Edit):
    """Puts topics under the heading of this name, which is made if need be. With no name, they leave their headings."""

    kind = "group"
    changes_topics = False
    name: str = ""

    @classmethod
    def plan(cls, results: Results, name: str, topics: list[int]) -> "Group":
        """A heading that the user has renamed is found by its present name."""
        names = _first_names(results.outline)
        renamed = (names[group] for group in names if results.topic(group).name.casefold() == name.casefold())
        return cls(topics=topics, name=next(renamed, name))

    def __str__(self) -> str:
        return f"put {topics_text(self.topics)} under " + (f"“{self.name}”" if self.name else "no heading")

    def change_outline(self, outline: Outline) -> None:
        if children := [topic for topic in self.topics if topic in outline.parents]:
            raise InputError(
                f"Topic {children[0]} was split from topic {outline.parents[children[0]]}, and stays under it. Use "
                "that topic instead."
            )
        names = _first_names(outline)
        if nested := names.keys() & self.topics:
            raise InputError(f"Topic {min(nested)} is already a heading. Use the topics under it instead.")
        if not self.name:
            outline.groups = {topic: group for topic, group in outline.groups.items() if topic not in self.topics}
            return
        same = [group for group in names if names[group].casefold() == self.name.casefold()]
        outline.headings.add(group := same[0] if same else outline.new_topic(GivenName(name=self.name), self))
        outline.groups.update(dict.fromkeys(self.topics, group))

    def change_rows(self, placement: Placement, outline: Outline) -> None:
        placement.scores_to_change(len(outline.successor))  # every id has a column, and a heading's is empty


def _first_names(outline: Outline) -> dict[int, str]:
    """Of the headings that are groups, as they were made."""
    groups = outline.headings - set(outline.parents.values())
    return {group: (outline.names.get(group) or outline.fitted.topics[group]).name for group in groups}
