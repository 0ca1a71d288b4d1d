"""Writes a table through an exporter, or a run's report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from tuitopic.analysis.coding.refi import CODEBOOK_SUFFIX, PROJECT_SUFFIX, RefiWriter
from tuitopic.analysis.tables import table_named, trends_table
from tuitopic.analysis.trends import Trend, find_trend
from tuitopic.api import ExporterPlugin, InputError, Table
from tuitopic.core.records import Asked, Question, Sentiment
from tuitopic.execution.destinations import check_destination
from tuitopic.execution.own_outputs import require_replaceable, writing_output
from tuitopic.execution.trust import trusted_project
from tuitopic.settings.registry import Registered, Registry
from tuitopic.store.asked import read_asked
from tuitopic.store.projects import project_registry
from tuitopic.store.run import StoredRun

REPORT, REPORT_SUFFIXES = "report", (".html", ".htm")
_WHOLE_FILES = {**dict.fromkeys(REPORT_SUFFIXES, REPORT), CODEBOOK_SUFFIX: "codebook", PROJECT_SUFFIX: "coding"}


def table_for(path: Path) -> str | None:
    """What a file holds, where its ending alone tells."""
    return _WHOLE_FILES.get(path.suffix.lower())


def export_title(name: str, path: Path) -> str:
    if path.suffix.lower() in (CODEBOOK_SUFFIX, PROJECT_SUFFIX):
        return "REFI-QDA codebook" if name == "codebook" else "REFI-QDA project"
    return name if name == REPORT else f"{name} table"


@dataclass(frozen=True)
class InView:
    """What the user has chosen for an export, in place of the run's defaults."""

    trend: Trend | None = None
    question: Question | None = None
    quotes: bool = True
    tone: Question | Sentiment | None = None
    columns: Sequence[str] = ()
    """Those that a .qdpx takes along, besides the id, label and date."""
    map_texts: bool = False
    """Whether a report's map has every text that may be quoted, and a search."""


def export_table(
    run: StoredRun, name: str, path: Path, in_view: InView | None = None, force: bool = False
) -> list[str]:
    """`name` is a table's, or "report". Returns what the user should know of its content.

    Without `force`, the only file that it replaces is its own unchanged output.
    """
    in_view, remarks = in_view or InView(), list[str]()
    run.require_results()
    if name == REPORT and table_for(path) != REPORT:
        raise InputError(f"A report is a web page. End its name with .html, as in {path.stem}.html.")
    if in_view.columns and not name == table_for(path) == "coding":
        raise InputError("--column only works with a .qdpx file.")
    if in_view.map_texts and not (name == REPORT and in_view.quotes):
        raise InputError("--map-texts only works with the report, and not with --no-quotes.")
    if table_for(path) != name:
        write = table_writer([run], path, force=force)
        table, remarks = _table(run, name, in_view)
        write(table)
        return remarks
    check_destination(path, [run])
    require_replaceable(path, force)
    title = Path(run.manifest.project).stem
    with writing_output(path, force) as scratch:
        if name == REPORT:
            from tuitopic.analysis.report.page import Report

            report = Report(run.results, _asked(run, in_view), in_view.trend, in_view.quotes, in_view.map_texts)
            scratch.write_bytes(report.page(_report_title(run), run.id).encode())
            remarks = report.omissions + [f"It has: {answer.heading}" for answer in report.findings.answers]
            if read_asked(run.path).questions:
                remarks.append("To leave your earlier questions out of it: tuitopic effects RUN --forget")
        elif name == "codebook":
            RefiWriter(run.results, title).write_codebook(scratch)
        else:
            writer = RefiWriter(run.results, title, in_view.columns)
            writer.write_project(scratch)
            remarks = writer.column_remarks()
    return remarks


def _report_title(run: StoredRun) -> str:
    """The project's name or, if the user never chose one, its corpus's."""
    project, corpus = Path(run.manifest.project).stem, run.manifest.settings.corpus
    if project in ("project", "example") and (source := corpus.dataset or corpus.path):
        return Path(str(source)).name.partition(".")[0].strip("*") or project
    return project


def _asked(run: StoredRun, in_view: InView) -> Asked:
    asked = read_asked(run.path)
    asked.questions[:0] = [in_view.question] if in_view.question else []
    if in_view.tone:
        asked.rating = in_view.tone if isinstance(in_view.tone, Question) else None
    return asked


def _table(run: StoredRun, name: str, in_view: InView) -> tuple[Table, list[str]]:
    if name == "trends":
        trend = in_view.trend or find_trend(run.results)
        return trends_table(run.results, trend), [trend.caption]
    if name == "effects":
        from tuitopic.analysis.findings.questions import latest_answer

        answer = latest_answer(run.results, _asked(run, in_view))
        return answer.table(), [answer.heading, *answer.notes]
    return table_named(run.results, name, partial(_asked, run, in_view)), []


@dataclass(frozen=True)
class TableWriter:
    entry: Registered[ExporterPlugin]
    path: Path
    force: bool

    def __call__(self, table: Table) -> None:
        with writing_output(self.path, self.force) as scratch, self.entry.blamed():
            self.entry.configured({}, self.path.parent).create().write(table, scratch)
            if not scratch.is_file():
                raise self.entry.fault("wrote no file.")


def table_writer(
    runs: Sequence[StoredRun], path: Path, new_inputs: Mapping[str, Any] | None = None, force: bool = False
) -> TableWriter:
    """Checks all that it can before the table is made."""
    check_destination(path, runs, new_inputs)
    registry = Registry()
    entry = registry.for_file(ExporterPlugin, path.name)
    if entry is None and (project_file := trusted_project(runs[0])):
        # The project's local plugins are code, so they are run only if the installed ones cannot serve.
        registry = project_registry(project_file)
        entry = registry.for_file(ExporterPlugin, path.name)
    if entry is None:
        endings = ", ".join(registry.suffixes(ExporterPlugin))
        raise InputError(
            f"Cannot export a table to {path.name}, because no exporter writes that format. End its name with one of: "
            f"{endings}."
        )
    require_replaceable(path, force)
    return TableWriter(entry, path, force)
