"""The Review screen: one doubtful text at a time, whose codes the user confirms or changes."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.screen import Screen
from textual.widgets import Static

from tuitopic.analysis.coding.review import row_confidences
from tuitopic.analysis.documents import read_document
from tuitopic.analysis.passages import written_passages
from tuitopic.common.printable import one_line
from tuitopic.common.wording import capitalized, counted
from tuitopic.folder_run import FolderRun
from tuitopic.operations.live import LiveRun
from tuitopic.topics.edit import Edit
from tuitopic.topics.edits.judgement import Judgement
from tuitopic.topics.edits.learn import Learn
from tuitopic.tui.background import in_background
from tuitopic.tui.dialogs.questions import Pick
from tuitopic.tui.feedback import reporting, tell
from tuitopic.tui.panes.earned_words import earned_lines, in_place, mark_passages
from tuitopic.tui.session import Session
from tuitopic.tui.widgets.canvas import Canvas
from tuitopic.tui.widgets.key_bar import KeyBar
from tuitopic.tui.widgets.line_list import LineList
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.bars import bar, cell
from tuitopic.views.styles import FAINT, POSITIVE

T = TypeVar("T")
_QUEUED_ROWS, _NUMBERED = 100, 9
_WORTH_LEARNING = 20
_LONGEST_TEXT = 20_000


class Review(Screen[None]):
    AUTO_FOCUS = "#choices"
    BINDINGS = [
        Binding("enter", "accept", "accept", key_display="Enter", priority=True),
        Binding("1", "choose(0)", "recode", key_display="1-9"),
        *(Binding(str(number + 1), f"choose({number})", show=False) for number in range(1, _NUMBERED)),
        Binding("0", "no_code", "no code"),
        Binding("space", "tick", "several", key_display="Space"),
        Binding("slash", "find", "find a code"),
        Binding("s", "skip", "skip"),
        Binding("u", "undo", "undo"),
        Binding("L", "learn", "learn"),
        Binding("escape,q", "dismiss(None)", "back"),
    ]

    def __init__(self, session: Session, live: LiveRun) -> None:
        super().__init__()
        self._session, self._live, self._run = session, live, session.run_of(live)
        self._results = live.run.results
        """As the queue was drawn up. They are not worked out again after each decision."""
        self._topics = {topic.id: topic for topic in live.topics}
        self._queue: list[int] = []
        self._skipped: list[int] = []
        self._ranked: list[tuple[int, float]] = []
        self._ticked: list[int] = []
        self._is_busy, self._status = True, ""
        self._unlearned = live.run.results.outline.codes_to_learn
        self._accepted: list[bool] = []
        self._header, self._text, self._choices = Canvas("header"), Static(), LineList("choices", "pane")
        self._reader = VerticalScroll(self._text, classes="pane", id="reviewed")
        self._status_line = Canvas("review-status")

    def compose(self) -> ComposeResult:
        yield from (self._header, self._reader, self._choices, self._status_line, KeyBar())

    def on_mount(self) -> None:
        self._choices.styles.height = min(len(self._topics), _NUMBERED) + 2
        self._fill_queue()

    @property
    def _row(self) -> int | None:
        return self._queue[0] if self._queue and not self._is_busy else None

    def _fill_queue(self) -> None:
        def show(rows: list[int]) -> None:
            self._queue = rows
            self._show_next("No text is left to review.")

        self._ask(
            "Finding the most useful texts to review…",
            lambda: self._call(FolderRun.rows_to_review, _QUEUED_ROWS, self._skipped),
            show,
        )

    def _call(self, task: Callable[..., T], *arguments: object) -> T:
        return self._session.ask(self._live, task, *arguments)[0]

    def _ask(self, waiting: str, question: Callable[[], T], then: Callable[[T], None]) -> None:
        """No decision is taken meanwhile, as there is no text in view."""

        def answered(answer: T) -> None:
            self._is_busy = False
            then(answer)

        self._is_busy = True
        self._show_next(waiting)
        in_background(self, question, answered, self._failed)

    def _failed(self, problem: str) -> None:
        self._is_busy = False
        tell(self, problem, "error")
        self._show_next(problem)

    def _show_next(self, otherwise: str = "") -> None:
        self._show_progress()
        if (row := self._row) is None:
            set_titles(self._reader, "Review")
            self._text.update(Text(otherwise, FAINT))
            self._choices.show_message(Text())
            return
        results = self._results
        document = read_document(results, row)
        mentions = [mention for mention in results.row_scores.mentions_of(row) if mention.topic in self._topics]
        text = Text(in_place(document.text[:_LONGEST_TEXT]))
        if len(mentions) > 1:
            mark_passages(text, written_passages(results, document), mentions)
            text += Text("\n\n") + earned_lines(document.cleaned, mentions, lambda topic: self._topics[topic].name)
        set_titles(self._reader, f"Row {row + 1:,}")
        self._text.update(text)
        self._reader.scroll_home(animate=False)
        self._ticked, scores = [mention.topic for mention in mentions], row_confidences(results, np.array([row]))[0]
        for mention in mentions[1:]:
            scores[mention.topic] = max(scores[mention.topic], mention.score)
        # Where each code has a number, it keeps it, so that the fingers can learn them.
        order = list(self._topics)
        if len(order) > _NUMBERED:
            order.sort(key=lambda topic: (topic not in self._ticked, -scores[topic]))
        self._ranked = [(topic, float(scores[topic])) for topic in order]
        self._draw_choices(cursor=order.index(self._ticked[0]) if self._ticked else 0)

    def _draw_choices(self, cursor: int | None = None) -> None:
        def draw(index: int, width: int) -> list[Text]:
            id, score = self._ranked[index]
            topic, is_ticked = self._topics[id], id in self._ticked
            lead = Text.assemble(
                (f"{index + 1} " if index < _NUMBERED else "  ", f"bold {POSITIVE}"), "[✓] " if is_ticked else "[ ] "
            )
            name = cell(topic.name, min(44, width // 2), "bold" if is_ticked else "")
            about = one_line(topic.note or (topic.summary if self._is_code(id) else "") or ", ".join(topic.terms))
            return [Text.assemble(lead, name, (f" {bar(score, 5)} ", POSITIVE), (f"{score:4.2f}  {about}", FAINT))]

        title = "Codes, the likeliest first" if len(self._ranked) > _NUMBERED else "Codes"
        set_titles(self._choices, title if self._ticked else f"{title}: none fits", "Enter stores what is ticked")
        self._choices.show(len(self._ranked), draw, cursor=cursor)

    def _is_code(self, id: int) -> bool:
        topics = self._results.fitted.topic_set.topics
        return id < len(topics) and topics[id].code is not None

    def _show_progress(self) -> None:
        done = f"{counted(len(self._accepted), 'text')} reviewed, {self._accepted.count(False):,} changed"
        hint = f" · L learns from {self._unlearned:,} more" if self._unlearned >= _WORTH_LEARNING else ""
        self._header.show(lambda *_: [Text.assemble(("Review ", f"bold {POSITIVE}"), done, (hint, POSITIVE))])
        self._status_line.show(lambda *_: [Text(one_line(self._status), FAINT)])

    def _store(self, topics: list[int]) -> None:
        if (row := self._row) is None:
            return
        with reporting(self):
            self._run.code(row, *topics)
            given = {mention.topic for mention in self._results.row_scores.mentions_of(row)}
            self._accepted.append(set(topics) == given)
            self._unlearned += 1
            self._status = f"Row {row + 1:,}: {'; '.join(self._topics[topic].name for topic in topics) or 'no code'}"
            self._go_on()

    def _go_on(self) -> None:
        del self._queue[0]
        if self._queue:
            self._show_next()
        else:
            self._fill_queue()

    def action_accept(self) -> None:
        self._store(self._ticked)

    def action_choose(self, index: int) -> None:
        if index < len(self._ranked):
            self._store([self._ranked[index][0]])

    def action_no_code(self) -> None:
        self._store([])

    def action_tick(self) -> None:
        if self._row is not None:
            topic = self._ranked[self._choices.cursor][0]
            self._ticked = (
                [other for other in self._ticked if other != topic] if topic in self._ticked else [*self._ticked, topic]
            )
            self._draw_choices()

    def action_find(self) -> None:
        def choose(index: int | None) -> None:
            if index is not None and self._results.record.cutting:
                self._choices.move_to(index)
                self.action_tick()
            elif index is not None:
                self.action_choose(index)

        if self._row is not None:
            self.app.push_screen(Pick("Code", [self._topics[topic].name for topic, _ in self._ranked]), choose)

    def action_skip(self) -> None:
        if (row := self._row) is not None:
            self._skipped.append(row)
            self._go_on()

    def action_undo(self) -> None:
        if self._is_busy:
            return
        with reporting(self):
            self._run.catch_up()
            if not (edits := self._run.edits) or type(edits[-1]) not in (Judgement, Learn):
                return tell(self, "There is no decision to undo here.", "warning")
            edit = self._run.undo()
            self._status, self._results = f"Undone: {edit}.", self._run.results
            self._unlearned = self._results.outline.codes_to_learn
            if len(edit.rows) == 1:
                self._queue, self._accepted = [*edit.rows, *self._queue], self._accepted[:-1]
            self._show_next()

    def action_learn(self) -> None:
        def show(done: Edit) -> None:
            self._status, self._unlearned = f"{capitalized(str(done))}.", 0
            self._run.catch_up()
            self._results = self._run.results
            self._fill_queue()

        if not self._is_busy:
            self._ask("Learning…", lambda: self._call(FolderRun.learn), show)
