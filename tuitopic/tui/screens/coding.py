"""The Coding screen: one text at a time, whose codes the user gives, confirms or settles."""

from collections.abc import Callable
from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.screen import Screen

from tuitopic.analysis.coding.worklist import Item, Kind, Worklist
from tuitopic.analysis.estimates.quality import overall_f1
from tuitopic.api import InputError
from tuitopic.common.printable import one_line
from tuitopic.common.wording import counted
from tuitopic.core.records import USER
from tuitopic.folder_run import FolderRun
from tuitopic.operations.live import LiveRun
from tuitopic.topics.edit import Edit
from tuitopic.topics.edits.judgement import Judgement
from tuitopic.tui.background import in_background
from tuitopic.tui.dialogs.questions import Choice, Pick, Prompt
from tuitopic.tui.feedback import reporting, tell
from tuitopic.tui.panes.coding_form import NUMBERED, CodingForm
from tuitopic.tui.panes.split_preview import SplitDialog
from tuitopic.tui.session import Session
from tuitopic.tui.widgets.canvas import Canvas
from tuitopic.tui.widgets.key_bar import KeyBar
from tuitopic.views.progress import Messages
from tuitopic.views.styles import FAINT, POSITIVE

_MIXED, _ONLY_RANDOM, _DISPUTED = (Kind.DOUBTFUL, Kind.RANDOM), (Kind.RANDOM,), (Kind.DISPUTED,)
_LEARN_AFTER = 10


class Coding(Screen[None]):
    AUTO_FOCUS = "#choices"
    BINDINGS = [
        Binding("enter", "accept", "store", key_display="Enter", priority=True),
        Binding("1", "choose(0)", "just this", key_display="1-9"),
        *(Binding(str(number + 1), f"choose({number})", show=False) for number in range(1, NUMBERED)),
        Binding("0", "no_code", "none"),
        Binding("space", "tick", "tick", key_display="Space"),
        Binding("slash", "find", "find"),
        Binding("u", "undo", "undo"),
        Binding("question_mark,f1", "help", "help", key_display="?"),
        Binding("escape,q", "leave", "back"),
        Binding("n", "new_code", "new code"),
        Binding("e", "define", "redefine"),
        Binding("S", "split", "split"),
        Binding("c", "coder", "your name"),
        Binding("s", "skip", "skip"),
        Binding("r", "only_random", "only random"),
        Binding("d", "disputes", "settle"),
        Binding("m", "margin", "margin"),
        Binding("L", "refresh", "Learn now", show=False),
    ]

    def __init__(self, session: Session, live: LiveRun) -> None:
        super().__init__()
        self._session, self._live, self._run = session, live, session.run_of(live)
        own = [edit for edit in live.run.results.edits if isinstance(edit, Judgement) and not edit.sheet]
        self._coder = own[-1].coder if own else USER
        self._work: Worklist | None = None
        self._item: Item | None = None
        self._kinds: tuple[Kind, ...] = _MIXED
        self._done: list[Item] = []
        self._skipped: list[int] = []
        self._unstored: list[Judgement] = []
        self._asked = self._answered = self._unlearned = 0
        self._margin, self._status = 0, ""
        self._header, self._form, self._status_line = Canvas("header"), CodingForm(), Canvas("coding-status")

    def compose(self) -> ComposeResult:
        yield from (self._header, self._form, self._status_line, KeyBar())

    def on_mount(self) -> None:
        self._start_again("Finding texts to code…")

    # The texts

    def action_refresh(self, then: Callable[[], object] | None = None) -> None:
        """The model learns and the next texts are chosen in another process, while the coder goes on."""

        def take(ticket: int, answer: tuple[Worklist, Messages]) -> None:
            if ticket != self._asked:
                return
            self._work, self._answered = answer[0], ticket
            for warning in answer[1].warnings:
                tell(self, warning, "warning")
            (then or (self._show_progress if self._item else self._show_next))()

        def fail(problem: str) -> None:
            self._answered = self._asked
            tell(self, problem, "error")
            if self._item is None:
                self._form.show_message(problem)

        self._flush()
        self._asked, self._unlearned = self._asked + 1, 0
        ask = partial(self._session.ask, self._live, FolderRun.worklist, self._coder, list(self._skipped))
        in_background(self, ask, partial(take, self._asked), fail)

    def _start_again(self, message: str, then: Callable[[], object] | None = None) -> None:
        """No decision is taken meanwhile, as there is no text in view."""
        self._item = None
        self._form.show_message(message)
        self._show_progress()
        self.action_refresh(then)

    def _show_next(self) -> None:
        assert self._work is not None
        # A row that was coded here comes again only to be settled.
        seen = {item.row for item in self._done if (item.kind is Kind.DISPUTED) == (self._kinds == _DISPUTED)}
        seen.update(self._skipped)
        turn = len(self._done) % len(self._kinds)
        in_turn = (item for kind in (*self._kinds[turn:], *self._kinds[:turn]) for item in self._work.items[kind])
        if item := next((item for item in in_turn if item.row not in seen), None):
            return self._show(item)
        if self._unlearned or self._asked != self._answered:
            return self._start_again("Finding more texts…")
        self._item = None
        self._form.show_message(
            "No disagreement is left. Press d to go on coding."
            if self._kinds == _DISPUTED
            else "No text is left to code."
        )
        self._show_progress()

    def _show(self, item: Item, ticked: list[int] | None = None) -> None:
        assert self._work is not None
        self._item = item
        self._form.show(item, self._work, ticked)
        self._show_progress()

    def _show_progress(self) -> None:
        work, coder = self._work, "" if self._coder == USER else f"as {one_line(self._coder)} · "
        parts, about = [f"{coder}{counted(len(self._done), 'text')} done"], ""
        if work:
            parts += [f"F1 {overall_f1(work.qualities):.2f} on {counted(work.sampled, 'random row')}"] * bool(
                work.sampled
            )
            parts += [f"{work.disputed:,} to settle (d)"] * bool(work.disputed)
            about = work.margins[self._margin % len(work.margins)]
        self._header.show(lambda *_: [Text.assemble(("Coding ", f"bold {POSITIVE}"), " · ".join(parts))])
        self._status_line.show(lambda *_: [Text(about), Text(one_line(self._status), FAINT)])

    # Decisions

    def _decide(self, topics: list[int]) -> None:
        if (item := self._item) is None or self._work is None:
            return
        marks = {"is_random": item.kind is Kind.RANDOM, "settles": item.kind is Kind.DISPUTED}
        self._unstored.append(Judgement(rows=[item.row], topics=topics, coder=self._coder, teaches=True).but(**marks))
        self._status = f"Row {item.row + 1:,}: {'; '.join(map(self._work.names.__getitem__, topics)) or 'no code'}"
        self._done.append(item)
        self._unlearned += 1
        self._show_next()
        # The next text is drawn first, as the disk may be slow.
        is_due = self._unlearned >= _LEARN_AFTER and self._asked == self._answered
        self.call_after_refresh(self.action_refresh if is_due else self._flush)

    def _flush(self) -> None:
        """One that the disk does not take stays, and is tried again with the next."""
        with reporting(self):
            while self._unstored:
                try:
                    self._run.edit(self._unstored[0])
                except InputError as error:
                    tell(self, f"Row {self._unstored[0].rows[0] + 1:,} was not stored. {error}", "error")
                del self._unstored[0]

    def on_unmount(self) -> None:
        self._flush()

    def action_leave(self) -> None:
        self._flush()
        if not self._unstored:
            self.dismiss(None)
            return
        text = f"{counted(len(self._unstored), 'decision')} could not be stored yet. Leaving tries once more."
        question = Choice("Leave the coding?", text, {"Stay": False, "Leave": True})
        self.app.push_screen(question, self._leave_if)

    def _leave_if(self, is_agreed: bool | None) -> None:
        if is_agreed:
            self.dismiss(None)

    def action_accept(self) -> None:
        form = self._form
        if self._item is None:
            return
        if form.ticked or self._item.kind is Kind.DOUBTFUL:
            self._decide(form.ticked)
        elif form.has_moved:
            self._decide([form.under_cursor])
        else:  # or else an Enter out of habit would spoil the sample
            self._status = "Nothing is ticked. Press a code's number, or 0 if none fits."
            self._show_progress()

    def action_choose(self, index: int) -> None:
        if index < len(self._form.order):
            self._decide([self._form.order[index]])

    def action_no_code(self) -> None:
        self._decide([])

    def action_tick(self) -> None:
        if self._item:
            self._form.tick(self._form.under_cursor)

    def action_find(self) -> None:
        if self._item and self._work:
            order = self._form.order
            pick = Pick("Tick a code", [self._work.names[topic] for topic in order])
            self.app.push_screen(pick, lambda index: None if index is None else self._form.tick(order[index]))

    def action_skip(self) -> None:
        if self._item and self._item.kind is Kind.RANDOM:
            self._status = "To skip a random text would bias the sample. Give your best guess, or 0 if no code fits."
            self._show_progress()
        elif self._item:
            self._skipped.append(self._item.row)
            self._unlearned += 1
            self._show_next()

    def action_undo(self) -> None:
        self._flush()
        with reporting(self):
            self._run.catch_up()
            last = self._run.edits[-1] if self._run.edits else None
            if not (self._done and last and last.kind == Judgement.kind and last.rows == [self._done[-1].row]):
                return tell(self, "There is no decision to undo here. Other edits are undone on Topics.", "warning")
            self._status = f"Undone: {self._run.undo()}."
            self._show(self._done.pop())

    # The codes

    def _change_codes(self, change: Callable[[], object], message: str) -> None:
        """The text in view comes back with its ticks. `change` may return a code to tick too."""
        item, ticked = self._item, self._form.ticked
        assert item is not None
        self._flush()
        with reporting(self):
            self._run.catch_up()
            made = change()
            self._start_again(message, partial(self._show, item, [*ticked, made] if isinstance(made, int) else ticked))

    def _prompt(self, title: str, about: str, value: str, then: Callable[[str], None]) -> None:
        self.app.push_screen(Prompt(title, about, value), lambda text: then(text) if text and text.strip() else None)

    def action_new_code(self) -> None:
        def add(row: int, name: str, definition: str) -> None:
            self._change_codes(partial(self._run.add_code, row, name, definition, self._coder), "Adding the code…")

        def define(row: int, name: str) -> None:
            self._prompt("Its definition", "What is a text with this code about?", name, partial(add, row, name))

        if self._item:
            self._prompt("A new code", "Its name. This text will be its first.", "", partial(define, self._item.row))

    def action_define(self) -> None:
        def define(topic: int, text: str) -> None:
            self._change_codes(partial(self._run.define, topic, text), "Learning the new definition…")

        if self._item and self._work:
            topic, about = self._form.under_cursor, "Rows that people have coded keep their codes. The others follow."
            self._prompt(self._work.names[topic], about, self._work.definitions[topic], partial(define, topic))

    def action_split(self) -> None:
        def split(edit: Edit | None) -> None:
            if edit:
                self._change_codes(partial(self._run.edit, edit), "Splitting the code…")

        if self._item:
            self._flush()
            dialog = SplitDialog(self._session, LiveRun(self._live.run.path), self._form.under_cursor)
            self.app.push_screen(dialog, split)

    # The way of working

    def action_coder(self) -> None:
        def take(name: str) -> None:
            self._coder, self._done = name.strip(), []
            self._start_again("Finding texts to code…")

        about = "It goes with each text that you code, into exports and the report."
        self._prompt("Your name", about, "" if self._coder == USER else self._coder, take)

    def action_only_random(self) -> None:
        self._switch(_ONLY_RANDOM)

    def action_disputes(self) -> None:
        self._switch(_DISPUTED)

    def _switch(self, kinds: tuple[Kind, ...]) -> None:
        self._kinds = _MIXED if self._kinds == kinds else kinds
        self._start_again("Finding texts…")

    def action_margin(self) -> None:
        self._margin += 1
        self._show_progress()

    def action_help(self) -> None:
        from tuitopic.tui.dialogs.help import Help

        self.app.push_screen(Help())
