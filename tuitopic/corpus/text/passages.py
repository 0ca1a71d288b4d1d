"""Splits a long text into passages of about equal length, at the ends of sentences where it can."""

import math

import regex

# In a script without spaces, a character counts as a word.
_UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD = regex.compile(rf"[{_UNSPACED_SCRIPTS}]\p{{P}}*\s*|[^\s{_UNSPACED_SCRIPTS}]+\s*")
_SPACE_OR_X = b"".join(b" " if chr(code).isspace() else b"x" for code in range(256))
_UNSPACED = regex.compile(f"[{_UNSPACED_SCRIPTS}]").search
_ENDS_SENTENCE = regex.compile(r"[.!?。！？]\p{P}*\s*$|\n\s*\n").search


def word_count(text: str) -> int:
    if text.isascii():  # counting where words start is several times faster than splitting
        return (b" " + text.encode().translate(_SPACE_OR_X)).count(b" x")
    return len(_WORD.findall(text) if _UNSPACED(text) else text.split())


def split_passages(text: str, limit: int | None) -> list[str]:
    if limit is None or len(text) <= limit:
        return [text]
    words, passages, start = _WORD.findall(text), [], 0
    while (left := len(words) - start) > limit:
        even = math.ceil(left / math.ceil(left / limit))
        ends = [size for size in range(even // 2, limit + 1) if _ENDS_SENTENCE(words[start + size - 1])]
        size = min(ends, key=lambda size: abs(size - even), default=even)
        passages.append("".join(words[start : start + size]).strip())
        start += size
    return [*passages, "".join(words[start:]).strip()]
