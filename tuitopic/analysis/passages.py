"""A document's passages with their topics, their places in the text as it was written, and their source."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

import numpy as np

from tuitopic.analysis.documents import Document, read_document
from tuitopic.api import Table
from tuitopic.common.printable import one_line
from tuitopic.common.wording import shortened
from tuitopic.core.cells import cell_text, folded
from tuitopic.corpus.text.passages import SPEAKER, Span, speaker_at, trimmed, turns
from tuitopic.topics.results import Results

_NAMING_COLUMNS = ("file", "filename", "title", "speaker")
_LONGEST_NAME = 60
_WORD = re.compile(r"\w+|\S")
_ANY_LETTER = re.compile(r"\w").search


class Passage(NamedTuple):
    start: int
    stop: int
    topic: int
    """-1 for none."""


def passages_of(results: Results, row: int, length: int) -> list[Passage]:
    """The scored ones, in the text as the model saw it, which is `length` long. A text that was not cut is one."""
    if (spans := results.passages) is None:
        return [] if results.fitted.skips[row] else [Passage(0, length, int(results.members[row]))]
    own = slice(*np.searchsorted(results.fitted.text_rows, [row, row + 1]))
    places = spans["start"][own].tolist(), spans["stop"][own].tolist(), results.text_topics[own].tolist()
    return list(map(Passage, *places))


def as_written(passages: Sequence[Passage], cleaned: str, written: str) -> list[Passage]:
    """With their places in the text before it was cleaned. They are in order, so one pass finds them all."""
    if cleaned == written:
        return list(passages)
    found, place = [], 0
    for passage in passages:
        start, stop = _find(cleaned[passage.start : passage.stop], written, place, len(written) - len(cleaned))
        found.append(passage._replace(start=start, stop=stop))
        place = stop
    return found


def written_passages(results: Results, document: Document) -> list[Passage]:
    """Those that earned a topic, and any others, with their places in `document.text`."""
    passages = passages_of(results, document.row, len(document.cleaned))
    if results.passages is None:  # a run of format 2 has only the words that earned each code
        mentions = results.row_scores.mentions_of(document.row)
        passages = sorted(Passage(each.start, each.stop, each.topic) for each in mentions if each.stop)
    return as_written(passages, document.cleaned, document.text)


def _find(part: str, written: str, place: int, removed: int) -> Span:
    """From `place` on. Where cleaning has changed the part, it runs from the first of its words to the last."""
    end = place + 2 * len(part) + max(removed, 0) + 2
    if (start := written.find(part, place, end)) >= 0:
        return start, start + len(part)
    words = list(_WORD.finditer(written, place, min(end, place + 20 * len(part) + 2000)))
    matcher = SequenceMatcher(None, [word[0] for word in words], _WORD.findall(part), autojunk=False)
    if not (blocks := matcher.get_matching_blocks()[:-1]):
        return place, place
    return words[blocks[0].a].start(), words[blocks[-1].a + blocks[-1].size - 1].end()


def source_of(results: Results, document: Document, start: int | None = None) -> str:
    """Its row, and what else names it: file, title, speaker or id. With `start`, also who speaks there."""
    corpus = results.record.corpus
    columns = [name for wanted in _NAMING_COLUMNS for name in document.columns if folded(name) == wanted]
    columns += [corpus.roles["id"]] if "id" in corpus.roles else []
    # A long document with no name is most often known by its date, as a speech is.
    columns = columns or ([corpus.roles["date"]] if "date" in corpus.roles and results.topic_set.by_words else [])
    names = [cell_text(document.columns.get(name)) for name in columns]
    names += [] if start is None else [speaker_at(document.cleaned, start)]
    shown = (shortened(one_line(name), _LONGEST_NAME) for name in dict.fromkeys(names) if name and "@" not in name)
    return " · ".join([f"Row {document.row + 1:,}", *shown])


def passages_table(results: Results) -> Table:
    """Every passage of every scored row. `start` and `end` count the characters of the row's text, from 0."""
    names, columns = {topic.id: topic.name for topic in results.topics}, results.record.corpus.text_columns

    def lines() -> Iterator[list[Any]]:
        for row in np.flatnonzero(results.is_scored).tolist():
            document = read_document(results, row)
            # The cell itself, which may have spaces and line ends that reading has tidied.
            cell = results.fitted.rows[row].get(columns[0]) if len(columns) == 1 else None
            written = cell if isinstance(cell, str) else document.text
            if results.passages is None:
                passages = passages_of(results, row, len(written))
            else:
                scored = passages_of(results, row, len(document.cleaned))
                passages = as_written(_with_unscored(scored, document.cleaned), document.cleaned, written)
            for start, stop, topic in passages:
                yield [row + 1, start, stop, written[start:stop], topic if topic in names else None, names.get(topic)]

    return Table(["row", "start", "end", "text", "topic", "name"], lines())


def _with_unscored(scored: list[Passage], text: str) -> list[Passage]:
    """A non-answer among a text's mentions has no topic, and nor has a passage with no term."""
    labels = [label.span() for label in SPEAKER.finditer(text)] if turns(text) else []
    taken = sorted([*labels, *((each.start, each.stop) for each in scored)])
    gaps = zip([0, *(stop for _, stop in taken)], [*(start for start, _ in taken), len(text)], strict=True)
    return sorted([*scored, *(Passage(*trimmed(text, gap), -1) for gap in gaps if _ANY_LETTER(text, *gap))])
