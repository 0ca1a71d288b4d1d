"""Texts that are not all in memory."""

from collections.abc import Callable, Sequence
from typing import Any


class LazyTexts(Sequence[str]):
    """Reads a text only when it is asked for."""

    def __init__(self, text_at: Callable[[int], str], count: int) -> None:
        self._text_at, self._numbers = text_at, range(count)

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(map(self._text_at, self._numbers[index]))
        return self._text_at(self._numbers[index])
