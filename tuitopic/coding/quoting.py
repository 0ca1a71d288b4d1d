"""Finds a coder's quotes in the text that they are said to be from."""

import re
from collections.abc import Sequence


def quoted_spans(text: str, quotes: Sequence[str]) -> list[tuple[int, int]] | None:
    """None if any is not in the text. Letter case, spacing and punctuation may differ."""
    spans = []
    for quote in quotes:
        words = re.findall(r"\w+", quote) or quote.split()
        if not words or not (found := re.search(r"\W*".join(map(re.escape, words)), text, re.IGNORECASE)):
            return None
        spans.append(found.span())
    return spans
