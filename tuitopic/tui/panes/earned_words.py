"""Shows which words of a text earned each of its codes."""

from collections.abc import Callable, Sequence
from itertools import cycle

from rich.text import Text

from tuitopic.common.printable import one_line, printable
from tuitopic.common.wording import shortened
from tuitopic.topics.results import Mention
from tuitopic.views.styles import FAINT

_COLOURS = ("green", "yellow", "blue", "magenta")
_QUOTED_CHARACTERS = 110


def in_place(text: str) -> str:
    """Safe to show, with every character where it was, so that a span's offsets hold."""
    return printable(text.replace("\t", " "))


def mark_spans(text: Text, mentions: Sequence[Mention]) -> None:
    for mention, colour in zip(mentions, cycle(_COLOURS), strict=False):
        text.stylize(colour, mention.start, mention.stop)


def earned_lines(text: str, mentions: Sequence[Mention], name_of: Callable[[int], str]) -> Text:
    """A line for each code. It says in words what the colours do."""
    lines = []
    for mention, colour in zip(mentions, cycle(_COLOURS), strict=False):
        words = shortened(one_line(text[mention.start : mention.stop]), _QUOTED_CHARACTERS)
        earned = Text(f"“{words}”") if words else Text("the text as a whole", FAINT)
        lines.append(Text.assemble((one_line(name_of(mention.topic)), f"bold {colour}"), (" ← ", FAINT), earned))
    return Text("\n").join(lines)
