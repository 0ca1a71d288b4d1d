"""A fit's progress and its topics, for a program in a notebook or a terminal."""

import html
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console

from tuitopic.analysis.estimates.sizes import sizes_of
from tuitopic.analysis.summaries import model_title, topic_set_remarks
from tuitopic.common.printable import one_line
from tuitopic.common.wording import counted
from tuitopic.core.events import Event, Listener, ProgressEvent, StageEvent, WarningEvent
from tuitopic.topics.negative_terms import negative_line
from tuitopic.topics.results import Results, Topic
from tuitopic.views.progress import LiveBar
from tuitopic.views.status import progress_text
from tuitopic.views.warning import warn

_LISTED_TOPICS = 50


@contextmanager
def python_reporting() -> Iterator[Listener]:
    """A progress bar while the block runs, and then each warning as one of Python's."""
    messages = []
    with progress_bar() as show:

        def listen(event: Event) -> None:
            if isinstance(event, WarningEvent) and event.passing:
                warn(event.message)
            elif isinstance(event, WarningEvent):
                messages.append(event.message)
            show(event)

        yield listen
    for message in messages:
        warn(message)


@contextmanager
def progress_bar() -> Iterator[Listener]:
    """It goes away when the block ends. In a log or a pipe, nothing is shown."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if hasattr(shell, "kernel"):
        with _notebook_bar() as show:
            yield show
    elif sys.stderr and sys.stderr.isatty():
        with LiveBar(Console(stderr=True, markup=False, emoji=False, highlight=False)) as bar:
            yield bar.update
    else:
        yield lambda event: None


@contextmanager
def _notebook_bar() -> Iterator[Listener]:
    """Plain HTML, which needs no widgets to be installed."""
    from IPython.display import display

    area = display({"text/plain": ""}, raw=True, display_id=True)

    def show(event: Event) -> None:
        if isinstance(event, ProgressEvent):
            text = f"{event.stage}: {progress_text(event)}"
            amount = f' value="{event.done}" max="{event.total}"' if event.total else ""
        elif isinstance(event, StageEvent) and event.seconds is None:
            text, amount = f"{event.stage}…", ""
        else:
            return
        area.update({"text/html": f"<progress{amount}></progress> {html.escape(text)}", "text/plain": text}, raw=True)

    try:
        yield show
    finally:
        area.update({"text/plain": ""}, raw=True)


def topics_as_text(results: Results) -> str:
    heading, header, rows, footer = _topic_table(results)
    lines = [f"{topic:>5}  {share:>5}  {'  |  '.join(filter(None, rest))}" for topic, share, *rest in [header, *rows]]
    return "\n".join(filter(None, [heading, *lines, footer]))


def topics_as_html(results: Results) -> str:
    heading, header, rows, footer = _topic_table(results)

    def line(cells: Sequence[str], tag: str) -> str:
        return "<tr>" + "".join(f'<{tag} style="text-align: left">{html.escape(c)}</{tag}>' for c in cells) + "</tr>"

    table = f"<thead>{line(header, 'th')}</thead><tbody>{''.join(line(row, 'td') for row in rows)}</tbody>"
    # The classes keep a notebook from setting text between dollar signs as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{html.escape(heading)}</b></p>'
        f"<table>{table}</table><p>{html.escape(footer)}</p></div>"
    )


def _topic_table(results: Results) -> tuple[str, list[str], list[list[str]], str]:
    topic_set, topics, sizes = results.topic_set, results.topics, sizes_of(results)
    about = [model_title(results.record.settings), counted(len(topics), "topic")]
    about += [counted(topic_set.documents, "document"), *topic_set_remarks(topic_set, sizes, len(results.decisions))]
    columns: dict[str, Callable[[Topic], str]] = {
        "Topic": lambda topic: str(topic.id),
        "Share": lambda topic: sizes.text(topic.id),
    }
    if any(topic.has_own_name for topic in topics):
        columns["Name"] = lambda topic: topic.name
    columns["Terms"] = lambda topic: ", ".join(topic.terms)
    if topic_set.signed:
        columns["Negative terms"] = lambda topic: negative_line(topic_set.topics[topic.id], topic_set, 5)
    rows = [[one_line(cell(topic)) for cell in columns.values()] for topic in topics[:_LISTED_TOPICS]]
    more = len(topics) - len(rows)
    footer = [f'table("topics") has {more:,} more.'] if more else []
    return " · ".join(about), list(columns), rows, one_line(" ".join(footer + results.record.remarks))
