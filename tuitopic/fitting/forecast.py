"""Refuses a fit that memory cannot hold, and says how long a slow stage will take."""

import statistics
import time
import timeit
from collections import deque
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from scipy import sparse

from tuitopic.api import Cost, InputError, Size
from tuitopic.common.wording import rough_time
from tuitopic.core.events import ProgressEvent

LONG_SECONDS = 180
_TIMED_SECONDS, _FEWEST_MARKS, _TIMED_STEPS = 10, 3, 40
_TOLERANCE, _NOTICEABLE_SECONDS = 1.4, 120
_ORDINARY_SECONDS, _SLOWEST_MACHINE = 0.15, 5
_SAMPLING = "To fit on fewer documents, set corpus.train or corpus.sample."


def size_of(counts: sparse.csr_array, training: int, dimensions: int, topics: int) -> Size:
    """Of the training documents, taken to be as long as the others."""
    share = training / counts.shape[0]
    entries, words = round(share * counts.nnz), round(share * int(counts.data.sum()))
    return Size(training, counts.shape[1], entries, words, dimensions, topics)


def require_memory(model: str, cost: Cost, counts: sparse.csr_array, topics: int, granted: float) -> None:
    documents, terms = counts.shape
    held = counts.data.nbytes + counts.indices.nbytes
    # Storing holds θ three times over, and φ twice.
    needed = held + max(cost.memory, 4 * topics * (3 * documents + 2 * terms))
    if needed > granted:
        raise InputError(
            f"{model} needs at least {needed / 1e9:,.1f} GB of memory for {documents:,} documents, {terms:,} terms and "
            f"{topics:,} topics, and {granted / 1e9:,.1f} GB is granted here. {_advice(cost)}"
        )


def long_fit_notice(model: str, cost: Cost) -> str:
    """From the model's own guess, before anything has been timed."""
    if cost.seconds * _SLOWEST_MACHINE < LONG_SECONDS or (seconds := cost.seconds * _slowness()) < LONG_SECONDS:
        return ""
    return f"{model} takes {rough_time(seconds)} for this corpus, unless it is cached. {_advice(cost)}"


def _slowness() -> float:
    """This machine's time for a sum like those in a fit, over that of the machine that `Cost.seconds` is for."""
    rows, entries = 20_000, 500_000
    columns = np.random.default_rng(0).integers(rows, size=entries)
    counts = sparse.csr_array((np.ones(entries, np.float32), columns, np.arange(0, entries + 1, entries // rows)))
    topics = np.ones((counts.shape[1], 20), np.float32)
    # The median, so that one busy moment does not count.
    return statistics.median(timeit.repeat(lambda: counts @ topics, number=30, repeat=5)) / _ORDINARY_SECONDS


class PaceForecast:
    """Announces a long stage from the pace of its progress, and again whenever that forecast has gone wrong."""

    def __init__(self, work: str, advice: str, announce: Callable[[str], None], unit: str | None = None) -> None:
        """With a `unit`, progress in any other is ignored."""
        self._work, self._advice, self._announce, self._only_unit = work, advice, announce, unit
        self._unit, self._began = "", 0.0
        self._marks: deque[tuple[float, int]] = deque(maxlen=_TIMED_STEPS + 1)
        self._promised_at, self._promised_seconds = 0.0, 0.0

    def __call__(self, progress: ProgressEvent) -> None:
        if progress.total is None or self._only_unit not in (None, progress.unit):
            return
        now = time.monotonic()
        if progress.unit != self._unit:
            self._unit, self._began = progress.unit, now
            self._marks.clear()
        self._marks.append((now, progress.done))
        if len(self._marks) < _FEWEST_MARKS or now - self._began < _TIMED_SECONDS:
            return
        # The median leaves out the pauses for loading and for previews.
        pace = statistics.median_low((t1 - t0) / max(n1 - n0, 1) for (t0, n0), (t1, n1) in pairwise(self._marks))
        left = pace * (progress.total - progress.done)
        if not self._promised_seconds:
            if left >= LONG_SECONDS:
                self._promise(now, left, f"{self._work} will take {rough_time(left)}. {self._advice}".strip())
            return
        least, most = sorted([now + left - self._promised_at, self._promised_seconds])
        if most > _TOLERANCE * least and most - least >= _NOTICEABLE_SECONDS:
            self._promise(now, left, f"The pace has changed. {self._work} will end in {rough_time(left)}.")

    def _promise(self, now: float, left: float, message: str) -> None:
        self._promised_at, self._promised_seconds = now, max(left, 1)
        self._announce(message)


def encoding_forecast(cheaper: str, announce: Callable[[str], None]) -> PaceForecast:
    advice = f"Later fits find it cached. To try a part first, set corpus.sample. {cheaper}"
    return PaceForecast("Encoding", advice, announce, unit="documents")


def _advice(cost: Cost) -> str:
    return f"{cost.cheaper} {_SAMPLING}".strip()
