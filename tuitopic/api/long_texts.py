"""Embeds all of a text that is longer than an encoder's window."""

import math
import re
from collections.abc import Callable, Sequence

from tuitopic.api.data import Array, Embeddings

_BREAK = re.compile(r"\s|[。！？，]")
_PART = 2 / 3  # of the most bytes, so that a part is likely to fit
_SOUGHT = 40  # characters, within which a part may end later in order to end with a word


def read_whole(
    encode: Callable[[list[str]], Embeddings], texts: Sequence[str], most_bytes: int | None = None
) -> Embeddings:
    """A text that `encode` cuts is embedded in parts, and gets their mean by length.

    One of more than `most_bytes` is divided at once, which saves embedding its start for nothing.
    """
    import numpy as np

    def first_parts(text: str) -> list[str]:
        if most_bytes is None or _size(text) <= most_bytes:
            return [text]
        return _divided(text, math.ceil(_size(text) / (_PART * most_bytes)))

    waiting = [(number, part) for number, text in enumerate(texts) for part in first_parts(text)]
    read: list[list[tuple[float, Array]]] = [[] for _ in texts]
    while waiting:
        embeddings, halves = encode([part for _, part in waiting]), list[tuple[int, str]]()
        vectors = np.array(embeddings.vectors, dtype=np.float32)  # a copy, as an encoder may fill its array again
        for place, (number, part) in enumerate(waiting):
            if embeddings.cut is not None and embeddings.cut[place] and len(part) > 1:
                halves += [(number, half) for half in _divided(part, 2)]
            else:
                read[number].append((len(part.strip()) + 1e-6, vectors[place]))
        waiting = halves
    return Embeddings(np.array(list(map(_mean, read)), dtype=np.float32))


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _divided(text: str, count: int) -> list[str]:
    step, starts = len(text) / max(count, 1), [0]
    for place in (round(number * step) for number in range(1, min(count, len(text)))):
        found = _BREAK.search(text, place, place + min(_SOUGHT, int(step / 2)))
        starts.append(found.end() if found else place)
    return [text[start:stop] for start, stop in zip(starts, [*starts[1:], len(text)], strict=True)]


def _mean(parts: list[tuple[float, Array]]) -> Array:
    """As long as the parts' own vectors, so that a long text is not set apart by a short one."""
    import numpy as np

    if len(parts) == 1:
        return parts[0][1]
    vectors = np.array([vector for _, vector in parts])
    mean = np.average(vectors, axis=0, weights=[length for length, _ in parts])
    return np.asarray(mean * np.linalg.norm(vectors, axis=1).mean() / max(float(np.linalg.norm(mean)), 1e-12))
