"""Splits texts into lower-cased words of two or more characters.

Without `languages`, it does so as scikit-learn does, except that combining marks stay with their letters and Chinese is
segmented. With them, it follows `unicode_words.py`.
"""

import string
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import regex

from tuitopic.api import Array, Tokens
from tuitopic.corpus.text.unicode_words import find_words, is_emoji, is_whole_word, split_at_emoji

_VERSION = "1"
_BATCH_CHARACTERS = 12_000_000

_WORD_CHARACTERS = string.ascii_letters + string.digits + "_"
_ASCII_TO_WORDS = {code: chr(code).lower() if chr(code) in _WORD_CHARACTERS else " " for code in range(128)}
_BYTES_TO_WORDS = "".join(_ASCII_TO_WORDS.values()).encode() + bytes(range(128, 256))
_BYTES_TO_LOWER = bytes(range(256)).lower()
_LEFT_TO_LANGUAGE = b"'\"I"  # Turkish has its own lower case of I
_WORD = regex.compile(r"[\p{L}\p{N}_][\p{L}\p{N}\p{M}_]*")
_PUNCTUATED_WORD = regex.compile(rf"[#@]?{_WORD.pattern}(?:[-'.&/]{_WORD.pattern})*[+#]*")
_HAN_RUN = regex.compile(r"\p{Han}+")


def split_words(text: str) -> list[str]:
    """Words of any length."""
    return text.translate(_ASCII_TO_WORDS).split() if text.isascii() else _find(_WORD, text)


def _find(pattern: "regex.Pattern[str]", text: str) -> list[str]:
    return list(pattern.findall(_HAN_RUN.sub(_segment, unicodedata.normalize("NFC", text.lower()))))


def _segment(run: "regex.Match[str]") -> str:
    import rjieba

    return f" {' '.join(rjieba.cut(run[0]))} "


@dataclass(frozen=True)
class Tokenizer:
    strip_punctuation: bool = True
    short_words: Sequence[str] = ()
    """Single characters that count as words all the same."""
    languages: Sequence[str] = ()
    emoji: bool = False

    @property
    def key(self) -> list[object]:
        return [_VERSION, self.strip_punctuation, self.short_words, self.languages, self.emoji]

    def split(self, text: str) -> list[str]:
        if not self.emoji or text.isascii():
            return self._words(text)
        parts = split_at_emoji(text)
        return [
            word for place, part in enumerate(parts) for word in ([part] if place % 2 else self._words(part)) if word
        ]

    def is_long_enough(self, word: str) -> bool:
        """For a word of one character."""
        return (self.emoji and is_emoji(word)) or is_whole_word(word, self.languages)

    def _words(self, text: str) -> list[str]:
        if self.languages:
            return find_words(text, self.languages, self.strip_punctuation)
        return split_words(text) if self.strip_punctuation else _find(_PUNCTUATED_WORD, text.replace("’", "'"))

    def tokenize(self, texts: Iterable[str]) -> Tokens:
        numbering: dict[str, int] = defaultdict(count().__next__)
        ids, lengths = array("i"), [np.zeros(1, dtype=np.int64)]
        for batch in _batches(texts):
            batch_ids, batch_lengths = self._number_words(batch, numbering)
            ids.frombytes(batch_ids.tobytes())
            lengths.append(batch_lengths)
        return Tokens(list(numbering), np.asarray(ids), np.cumsum(np.concatenate(lengths)))

    def _number_words(self, batch: list[bytes], numbering: dict[str, int]) -> tuple[Array, Array]:
        """The words' numbers, and each text's length. Arrow splits at spaces; Python sees each distinct piece once."""
        import pyarrow
        from pyarrow import compute

        def numbers(piece: str) -> list[int]:
            words = [piece] if piece.isascii() and piece.isalnum() and "I" not in piece else self.split(piece)
            return [
                numbering[word]
                for word in words
                if len(word) > 1 or word in self.short_words or self.is_long_enough(word)
            ]

        table = bytearray(_BYTES_TO_WORDS if self.strip_punctuation else _BYTES_TO_LOWER)
        for byte in _LEFT_TO_LANGUAGE if self.languages else b"":
            table[byte] = byte
        texts = pyarrow.array([text.translate(table) for text in batch], pyarrow.large_binary())
        pieces = compute.ascii_split_whitespace(texts.view(pyarrow.large_string()))
        coded = pieces.flatten().dictionary_encode()
        distinct = pyarrow.array(list(map(numbers, coded.dictionary.to_pylist())), pyarrow.list_(pyarrow.int32()))
        words = distinct.take(coded.indices)
        return words.flatten().to_numpy(), np.diff(words.offsets.to_numpy()[pieces.offsets.to_numpy()])


def _batches(texts: Iterable[str]) -> Iterator[list[bytes]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text.encode(errors="replace"))
        if (size := size + len(text)) >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
