"""The edits that a tab offers. Each asks what it needs, stores the edit, and says what it did."""

from collections.abc import Callable, Sequence
from typing import Any

from textual.widget import Widget

from tuitopic.core.edits import describe_edit
from tuitopic.core.records import Edit
from tuitopic.execution.live import LiveRun
from tuitopic.store.run import add_edit, undo_edit
from tuitopic.tui.dialogs.questions import Pick
from tuitopic.tui.feedback import reporting, tell


class Editor:
    def __init__(self, tab: Widget, live: LiveRun, topic: int, on_edited: Callable[[], object]) -> None:
        self._tab, self._live, self._topic, self._on_edited = tab, live, topic, on_edited
        self._record = live.run.results.topic_set.topics[topic]

    def menu(self) -> None:
        edits, topics = self._live.run.results.edits, self._live.run.results.topic_set
        offers = [
            ("Merge it into another topic  (M)", self.merge, True),
            (f"{'Unhide' if self._record.hidden else 'Hide'} it  (H)", self.hide, True),
            ("Flip its poles  (F)", self.flip, topics.signed),
            ("Ban one of its terms  (b)", self.ban, True),
            (
                f"Give the {topics.outliers:,} outliers to their nearest topics  (o)",
                self.outliers,
                topics.has_assignable_outliers,
            ),
            (f"Undo: {describe_edit(edits[-1]) if edits else ''}  (u)", self.undo, edits),
        ]
        actions = {title: action for title, action, possible in offers if possible}
        self._pick(f"Edit topic {self._topic}", list(actions), lambda index: list(actions.values())[index]())

    def merge(self) -> None:
        own = set(self._record.positive.terms)
        records = [record for record in self._live.run.results.topic_set.shown if record.id != self._topic]
        ids = [
            record.id for record in sorted(records, key=lambda record: -len(own.intersection(record.positive.terms)))
        ]
        self._pick(
            f"Merge topic {self._topic} into",
            list(map(self._label, ids)),
            lambda index: self._add(action="merge", topics=[ids[index], self._topic]),
            self._label(self._topic),
        )

    def hide(self) -> None:
        self._add(action="unhide" if self._record.hidden else "hide", topics=[self._topic])

    def flip(self) -> None:
        self._add(action="flip", topics=[self._topic])

    def ban(self) -> None:
        terms = [*self._record.positive.terms, *self._record.negative.terms]
        self._pick("Ban a term from every topic", terms, lambda index: self._add(action="ban", terms=[terms[index]]))

    def outliers(self) -> None:
        self._add(action="assign-outliers")

    def move(self, row: int) -> None:
        run = self._live.run
        ids = sorted(
            (id for id in run.results.edit_summary.shown if id != run.results.assignments[row]),
            key=lambda id: -run.results.theta[row, id],
        )
        self._pick(
            f"Move row {row + 1:,} to",
            list(map(self._label, ids)),
            lambda index: self._add(action="move", row=row, topics=[ids[index]]),
        )

    def undo(self) -> None:
        with reporting(self._tab):
            self._done(f"Undone: {describe_edit(undo_edit(self._live.run.path))}.")

    def _label(self, id: int) -> str:
        topic = self._live.topic(id)
        terms = ", ".join(topic.terms)
        return f"{id} · {terms}" if terms.startswith(topic.name) else f"{id} · {topic.name} · {terms}"

    def _pick(self, title: str, items: Sequence[str], then: Callable[[int], None], about: str = "") -> None:
        if items:
            self._tab.app.push_screen(Pick(title, items, about), lambda index: None if index is None else then(index))
        else:
            tell(self._tab, "There is nothing to choose from.", "warning")

    def _add(self, **fields: Any) -> None:
        with reporting(self._tab):
            done = describe_edit(add_edit(self._live.run.path, Edit(**fields)))
            self._done(f"{done[0].upper()}{done[1:]}. Press u to undo.")

    def _done(self, message: str) -> None:
        self._tab.app.clear_notifications()
        tell(self._tab, message)
        self._on_edited()
