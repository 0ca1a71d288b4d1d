"""What is understood of each column, for the user to correct. A correction holds at once, with no refit."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalScroll
from textual.widgets import Label, Select, Static

from tuitopic.analysis.column_summaries import reading_of, role_of
from tuitopic.common.printable import one_line, printable
from tuitopic.corpus.columns.column import Column
from tuitopic.corpus.columns.look_alikes import look_alikes
from tuitopic.topics.results import Results
from tuitopic.tui.dialogs.column import ColumnDialog
from tuitopic.tui.feedback import reporting, tell
from tuitopic.tui.panes.base import Selection, Tab
from tuitopic.tui.session import Session
from tuitopic.tui.widgets.fields import choice_field, choices
from tuitopic.tui.widgets.line_list import LineList
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.bars import cell
from tuitopic.views.styles import FAINT, WARNING

_NONE = [("none", "")]
_LISTED_VALUES = 60


@dataclass(frozen=True)
class _Understood:
    columns: list[Column]
    roles: list[str]
    readings: list[str]
    design: dict[str, str]
    doubts: list[str]

    @classmethod
    def of(cls, results: Results) -> "_Understood":
        table = results.columns
        columns = sorted(table.all(), key=lambda column: role_of(column, table) == "ignore")
        about = ([describe(column, table) for column in columns] for describe in (role_of, reading_of))
        return cls(columns, next(about), next(about), {"weight": table.weight, "cluster": table.cluster}, table.doubts)


class ColumnsTab(Tab):
    BINDINGS = [Binding("J", "join_groups", "join look-alikes")]

    def __init__(self, session: Session, selection: Selection, id: str) -> None:
        super().__init__(session, selection, id)
        self._understood: _Understood | None = None
        self._design = {key: choice_field(_NONE, "", key) for key in ("weight", "cluster")}
        self._list, self._about = LineList("column-list", "pane"), Static()
        self._about_pane = VerticalScroll(self._about, classes="pane", id="about-column", can_focus=False)

    def compose(self) -> ComposeResult:
        weight, cluster = self._design.values()
        yield HorizontalGroup(Label("Weight"), weight, Label("Cluster", classes="later"), cluster, classes="toolbar")
        yield from (self._list, self._about_pane)

    def enter(self) -> None:
        self._list.focus()

    def sync(self) -> None:
        live = self.stored
        if not self.outdated("columns", live, live and live.run.project_stamp, live is None and self.session.running):
            return
        set_titles(self._list, "Columns", "Enter corrects one, with no refit")
        if live is None:
            return self._say(self.waiting_message())
        if self._understood is None:
            self._say(Text("Reading the columns…", FAINT))
        understand = partial(_Understood.of, live.run.results)
        self.work_out("columns", understand, self._show, lambda problem: self._say(Text(printable(problem))))

    def _say(self, message: Text) -> None:
        self._understood = None
        self._list.show_message(message)
        self._describe()

    def _show(self, understood: _Understood) -> None:
        if not understood.columns:
            return self._say(Text("The corpus has only a text column.", FAINT))
        self._understood = understood
        with self.prevent(Select.Changed):
            for key, field in self._design.items():
                names = dict.fromkeys(
                    filter(None, [*(each.name for each in understood.columns), understood.design[key]])
                )
                field.set_options(choices([*_NONE, *((name, name) for name in names)]))
                field.value = understood.design[key]

        def line(index: int, width: int) -> list[Text]:
            column, role = understood.columns[index], understood.roles[index]
            mark = ("! " if column.doubts and role != "ignore" else "  ", f"bold {WARNING}")
            name = cell(column.name, min(30, width // 3), FAINT if role == "ignore" else "bold")
            return [Text.assemble(mark, name, f" {role:8} ", (understood.readings[index], FAINT))]

        self._list.show(len(understood.columns), line)
        self._describe()

    @property
    def _column(self) -> Column | None:
        return self._understood.columns[self._list.cursor] if self._understood else None

    @on(LineList.Moved)
    def _describe(self) -> None:
        column, lines = self._column, list[Text]()
        set_titles(self._about_pane, column.name if column else "")
        if column and self._understood:
            lines += [Text(one_line(column.keys.wording), "italic")] if column.keys.wording else []
            doubts = (*self._understood.doubts, *column.doubts)
            lines += [Text.assemble(("! ", WARNING), one_line(doubt)) for doubt in doubts]
            if column.kind not in ("date", "ignore"):
                counts = list(column.counts.items())[:_LISTED_VALUES]
                lines.append(
                    Text(" · ", FAINT).join(Text.assemble(one_line(name), (f" ({n:,})", FAINT)) for name, n in counts)
                )
            lines += [Text(one_line(note), FAINT) for note in (*column.checks[: bool(column.left_out)], *column.notes)]
        self._about.update(Text("\n").join(lines))
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        column = self._column
        return action != "join_groups" or bool(column and column.kind == "groups" and column.doubts)

    @on(LineList.Chosen)
    def _correct(self) -> None:
        if (column := self._column) and self.stored:
            save = partial(self.session.run_of(self.stored).set_column, column.name)
            self.app.push_screen(ColumnDialog(column, save), self._show_correction)

    def action_join_groups(self) -> None:
        if (column := self._column) and self.stored:
            with reporting(self):
                self.session.run_of(self.stored).set_column(column.name, recode=look_alikes(column.counts))
                tell(self, "Joined them. To change that, press Enter and edit recode.")
            self._show_correction()

    def _show_correction(self, _: None = None) -> None:
        self.post_message(Tab.Edited())

    def on_select_changed(self, event: Select.Changed) -> None:
        key, name = str(event.select.id), str(event.value)
        if self._understood and self.stored and name != self._understood.design[key]:
            changes: dict[str, Any] = {key: name}
            with reporting(self):
                self.session.run_of(self.stored).set_design(**changes)
            self.outdated("columns")  # so that a refused choice is put back
            self._show_correction()
            self.enter()
