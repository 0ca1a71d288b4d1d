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
from tuitopic.topics.tree import Node, topic_tree
from tuitopic.tui.cycling import next_choice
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
        Binding("S", "edit('split')", "split"),
        Binding("E", "edit('menu')", "edit"),
        Binding("space", "fold", "Fold or unfold", show=False),
        Binding("U", "edit('group')", "Put under a heading", show=False),
        Binding("N", "edit('name_again')", "Name again", show=False),
        Binding("P", "quote('pin')", "Pin the quote", show=False),
        Binding("D", "quote('drop')", "Drop the quote", show=False),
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
        self._listed: list[Node] = []
        self._folded: set[int] = set()
        self.topics = LineList(id="topic-list", classes="pane -shown", at_each_move=self._select_topic)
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
        scored = live and len(live.metrics)
        if self.outdated("folds", live and live.run.path):
            self._folded, self._listed = set(), []
        astray = self._node is None or self.selection.topic not in [leaf.id for leaf in self._node.leaves]
        if (
            self.outdated(
                "list",
                live,
                topic_set,
                notes,
                state,
                scored,
                self.problem,
                live and (live.corpus, live.run.project_stamp),
            )
            or astray
        ):
            self._draw_list()
        if self.outdated("detail", live, topic_set, notes, scored, self.selection.topic, self._node, self.stored):
            self._detail.show(live, self.selection.topic, self._node)
        self._fit.show(live, self.problem)
        if self.outdated("metrics", live, state, scored):
            self._metrics.show(live)

    @property
    def _node(self) -> Node | None:
        """Under the cursor. On a heading, the other tabs are about a topic under it."""
        return self._listed[self.topics.cursor] if self.topics.cursor < len(self._listed) else None

    def _place_of_selection(self, earlier: Node | None) -> int:
        holding = [at for at, node in enumerate(self._listed) if self.selection.topic in [t.id for t in node.leaves]]
        same = [
            at
            for at in holding
            if earlier and earlier.topic.is_heading and self._listed[at].topic.id == earlier.topic.id
        ]
        return (same or holding or [0])[-1]

    def action_fold(self) -> None:
        if node := self._node:
            heading = node.topic.id if node.topic.is_heading else node.above
            self._folded ^= set() if heading is None else {heading}
            self._draw_list()
            self.sync()

    def action_quote(self, action: str) -> None:
        if self._detail.has_focus_within and self._detail.row is not None:
            self.action_edit(action, self._detail.row)
        else:
            tell(self, "Press Enter to go to the topic's quotes, and choose one first.", "warning")

    @property
    def topic_to_edit(self) -> int:
        return self._node.topic.id if self._node else self.selection.topic

    def _draw_list(self) -> None:
        live = self.session.current
        if live and live.topic_set:
            topics, sizes, weak = live.topic_set, live.sizes, live.weak
            remarks = (
                [live.basis] if live.provisional else topic_set_remarks(topics, sizes, len(live.run.results.decisions))
            )
            title = "Provisional topics" if live.provisional else "Topics"
            remarks += ["~ shaky"] if any(topics.is_shaky(topic.id) for topic in topics.shown) else []
            set_titles(self.topics, title, " · ".join(remarks + (["! weak"] if weak else [])))
            hidden = [Node(topic, None, 0, [topic]) for topic in topics.topics if topic.hidden]
            earlier, listed = self._node, topic_tree(topics, self._folded) + hidden
            self._listed = listed
            position = self._place_of_selection(earlier)

            def draw(index: int, width: int) -> list[Text]:
                topic = listed[index].topic.id
                return list_lines(topics, sizes, live.notes, listed[index], topic in weak, topic in self._folded, width)

            self.topics.show(
                len(listed),
                draw,
                2 if topics.signed else 1,
                None if position == self.topics.cursor else position,
            )
            return
        self._listed = []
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

    def _select_topic(self) -> None:
        if self._node:
            self.selection.topic = self._node.leaves[0].id

    @on(LineList.Moved, "#topic-list")
    def _show_selection(self) -> None:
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
        self._show_pane(next_choice(list(self._panes), self._bar.active, step))

    def _show_pane(self, name: str) -> None:
        self._bar.activate(name)
        for other, pane in self._panes.items():
            pane.set_class(other == name, "-shown")
        (self._detail.examples if name == "detail" else self._panes[name]).focus()

    def action_annotate(self, field: str) -> None:
        from tuitopic.tui.dialogs.questions import Prompt

        live, index = self.session.current, self.topic_to_edit
        if not (live and live.final):
            tell(self, "Only final topics can be named, and these are provisional.", "warning")
            return

        def store(text: str | None) -> None:
            if text is not None:
                with reporting(self):
                    run = self.session.run_of(live)
                    (run.rename if field == "name" else run.note)(index, text)
                    live.run.catch_up()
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
