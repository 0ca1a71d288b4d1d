"""The edits that a tab offers. Each asks what it needs, stores the edit, and says what it did."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

from textual.widget import Widget

from tuitopic.common.wording import capitalized, counted
from tuitopic.folder_run import FolderRun
from tuitopic.operations.live import LiveRun
from tuitopic.topics.edit import Edit
from tuitopic.topics.tree import topic_tree
from tuitopic.tui.background import in_background
from tuitopic.tui.dialogs.questions import Choice, Pick, PickMany, Prompt
from tuitopic.tui.feedback import reporting, tell
from tuitopic.tui.panes.split_preview import SplitDialog
from tuitopic.tui.session import Session
from tuitopic.views.progress import Messages

T = TypeVar("T")


class Editor:
    def __init__(
        self, tab: Widget, session: Session, live: LiveRun, topic: int, on_edited: Callable[[], object]
    ) -> None:
        self._tab, self._live, self._topic, self._on_edited = tab, live, topic, on_edited
        self._session = session
        self._record = live.run.results.topic_set.topics[topic]

    def menu(self) -> None:
        edits, topics = self._live.run.results.decisions, self._live.run.results.topic_set
        holds_documents = not self._record.is_heading
        offers = [
            ("Merge it into another topic  (M)", self.merge, holds_documents),
            ("Split it into subtopics  (S)", self.split, holds_documents),
            ("Put it and others under a heading  (U)", self.group, True),
            (f"{'Unhide' if self._record.hidden else 'Hide'} it  (H)", self.hide, holds_documents),
            ("Flip its poles  (F)", self.flip, topics.signed and holds_documents),
            ("Ban one of its terms  (b)", self.ban, holds_documents),
            ("Name all topics again, apart from those that you named  (N)", self.name_again, True),
            (
                f"Give the {topics.outliers:,} outliers to their nearest topics  (o)",
                self.outliers,
                topics.has_assignable_outliers,
            ),
            (f"Undo: {edits[-1] if edits else ''}  (u)", self.undo, edits),
        ]
        actions = {title: action for title, action, possible in offers if possible}
        self._pick(f"Edit topic {self._topic}", list(actions), lambda index: list(actions.values())[index]())

    def merge(self) -> None:
        own = set(self._record.positive.terms)
        records = [record for record in self._live.run.results.topic_set.shown if record.id != self._topic]
        records.sort(key=lambda other: (other.id != self._record.twin, -len(own.intersection(other.positive.terms))))
        ids = [record.id for record in records]
        self._pick(
            f"Merge topic {self._topic} into",
            list(map(self._label, ids)),
            lambda index: self._do(FolderRun.merge, ids[index], self._topic),
            self._label(self._topic),
        )

    def split(self) -> None:
        self._live.run.results.outline.require_editable(self._topic)
        dialog = SplitDialog(self._session, self._live, self._topic)
        self._tab.app.push_screen(dialog, lambda edit: None if edit is None else self._do(FolderRun.edit, edit))

    def group(self) -> None:
        nodes = [node for node in topic_tree(self._live.run.results.topic_set) if node.topic.parent is None]
        groups = {node.topic.group for node in nodes}
        ids = [node.topic.id for node in nodes if node.topic.id not in groups]

        def ask_name(places: list[int] | None) -> None:
            if places:
                about = (
                    "Type the name of a new or existing heading. Leave it empty to take the topics out of their "
                    "headings."
                )
                self._tab.app.push_screen(Prompt("Heading", about, ""), partial(store, [ids[at] for at in places]))

        def store(topics: list[int], name: str | None) -> None:
            if name is not None:
                self._do(FolderRun.group, name, *topics)

        ticked = [ids.index(self._topic)] if self._topic in ids else []
        self._tab.app.push_screen(PickMany("Put under one heading", list(map(self._label, ids)), ticked), ask_name)

    def name_again(self) -> None:
        def report(count: int) -> None:
            self._done(f"Named {counted(count, 'topic')} again.")

        def start(agreed: bool | None = True) -> None:
            if agreed:
                self._in_background("Naming the topics…", report, FolderRun.name)

        if address := self._session.naming_address():
            topics = counted(len(self._live.topics), "topic")
            text = (
                f"This sends up to one request for each of {topics} to {address}, with its terms and some of its texts."
            )
            self._tab.app.push_screen(Choice("Name the topics again?", text, {"Yes": True, "No": False}), start)
        else:
            start()

    def pin(self, row: int) -> None:
        self._do(FolderRun.pin, row)

    def drop(self, row: int) -> None:
        self._do(FolderRun.drop, row)

    def topic_from_search(self, query: str, threshold: float) -> None:
        self._in_background("Making the topic…", self._say_stored, FolderRun.gather, query, threshold)

    def hide(self) -> None:
        self._do(FolderRun.unhide if self._record.hidden else FolderRun.hide, self._topic)

    def flip(self) -> None:
        self._do(FolderRun.flip, self._topic)

    def ban(self) -> None:
        terms = [*self._record.positive.terms, *self._record.negative.terms]
        self._pick("Ban a term from every topic", terms, lambda index: self._do(FolderRun.ban, terms[index]))

    def outliers(self) -> None:
        self._do(FolderRun.assign_outliers)

    def move(self, rows: list[int]) -> None:
        results = self._live.run.results
        only_topic = results.assignments[rows[0]] if len(set(results.assignments[rows].tolist())) == 1 else None
        ids = [id for id in results.outline.shown if id != only_topic]
        ids.sort(key=lambda id: -float(results.theta[rows, id].sum()))

        def move_to(index: int) -> None:
            if index == len(ids):
                self._in_background("Making the topic…", self._say_stored, FolderRun.move, rows, "new")
            else:
                self._do(FolderRun.move, rows, ids[index] if index < len(ids) else None)

        what = f"row {rows[0] + 1:,}" if len(rows) == 1 else counted(len(rows), "document")
        self._pick(f"Move {what} to", [*map(self._label, ids), "new topic", "no topic"], move_to)

    def undo(self) -> None:
        with reporting(self._tab):
            self._done(f"Undone: {self._session.run_of(self._live).undo()}.")

    def _label(self, id: int) -> str:
        topic = self._live.topic(id)
        terms = ", ".join(topic.terms)
        return f"{id} · {terms}" if terms.startswith(topic.name) else f"{id} · {topic.name} · {terms}"

    def _pick(self, title: str, items: Sequence[str], then: Callable[[int], None], about: str = "") -> None:
        if items:
            self._tab.app.push_screen(Pick(title, items, about), lambda index: None if index is None else then(index))
        else:
            tell(self._tab, "There is nothing to choose from.", "warning")

    def _in_background(
        self, message: str, then: Callable[[T], None], method: Callable[..., T], *arguments: Any
    ) -> None:
        def report(outcome: tuple[T, Messages]) -> None:
            then(outcome[0])
            for warning in outcome[1].warnings:
                tell(self._tab, warning, "warning")

        tell(self._tab, message)
        work = partial(self._session.ask, self._live, method, *arguments)
        in_background(self._tab, work, report, lambda problem: tell(self._tab, problem, "error"))

    def _do(self, method: Callable[..., Edit], *arguments: Any) -> None:
        with reporting(self._tab):
            self._say_stored(method(self._session.run_of(self._live), *arguments))

    def _say_stored(self, edit: Edit) -> None:
        self._done(f"{capitalized(str(edit))}. Press u to undo.")

    def _done(self, message: str) -> None:
        self._tab.app.clear_notifications()
        tell(self._tab, message)
        self._on_edited()
