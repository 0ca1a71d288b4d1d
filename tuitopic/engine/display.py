"""Wording that both front ends share."""

from collections.abc import Sequence

from tuitopic.engine.phrases import counted
from tuitopic.engine.printable import one_line
from tuitopic.engine.store.events import ProgressEvent
from tuitopic.engine.store.records import CorpusRecord, TopicSet
from tuitopic.engine.store.run import Run

_LISTED_CLASSES = 12


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds < 60 else clock(seconds)


def rough_time(seconds: float) -> str:
    minutes = max(1, round(seconds / 60))
    if minutes >= 90:
        return f"about {counted(round(minutes / 60), 'hour')}"
    return f"about {counted(minutes if minutes < 15 else 5 * round(minutes / 5), 'minute')}"


def progress_text(event: ProgressEvent) -> str:
    if not event.done and event.total is None:
        return f"{one_line(event.unit)}…"
    parts = [f"{event.done:,}{f' of {event.total:,}' if event.total else ''} {one_line(event.unit)}"]
    if event.rate:
        parts.append(f"{event.rate:,.{0 if event.rate >= 10 else 1}f}/s")
    if event.seconds_left is not None:
        parts.append(f"{clock(event.seconds_left)} left")
    return " · ".join(parts)


def metric_text(value: float | None) -> str:
    return "n/a" if value is None else f"{value:,.{3 if abs(value) < 100 else 0}f}"


def number_text(value: object) -> str:
    """A cell of a diagnostic table."""
    if value is None or isinstance(value, float):
        return "n/a" if value is None else f"{value:,.{3 if abs(value) < 1000 else 1}f}"
    return one_line(f"{value:,}" if isinstance(value, int) else str(value))


def share_text(size: int, total: int) -> str:
    share = size / max(total, 1)
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def topic_set_remarks(topics: TopicSet, edits: int) -> list[str]:
    hidden = sum(topic.hidden for topic in topics.topics)
    remarks = {
        f"{share_text(topics.outliers, topics.documents)} in no topic": topics.outliers,
        f"{hidden} hidden": hidden,
        counted(edits, "edit"): edits,
    }
    return [remark for remark, count in remarks.items() if count]


def model_title(run: Run) -> str:
    model = run.settings["model"]
    return one_line(f"{model['id']} ({run.model})" if model.get("id") else run.model)


def summary_lines(corpus: CorpusRecord, cut: float | None = None) -> dict[str, str]:
    """By heading. `cut` is the share of texts that are longer than the encoder's window."""
    summary = corpus.summary
    left_out = [
        f"{count:,} {reason.removesuffix(' text') if reason != 'not text' else reason}"
        for reason, count in summary.left_out.items()
    ]
    lines = {
        "Rows": ", ".join([f"{corpus.rows:,} read", f"{summary.documents:,} used", *left_out]),
        "Repeated": f"{counted(summary.repeated, 'text')} the same as an earlier one",
        "Words": "{:,} in the shortest text, {:,} in the median, {:,} in the longest".format(*summary.words),
    }
    if summary.passages > summary.documents:
        lines["Passages"] = f"{summary.passages:,}"
    if cut is not None:
        advice = "; corpus.passage_words splits them" * (cut >= 0.1)
        lines["Cut"] = f"about {cut:.0%} are longer than the encoder's window{advice}"
    if summary.classes:
        largest = [f"{one_line(name)[:40]} {count:,}" for name, count in summary.classes.items()][:_LISTED_CLASSES]
        more = summary.class_count - len(largest)
        lines["Classes"] = ", ".join(largest) + f", and {more:,} more" * bool(more)
    if summary.dates:
        lines["Dates"] = " to ".join(summary.dates)
    return lines


def sweep_text(runs: Sequence[Run]) -> str:
    finished = sum(run.status == "done" for run in runs)
    return f"The sweep has {counted(len(runs), 'run')}" + f", of which {finished:,} are finished" * bool(finished) + "."
