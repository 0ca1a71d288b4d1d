"""Cuts a text into the parts that may each earn a code: clauses of a short text, runs of sentences of a long one."""

import regex

from tuitopic.corpus.text.passages import word_count

_FEWEST_WORDS, _LONGEST_LEAST = 2, 100
_PARTS = 7  # a span has at least this fraction of its text's words
_SHORT_WORDS = 80

_SENTENCE_END = r"(?<=[.!?]+[\"”’)]?)(?<!\b\p{Lu}\p{Ll}?\.)\s+|(?<=[。！？])|\s*\n\s*\n\s*"
_CONJUNCTIONS = {
    "en": "and but although though however while whereas yet plus except",
    "de": "und aber jedoch obwohl während",
    "es": "y pero aunque mientras",
    "fr": "et mais cependant pourtant",
    "it": "e ma però mentre",
    "nl": "en maar hoewel terwijl",
    "pt": "e mas porém embora",
}


class SpanCutter:
    def __init__(self, language: str) -> None:
        conjunctions = "|".join(_CONJUNCTIONS.get(language, "").split())
        before_conjunction = rf"|\s+(?=(?i:{conjunctions})\s)" if conjunctions else ""
        self._sentences = regex.compile(_SENTENCE_END)
        self._clauses = regex.compile(
            rf"{_SENTENCE_END}|(?<=[,;،])\s+|(?<=[，；])|\s*\n\s*|\s+[-–—/]+\s+{before_conjunction}"
        )

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each starts and stops. A short text has its sentences and its clauses, and one of a piece has none."""
        words = word_count(text)
        least = min(max(_FEWEST_WORDS, words // _PARTS), _LONGEST_LEAST)
        clauses = _cut(text, self._clauses, least) if words <= _SHORT_WORDS else []
        return sorted({*_cut(text, self._sentences, least), *clauses})


def _cut(text: str, boundary: regex.Pattern[str], least_words: int) -> list[tuple[int, int]]:
    spans, start, counted, size = [], 0, 0, 0
    for cut in boundary.finditer(text):
        size, counted = size + word_count(text[counted : cut.start()]), cut.end()
        if size >= least_words:
            spans.append((start, cut.start()))
            start, size = cut.end(), 0
    if size + word_count(text[counted:]) >= least_words:
        spans.append((start, len(text)))
    elif spans:
        spans[-1] = spans[-1][0], len(text)
    return spans if len(spans) > 1 else []
