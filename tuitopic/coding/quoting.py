"""Whether a coder's quote is from the text that it is said to be from."""

import re

from tuitopic.corpus.text.word_patterns import word_pattern


def is_quoted(quote: str, text: str) -> bool:
    """As whole words. Letter case, spacing and punctuation may differ."""
    words = re.findall(r"\w+", quote) or quote.split()
    return bool(words and word_pattern([" ".join(words)]).search(text))
