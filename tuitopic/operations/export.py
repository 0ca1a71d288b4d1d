"""Writes a table through an exporter, or a run's report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tuitopic.analysis.coding.refi import CODEBOOK_SUFFIX, PROJECT_SUFFIX, RefiWriter
from tuitopic.analysis.findings.asking import checked
from tuitopic.analysis.tables import table_named
from tuitopic.analysis.trends import Trend, find_trend, find_trends, trends_table
from tuitopic.api import ExporterPlugin, InputError, Table
from tuitopic.core.records import Question, Sentiment
from tuitopic.operations.destinations import check_destination
from tuitopic.operations.own_outputs import require_replaceable, writing_output
from tuitopic.operations.trust import trusted_project
from tuitopic.settings.registry import Registered, Registry
from tuitopic.store.projects import project_registry
from tuitopic.store.run import StoredRun
from tuitopic.topics.results import Results

REPORT, REPORT_SUFFIXES = "report", (".html", ".htm")
_WHOLE_FILES = {**dict.fromkeys(REPORT_SUFFIXES, REPORT), CODEBOOK_SUFFIX: "codebook", PROJECT_SUFFIX: "coding"}


def table_for(path: Path) -> str | None:
    """What a file holds, where its ending alone tells."""
    return _WHOLE_FILES.get(path.suffix.lower())


def _title(name: str, path: Path) -> str:
    if path.suffix.lower() in (CODEBOOK_SUFFIX, PROJECT_SUFFIX):
        return "REFI-QDA codebook" if name == "codebook" else "REFI-QDA project"
    return name if name == REPORT else f"{name} table"


def usual_table(path: Path, questions: Sequence[Question], period: str | None) -> str:
    """Where the user names none."""
    is_test = any(map(_is_only_for_effects, questions))
    return table_for(path) or ("effects" if is_test else "trends" if questions or period else "documents")


def _is_only_for_effects(question: Question) -> bool:
    return question != Question(by=question.by, where=question.where)


@dataclass(frozen=True)
class Origin:
    """Where a run comes from, as far as the files that are written from it need to know."""

    id: str
    project: str
    runs: Sequence[StoredRun] = ()
    """Its folder, if it has one. No output may replace its files or its inputs."""
    is_writable: bool = True


@dataclass(frozen=True)
class Exported:
    title: str
    remarks: list[str]
    """What the user should know of its content."""


@dataclass(frozen=True)
class InView:
    """What the user has chosen for an export, in place of the run's defaults."""

    trends: Sequence[Trend] = ()
    questions: Sequence[Question] = ()
    quotes: bool = True
    tone: Question | Sentiment | None = None
    columns: Sequence[str] = ()
    """Those that a .qdpx takes along, besides the id, label and date."""
    map_texts: bool = False
    """Whether a report's map has every text that may be quoted, and a search."""

    @classmethod
    def of(
        cls, results: Results, table: str, questions: Sequence[Question], period: str | None, quotes: bool = True
    ) -> "InView":
        """From flags or keyword arguments."""
        if table != REPORT and (mistake := _misplaced_flag(table, questions, period, quotes)):
            raise InputError(f"{mistake} You are exporting the {table} table.")
        if table == REPORT:  # which would only list a mistaken question as not tested
            questions = [checked(results.columns, question) for question in questions]
        plotted = [question for question in questions if not question.outcome]
        needs_trends = table == "trends" or (table == REPORT and bool(plotted or period))
        return cls(find_trends(results, plotted, period) if needs_trends else (), questions, quotes)


def _misplaced_flag(table: str, questions: Sequence[Question], period: str | None, quotes: bool) -> str | None:
    """What to say of the first flag that does not apply to this table."""
    if any(question.by or question.where for question in questions) and table not in ("trends", "effects"):
        return "--by and --where only work with the trends table, the effects table and the report."
    if period and table != "trends":
        return "--period only works with the trends table and the report."
    if any(map(_is_only_for_effects, questions)) and table != "effects":
        return (
            "--outcome, --control, --cluster, --weight, --order and --groups only work with the effects table and "
            "the report."
        )
    return None if quotes else "--no-quotes only works with the report."


def export(results: Results, origin: Origin, name: str, path: Path, in_view: InView, force: bool) -> Exported:
    """`name` is a table's, or "report". Without `force`, the only file that it replaces is its own unchanged output."""
    remarks: list[str] = []
    _ = results.topic_set  # a failed run says why it has none, before any of its files is missed
    if name == REPORT and table_for(path) != REPORT:
        raise InputError(f"A report is a web page. End its name with .html, as in {path.stem}.html.")
    if in_view.columns and not name == table_for(path) == "coding":
        raise InputError("--column only works with a .qdpx file.")
    if in_view.map_texts and not (name == REPORT and in_view.quotes):
        raise InputError("--map-texts only works with the report, and not with --no-quotes.")
    if table_for(path) != name:
        write = table_writer(origin.runs, path, force=force)
        table, remarks = table_of(results, name, in_view)
        write(table)
        return Exported(_title(name, path), remarks)
    check_destination(path, origin.runs)
    require_replaceable(path, force)
    with writing_output(path, force) as scratch:
        if name == REPORT:
            from tuitopic.analysis.report.page import Report

            report = Report(_with_questions(results, in_view), in_view.trends, in_view.quotes, in_view.map_texts)
            scratch.write_bytes(report.page(_report_title(results, origin.project), origin.id).encode())
            remarks = report.omissions + [f"It has: {answer.heading}" for answer in report.findings.answers]
            if results.notes.asked.questions:
                remarks.append("To leave your earlier questions out of it: tuitopic effects RUN --forget")
        elif name == "codebook":
            RefiWriter(results, origin.project).write_codebook(scratch)
        else:
            writer = RefiWriter(results, origin.project, in_view.columns)
            writer.write_project(scratch)
            remarks = writer.column_remarks()
    return Exported(_title(name, path), remarks)


def _report_title(results: Results, project: str) -> str:
    """The project's name or, if the user never chose one, its corpus's."""
    corpus = results.record.settings.corpus
    if project in ("project", "example") and (source := corpus.dataset or corpus.path):
        return Path(str(source)).name.partition(".")[0].strip("*") or project
    return project


def _with_questions(results: Results, in_view: InView) -> Results:
    """As if those in view had been asked last. The run's own results stay as they are."""
    if not (in_view.questions or in_view.tone):
        return results
    results = results.having(results.log)
    asked = results.notes.asked
    asked.questions[:0] = in_view.questions
    if in_view.tone:
        asked.rating = in_view.tone if isinstance(in_view.tone, Question) else None
    return results


def table_of(results: Results, name: str, in_view: InView) -> tuple[Table, list[str]]:
    """With what the user should know of its content."""
    if name == "trends":
        trends = in_view.trends or [find_trend(results)]
        return trends_table(results, trends), [trend.caption for trend in trends]
    if name == "effects":
        from tuitopic.analysis.findings.questions import latest_answers

        answers = latest_answers(results, in_view.questions)
        return answers.table(), [line for answer in answers.each for line in (answer.heading, *answer.all_notes)]
    return table_named(_with_questions(results, in_view), name), []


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
    if entry is None and runs and (project_file := trusted_project(runs[0])):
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
