"""Cuts a text into passages: the mentions of an answer or a review, or the paragraphs and turns of a long document."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise

import regex

from tuitopic.corpus.text.stop_words import has_stop_list, stop_words

Span = tuple[int, int]
"""Where a passage starts and stops, in characters."""

PASSAGE_WORDS = 120
"""About a paragraph, which is seldom about two things."""

# In a script without spaces, a character counts as a word.
_UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD = regex.compile(rf"[{_UNSPACED_SCRIPTS}]\p{{P}}*\s*|[^\s{_UNSPACED_SCRIPTS}]+\s*")
_SPACE_OR_X = b"".join(b" " if chr(code).isspace() else b"x" for code in range(256))
_UNSPACED = regex.compile(f"[{_UNSPACED_SCRIPTS}]").search
_ENDS_SENTENCE = regex.compile(r"[.!?。！？]\p{P}*\s*$|\n\s*\n").search
_PARAGRAPH_BREAK = regex.compile(r"\n\s*\n|(?<=[.!?。！？]\p{P}?) *\n")

_TIME = r"[\[(]?\d+:\d\d(?::\d\d)?[\])]?"
_NAME = r"[\p{Lu}\p{Lo}][\w.'’-]{0,20}(?: [\w.'’-]{1,20}){0,2}"
SPEAKER = regex.compile(rf"^ *(?:{_TIME} *)?(?<name>{_NAME})(?: *{_TIME})?(?::\s|：)", regex.MULTILINE)
"""The label that opens a turn, as "Dr Lee: " or "[00:12] P1: "."""
_TURNS_FOR_A_SPEAKER = 3  # on average. The headers of a mail look like labels too, but seldom come again

_LETTERS = regex.compile(rf"[{_UNSPACED_SCRIPTS}]{{2}}|(?<!['’])\b[^\W\d{_UNSPACED_SCRIPTS}]{{2,}}")
_FULL_STOP = (
    r"(?<=[.!?…؟।][\"”’)]?)(?<!\b(?:\p{Lu}\p{Ll}?|Mrs|e\.g|i\.e|vs|u\.s)\.)\s+|(?<=\.\.)(?=\p{L})|"
    r"(?<=\p{Ll}{2}[.!?])(?=\p{Lu})|(?<=[;。！？；])\s*|\n\s*|(?<!:)//+|\s[-–—/]+\s"
)
_COMMA = r"(?<=,)(?!\d)|(?<=[，、،])"
# By language: the words that turn to something else, and those that only may.
_CONJUNCTIONS = {
    "en": ("but although though however whereas except", "and"),
    "de": ("aber jedoch obwohl", "und"),
    "es": ("pero aunque", "y"),
    "fr": ("mais cependant pourtant", "et"),
    "it": ("ma però", "e"),
    "nl": ("maar hoewel", "en"),
    "pt": ("mas porém embora", "e"),
    "ru": ("но однако хотя", "и"),
}


def word_count(text: str) -> int:
    if text.isascii():  # counting where words start is several times faster than splitting
        return (b" " + text.encode().translate(_SPACE_OR_X)).count(b" x")
    return len(_WORD.findall(text) if _UNSPACED(text) else text.split())


def cutter(most_words: int | None, language: str) -> Callable[[str], list[Span]]:
    """Into paragraphs of up to so many words or, with None, into mentions."""
    return _Mentions(language).spans if most_words is None else lambda text: paragraphs(text, most_words)


class _Mentions:
    """Each sentence or clause that says something by itself. "No" and "it was" stay with their neighbours."""

    def __init__(self, language: str) -> None:
        but, plus = (
            rf"|\s(?=(?i:{words.replace(' ', '|')})\s)" if words else ""
            for words in _CONJUNCTIONS.get(language, ("", ""))
        )
        self._sentences, self._clauses = regex.compile(_FULL_STOP + but), regex.compile(_COMMA + plus)
        self._stop_words = stop_words("function_words", language) if has_stop_list(language) else frozenset()

    def _content_words(self, text: str) -> int:
        return sum(word not in self._stop_words for word in _LETTERS.findall(text.lower()))

    def spans(self, text: str) -> list[Span]:
        # A comma also parts the items of a list, as in "kind, calm and quick", so a clause needs two such words.
        return [
            span
            for sentence in _parts(text, (0, len(text)), self._sentences, self._content_words, 1)
            for clause in _parts(text, sentence, self._clauses, self._content_words, 2)
            for span in even_parts(text, clause, PASSAGE_WORDS)
        ]


def paragraphs(text: str, most_words: int) -> list[Span]:
    """A short paragraph joins the next, and a long one is divided. None reaches across two speakers' turns."""
    return [
        span
        for turn in turns(text) or [(0, len(text))]
        for paragraph in _parts(text, turn, _PARAGRAPH_BREAK, word_count, most_words // 3)
        for span in even_parts(text, paragraph, most_words)
    ]


def turns(text: str) -> list[Span]:
    """Without their speakers' labels. None, unless the text is a transcript."""
    labels = list(SPEAKER.finditer(text))
    speakers = len({label["name"] for label in labels})
    if not 2 <= speakers <= len(labels) / _TURNS_FOR_A_SPEAKER:
        return []
    spans = zip([0, *(label.end() for label in labels)], [*(label.start() for label in labels), len(text)], strict=True)
    return [trimmed(text, span) for span in spans if text[slice(*span)].strip()]


def speaker_at(text: str, place: int) -> str:
    """Empty unless the text is a transcript."""
    labels = list(SPEAKER.finditer(text, 0, place)) if turns(text) else []
    return str(labels[-1]["name"]) if labels else ""


def _parts(
    text: str, span: Span, boundary: regex.Pattern[str], size_of: Callable[[str], int], least: int
) -> list[Span]:
    """Cut at every boundary that leaves at least this much on each side."""
    start, stop = span
    counted, size, parts = start, 0, list[Span]()
    for cut in boundary.finditer(text, start, stop):
        size, counted = size + size_of(text[counted : cut.start()]), cut.end()
        if size >= least:
            parts.append((start, cut.start()))
            start, size = cut.end(), 0
    if parts and size + size_of(text[counted:stop]) < least:
        start = parts.pop()[0]
    return [trimmed(text, part) for part in [*parts, (start, stop)]]


def trimmed(text: str, span: Span) -> Span:
    part = text[slice(*span)]
    start = span[0] + len(part) - len(part.lstrip())
    return start, start + len(part.strip())


def even_parts(text: str, span: Span, most_words: int) -> Iterator[Span]:
    """Of about equal length, and ending with a sentence where they can."""
    words = list(_WORD.finditer(text, *span)) if span[1] - span[0] > most_words else []
    firsts = [0]
    while (left := len(words) - firsts[-1]) > most_words:
        even = math.ceil(left / math.ceil(left / most_words))
        ends = [size for size in range(even // 2, most_words + 1) if _ENDS_SENTENCE(words[firsts[-1] + size - 1][0])]
        firsts.append(firsts[-1] + min(ends, key=lambda size: abs(size - even), default=even))
    bounds = [span[0], *(words[first].start() for first in firsts[1:]), span[1]]
    return (trimmed(text, part) for part in pairwise(bounds))
