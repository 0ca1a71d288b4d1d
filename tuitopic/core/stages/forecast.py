"""Before the long stages: refuses a fit that memory cannot hold, and announces a long one."""

import statistics
import time
from collections.abc import Callable
from itertools import pairwise

from scipy import sparse

from tuitopic.api import Cost, InputError, Size
from tuitopic.common.wording import rough_time
from tuitopic.core.events import ProgressEvent

LONG_SECONDS = 180
_TIMED_BATCHES = 15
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
    if cost.seconds < LONG_SECONDS:
        return ""
    return (
        f"On two cores, {model} takes {rough_time(cost.seconds)} for this corpus, unless it is cached. {_advice(cost)}"
    )


class EncodingForecast:
    """Speaks once, if the pace of the first batches means a long wait."""

    def __init__(self, cheaper: str, announce: Callable[[str], None]) -> None:
        self._cheaper, self._announce = cheaper, announce
        self._marks: list[tuple[float, int]] = []

    def __call__(self, progress: ProgressEvent) -> None:
        if progress.unit != "documents" or progress.total is None or len(self._marks) > _TIMED_BATCHES:
            return
        self._marks.append((time.monotonic(), progress.done))
        if len(self._marks) <= _TIMED_BATCHES:
            return
        # The median leaves out the pauses for loading and for previews.
        pace = statistics.median((t1 - t0) / max(n1 - n0, 1) for (t0, n0), (t1, n1) in pairwise(self._marks))
        if (seconds := pace * (progress.total - progress.done)) >= LONG_SECONDS:
            self._announce(
                f"Encoding will take {rough_time(seconds)}, once: later fits find it cached. "
                f"To try a part first, set corpus.sample. {self._cheaper}".strip()
            )


def _advice(cost: Cost) -> str:
    return f"{cost.cheaper} {_SAMPLING}".strip()
