"""The selected topic: its terms' weights, its note, and the documents at each pole."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from tuitopic.common.printable import one_line
from tuitopic.common.wording import counted, metric_text
from tuitopic.core.negative_terms import NegativeSide, negative_side
from tuitopic.core.results import Topic
from tuitopic.execution.live import LiveRun
from tuitopic.tui.panes.topic_lines import excerpt, marks, negative_remark, weight_lines
from tuitopic.tui.widgets.canvas import Canvas
from tuitopic.tui.widgets.line_list import LineList
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.styles import FAINT, NEGATIVE, POSITIVE, WARNING


def _remarks(live: LiveRun, topic: Topic) -> list[Text]:
    lines = [Text(f"¶ {one_line(topic.note)}", "italic")] if topic.note else []
    if topic.carried:
        lines.append(Text("Carried from an earlier run. r, then Enter, confirms it.", FAINT))
    weak = live.weak.get(topic.id, [])
    scores = live.run.results.topic_metrics(topic.id) if live.run.has_results else {}
    cells = [
        Text(f"{'! ' * (name in weak)}{one_line(name)} {metric_text(value)}", WARNING if name in weak else FAINT)
        for name, value in scores.items()
    ]
    return lines + ([Text("  ").join(cells)] if cells else [])


class DetailPane(Vertical):
    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="pane")
        self.examples = LineList(id="examples")
        self._note, self._weights = Static(id="note"), Canvas(id="weights")
        self._shown: tuple[LiveRun | None, int] = None, 0
        self._rows: list[int] = []

    def compose(self) -> ComposeResult:
        yield from (self._note, self._weights, self.examples)

    @property
    def row(self) -> int | None:
        return self._rows[self.examples.cursor] if self._rows else None

    def on_resize(self) -> None:
        self.show(*self._shown)

    def show(self, live: LiveRun | None, index: int) -> None:
        moved, self._shown = self._shown != (live, index), (live, index)
        has_topic = bool(live and live.topic_set)
        self._weights.display = self.examples.display = has_topic
        if not (live and live.topic_set):
            self._rows, self._note.display = [], False
            set_titles(self, "Topic")
            return
        topic_set = live.topic_set
        record, topic = topic_set.topics[index], live.topic(index)
        set_titles(
            self,
            f"{topic.id} · {topic.name}",
            "hidden · H unhides" if record.hidden else counted(topic.size, "document"),
        )
        remarks = _remarks(live, topic)
        if about_negative_terms := negative_remark(record, topic_set):
            remarks.append(Text(about_negative_terms, FAINT))
        self._note.display = bool(remarks)
        self._note.update(Text("\n").join(remarks))
        self._weights.show(lambda width, height: weight_lines(record, topic_set, width, height))

        room = max(2, self.size.height * 2 // 5 - 1)
        below = min(len(record.negative.rows), room * 2 // 5 or 1)
        if negative_side(record, topic_set) is NegativeSide.EMPTY_POLE:
            below = 0
        positive = list(zip(record.positive.rows, record.positive.scores, strict=True))[: room - below]
        examples = positive + list(zip(record.negative.rows, record.negative.scores, strict=True))[:below][::-1]
        self._rows = [row for row, _ in examples]
        patterns, signed = marks(live, record), live.topic_set.signed

        def draw(position: int, width: int) -> list[Text]:
            from tuitopic.analysis.documents import read_document

            row, score = examples[position]
            number = Text(f"{score:+5.1f} " if signed else f"{score:4.2f} ", POSITIVE if score > 0 else NEGATIVE)
            return [
                Text.assemble(
                    number,
                    excerpt(read_document(live.run.results, row, live.corpus.text_columns).text, patterns, width - 6),
                )
            ]

        set_titles(self.examples, "Documents at each pole" if below else "Top documents")
        self.examples.styles.height = len(examples) + 1
        self.examples.show(len(examples), draw, cursor=0 if moved else None)
