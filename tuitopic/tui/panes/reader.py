"""One document: its text with a topic's terms and key sentence marked, its mix of topics, and its columns."""

from collections.abc import Callable, Sequence

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widget import Widget
from textual.widgets import Static

from tuitopic.analysis.documents import read_document, topic_mix, why_no_topic
from tuitopic.analysis.passages import Passage, written_passages
from tuitopic.analysis.quotes import TermWeights
from tuitopic.common.printable import one_line, printable
from tuitopic.corpus.text.word_patterns import word_pattern
from tuitopic.folder_run import FolderRun
from tuitopic.operations.live import LiveRun
from tuitopic.topics.results import Results
from tuitopic.tui.dialogs.questions import Dialog, PickMany
from tuitopic.tui.feedback import reporting, tell
from tuitopic.tui.panes.earned_words import along_line, earned_lines, in_place, largest_shares, mark_passages
from tuitopic.tui.panes.topic_lines import marked, marks
from tuitopic.tui.widgets.canvas import Canvas
from tuitopic.tui.widgets.key_bar import KeyBar
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.bars import diverging_bars
from tuitopic.views.styles import FAINT

_MIX_TOPICS = 4
_LONGEST_CELL = 300


def copy_document(widget: Widget, live: LiveRun, row: int) -> None:
    widget.app.copy_to_clipboard(printable(read_document(live.run.results, row, live.corpus.text_columns).text))
    tell(widget, f"Copied the text of row {row + 1:,}.")


def _mark_key_sentence(text: Text, live: LiveRun, topic: int) -> None:
    """In a text of several sentences, the one that earned its topic stands out, and the others are faint."""
    results = live.run.results
    if span := TermWeights(results, results.topic_set.topics[topic]).key_sentence(text.plain):
        text.stylize_before(FAINT, 0, span[0])
        text.stylize_before(FAINT, span[1])


def _dim_all_but(text: Text, passages: Sequence[Passage]) -> None:
    gaps = zip([0, *(each.stop for each in passages)], [*(each.start for each in passages), len(text)], strict=True)
    for start, stop in gaps:
        text.stylize_before(FAINT, start, stop)


def _who_and_how_sure(results: Results, row: int) -> str:
    topic = results.assignments[row]
    if results.row_scores.is_by_person(row):
        return " · coded by you" if results.is_coding else f" · moved to topic {topic}"
    is_sure_of_whole = results.scores_are_confidence and results.passages is None
    return f" · confidence {results.theta[row, topic]:.2f}" if is_sure_of_whole else ""


def choose_columns(widget: Widget, live: LiveRun, then: Callable[[], None]) -> None:
    names = [name for name in live.corpus.columns if name not in live.corpus.text_columns]
    shown = [place for place, name in enumerate(names) if live.notes.columns is None or name in live.notes.columns]

    def store(places: list[int] | None) -> None:
        if places is not None:
            with reporting(widget):
                FolderRun(live.run.path).keep(columns=[names[place] for place in places])
                live.run.catch_up()
            then()

    if names:
        widget.app.push_screen(PickMany("Columns to show under a text", names, shown), store)
    else:
        tell(widget, "This corpus has no other columns.", "warning")


class Reader(VerticalScroll):
    def __init__(self, id: str, limit: int | None = None) -> None:
        """`limit` cuts the text, for a reader that must keep up with a cursor."""
        super().__init__(id=id, classes="pane")
        self._limit = limit
        self._columns, self._mix, self._text = Static(classes="columns"), Canvas(classes="mix"), Static()
        self._earned, self._along = Static(classes="earned"), Canvas(classes="along")

    def compose(self) -> ComposeResult:
        yield from (self._along, self._text, self._earned, self._mix, self._columns)

    def clear(self) -> None:
        set_titles(self, "Document")
        self._columns.display = self._mix.display = self._earned.display = self._along.display = False
        self._text.update("")

    def show(self, live: LiveRun, row: int, topic: int, searched: Sequence[str] = ()) -> None:
        document, mix, reason = read_document(live.run.results, row, live.corpus.text_columns), [], ""
        mentions, passages, remark = [], [], ""
        if live.run.has_results:
            with reporting(self):
                results = live.run.results
                reason = why_no_topic(results, row)
                mix = (
                    topic_mix(results, row, _MIX_TOPICS) if results.passages is None or results.topic_set.signed else []
                )
                passages = written_passages(results, document)
                mentions, remark = (
                    results.row_scores.mentions_of(row),
                    "" if reason else _who_and_how_sure(results, row),
                )
        set_titles(
            self, f"Row {row + 1:,}{remark}", f"no topic: {reason}" if reason else f"terms of topic {topic} marked"
        )
        cells = [
            Text.assemble((f"{one_line(name)} ", FAINT), one_line(str(value)[:_LONGEST_CELL]))
            for name, value in document.columns.items()
            if value not in (None, "") and (live.notes.columns is None or name in live.notes.columns)
        ]
        self._columns.display, self._mix.display = bool(cells), bool(mix)
        self._columns.update(Text("   ").join(cells))
        items = [(f"{index} · {live.topic(index).name}", score) for index, score in mix]
        self._mix.styles.height = len(items)
        self._mix.show(lambda width, _: diverging_bars(items, min(width - 1, 80), right=False))
        patterns = marks(live, live.topic_set.topics[topic]) if live.topic_set else {}
        patterns |= {word_pattern(searched): "reverse"}
        is_long = bool(passages) and live.run.results.passages is not None and live.run.results.topic_set.by_words
        self._earned.display = len(mentions) > 1 and not is_long
        own = [passage for passage in passages if passage.topic == topic] if is_long else []
        if own and self._limit and len(document.text) > self._limit and not searched:
            text = marked(
                in_place("\n\n".join(f"… {document.text[start:stop]}" for start, stop, _ in own)[: self._limit]),
                patterns,
            )
        else:
            text = marked(in_place(document.text[: self._limit]), patterns)
            if own:
                _dim_all_but(text, own)
        if is_long:
            self._show_along(live, row, topic, passages, len(document.text))
        elif len(mentions) > 1:
            mark_passages(text, passages, mentions)
            self._earned.update(earned_lines(document.cleaned, mentions, lambda id: live.topic(id).name))
        elif live.run.has_results and not reason:
            with reporting(self):
                _mark_key_sentence(text, live, int(live.run.results.assignments[row]))
        if self._limit and len(document.text) > self._limit:
            text.append(f"…\n\nPress Enter to read all {len(document.text):,} characters.", FAINT)
        self._along.display = is_long
        self._text.update(text)
        self.scroll_home(animate=False)

    def _show_along(self, live: LiveRun, row: int, chosen: int, passages: list[Passage], length: int) -> None:
        lines = [
            (f"{topic} · {live.topic(topic).name}", share, [each for each in passages if each.topic == topic])
            for topic, share in largest_shares(live.run.results, row, chosen)
        ]
        self._along.styles.height = len(lines) + 1
        self._along.show(lambda width, _: [along_line(*line, length, width - 1) for line in lines])


class ReaderDialog(Dialog[None]):
    BINDINGS = [
        Binding("c", "copy", "copy"),
        Binding("C", "columns", "columns"),
        Binding("q,enter", "dismiss(None)", "Close", show=False),
    ]

    def __init__(self, live: LiveRun, row: int, topic: int, searched: Sequence[str] = ()) -> None:
        super().__init__()
        self._live, self._row, self._topic, self._searched = live, row, topic, searched

    def compose(self) -> ComposeResult:
        yield from (Reader("whole-document"), KeyBar())

    def on_mount(self) -> None:
        self.query_one(Reader).show(self._live, self._row, self._topic, self._searched)

    def action_columns(self) -> None:
        choose_columns(self, self._live, self.on_mount)

    def action_copy(self) -> None:
        copy_document(self, self._live, self._row)
