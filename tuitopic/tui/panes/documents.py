"""Every document of a topic by score, or the results of a search, beside a reader."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, HorizontalGroup
from textual.widgets import Input, Label, Select

from tuitopic.analysis.documents import ranked_rows, read_document
from tuitopic.common.errors import explain
from tuitopic.common.printable import printable
from tuitopic.common.wording import counted
from tuitopic.corpus.text.word_patterns import word_pattern
from tuitopic.folder_run import FolderRun
from tuitopic.operations.live import LiveRun
from tuitopic.tui.cycling import next_choice
from tuitopic.tui.feedback import EXPECTED_ERRORS
from tuitopic.tui.panes.base import Selection, Tab
from tuitopic.tui.panes.reader import Reader, ReaderDialog, choose_columns, copy_document
from tuitopic.tui.panes.topic_lines import excerpt, marks
from tuitopic.tui.panes.topic_picker import TopicPicker
from tuitopic.tui.session import Session
from tuitopic.tui.widgets.fields import choice_field, text_field
from tuitopic.tui.widgets.line_list import LineList
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.styles import FAINT, NEGATIVE, POSITIVE

_SIDES = [("its documents", "members"), ("its negative pole", "negative"), ("rows with no topic", "unassigned")]
_SEARCHES = [("by words", "words"), ("by meaning", "meaning")]
_PREVIEW_CHARACTERS = 4000


class DocumentsTab(Tab):
    BINDINGS = [
        Binding("left,h", "turn(-1)", "topic", key_display="←/→"),
        Binding("right,l", "turn(1)", "Next topic", show=False),
        Binding("p", "next_side", "pole"),
        Binding("space", "mark", "mark"),
        Binding("A", "mark_above", "Mark all down to here", show=False),
        Binding("M", "move_document", "move"),
        Binding("T", "topic_from_search", "topic down to here"),
        Binding("P", "quote('pin')", "Pin as a quote", show=False),
        Binding("C", "columns", "Choose columns", show=False),
        Binding("c", "copy", "copy"),
        Binding("ctrl+t", "toggle_search", "words/meaning"),
        Binding("escape", "end_search", "End the search", show=False),
    ]

    def __init__(self, session: Session, selection: Selection, id: str) -> None:
        super().__init__(session, selection, id)
        self.list, self._reader = LineList("document-list", "pane"), Reader("reader", _PREVIEW_CHARACTERS)
        self._topic, self._side = TopicPicker("topic"), choice_field(_SIDES, "members", "side")
        self.search = text_field(placeholder="all documents; tax* finds taxes too", id="search")
        self._kind = choice_field(_SEARCHES, "words", "search-kind")
        self._query = ""
        self._start: int | None = 0
        self._rows: Sequence[int] = []
        self._scores: Sequence[float] = []
        self._marked: set[int] = set()
        self._redraw: Callable[[], None] = lambda: None

    def compose(self) -> ComposeResult:
        yield HorizontalGroup(Label("Topic"), self._topic, self._side, classes="toolbar")
        yield HorizontalGroup(Label("Search"), self.search, self._kind, classes="toolbar")
        yield Horizontal(self.list, self._reader)

    def enter(self) -> None:
        self.list.focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "toggle_search":
            return self.search.has_focus or bool(self._query)
        if action == "topic_from_search":
            return bool(self._query) and self._kind.value == "meaning"
        return action != "next_side" or not self._query

    def sync(self) -> None:
        live = self.stored
        self._topic.show(live, self.selection.topic)
        asked = (self._query, self._kind.value) if self._query else (self.selection.topic, self._side.value)
        if not self.outdated("list", live, live is None and self.session.running, *asked):
            return
        self.refresh_bindings()
        if self.outdated("marks", live and (live.run.path, len(live.run.results.edits))):
            self._marked.clear()
        # After an edit, the list is the same but for a row or two, so it stays in use, with its cursor.
        is_new = self.outdated("cursor", live and live.run.path, *asked)
        self._start = 0 if is_new else None
        if live is None:
            self._show_message("Documents", self.waiting_message())
        elif self._query:
            if is_new:
                self._show_message("Search", Text("Searching…", FAINT))
            self._search(live, self._query, str(self._kind.value))
        else:
            side: Any = self._side.value
            try:
                rows, scores = ranked_rows(live.run.results, self.selection.topic, side)
            except EXPECTED_ERRORS as error:
                self._show_message("Documents", Text(printable(explain(error))))
            else:
                self._show_rows(
                    live, "Documents", rows, scores, "{:+5.1f}" if live.run.results.topic_set.signed else "{:5.2f}"
                )

    def _search(self, live: LiveRun, query: str, kind: str) -> None:
        if kind == "words":
            title, score_format = f"With “{query}”", "{:4}×"
        else:
            title, score_format = f"Nearest to “{query}”", "{:5.2f}"
        self.work_out(
            "list",
            lambda: self.session.ask(live, FolderRun.search, query, by_meaning=kind != "words")[0],
            lambda found: self._show_rows(live, title, *found, score_format),
            lambda problem: self._show_message("Search", Text(printable(problem))),
        )

    def _show_message(self, title: str, message: Text) -> None:
        self._rows = []
        set_titles(self.list, title)
        self.list.show_message(message)
        self._reader.clear()

    def _show_rows(self, live: LiveRun, title: str, rows: Any, scores: Any, number: str) -> None:
        if not len(rows):
            self._show_message(title, Text("There are no such documents.", FAINT))
            return
        self._rows, self._scores = rows, scores
        searching, topic = bool(self._query), self.selection.topic
        patterns = {word_pattern(self._query.split()): "bold underline"} if searching else None
        patterns = patterns or marks(live, live.run.results.topic_set.topics[self.selection.topic])

        def draw(index: int, width: int) -> list[Text]:
            score, row = scores[index], int(rows[index])
            lead = Text(
                "    – " if math.isnan(score) else number.format(score) + " ", NEGATIVE if score < 0 else POSITIVE
            )
            lead.append("✓ " if row in self._marked else "", "bold")
            document = read_document(live.run.results, row)
            text = document.text if searching else document.cleaned or document.text
            if not searching and (start := live.run.results.row_scores.mention_of(row, topic).start):
                text = f"… {text[start:]}"
            return [Text.assemble(lead, excerpt(text, patterns, width - 6) if text else (f"row {row + 1:,}", FAINT))]

        def redraw(cursor: int | None = None) -> None:
            remarks = [counted(len(rows), "document"), f"{len(self._marked):,} marked" if self._marked else ""]
            set_titles(
                self.list, title, " · ".join(filter(None, [*remarks, "Esc ends the search" if searching else ""]))
            )
            self.list.show(len(rows), draw, cursor=cursor)

        self._redraw = redraw
        redraw(self._start)
        self._preview()

    def _reading(self) -> tuple[LiveRun, int, int, list[str]] | None:
        """The document under the cursor, and what to mark in it."""
        if not (self.stored and len(self._rows)):
            return None
        row, topic = int(self._rows[self.list.cursor]), self.selection.topic
        if self._query and self.stored.run.results.assignments[row] >= 0:
            topic = int(self.stored.run.results.assignments[row])
        return self.stored, row, topic, self._query.split() if self._kind.value == "words" else []

    @on(LineList.Moved)
    def _preview(self) -> None:
        if reading := self._reading():
            self._reader.show(*reading)

    @on(LineList.Chosen)
    def _read(self) -> None:
        if reading := self._reading():
            self.app.push_screen(ReaderDialog(*reading))

    def on_select_changed(self, event: Select.Changed) -> None:
        if event.select is self._topic and self._topic.topic != self.selection.topic and self._topic.has_focus_within:
            self.selection.topic, self._query = self._topic.topic, ""
        self.sync()

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._query = event.value.strip()
        self.list.focus()
        self.sync()

    def action_end_search(self) -> None:
        self._query = self.search.value = ""
        self.list.focus()
        self.sync()

    def action_turn(self, step: int) -> None:
        if self.stored:
            self.selection.topic = self.stored.next_topic(self.selection.topic, step)
            self.action_end_search()

    def action_next_side(self) -> None:
        signed = self.stored and self.stored.run.results.topic_set.signed
        sides = [side for _, side in _SIDES if signed or side != "negative" or side == self._side.value]
        self._side.value = next_choice(sides, str(self._side.value))

    def action_toggle_search(self) -> None:
        self._kind.value = "meaning" if self._kind.value == "words" else "words"

    def action_copy(self) -> None:
        if reading := self._reading():
            copy_document(self, *reading[:2])

    def action_move_document(self) -> None:
        if reading := self._reading():
            self.action_edit("move", sorted(self._marked) or [reading[1]])

    def action_mark(self) -> None:
        """Marks last through other topics and searches, until the next edit."""
        if reading := self._reading():
            self._marked ^= {reading[1]}
            self._redraw()
            self.list.action_move(1)

    def action_mark_above(self) -> None:
        if self._reading():
            above = set(map(int, self._rows[: self.list.cursor + 1]))
            self._marked = self._marked - above if above <= self._marked else self._marked | above
            self._redraw()

    def action_topic_from_search(self) -> None:
        """The cursor is the threshold: the texts that it takes are in view above it, and the others below."""
        if self._reading():
            self.action_edit("topic_from_search", self._query, float(self._scores[self.list.cursor]))

    def action_quote(self, action: str) -> None:
        if reading := self._reading():
            self.action_edit(action, reading[1])

    def action_columns(self) -> None:
        if self.stored:
            choose_columns(self, self.stored, self._preview)
