"""The `export` command."""

from collections.abc import Sequence
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.cli.output import say
from tuitopic.cli.targets import one_run
from tuitopic.core.records import Question


def replacing_text(output: Path) -> str:
    return ", replacing the existing file" if output.exists() else ""


def _misplaced_flag(table: str, question: Question, period: str | None, quotes: bool) -> str | None:
    """What to say of the first flag that does not apply to this table."""
    if question.by and table not in ("trends", "effects"):
        return "--by only works with the trends table, the effects table and the report."
    if period and table != "trends":
        return "--period only works with the trends table and the report."
    if question != Question(by=question.by) and table != "effects":
        return (
            "--outcome, --control, --cluster, --weight, --order and --groups only work with the effects table and "
            "the report."
        )
    return None if quotes else "--no-quotes only works with the report."


def export_run(
    target: Path,
    table: str | None,
    output: Path,
    question: Question,
    period: str | None,
    quotes: bool,
    map_texts: bool,
    columns: Sequence[str],
    force: bool,
) -> None:
    from tuitopic.analysis.trends import find_trend
    from tuitopic.execution.export import REPORT, InView, export_table, export_title, table_for

    run, replaced = one_run(target), replacing_text(output)
    is_trend, is_question = bool(question.by or period), question != Question(by=question.by)
    table = table or table_for(output) or ("effects" if is_question else "trends" if is_trend else "documents")
    if table != REPORT and (mistake := _misplaced_flag(table, question, period, quotes)):
        raise InputError(f"{mistake} You are exporting the {table} table.")
    needs_trend = table == "trends" or (table == REPORT and is_trend)
    trend = find_trend(run.results, question.by, period) if needs_trend else None
    in_view = InView(trend, question if question != Question() else None, quotes, columns=columns, map_texts=map_texts)
    remarks = export_table(run, table, output, in_view, force)
    say(f"Wrote the {export_title(table, output)} to {output}{replaced}")
    for remark in remarks:
        say(remark)
