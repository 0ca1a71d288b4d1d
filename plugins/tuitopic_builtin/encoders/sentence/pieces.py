"""Splits texts into a model's word pieces, as far as its window reaches."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from tuitopic.api import Array
from tuitopic_builtin.encoders.sentence.layout import Layout, damaged

_CHARACTERS_PER_TOKEN = 7
# A tokenizer takes a hundred bytes or more for each character, whatever it then cuts off.
_MOST_CHARACTERS = 500_000
_MOST_KNOWN_CHARACTERS = 3_000_000


def _load_tokenizer(folder: Path) -> Tokenizer:
    path = folder / "tokenizer.json"
    try:
        return Tokenizer.from_file(str(path))
    except Exception as error:  # tokenizers raises nothing narrower
        raise damaged(path, error) from None


class PieceSplitter:
    def __init__(self, folder: Path, layout: Layout) -> None:
        self._layout, self._tokenizer = layout, _load_tokenizer(folder)
        self._tokenizer.no_padding()
        # One piece more than fits shows that a text was cut.
        self._tokenizer.enable_truncation(layout.window + 1)
        self.size: int = self._tokenizer.get_vocab_size()
        self.markers: int = self._tokenizer.num_special_tokens_to_add(False)
        """The pieces that open and close every text."""

    def split(self, texts: Sequence[str]) -> tuple[list[list[int]], Array]:
        """Each text's pieces, and whether it was cut. A long text's tail is read only if its head is too short."""
        if self._layout.lower_case:
            texts = [text.lower() for text in texts]
        limit, window = _CHARACTERS_PER_TOKEN * self._layout.window, self._layout.window
        heads = [text if len(text) <= limit else text[:limit].rpartition(" ")[0] for text in texts]
        ids = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(heads)]
        for index, text in enumerate(texts):
            if len(text) > limit and len(ids[index]) <= window:
                ids[index] = self._tokenizer.encode(text[:_MOST_CHARACTERS]).ids
        cut = np.array([len(pieces) > window for pieces in ids], dtype=bool)
        for index in np.flatnonzero(cut).tolist():
            del ids[index][-2]  # the last one closes the text
        return ids, cut


class WordSplitter:
    """Splits each distinct word into pieces once, which is several times as fast. It adds no markers."""

    def __init__(self, folder: Path, layout: Layout) -> None:
        self._lower_case, self._tokenizer = layout.lower_case, _load_tokenizer(folder)
        self.markers: int = self._tokenizer.num_special_tokens_to_add(False)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._known: dict[str, tuple[int, ...]] = {}
        self._known_size = 0

    def split(self, texts: Sequence[str]) -> list[list[int]]:
        words = [(text.lower() if self._lower_case else text).split() for text in texts]
        if self._known_size > _MOST_KNOWN_CHARACTERS:
            self._known, self._known_size = {}, 0
        new = list(set(chain.from_iterable(words)).difference(self._known))
        encodings = self._tokenizer.encode_batch_fast([f" {word}" for word in new], add_special_tokens=False)
        self._known.update(zip(new, (tuple(encoding.ids) for encoding in encodings), strict=True))
        self._known_size += sum(map(len, new))
        return [list(chain.from_iterable(map(self._known.__getitem__, some))) for some in words]
