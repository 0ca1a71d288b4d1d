"""The state of a fit: stages, progress, warnings, and the curve of an iterative model."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.widgets import Sparkline, Static

from tuitopic.common.printable import one_line, printable
from tuitopic.common.wording import duration
from tuitopic.operations.live import LiveRun
from tuitopic.tui.widgets.canvas import Canvas
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.bars import bar
from tuitopic.views.status import progress_text
from tuitopic.views.styles import ERROR, FAINT, POSITIVE, SUCCESS, WARNING

_STATUS_WORDS = {"running": "running · x cancels", "stopped": "stopped · f resumes", "failed": "failed"}


def _stages_line(live: LiveRun) -> Text:
    parts = []
    for name, stage in live.stages.items():
        mark = ("✓", SUCCESS) if stage.seconds is not None else ("▸", POSITIVE) if live.running else ("✗", ERROR)
        parts.append(Text.assemble(mark, " ", (one_line(name), "" if stage.seconds is not None else "bold")))
    return Text(" ").join(parts) if parts or not live.running else Text("Waiting for the worker…", FAINT)


def _progress_line(live: LiveRun, width: int) -> Text:
    if not live.running:
        times = sorted(((stage.seconds or 0, name) for name, stage in live.stages.items()), reverse=True)
        return Text(" · ".join(f"{one_line(name)} {duration(seconds)}" for seconds, name in times[:3]), FAINT)
    if live.progress is None:
        return Text()
    words = progress_text(live.progress)
    room = min(width - len(words) - 1, 40)
    if not live.progress.total or room < 4:
        return Text(words)
    done = bar(live.progress.done / live.progress.total, room).rstrip()
    return Text.assemble((done, POSITIVE), ("─" * (room - len(done)), FAINT), " ", words)


class FitPane(VerticalScroll):
    def __init__(self, id: str) -> None:
        super().__init__(id=id, classes="pane")
        self._status, self._messages = Canvas(id="stages"), Static(id="messages")
        self._curve_name, self._curve = Canvas(id="curve-name"), Sparkline(summary_function=min, id="curve")
        self._said: tuple[object, ...] = ()

    def compose(self) -> ComposeResult:
        yield from (self._status, self._curve_name, self._curve, self._messages)

    def show(self, live: LiveRun | None, problem: str) -> None:
        """`problem` is why a fit could not start."""
        self._status.display = live is not None
        self._curve.display = self._curve_name.display = bool(live and live.curves)
        if live:
            self._status.show(
                lambda width, _: [
                    _stages_line(live),
                    _progress_line(live, width),
                    Text(f"Provisional topics, {one_line(live.basis) if live.running else 'never finished'}"),
                ]
            )
            self._status.set_class(live.provisional, "-provisional")
            for name, points in list(live.curves.items())[-1:]:
                self._curve.data = [value - min(v for _, v in points) for _, value in points]
                caption = f"{one_line(name)}: {points[0][1]:,.4g} → {points[-1][1]:,.4g} at step {points[-1][0]:,g}"
                self._curve_name.show(lambda *_, caption=caption: [Text(caption)])
        lines = [Text.assemble(("✗ ", ERROR), printable(problem))] if problem else []
        if live and live.run.error:
            mark = ("■ ", WARNING) if live.run.status == "stopped" else ("✗ ", ERROR)
            lines.append(Text.assemble(mark, printable(live.run.error)))
        # The latest comes first, as a model's word on its topics matters more than the encoder's.
        lines += [Text.assemble(("· ", FAINT), printable(remark)) for remark in reversed(live.remarks if live else {})]
        lines += [Text.assemble(("! ", WARNING), printable(warning)) for warning in (live.warnings if live else ())]
        status = _STATUS_WORDS.get(live.run.status, "") if live else ""
        if self._said != (status, *lines):
            self._said = (status, *lines)
            set_titles(self, "Fit", status)
            self._messages.update(Text("\n").join(lines))
