"""Which topics go with a column: its groups, its numbers or dates, or an outcome."""

from functools import partial
from typing import Any

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.widgets import Input, Label, Select

from tuitopic.analysis.findings.suggestions import usual_questions
from tuitopic.analysis.trends import trend_columns
from tuitopic.core.cells import comma_separated
from tuitopic.core.records import Question
from tuitopic.operations.live import LiveRun
from tuitopic.topics.results import Results
from tuitopic.tui.cycling import next_choice
from tuitopic.tui.dialogs.questions import PickMany
from tuitopic.tui.feedback import reporting
from tuitopic.tui.panes.base import Selection
from tuitopic.tui.panes.page import Drawing, PageTab
from tuitopic.tui.session import Session
from tuitopic.tui.widgets.fields import choice_field, choices, text_field
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.findings import answer_view
from tuitopic.views.styles import FAINT

_KINDS = [
    ("how topics differ by", "by"),
    ("what goes with the outcome", "outcome"),
    ("how topics differ by each", "groups"),
]
_NONE = [("none", "")]


def _answer(results: Results, question: Question) -> Drawing:
    from tuitopic.analysis.findings.answer import find_effects  # which loads statsmodels

    return partial(answer_view, find_effects(results, question))


class EffectsTab(PageTab):
    BINDINGS = [
        Binding("b", "next_column", "column"),
        Binding("o", "toggle_outcome", "by/outcome"),
        Binding("c", "choose_controls", "controls"),
        Binding("escape", "leave_field", "Leave the field", show=False),
    ]

    def __init__(self, session: Session, selection: Selection, id: str) -> None:
        super().__init__(session, selection, id)
        self._columns: list[str] = []
        self._controls: list[str] = []
        self._orders: dict[str, str] = {}
        """By column, as typed."""
        self._kind, self._column = choice_field(_KINDS, "by", "kind"), choice_field(_NONE, "", "column")
        self._cluster, self._weight = choice_field(_NONE, "", "cluster"), choice_field(_NONE, "", "weight")
        self._order = text_field(placeholder="low, …, high", id="order")

    def compose(self) -> ComposeResult:
        yield HorizontalGroup(Label("Ask"), self._kind, self._column, classes="toolbar")
        yield HorizontalGroup(
            Label("Order"),
            self._order,
            Label("Cluster", classes="later"),
            self._cluster,
            Label("Weight", classes="later"),
            self._weight,
            classes="toolbar",
        )
        yield self.page

    @property
    def question(self) -> Question | None:
        if not (column := str(self._column.value)):
            return None
        kind = self._kind.value
        return Question(
            by="" if kind == "outcome" else column,
            outcome=column if kind == "outcome" else "",
            controls=[name for name in self._controls if name != column],
            cluster=str(self._cluster.value),
            weight=str(self._weight.value),
            order=[] if kind == "groups" else comma_separated(self._orders.get(column, "")),
            groups=kind == "groups",
        )

    def for_export(self) -> dict[str, Any]:
        return (
            {"question": self.question}
            if self.stored and trend_columns(self.stored.run.results) == self._columns
            else {}
        )

    @on(Select.Changed)
    def sync(self) -> None:
        live = self.stored
        if live and (columns := trend_columns(live.run.results)) != self._columns:
            self._start_with(live, columns)
        question = self.question
        if self.outdated("order", self._column.value):
            self._order.value = self._orders.get(str(self._column.value), "")
        if not self.outdated("page", live, live and live.notes, live is None and self.session.running, question):
            return
        set_titles(self.page, "Effects", "e exports" if live and question else "")
        if live is None:
            self.say(self.waiting_message())
        elif question is None:
            self.say(Text("The corpus has only a text column, so there is nothing to compare the topics with.", FAINT))
        else:
            self.show_when_ready(partial(_answer, live.run.results, question), "Working it out…")

    def _start_with(self, live: LiveRun, columns: list[str]) -> None:
        """The question that was last put to the run, or else the first that its columns suggest."""
        self._columns = columns
        first = Question(by=next(iter(columns), ""))
        with reporting(self):
            known = (each for each in live.notes.asked.questions if set(each.columns) <= set(columns))
            first = next(known, None) or next(iter(usual_questions(live.run.results)), first)
        named = [(name, name) for name in columns]
        with self.prevent(Select.Changed):
            self._column.set_options(choices(named or _NONE))
            self._column.value = first.column
            for field, value in ((self._cluster, first.cluster), (self._weight, first.weight)):
                field.set_options(choices([*_NONE, *named]))
                field.value = value
            self._kind.value = "outcome" if first.outcome else "groups" if first.groups else "by"
        self._controls = first.controls
        self._orders = {first.column: ", ".join(f'"{step}"' if "," in step else step for step in first.order)}

    def on_input_submitted(self, event: Input.Submitted) -> None:
        self._orders[str(self._column.value)] = event.value
        self.enter()
        self.sync()

    def action_leave_field(self) -> None:
        self.enter()

    def action_next_column(self) -> None:
        if self._columns:
            self._column.value = next_choice(self._columns, str(self._column.value))

    def action_toggle_outcome(self) -> None:
        self._kind.value = "by" if self._kind.value == "outcome" else "outcome"

    def action_choose_controls(self) -> None:
        names = [name for name in self._columns if name != self._column.value]

        def take(places: list[int] | None) -> None:
            if places is not None:
                self._controls = [names[place] for place in places]
                self.sync()

        ticked = [place for place, name in enumerate(names) if name in self._controls]
        if names:
            self.app.push_screen(PickMany("Columns to control for", names, ticked), take)
