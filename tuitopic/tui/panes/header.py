"""The top line: what is in view, and how far a fit is."""

from rich.text import Text

from tuitopic.analysis.summaries import model_title
from tuitopic.common.printable import one_line
from tuitopic.common.wording import clock, counted
from tuitopic.operations.live import LiveRun
from tuitopic.tui.session import Session
from tuitopic.views.styles import ERROR, FAINT, POSITIVE, WARNING


def header_line(session: Session, width: int) -> Text:
    live = session.current
    about = [one_line(session.project_file.name if session.project_file else live.run.id if live else "")]
    if live:
        about.append(model_title(live.run.manifest.settings))
    if live and live.topic_set:
        count = counted(len(live.topic_set.shown), "topic")
        about.append(f"{count} → {session.wanted_topics}" if session.wanted_topics else count)
    if live and live.run.is_draft:
        about.append("draft")
    left = Text.assemble(("tuitopic ", f"bold {POSITIVE}"), " · ".join(about))
    right = _state(live, roomy=width - left.cell_len > 52) if live else Text()
    if others := sum(live is None or run.path != live.run.path for run in session.catalog.running):
        right = Text.assemble((f"{others} more to finish · ", POSITIVE), right)
    left.truncate(max(width - right.cell_len - 1, 9), overflow="ellipsis", pad=True)
    return Text.assemble(left, " ", right)


def _state(live: LiveRun, roomy: bool) -> Text:
    if live.running:
        stage, progress = one_line(next(reversed(live.stages), "starting")), live.progress
        share = f" {progress.done / progress.total:.0%}" if progress and progress.total else ""
        left = f" · {clock(progress.seconds_left)} left" if progress and progress.seconds_left else ""
        return Text(f"▸ {stage}{share}{left}", POSITIVE)
    if live.run.status != "done":
        return Text("✗ failed", ERROR) if live.run.status == "failed" else Text("■ stopped", WARNING)
    terms = f" · {counted(live.run.manifest.vocabulary, 'term')}" if roomy else ""
    warnings = f"{counted(len(live.warnings), 'warning')} · " if live.warnings else ""
    return Text.assemble((warnings, WARNING), (counted(live.corpus.summary.documents, "document") + terms, FAINT))
