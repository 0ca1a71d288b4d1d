"""How far a fit is, in words."""

from collections.abc import Sequence

from tuitopic.common.printable import one_line
from tuitopic.common.wording import clock, counted
from tuitopic.core.events import ProgressEvent
from tuitopic.store.run import StoredRun


def progress_text(event: ProgressEvent) -> str:
    if not event.done and event.total is None:
        return f"{one_line(event.unit)}…"
    parts = [f"{event.done:,}{f' of {event.total:,}' if event.total else ''} {one_line(event.unit)}"]
    if event.rate:
        parts.append(f"{event.rate:,.{0 if event.rate >= 10 else 1}f}/s")
    if event.seconds_left is not None:
        parts.append(f"{clock(event.seconds_left)} left")
    return " · ".join(parts)


def sweep_text(runs: Sequence[StoredRun]) -> str:
    finished = sum(run.status == "done" for run in runs)
    size = f"The sweep has {counted(len(runs), 'run')}"
    return f"{size}, of which {finished:,} are finished." if finished else f"{size}."
