"""The first tab: topics, the selected topic, the fit and the metrics. On a narrow screen, one at a time."""

import textwrap

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.widget import Widget

from tuitopic.analysis.summaries import summary_lines, topic_set_remarks
from tuitopic.common.printable import printable
from tuitopic.tui.feedback import reporting, tell
from tuitopic.tui.panes.base import Selection, Tab
from tuitopic.tui.panes.detail import DetailPane
from tuitopic.tui.panes.fit import FitPane
from tuitopic.tui.panes.metrics import MetricsPane
from tuitopic.tui.panes.topic_lines import list_lines
from tuitopic.tui.session import Session
from tuitopic.tui.widgets.line_list import LineList
from tuitopic.tui.widgets.tab_bar import TabBar
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.styles import FAINT


class Overview(Tab):
    BINDINGS = [
        Binding("r", "annotate('name')", "rename"),
        Binding("n", "annotate('note')", "note"),
        Binding("E", "edit('menu')", "edit"),
        Binding("c", "copy", "copy"),
        Binding("M", "edit('merge')", "Merge", show=False),
        Binding("H", "edit('hide')", "Hide or unhide", show=False),
        Binding("F", "edit('flip')", "Flip", show=False),
        Binding("b", "edit('ban')", "Ban a term", show=False),
        Binding("o", "edit('outliers')", "Assign outliers", show=False),
        Binding("left,h", "turn(-1)", "Previous pane", show=False, priority=True),
        Binding("right,l", "turn(1)", "Next pane", show=False, priority=True),
    ]

    def __init__(self, session: Session, selection: Selection, id: str) -> None:
        super().__init__(session, selection, id)
        self.problem = ""
        self._listed: list[int] = []
        self.topics = LineList(id="topic-list", classes="pane -shown")
        self._detail, self._fit = DetailPane("detail"), FitPane("fit")
        self._metrics = MetricsPane("metrics")
        self._panes: dict[str, Widget] = {
            "list": self.topics,
            "detail": self._detail,
            "fit": self._fit,
            "metrics": self._metrics,
        }
        self._bar = TabBar(list(self._panes), numbered=False, id="pane-bar")

    def compose(self) -> ComposeResult:
        yield self._bar
        yield Container(*self._panes.values(), id="panes")

    def enter(self) -> None:
        self._show_pane(self._bar.active)

    def sync(self) -> None:
        live = self.session.current
        topic_set, notes = (live.topic_set, live.notes) if live else (None, None)
        state = live and live.run.status
        scored, astray = live and len(live.metrics), self._listed[self.topics.cursor :][:1] != [self.selection.topic]
        if self.outdated("list", live, topic_set, notes, state, scored, self.problem, live and live.corpus) or astray:
            self._draw_list()
        if self.outdated("detail", live, topic_set, notes, scored, self.selection.topic):
            self._detail.show(live, self.selection.topic)
        self._fit.show(live, self.problem)
        if self.outdated("metrics", live, state, scored):
            self._metrics.show(live)

    def _draw_list(self) -> None:
        live = self.session.current
        if live and live.topic_set:
            topics, weak = live.topic_set, live.weak
            remarks = [live.basis] if live.provisional else topic_set_remarks(topics, len(live.run.results.edits))
            title = "Provisional topics" if live.provisional else "Topics"
            set_titles(self.topics, title, " · ".join(remarks + (["! weak"] if weak else [])))
            listed = self._listed = [topic.id for topic in (*topics.shown, *(t for t in topics.topics if t.hidden))]
            position = listed.index(self.selection.topic)
            self.topics.show(
                len(listed),
                lambda index, width: list_lines(topics, live.notes, listed[index], listed[index] in weak, width),
                2 if topics.signed else 1,
                None if position == self.topics.cursor else position,
            )
            return
        self._listed = [0]
        set_titles(self.topics, "Topics")
        if error := self.problem or (live and live.run.error):
            advice = "\n\nPress f to fit again, or m to change the project."
            self.topics.show_message(Text.assemble(printable(error), (advice, FAINT)))
        else:
            summary = summary_lines(live.corpus) if live and live.corpus.rows else {}
            width, indent = max(self.topics.size.width - 15, 20), "\n" + " " * 10
            lines = (
                Text.assemble((f"{heading:10}", FAINT), indent.join(textwrap.wrap(line, width)))
                for heading, line in summary.items()
            )
            waiting = Text("The first topics are on their way.\n" if live else "Press f to fit.", FAINT)
            self.topics.show_message(Text("\n").join([waiting, *lines]))

    @on(LineList.Moved, "#topic-list")
    def _select_topic(self) -> None:
        self.selection.topic = self._listed[self.topics.cursor]
        self.sync()

    @on(LineList.Chosen, "#topic-list")
    def _open_topic(self) -> None:
        self._show_pane("detail")

    @on(LineList.Chosen, "#examples")
    def _read_example(self) -> None:
        from tuitopic.tui.panes.reader import ReaderDialog

        if self.session.current and self._detail.row is not None:
            self.app.push_screen(ReaderDialog(self.session.current, self._detail.row, self.selection.topic))

    def on_tab_bar_clicked(self, message: TabBar.Clicked) -> None:
        message.stop()
        self._show_pane(message.name)

    def on_descendant_focus(self) -> None:
        for name, pane in self._panes.items():
            if pane.has_focus_within and name != self._bar.active:
                self._show_pane(name)

    def action_turn(self, step: int) -> None:
        names = list(self._panes)
        self._show_pane(names[(names.index(self._bar.active) + step) % len(names)])

    def _show_pane(self, name: str) -> None:
        self._bar.activate(name)
        for other, pane in self._panes.items():
            pane.set_class(other == name, "-shown")
        (self._detail.examples if name == "detail" else self._panes[name]).focus()

    def action_annotate(self, field: str) -> None:
        from tuitopic.tui.dialogs.questions import Prompt

        live, index = self.session.current, self.selection.topic
        if not (live and live.final):
            tell(self, "Only final topics can be named, and these are provisional.", "warning")
            return

        def store(text: str | None) -> None:
            if text is not None:
                with reporting(self):
                    live.annotate(index, **{field: text.strip()})
                self.sync()

        own = live.notes.topics.get(index)
        about = ", ".join(live.topic(index).terms)
        self.app.push_screen(Prompt(f"{field.title()} of topic {index}", about, getattr(own, field, "")), store)

    def action_copy(self) -> None:
        live = self.session.current
        if not (live and live.topic_set):
            return
        if self._detail.has_focus_within and self._detail.row is not None:
            from tuitopic.tui.panes.reader import copy_document

            copy_document(self, live, self._detail.row)
            return
        topic = live.topic(self.selection.topic)
        has_poles = live.topic_set.signed and topic.negative_terms
        poles = [f"+ {', '.join(topic.terms)}", f"− {', '.join(topic.negative_terms)}"]
        self.app.copy_to_clipboard(printable("\n".join(poles) if has_poles else ", ".join(topic.terms)))
        tell(self, f"Copied the terms of topic {topic.id}.")
