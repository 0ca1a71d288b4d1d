"""The `apply` command."""

from collections.abc import Sequence
from pathlib import Path

from tuitopic.cli.export import replacing_text
from tuitopic.cli.output import messages, say
from tuitopic.cli.targets import one_run
from tuitopic.execution.apply import apply_run
from tuitopic.views.progress import showing_events


def apply_to(target: Path, corpus: Path, output: Path, assignments: Sequence[str], force: bool) -> None:
    run, replaced = one_run(target), replacing_text(output)
    with showing_events(messages) as show:
        applied = apply_run(run, corpus, output, assignments, show, force)
    say(f"{applied.message} Wrote {output}{replaced}")
