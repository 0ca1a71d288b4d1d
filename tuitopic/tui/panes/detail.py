"""The selected topic: its terms' weights, its note, and the documents at each pole."""

import textwrap
from collections.abc import Iterable
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Static

from tuitopic.analysis.documents import read_document
from tuitopic.analysis.summaries import stability_line, tightness_line
from tuitopic.common.printable import one_line
from tuitopic.common.wording import counted, metric_text
from tuitopic.core.records import Pole, TopicRecord, TopicSet
from tuitopic.operations.live import LiveRun
from tuitopic.topics.negative_terms import NegativeSide, negative_side
from tuitopic.topics.results import Topic
from tuitopic.topics.tree import Node
from tuitopic.tui.panes.topic_lines import excerpt, marked, marks, negative_remark, weight_lines
from tuitopic.tui.widgets.canvas import Canvas
from tuitopic.tui.widgets.line_list import LineList
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.bars import diverging_bars
from tuitopic.views.styles import FAINT, NEGATIVE, POSITIVE, WARNING

_SUMMARY_CHARACTERS = 150
_REMARK_LINES = 7
_QUOTE_MARKS = {"pinned": "pinned", "typical": "quote", "edge": "edge"}


class _Example(NamedTuple):
    row: int
    label: str
    """Its score, or the kind of quote."""
    style: str
    quote: str = ""


def _remarks(live: LiveRun, topic: Topic, record: TopicRecord) -> list[Text]:
    lines = [Text(f"¶ {one_line(topic.note)}", "italic")] if topic.note else []
    if topic.carried:
        lines.append(Text("From an earlier run. To confirm the name, press r and Enter.", FAINT))
    if topic.summary:
        lines.append(Text(textwrap.shorten(one_line(topic.summary), _SUMMARY_CHARACTERS, placeholder=" …”")))
    if record.twin is not None:
        lines.append(Text(f"Nearly the same as topic {record.twin}. Press M to merge them.", WARNING))
    if live.topic_set and (stability := stability_line(record, live.topic_set)):
        lines.append(Text(stability, WARNING if live.topic_set.is_shaky(topic.id) else FAINT))
    if tightness := tightness_line(record, brief=True):
        lines.append(Text(tightness, FAINT))
    weak = live.weak.get(topic.id, [])
    scores = live.run.results.topic_metrics(topic.id) if live.run.has_results else {}
    cells = []
    for name, value in scores.items():
        score = f"{one_line(name)} {metric_text(value)}"
        cells.append(Text(f"! {score}", WARNING) if name in weak else Text(score, FAINT))
    return lines + ([Text("  ").join(cells)] if cells else [])


def _with_rest_on_last_line(wrapped: Iterable[Text], height: int) -> list[Text]:
    """The last line may be too long, and is left for the caller to cut."""
    lines = list(wrapped)
    for line in lines:
        line.rstrip()
    return [*lines[: height - 1], Text(" ").join(lines[height - 1 :])]


class DetailPane(Vertical):
    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="pane")
        self.examples = LineList(id="examples")
        self._note, self._weights = Static(id="note"), Canvas(id="weights")
        self._shown: tuple[LiveRun | None, int, Node | None] = None, 0, None
        self._rows: list[int] = []

    def compose(self) -> ComposeResult:
        yield from (self._note, self._weights, self.examples)

    @property
    def row(self) -> int | None:
        return self._rows[self.examples.cursor] if self._rows else None

    def on_resize(self) -> None:
        self.show(*self._shown)

    def show(self, live: LiveRun | None, index: int, node: Node | None = None) -> None:
        (earlier, earlier_index, _), self._shown = self._shown, (live, index, node)
        is_heading = bool(node and node.topic.is_heading)
        self._weights.display = bool(live and live.topic_set)
        self.examples.display = self._weights.display and not is_heading
        if not (live and live.topic_set):
            self._rows, self._note.display = [], False
            set_titles(self, "Topic")
        elif node and is_heading:
            self._show_heading(live, node)
        else:
            self._show_topic(live, live.topic_set, live.topic_set.topics[index])
            is_same = earlier is not None and (earlier.run.path, earlier_index) == (live.run.path, index)
            self._show_examples(live, live.topic_set, live.topic_set.topics[index], keep_cursor=is_same)

    def _show_heading(self, live: LiveRun, node: Node) -> None:
        self._rows, self._note.display = [], True
        set_titles(
            self,
            f"{node.topic.id} · {live.topic(node.topic.id).name}",
            counted(live.sizes.counts[node.topic.id], "document"),
        )
        self._note.update(Text("This is a heading. Press Space to fold it, or r to rename it.", FAINT))
        sizes = [(f"{leaf.id} · {live.topic(leaf.id).name}", float(leaf.size)) for leaf in node.leaves]
        self._weights.show(lambda width, height: diverging_bars(sizes[:height], width, digits=0, right=False))

    def _show_topic(self, live: LiveRun, topics: TopicSet, record: TopicRecord) -> None:
        topic = live.topic(record.id)
        size = "hidden · H unhides" if record.hidden else counted(topic.size, "document")
        set_titles(self, f"{topic.id} · {topic.name}", size)
        remarks = _remarks(live, topic, record)
        if about_negative_terms := negative_remark(record, topics):
            remarks.append(Text(about_negative_terms, FAINT))
        self._note.display = bool(remarks)
        self._note.update(Text("\n").join(self._lines_that_fit(remarks)))
        self._weights.show(lambda width, height: weight_lines(record, topics, width, height))

    def _lines_that_fit(self, remarks: list[Text]) -> list[Text]:
        """A remark is shown whole or not at all. Only the first may be cut short, and then it ends with "…"."""
        width, lines = max(self.size.width - self._note.styles.padding.width, 1), list[Text]()
        for remark in remarks:
            wrapped = remark.wrap(self.app.console, width)
            if len(lines) + len(wrapped) <= _REMARK_LINES:
                lines += wrapped
            elif not lines:
                lines = _with_rest_on_last_line(wrapped, _REMARK_LINES)
                lines[-1].truncate(width, overflow="ellipsis")
                break
        return lines

    def _show_examples(self, live: LiveRun, topics: TopicSet, record: TopicRecord, keep_cursor: bool) -> None:
        """Quotes once the run is stored, and until then the top documents. Then those of the negative pole."""

        def scored(pole: Pole, style: str) -> list[_Example]:
            form = "{:+.1f}" if topics.signed else "{:.2f}"
            return [_Example(row, form.format(score), style) for row, score in zip(pole.rows, pole.scores, strict=True)]

        room = max(2, self.size.height * 2 // 5 - 1)
        is_empty = negative_side(record, topics) is NegativeSide.EMPTY_POLE
        negative = [] if is_empty else scored(record.negative, NEGATIVE)[: room * 2 // 5 or 1]
        quotes = [
            _Example(quote.row, _QUOTE_MARKS[quote.kind.value], POSITIVE, quote.text)
            for quote in live.quotes(record.id)
        ]
        examples = (quotes or scored(record.positive, POSITIVE)[: room - len(negative)]) + negative[::-1]
        self._rows, patterns = [example.row for example in examples], marks(live, record)
        height = 2 if quotes and 2 * len(examples) <= room + 1 else 1

        def draw(position: int, width: int) -> list[Text]:
            row, label, style, quote = examples[position]
            lead = Text(f"{label:>6} ", style)
            if not quote:
                text = read_document(live.run.results, row, live.corpus.text_columns).cleaned
                return [lead + excerpt(text, patterns, width - lead.cell_len)]
            lines = marked(one_line(quote), patterns).wrap(self.app.console, max(width - lead.cell_len, 1))
            first, *rest = _with_rest_on_last_line(lines, height)
            return [lead + first, *(Text(" " * lead.cell_len) + line for line in rest)]

        title = "Quotes · P pins, D drops" if quotes else "Top documents"
        set_titles(self.examples, title + (" · the − pole" if negative else ""))
        self.examples.styles.height = height * len(examples) + 1
        self.examples.show(len(examples), draw, height, cursor=None if keep_cursor else 0)
