"""Finds given words in a text."""

import re
from collections.abc import Iterable

# The letters of scripts that put spaces between words. Unlike \w, this lets Chinese border on a word.
_LETTER = "(?-i:[0-9A-Za-z_\u00c0-\u1fff])"
_STARTS_WITH_LETTER = re.compile(_LETTER).match


def word_pattern(words: Iterable[str]) -> re.Pattern[str]:
    """Matches whole words in any letter case. A final * stands for any ending."""
    whole, anywhere = [], []
    for word in sorted(set(words), key=len, reverse=True):
        if stem := word.rstrip("*"):
            form = re.escape(stem).replace(r"\ ", r"\W+")
            if _STARTS_WITH_LETTER(stem):
                whole.append(form + r"\w*" if word.endswith("*") else form)
            else:
                anywhere.append(form)
    # The boundaries stand once for all words, since a large class is slow to compile.
    bounded = [f"(?<!{_LETTER})(?:{'|'.join(whole)})(?!{_LETTER})"] if whole else []
    return re.compile("|".join(bounded + anywhere) or "(?!)", re.IGNORECASE)
