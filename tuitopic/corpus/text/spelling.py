"""Misspellings and British spellings, by the word lists of `typos`, which leaves unknown words alone."""

import importlib.metadata
import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from tuitopic.api import Tokens
from tuitopic.common.errors import Failure
from tuitopic.corpus.text.tokenizer import split_words

_SHORTEST = 4  # shorter "misspellings" are mostly abbreviations
_JARGON_USES = 5
_WORD_OR_SENTENCE_END = re.compile(r"(\w+)|[.!?:\n\"“]")


@cache
def _program() -> str:
    files = importlib.metadata.files("typos") or []
    return str(next(file.locate() for file in files if file.name == "typos"))


def _suggestions(words: Sequence[str], locale: str) -> dict[str, list[str]]:
    command = [_program(), "--isolated", "--locale", locale, "--format", "json", "-"]
    result = subprocess.run(command, input="\n".join(words), capture_output=True, text=True)
    if result.returncode not in (0, 2):  # 2 means that it found some
        raise Failure(f"The spelling checker failed: {result.stderr.strip()}")
    found = map(json.loads, result.stdout.splitlines())
    return {entry["typo"]: entry["corrections"] for entry in found if entry["type"] == "typo"}


def respellings(tokens: Tokens, texts: Iterable[str], correct: bool, americanize: bool) -> dict[str, str]:
    """From a word to its replacement. One with several possible corrections is left as it is."""
    words = [word for word in tokens.words if len(word) >= _SHORTEST and word.isascii() and word.isalpha()]
    misspelt = _suggestions(words, "en")
    changes = {}
    if correct:
        uses = Counter(dict(zip(tokens.words, np.bincount(tokens.ids, minlength=len(tokens.words)), strict=True)))
        changes = {
            word: right[0]
            for word, right in misspelt.items()
            # A spelling that the corpus prefers to the right one is its jargon.
            if len(right or ()) == 1 and not uses[word] >= max(_JARGON_USES, uses[right[0]] + 1)
        }
    if americanize:
        british = _suggestions([*words, *changes.values()], "en-us")
        american = {word: right[0] for word, right in british.items() if word not in misspelt and len(right) == 1}
        changes = american | {word: american.get(right, right) for word, right in changes.items()}
    names = _names(set(changes), texts)
    return {word: right.lower() for word, right in changes.items() if word not in names}


def _names(words: set[str], texts: Iterable[str]) -> set[str]:
    """Those of the words that mostly have a capital in the middle of a sentence."""
    capitals: Counter[str] = Counter()
    for text in texts if words else ():
        if words.isdisjoint(split_words(text)) or text.isupper():
            continue
        found = _WORD_OR_SENTENCE_END.findall(text)
        for before, word in zip(["", *found], found, strict=False):
            if word.lower() in words and (before or word.islower()):
                capitals[word.lower()] += -1 if word.islower() else 1
    return {word for word, lead in capitals.items() if lead > 0}
