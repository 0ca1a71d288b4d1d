"""Guided set-up for a corpus: shows its first rows, proposes the columns, and writes the project file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rich.cells import cell_len
from rich.console import Group
from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.screen import Screen
from textual.widgets import Button, DataTable, Select, Static

from tuitopic.common.errors import explain
from tuitopic.common.printable import one_line, printable
from tuitopic.core.cells import cell_text
from tuitopic.corpus.text.dates import AmbiguousDates, is_day_first
from tuitopic.operations.inspection import Inspection
from tuitopic.operations.proposal import Proposal, propose
from tuitopic.project import Project
from tuitopic.settings.columns import DesignKeys
from tuitopic.settings.project_file import write_project
from tuitopic.tui.background import in_background
from tuitopic.tui.feedback import EXPECTED_ERRORS, reporting, tell
from tuitopic.tui.widgets.fields import choice_field
from tuitopic.tui.widgets.key_bar import KeyBar
from tuitopic.tui.widgets.options_form import form_row
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.bars import cell
from tuitopic.views.columns import columns_view
from tuitopic.views.styles import FAINT, POSITIVE, WARNING
from tuitopic.workers.helper import Helper

_SECOND_TEXT = "joined with"
_ROLES = {
    "text": "The texts to find topics in.",
    _SECOND_TEXT: "A second column of text, if any.",
    "label": "Known classes, if any.",
    "date": "When it was written.",
    "weight": "Survey weights, for every share.",
    "cluster": "The respondent or document, if rows share one.",
}
_DATE_ORDERS = [("choose…", ""), ("day first: 31/12", "day"), ("month first: 12/31", "month")]
_SHOWN_ROWS, _SHOWN_COLUMNS, _CELL_WIDTH = 50, 50, 20


def _ambiguous(proposal: Proposal, dates: str | None) -> bool:
    try:
        is_day_first(cell_text(row.get(dates or "")) for row in proposal.rows)
    except AmbiguousDates:
        return True
    return False


class Setup(Screen[None]):
    BINDINGS = [
        Binding("f", "start", "write the project and fit"),
        Binding("escape", "back", "back"),
        Binding("q", "app.quit", "quit"),
        Binding("up", "app.focus_previous", show=False),
        Binding("down", "app.focus_next", show=False),
    ]

    def __init__(self, corpus: Path, project_file: Path, open_path: Callable[[Path], None]) -> None:
        super().__init__()
        self._corpus, self._project_file, self._open = corpus, project_file, open_path
        self._table: DataTable[Text] = DataTable(classes="pane", cursor_type="none", id="first-rows")
        self._form = VerticalGroup(Static("Reading…"), classes="pane", id="roles")
        self._pickers: dict[str, Select[Any]] = {}
        self._proposal: Proposal | None = None
        self._order = choice_field(_DATE_ORDERS, "")
        self._order_row = form_row("date order", self._order, "These dates can be read in two ways.")
        self._stack = choice_field([("join them", False), ("a row for each answer", True)], False)
        self._stack_row = form_row("the two texts", self._stack, "Two open questions are best kept as two answers.")
        self._summary = Static()
        self._summary_pane = VerticalScroll(self._summary, classes="pane", id="summary")
        self._helper, self._summarised = Helper(), dict[str, Any]()

    def compose(self) -> ComposeResult:
        greeting = f" Check the columns of {one_line(self._corpus.name)}, then press Enter."
        yield Static(Text.assemble(("tuitopic", f"bold {POSITIVE}"), greeting), classes="greeting")
        yield from (self._table, self._summary_pane, self._form, KeyBar())

    def on_mount(self) -> None:
        set_titles(self._table, "First rows")
        set_titles(self._form, "Columns")
        set_titles(self._summary_pane, "Summary")
        in_background(self, partial(propose, self._corpus, self._project_file.parent), self._show, self._give_up)

    def on_unmount(self) -> None:
        self._helper.close()

    def _give_up(self, problem: str) -> None:
        if len(self.app.screen_stack) > 2:
            self._form.query_one(Static).update(Text(printable(problem)))
        else:
            self.app.exit(f"Error: {printable(problem)}", return_code=2)

    async def _show(self, proposal: Proposal) -> None:
        self._proposal = proposal
        columns = [(name, name) for name in proposal.columns]
        self._pickers = {
            role: choice_field(columns if role == "text" else [("none", ""), *columns], proposal.table.get(role, ""))
            for role in _ROLES
        }
        start = Button(Text(f"Write {one_line(self._project_file.name)} and fit"), compact=True)
        rows = [form_row(role, picker, _ROLES[role]) for role, picker in self._pickers.items()]
        await self._form.remove_children()
        await self._form.mount(
            *rows[:2],
            self._stack_row,
            *rows[2:4],
            self._order_row,
            *rows[4:],
            HorizontalGroup(start, classes="buttons"),
        )
        start.focus()
        self.on_select_changed()

    def _roles(self) -> dict[str, str]:
        return {role: p.value for role, p in self._pickers.items() if isinstance(p.value, str) and p.value}

    def on_select_changed(self) -> None:
        if self._proposal is None:
            return
        self._order_row.display = _ambiguous(self._proposal, self._roles().get("date"))
        self._stack_row.display = self._roles().get(_SECOND_TEXT, self._roles()["text"]) != self._roles()["text"]
        if self._summarised != (table := self._corpus_table(self._proposal)):
            self._summarised = table
            self._summary.update(Text("Counting…", FAINT))
            self._summarise(self._proposal, table)
        roles = {column: role for role, column in self._roles().items()}
        columns = list({**roles, **dict.fromkeys(self._proposal.columns)})[:_SHOWN_COLUMNS]
        rows = [[cell_text(row.get(name))[:400] for name in columns] for row in self._proposal.rows[:_SHOWN_ROWS]]
        headers = [f"{name} ({roles[name]})" if roles.get(name, name) != name else name for name in columns]
        widths = [min(_CELL_WIDTH, max(map(cell_len, cells))) for cells in zip(headers, *rows, strict=True)]
        # The text column comes first, and takes the room that is left.
        widths[0] = max(30, self.size.width - 7 - sum(width + 2 for width in widths[1:]))
        self._table.clear(columns=True)
        for name, header, width in zip(columns, headers, widths, strict=True):
            self._table.add_column(cell(header, width, f"bold {POSITIVE}" if name in roles else ""))
        self._table.add_rows(map(cell, row, widths) for row in rows)

    def _corpus_table(self, proposal: Proposal) -> dict[str, Any]:
        roles = self._roles()
        joined = roles.pop(_SECOND_TEXT, roles["text"])
        table = {key: proposal.table[key] for key in ("path", "format", "id") if key in proposal.table} | roles
        table |= {key: "" for key in DesignKeys.model_fields if key in proposal.table and key not in roles}
        if joined != roles["text"]:
            table |= {"text": [roles["text"], joined], **({"stack": True} if self._stack.value else {})}
        if self._order_row.display and self._order.value:
            table["day_first"] = self._order.value == "day"
        return table

    def _completed(self, proposal: Proposal, table: dict[str, Any]) -> Proposal:
        """With the cleaners, languages and kinds of column that follow from what is chosen now."""
        languages = {key: value for key, value in proposal.table.items() if "language" in key}
        if table | languages == proposal.table:
            return replace(proposal, table=table | languages, other_texts=())
        return replace(proposal, table=table, other_texts=()).settled(self._project_file.parent)

    @work(thread=True)
    def _summarise(self, proposal: Proposal, table: dict[str, Any]) -> None:
        if table != self._summarised or not self.is_running:
            return
        try:
            proposal = self._completed(proposal, table)
            inspection = self._helper.call(Project(self._project_file.absolute()).inspect, proposal.project_text)
        except EXPECTED_ERRORS as error:
            inspection = Inspection({}, [explain(error)], [], [])
        warnings = list(dict.fromkeys([*inspection.warnings, *proposal.doubts]))
        self.call_later(self._show_summary, table, replace(inspection, warnings=warnings))

    def _show_summary(self, table: dict[str, Any], inspection: Inspection) -> None:
        if table == self._summarised:
            summary = inspection.lines
            indent = max(map(len, summary), default=0) + 2
            lines = [
                Text.assemble((heading.ljust(indent), FAINT), line.replace("\n", "\n" + " " * indent))
                for heading, line in summary.items()
            ]
            lines += [Text.assemble(("! ", WARNING), printable(warning)) for warning in inspection.warnings]
            columns = [columns_view(inspection.columns)] if inspection.columns else []
            self._summary.update(Group(*lines, *columns))

    def on_button_pressed(self) -> None:
        self.action_start()

    def action_start(self) -> None:
        if self._proposal and self._order_row.display and not self._order.value:
            tell(self, "Choose whether the day or the month comes first in these dates.", "warning")
            self._order.focus()
        elif self._proposal:
            with reporting(self):
                write_project(
                    self._project_file, self._completed(self._proposal, self._corpus_table(self._proposal)).project_text
                )
                self._open(self._project_file)

    def action_back(self) -> None:
        if len(self.app.screen_stack) > 2:
            self.dismiss()
        else:
            self.app.exit()
