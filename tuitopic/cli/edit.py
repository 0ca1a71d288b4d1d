"""The `edit` command. Like the others, it imports its work only when it runs."""

from pathlib import Path
from typing import Any

import click

_topic = click.argument("topic", type=int)
_topics = click.argument("topics", metavar="TOPIC...", type=int, nargs=-1, required=True)


@click.group(subcommand_metavar="ACTION [ARGS]...")
@click.argument("target", metavar="RUN|PROJECT", type=click.Path(path_type=Path, readable=False))
@click.pass_context
def edit(context: click.Context, target: Path) -> None:
    """Name, merge or hide a run's topics, and more. Its fit stays as it is."""
    context.obj = target


def _annotate(target: Path, topic: int, field: str, text: str) -> None:
    from tuitopic.cli.output import say
    from tuitopic.cli.targets import one_run
    from tuitopic.store.annotations import change_note

    run = one_run(target)
    run.results.edit_summary.require(topic)
    change_note(run.path, topic, **{field: text.strip().encode(errors="replace").decode()})
    say(f"{'Stored' if text.strip() else 'Removed'} the {field} of topic {topic}.")


def _add(target: Path, **fields: Any) -> None:
    from tuitopic.cli.output import say
    from tuitopic.cli.targets import one_run
    from tuitopic.core.edits import describe_edit
    from tuitopic.core.records import Edit
    from tuitopic.store.run import add_edit

    say(describe_edit(add_edit(one_run(target).path, Edit(**fields))), "Done", "bold")


@edit.command(context_settings={"ignore_unknown_options": True})
@_topic
@click.argument("name")
@click.pass_obj
def rename(target: Path, topic: int, name: str) -> None:
    """Give TOPIC a NAME. An empty one removes it."""
    _annotate(target, topic, "name", name)


@edit.command(context_settings={"ignore_unknown_options": True})
@_topic
@click.argument("text")
@click.pass_obj
def note(target: Path, topic: int, text: str) -> None:
    """Keep a TEXT with TOPIC."""
    _annotate(target, topic, "note", text)


def _on_topics(action: str, help: str) -> None:
    @edit.command(action, help=help)
    @_topics
    @click.pass_obj
    def command(target: Path, topics: tuple[int, ...]) -> None:
        _add(target, action=action, topics=list(dict.fromkeys(topics)))


_on_topics("merge", "Merge TOPICs into the first of them.")
_on_topics("hide", "Leave TOPICs out of every view and export.")
_on_topics("unhide", "Bring hidden TOPICs back.")
_on_topics("flip", "Swap the two poles of TOPICs.")


@edit.command()
@click.argument("terms", metavar="TERM...", nargs=-1, required=True)
@click.pass_obj
def ban(target: Path, terms: tuple[str, ...]) -> None:
    """Take TERMs out of every topic."""
    _add(target, action="ban", terms=list(terms))


@edit.command()
@click.argument("row", type=int)
@_topic
@click.pass_obj
def move(target: Path, row: int, topic: int) -> None:
    """Give the document in ROW, counted from 1, to TOPIC."""
    _add(target, action="move", row=row - 1, topics=[topic])


@edit.command("assign-outliers")
@click.pass_obj
def assign_outliers(target: Path) -> None:
    """Give each outlier to its nearest topic."""
    _add(target, action="assign-outliers")


@edit.command()
@click.pass_obj
def undo(target: Path) -> None:
    """Take back the last edit."""
    from tuitopic.cli.output import say
    from tuitopic.cli.targets import one_run
    from tuitopic.core.edits import describe_edit
    from tuitopic.store.run import undo_edit

    say(describe_edit(undo_edit(one_run(target).path)), "Undone", "bold")


@edit.command("list")
@click.pass_obj
def list_edits(target: Path) -> None:
    """Print the edits, in order."""
    from tuitopic.cli.output import results, say
    from tuitopic.cli.targets import one_run
    from tuitopic.common.printable import one_line
    from tuitopic.core.edits import describe_edit

    edits = one_run(target).results.edits
    for number, each in enumerate(edits, 1):
        results.print(f"{number:3}  {one_line(describe_edit(each))}")
    if not edits:
        say("This run has no edits.")
