"""One text to code, above the list of codes to tick and the definitions of those that matter just now."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.widgets import Static

from tuitopic.analysis.coding.agreement import figure_text
from tuitopic.analysis.coding.worklist import Item, Kind, Worklist
from tuitopic.common.printable import one_line
from tuitopic.tui.panes.earned_words import earned_lines, in_place, mark_passages
from tuitopic.tui.widgets.line_list import LineList
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.bars import bar, cell
from tuitopic.views.styles import FAINT, POSITIVE

NUMBERED = 9
_LONGEST_TEXT = 20_000
_LIKELY, _MOST_DEFINED = 0.15, 3


class CodingForm(Vertical):
    def __init__(self) -> None:
        super().__init__(id="coding-form")
        self.ticked: list[int] = []
        self.order: list[int] = []
        self.has_moved = False
        """Whether the coder has moved the cursor since this text came."""
        self._usual_order: list[int] = []
        self._shown: tuple[Item, Worklist] | None = None
        self._text, self._definitions = Static(), Static()
        self._reader = VerticalScroll(self._text, classes="pane", id="coded-text")
        self._book = VerticalScroll(self._definitions, classes="pane", id="definitions")
        self.choices = LineList("choices", "pane", self._moved)

    def compose(self) -> ComposeResult:
        yield from (self._reader, self.choices, self._book)

    def on_mount(self) -> None:
        set_titles(self._book, "Definitions")

    @property
    def under_cursor(self) -> int:
        return self.order[self.choices.cursor]

    def show_message(self, message: str) -> None:
        self._shown = None
        set_titles(self._reader, "Coding")
        self._text.update(Text(message, FAINT))
        self._definitions.update("")
        self.choices.show_message(Text())

    def show(self, item: Item, work: Worklist, ticked: list[int] | None = None) -> None:
        self._shown, self.has_moved, names = (item, work), False, work.names
        text = Text(in_place(item.text[:_LONGEST_TEXT]))
        if len(item.mentions) > 1:
            mark_passages(text, item.passages, item.mentions)
            text += Text("\n\n") + earned_lines(item.cleaned, item.mentions, lambda topic: names.get(topic, ""))
        for place, (coder, topics) in enumerate(item.verdicts.items()):
            codes = "; ".join(names.get(topic, f"topic {topic}") for topic in topics) or "no code"
            text += Text.assemble("\n" if place else "\n\n", (one_line(coder), "bold"), f": {one_line(codes)}")
        set_titles(self._reader, f"Row {item.row + 1:,} · {item.kind.value}")
        self._text.update(text)
        self._reader.scroll_home(animate=False)
        given = [set(topics) for topics in item.verdicts.values()]
        shared = sorted(set.intersection(*given)) if given else [mention.topic for mention in item.mentions]
        self.ticked = [topic for topic in (shared if ticked is None else ticked) if topic in names]
        self.order = self._ordered(item, work)
        self.choices.styles.height = len(names) + 2
        self._draw(cursor=self.order.index(self.ticked[0]) if self.ticked else 0)

    def _ordered(self, item: Item, work: Worklist) -> list[int]:
        """A code keeps its place, so that the fingers can learn it. Among many, a text's likely ones go first."""
        are_many = len(work.names) > NUMBERED
        if set(self._usual_order) != set(work.names):
            self._usual_order = sorted(work.names, key=lambda topic: -work.sizes[topic] * are_many)
        if item.kind is Kind.RANDOM or not are_many:
            return self._usual_order
        given = {topic for topics in item.verdicts.values() for topic in topics}.union(self.ticked)
        return sorted(self._usual_order, key=lambda topic: (topic not in given, -item.chances.get(topic, 0)))

    def tick(self, topic: int) -> None:
        assert self._shown is not None
        others = self.ticked if self._shown[1].allows_several else []
        self.ticked = [other for other in others if other != topic] if topic in self.ticked else [*others, topic]
        self._draw(cursor=self.order.index(topic))

    def _moved(self) -> None:
        self.has_moved = True
        self._define()

    def _draw(self, cursor: int) -> None:
        assert self._shown is not None
        (item, work), order, ticked = self._shown, self.order, self.ticked
        qualities = {each.topic: each for each in work.qualities}

        def draw(index: int, width: int) -> list[Text]:
            topic, key = order[index], f"{index + 1} " if index < NUMBERED else "  "
            line = Text.assemble((key, f"bold {POSITIVE}"), "[✓] " if topic in ticked else "[ ] ")
            line += cell(work.names[topic], min(52, width - 40), "bold" if topic in ticked else "")
            chance = item.chances.get(topic)
            figure = f"{chance:4.0%}" if chance is not None and work.is_calibrated else ""
            line.append(f" {bar(chance, 5) if chance else '':5} {figure:4}", POSITIVE)
            if (own := qualities.get(topic)) and (own.by_people or own.by_model):
                line.append(
                    f"  P {figure_text(own.precision):4} R {figure_text(own.recall):4} of {own.by_people}", FAINT
                )
            return [line]

        about = "P, R: the model's precision and recall on the random rows" if qualities else ""
        set_titles(self.choices, "Codes" if ticked or item.kind is not Kind.DOUBTFUL else "Codes: none fits", about)
        self.choices.show(len(order), draw, cursor=cursor)
        self._define()

    def _define(self) -> None:
        if self._shown is None:
            return
        item, work = self._shown
        likely = sorted((topic for topic in work.names if item.chances.get(topic, 0) >= _LIKELY), key=item.chances.get)  # type: ignore[arg-type]
        topics = list(dict.fromkeys([self.under_cursor, *self.ticked, *reversed(likely)]))
        lines = [
            Text.assemble((one_line(work.names[topic]), "bold"), "  ", one_line(work.definitions[topic]))
            for topic in topics[: max(_MOST_DEFINED, len(self.ticked) + 1)]
        ]
        self._definitions.update(Text("\n").join(lines))
