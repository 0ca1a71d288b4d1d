"""Shows how a topic would split, and lets the user choose the number of parts."""

from typing import TYPE_CHECKING

from rich.console import Group
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Static

from tuitopic.analysis.documents import read_document
from tuitopic.common.errors import explain
from tuitopic.common.printable import one_line, printable
from tuitopic.common.wording import counted
from tuitopic.core.records import TOP_TERMS, TopicRecord
from tuitopic.folder_run import FolderRun
from tuitopic.operations.live import LiveRun
from tuitopic.topics.edit import Edit
from tuitopic.tui.dialogs.questions import Dialog
from tuitopic.tui.feedback import EXPECTED_ERRORS
from tuitopic.tui.panes.topic_lines import excerpt, marks
from tuitopic.tui.session import Session
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.styles import FAINT, WARNING

if TYPE_CHECKING:
    from tuitopic.topics.edits.by_rule import ByRule


def _planned(run: FolderRun, topic: int, into: int | None) -> "tuple[ByRule, list[TopicRecord]]":
    """In the helper process."""
    return (edit := run.plan_split(topic, into)), run.preview(edit)


class SplitDialog(Dialog[Edit]):
    """It answers with the edit. The parts are shown at once, and their names follow."""

    BINDINGS = [
        Binding("plus,equals_sign", "step(1)", show=False),
        Binding("minus", "step(-1)", show=False),
        Binding("enter", "accept", show=False, priority=True),
    ]

    def __init__(self, session: Session, live: LiveRun, topic: int) -> None:
        super().__init__()
        self._session, self._live, self._topic = session, live, topic
        self._parts = Static(Text("Splitting…", FAINT), id="parts")
        self._asked: int | None = None
        self._count = 2
        self._ready: Edit | None = None
        self._is_accepted = False

    def compose(self) -> ComposeResult:
        box = VerticalScroll(self._parts, classes="dialog", id="split")
        title = f"Split {self._topic} · {self._live.topic(self._topic).name}"
        set_titles(box, title, "+/- more or fewer · Enter splits · Esc cancels")
        yield box

    def on_mount(self) -> None:
        self._plan(None)

    def action_step(self, change: int) -> None:
        if self._count + change >= 2:
            self._asked = self._count = self._count + change
            self._ready, self._is_accepted = None, False
            self._plan(self._asked)

    def action_accept(self) -> None:
        self._is_accepted = True
        if self._ready:
            self.dismiss(self._ready)

    @work(thread=True)
    def _plan(self, into: int | None) -> None:
        try:
            (edit, topics), said = self._session.ask(self._live, _planned, self._topic, into)
            self.call_later(self._show, into, edit, topics, said.warnings, False)
            if into == self._asked:
                edit, naming = self._session.ask(self._live, FolderRun.named, edit)
                self.call_later(self._show, into, edit, topics, [*said.warnings, *naming.warnings], True)
        except EXPECTED_ERRORS as error:
            self.call_later(self._refuse, into, explain(error))

    def _refuse(self, into: int | None, problem: str) -> None:
        if into == self._asked:
            self._parts.update(Text(printable(problem), WARNING))

    def _show(
        self, into: int | None, edit: "ByRule", topics: list[TopicRecord], warnings: list[str], is_named: bool
    ) -> None:
        if into != self._asked or not self.is_current:
            return
        live, lines, self._count = self._live, list[Text](), len(topics)
        for part, topic in zip(edit.parts, topics, strict=True):
            name = one_line(part.name or topic.name_from_terms)
            lines.append(Text.assemble((name, "bold"), (f" · {counted(topic.size, 'document')}", FAINT)))
            lines.append(Text(f"  {one_line(', '.join(topic.positive.terms[:TOP_TERMS]))}"))
            for row in topic.positive.rows[:2]:
                text = read_document(live.run.results, row).text
                lines.append(Text("  ", FAINT) + excerpt(text, marks(live, topic), self._parts.size.width or 76))
        for line in lines:
            line.no_wrap, line.overflow = True, "ellipsis"
        self._parts.update(Group(*lines, *(Text(printable(warning), WARNING) for warning in warnings)))
        if is_named:
            self._ready = edit
            if self._is_accepted:
                self.dismiss(edit)
