"""Reads a BibTeX value: texts in braces or quotes, numbers and @string names, joined by #.

bibtexparser's middlewares do not join the parts, which BibTeX's own xampl.bib needs.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from tuitopic_builtin.readers import limits
from tuitopic_builtin.readers.literature.records import damaged

_MARK = re.compile(r'\\[{}"]|[{}"]')


class Values:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._strings: dict[str, str] = {}
        self._expanded = 0

    def define(self, name: str, value: str, line: int) -> None:
        self._strings[name.lower()] = self.expanded(value, line)

    def expanded(self, value: str, line: int) -> str:
        # What follows a value with no comma between them is taken as part of it, and would be lost as a field.
        outside = _outside_only(value)
        if "=" in outside:
            raise damaged(self._path, line, "has a field with no comma after it")
        parts = [self._part(part.strip()) for part in _split(value, outside)]
        if sum(map(len, parts)) > limits.LONGEST_TEXT:
            raise limits.too_long(f"{self._path}, line {line}, has a value that")
        return "".join(parts)

    def _part(self, part: str) -> str:
        if len(part) > 1 and part[0] + part[-1] in ("{}", '""'):
            return part[1:-1]
        if part.lower() not in self._strings:
            return part  # a number, a month, or a name that another file defines
        text = self._strings[part.lower()]
        # Strings that are made of strings can double at each step.
        self._expanded += len(text)
        limits.require_unpackable(self._path, self._expanded)
        return text


def _split(text: str, outside: str) -> Iterator[str]:
    start = 0
    for piece in outside.split("#"):
        yield text[start : start + len(piece)]
        start += len(piece) + 1


def _outside_only(text: str) -> str:
    """The text with all that is in braces or quotes blotted out, so that positions stay the same."""
    pieces, start, depth, quoted = [], 0, 0, False
    for mark in _MARK.finditer(text):
        piece = text[start : mark.end()]
        pieces.append("_" * len(piece) if depth or quoted else piece)
        start = mark.end()
        if mark[0] == "{":
            depth += 1
        elif mark[0] == "}":
            depth = max(depth - 1, 0)
        elif mark[0] == '"' and not depth:
            quoted = not quoted
    rest = text[start:]
    return "".join(pieces) + ("_" * len(rest) if depth or quoted else rest)
