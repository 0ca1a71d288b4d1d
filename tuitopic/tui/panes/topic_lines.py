"""Draws a topic: in the list, as bars of term weights, and through its documents."""

import math
import re

from rich.text import Text

from tuitopic.analysis.estimates.sizes import Sizes
from tuitopic.common.printable import one_line
from tuitopic.common.wording import counted
from tuitopic.core.records import Notes, TopicNote, TopicRecord, TopicSet
from tuitopic.corpus.text.word_patterns import word_pattern
from tuitopic.operations.live import LiveRun
from tuitopic.topics.negative_terms import NegativeSide, negative_label, negative_side, supported_negative_terms
from tuitopic.topics.results import Topic
from tuitopic.topics.tree import Node
from tuitopic.views.bars import bar, diverging_bars
from tuitopic.views.styles import FAINT, NEGATIVE, POSITIVE, WARNING

_SHARE_BAR = 4
_SEARCHED_CHARACTERS = 3000
_LEAD_IN = 12


def _terms_that_fit(terms: list[str], width: int) -> str:
    line = Text(one_line(terms[0]) if terms else "")
    for term in terms[1:]:
        longer = line + f", {one_line(term)}"
        if longer.cell_len > width:
            break
        line = longer
    return line.plain


def list_lines(
    topics: TopicSet, sizes: Sizes, notes: Notes, node: Node, weak: bool, folded: bool, width: int
) -> list[Text]:
    topic, own, named = node.topic, notes.topics.get(node.topic.id, TopicNote()), Topic.from_record(node.topic, notes)
    largest = max(sizes.shares[other.id] for other in topics.topics if not other.is_heading) or 1
    lead = Text.assemble(
        f"{topic.id:>{len(str(len(topics.topics) - 1))}}",
        ("~" if topics.is_shaky(topic.id) else "!" if weak else " ", f"bold {WARNING}"),
        (bar(0 if topic.is_heading else sizes.shares[topic.id] / largest, _SHARE_BAR), POSITIVE),
        f"{sizes.text(topic.id):>4} ",
    )
    name = one_line(named.name if own.name or named.has_own_name or topic.code else "")
    if topic.hidden:
        about = name or one_line(", ".join(topic.positive.terms))
        return [Text(f"{lead.plain.split()[0].rstrip('!~'):>{lead.cell_len - 10}} hidden   {about}", FAINT)]
    lead.append("  " * node.depth)
    if topic.is_heading:
        count = (f" · {counted(len(node.leaves), 'topic')}", FAINT)
        return [Text.assemble(lead, "▹ " if folded else "▾ ", (one_line(named.name), "bold"), count)]
    indent = " " * lead.cell_len
    first = lead + Text("+ " if topics.signed else "", POSITIVE)
    first.append("new " if topic.new else "", f"bold {WARNING}")
    if name or own.note:
        first.append(f"{name}{' ¶' if own.note else ''} ".lstrip(), "bold")
        first.append("(carried) · " if own.carried_from else "· ", FAINT)
    first.append(_terms_that_fit(topic.positive.terms, width - first.cell_len - 1), FAINT if name else "")
    if not topic.positive.terms:
        first.append("no term is strong enough", FAINT)
    if not topics.signed:
        return [first]
    label = negative_label(topic, topics)
    room = width - len(indent) - len(label) - 5
    negative = ": ".join(filter(None, [label, _terms_that_fit(supported_negative_terms(topic, topics), room)]))
    return [first, Text.assemble(indent, ("− " if negative else "", FAINT if label else NEGATIVE), (negative, FAINT))]


def negative_remark(topic: TopicRecord, topics: TopicSet) -> str:
    counts = f"{counted(topic.negative.documents or 0, 'document')}, against {topic.positive.documents or 0:,}"
    match negative_side(topic, topics):
        case NegativeSide.CONTRAST if topic.negative.terms:
            return f"− terms set it apart from topic {topic.nearest}, its nearest."
        case NegativeSide.EMPTY_POLE:
            return f"The − pole is empty: {counts}."
        case NegativeSide.WEAK_POLE:
            return f"The − pole is weak: {counts}."
    return ""


def weight_lines(topic: TopicRecord, topics: TopicSet, width: int, height: int) -> list[Text]:
    below = min(len(supported_negative_terms(topic, topics)), height * 2 // 5 if topics.signed else height // 4)
    positive = list(zip(topic.positive.terms, topic.positive.weights, strict=True))[: height - below]
    negative = list(zip(topic.negative.terms, topic.negative.weights, strict=True))[:below]
    items = positive + negative[::-1]
    if not items:
        return [Text("No term is strong enough on this topic.", FAINT)]
    largest = max(abs(weight) for _, weight in items)
    return diverging_bars(items, width, digits=max(0, 2 - math.floor(math.log10(largest))))


def marks(live: LiveRun, topic: TopicRecord) -> dict[re.Pattern[str], str]:
    """What to mark in a text, and how. The poles differ in more than colour."""
    return {
        word_pattern(live.as_written(topic.positive.terms)): f"bold underline {POSITIVE}",
        word_pattern(live.as_written(topic.negative.terms)): f"italic underline {NEGATIVE}",
    }


def marked(text: str, patterns: dict[re.Pattern[str], str]) -> Text:
    line = Text(text)
    for pattern, style in patterns.items():
        line.highlight_regex(pattern, style)
    return line


def excerpt(text: str, patterns: dict[re.Pattern[str], str], width: int) -> Text:
    """One line of a document: its start, or else its first marked word, which skips a mail's headers."""
    line = one_line(text[:_SEARCHED_CHARACTERS])
    first = min((match.start() for pattern in patterns if (match := pattern.search(line))), default=0)
    if first > width - _LEAD_IN:
        start = line.find(" ", first - _LEAD_IN, first) + 1 or first
        line = "…" + line[start:]
    return marked(line[: 2 * width], patterns)
