"""The `name` command."""

from collections.abc import Sequence
from pathlib import Path

from tuitopic.cli.output import messages, print_json
from tuitopic.cli.tables import print_topics
from tuitopic.cli.targets import one_run
from tuitopic.core.context import FitLog
from tuitopic.execution.renaming import name_again
from tuitopic.store.run import StoredRun
from tuitopic.views.progress import showing_events
from tuitopic.views.summary import run_summary


def name_run(target: Path, assignments: Sequence[str], as_json: bool) -> None:
    run = one_run(target)
    with showing_events(messages) as show:
        name_again(run, assignments, log := FitLog(listener=show))
    run = StoredRun(run.path)
    if as_json:
        summary = run_summary(run)
        said = {key: [*summary[key], *getattr(log.record, key)] for key in ("warnings", "remarks")}
        print_json({"runs": [summary | said]})
    else:
        print_topics(run, run.results.topic_set, run.results.notes())
