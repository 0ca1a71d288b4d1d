"""Shows which words of a text earned each of its topics, and where they lie in a long one."""

from collections.abc import Callable, Sequence
from itertools import cycle

from rich.text import Text

from tuitopic.analysis.passages import Passage
from tuitopic.common.printable import one_line, printable
from tuitopic.common.wording import shortened
from tuitopic.topics.results import Mention, Results
from tuitopic.views.bars import cell
from tuitopic.views.styles import FAINT, POSITIVE

_COLOURS = ("green", "yellow", "blue", "magenta", "cyan", "red")
_QUOTED_CHARACTERS = 110
_MOST_LINES = 8


def in_place(text: str) -> str:
    """Safe to show, with every character where it was, so that a span's offsets hold."""
    return printable(text.replace("\t", " "))


def mark_passages(text: Text, passages: Sequence[Passage], mentions: Sequence[Mention]) -> None:
    """In the colours of `earned_lines`."""
    colours = dict(zip((mention.topic for mention in mentions), cycle(_COLOURS), strict=False))
    for passage in (passage for passage in passages if passage.topic in colours):
        text.stylize(colours[passage.topic], passage.start, passage.stop)


def earned_lines(text: str, mentions: Sequence[Mention], name_of: Callable[[int], str]) -> Text:
    """A line for each topic. It says in words what the colours do."""
    lines = []
    for mention, colour in zip(mentions, cycle(_COLOURS), strict=False):
        words = shortened(one_line(text[mention.start : mention.stop]), _QUOTED_CHARACTERS)
        earned = Text(f"“{words}”") if words else Text("the text as a whole", FAINT)
        lines.append(Text.assemble((one_line(name_of(mention.topic)), f"bold {colour}"), (" ← ", FAINT), earned))
    return Text("\n").join(lines)


def largest_shares(results: Results, row: int, chosen: int) -> list[tuple[int, float]]:
    """The topics with most of a long document's words, and the chosen one among them."""
    shares = {topic: float(results.word_shares[row, topic]) for topic in results.outline.shown}
    kept = sorted((topic for topic in shares if shares[topic]), key=lambda id: (id != chosen, -shares[id]))[
        :_MOST_LINES
    ]
    return sorted(((topic, shares[topic]) for topic in kept), key=lambda pair: -pair[1])


def along_line(name: str, share: float, places: Sequence[Passage], length: int, width: int) -> Text:
    """A topic's name and share, and a strip of the document from its start to its end with the topic's places."""
    label = min(36, width * 2 // 5)
    room = max(width - label - 7, 4)
    strip = ["·"] * room
    for start, stop, _ in places:
        for place in range(start * room // length, min((stop - 1) * room // length + 1, room)):
            strip[place] = "█"
    line = Text("".join(strip), FAINT)
    line.highlight_regex("█+", f"not dim {POSITIVE}")
    return Text.assemble(cell(name, label), f" {share:4.0%} ", line)
