"""Turns words into terms: conversions, spelling, lemmas or stems, then what is left out."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tuitopic.api import Array, InputError, Tokens
from tuitopic.core.text.stop_words import stop_words
from tuitopic.core.text.tokenizer import Tokenizer
from tuitopic.settings.keys import PreprocessKeys
from tuitopic.settings.options import build_options
from tuitopic.settings.schema import PreprocessSettings, as_table

VERSION = "1"


def _lowered(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text.lower()).split())


def _own_words(words: list[str] | Path) -> set[str]:
    if isinstance(words, Path):
        try:
            words = words.read_text(encoding="utf-8-sig").replace(",", "\n").splitlines()
        except UnicodeDecodeError:
            raise InputError(f"{words} is not UTF-8 text. Save it as UTF-8, with one word on each line.") from None
    return {_lowered(word) for word in words} - {""}


class Preprocessor:
    def __init__(self, settings: PreprocessKeys, language: str, folder: Path) -> None:
        self.steps, self.language = build_options(PreprocessKeys, as_table(settings), folder), language
        self.kept = _own_words(self.steps.keep_words)
        self._own_stop_words = _own_words(self.steps.stop_words)
        split = Tokenizer(bool(self.steps.strip_punctuation)).split
        self._conversions = {tuple(split(old)): _lowered(new) for old, new in self.steps.conversions.items()}
        named = [*self.kept, *(word for phrase in self._conversions for word in phrase)]
        self.tokenizer = Tokenizer(bool(self.steps.strip_punctuation), sorted({w for w in named if len(w) == 1}))

    @property
    def key(self) -> list[Any]:
        return [VERSION, dict(self.steps), self.language]

    @property
    def changes_words(self) -> bool:
        steps = self.steps
        return bool(steps.conversions or steps.correct_spelling or steps.americanize or steps.lemmatize or steps.stem)

    @property
    def stopped(self) -> set[str]:
        return {*stop_words(self.steps.stop_list or "none", self.language), *self._own_stop_words} - self.kept

    @property
    def self_contained(self) -> PreprocessSettings:
        """Its settings, with the words of any file in place of the file."""
        own = {"stop_words": sorted(self._own_stop_words), "keep_words": sorted(self.kept)}
        return PreprocessSettings.model_validate(as_table(self.steps) | own)

    def normalize(
        self, tokens: Tokens, texts: Iterable[str], settled: Mapping[str, str] | None = None
    ) -> tuple[Tokens, dict[str, str]]:
        """The tokens with each word in its final form, and the words that this changed.

        `settled` is what an earlier corpus changed. It stands in for respelling, which depends on the other texts.
        """
        from tuitopic.core.text.spelling import respellings
        from tuitopic.core.text.word_forms import reducer

        steps, respelt = self.steps, {}
        reduce = reducer(steps, self.language)
        if settled is None and (steps.correct_spelling or steps.americanize):
            respelt = respellings(tokens, texts, bool(steps.correct_spelling), bool(steps.americanize))
        for phrase in sorted((phrase for phrase in self._conversions if len(phrase) > 1), key=len, reverse=True):
            tokens = _join_phrase(tokens, phrase)
        converted = {" ".join(phrase): new for phrase, new in self._conversions.items()}
        # A stop word keeps its form, since its stem might not be on the list.
        unreduced = self.stopped | self.kept

        def final_form(word: str) -> str:
            word = converted.get(word) or (word if word in self.kept else respelt.get(word, word))
            return reduce(word) or word if reduce and word not in unreduced and " " not in word else word

        forms = [(settled or {}).get(word) or final_form(word) for word in tokens.words]
        # Only words in use get a number: one that occurred only inside a phrase is gone.
        in_use = np.bincount(tokens.ids, minlength=len(forms)) > 0
        numbering: dict[str, int] = {}
        numbers = [
            numbering.setdefault(f, len(numbering)) if used else -1 for f, used in zip(forms, in_use, strict=True)
        ]
        changed = {word: form for word, form in zip(tokens.words, forms, strict=True) if word != form}
        return Tokens(list(numbering), np.array(numbers, dtype=np.int32)[tokens.ids], tokens.offsets), changed

    def is_term(self, words: Sequence[str]) -> Array:
        """For each word in its final form, whether it may be a term."""
        stopped, steps = self.stopped, self.steps
        shortest = steps.min_length or 1
        substance = str.isalpha if steps.remove_numbers else str.isalnum if steps.preset != "none" else None
        return np.array(
            [
                word in self.kept
                # With punctuation kept, "we'll" is a stop word if "we" is.
                or (
                    word not in stopped
                    and word.partition("'")[0] not in stopped
                    and len(word) >= shortest
                    and (not substance or any(map(substance, word)))
                )
                for word in words
            ],
            dtype=bool,
        )


def _join_phrase(tokens: Tokens, phrase: tuple[str, ...]) -> Tokens:
    """Make one word of each occurrence of the phrase."""
    if not set(phrase) <= set(tokens.words):
        return tokens
    first, *rest = (tokens.words.index(word) for word in phrase)
    starts = np.flatnonzero(tokens.ids == first)
    starts = starts[starts + len(rest) < tokens.offsets[np.searchsorted(tokens.offsets, starts, side="right")]]
    for distance, number in enumerate(rest, 1):
        starts = starts[tokens.ids[starts + distance] == number]
    apart: list[int] = []
    for start in starts.tolist():
        if not apart or start >= apart[-1] + len(phrase):
            apart.append(start)
    ids = tokens.ids.copy()
    ids[apart] = len(tokens.words)
    gone = (np.array(apart, dtype=np.int64)[:, None] + np.arange(1, len(phrase))).ravel()
    offsets = tokens.offsets - np.searchsorted(gone, tokens.offsets)
    return Tokens([*tokens.words, " ".join(phrase)], np.delete(ids, gone), offsets)
