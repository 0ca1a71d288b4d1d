"""`validate`: writes a random sample for a person to code blind, and takes in the returned sheets."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tuitopic.analysis.coding.sheets import SHEET_COLUMNS, Sheet, blind_sample, parse_sheet, sheet_table, validation
from tuitopic.analysis.coding.team import between_coders, disagreements, verdicts
from tuitopic.analysis.estimates.quality import quality_table
from tuitopic.analysis.table_rows import rows_as_dicts
from tuitopic.api import InputError, ReaderPlugin
from tuitopic.coding.codebook import read_table
from tuitopic.core.context import StageContext
from tuitopic.core.records import Validation
from tuitopic.core.workspace import Workspace
from tuitopic.operations.export import Origin, table_writer
from tuitopic.operations.scorer import Scorer
from tuitopic.settings.registry import Registry
from tuitopic.topics.edits.draw import Draw
from tuitopic.topics.edits.judgement import Judgement
from tuitopic.topics.edits.learn import Learn
from tuitopic.topics.results import Results, distinct_names

_SAMPLE_ROWS = 200


def write_sheet(
    results: Results, origin: Origin, path: Path, rows: int | None, seed: int | None
) -> tuple[dict[str, Any], Draw]:
    if path.is_file():
        raise InputError(f"{path} exists, and may hold someone's coding. Name another file, or delete that one.")
    write = table_writer(origin.runs, path)
    if Registry().for_file(ReaderPlugin, path.name) is None:
        raise InputError(f"tuitopic could not read {path.name} back once it is coded. End its name with .csv or .xlsx.")
    sample = blind_sample(results, rows or _SAMPLE_ROWS, results.record.settings.seed if seed is None else seed)
    write(sheet_table(results, sample))
    codes = list(distinct_names(results.topics).values())
    return {"sheet": str(path), "rows": len(sample), "codes": codes}, Draw(rows=sample)


def take_in(scorer: Scorer, paths: Sequence[Path], coders: Sequence[str]) -> tuple[Validation, list[Judgement]]:
    """How far the sheets agree with a model that has not seen them, and what they add to the run's judgements."""
    results = scorer.results
    if coders and len(set(filter(None, coders))) != len(paths):
        raise InputError("Give --coder once for each sheet, in the same order, with a different name for each.")
    registry, context = Registry(), StageContext(scorer.log, Workspace(Path.cwd()), 0, "sheet")
    tables = [read_table(path, (*SHEET_COLUMNS, "codes"), registry, context) for path in paths]
    if twice := next((path for place, path in enumerate(paths) if any(map(path.samefile, paths[:place]))), None):
        raise InputError(f"Two sheets are both {twice}. Name each coder's own copy.")
    names = [path.name for path in paths] if len({path.name for path in paths}) == len(paths) else list(map(str, paths))
    sheets = [parse_sheet(results, name, table) for name, table in zip(names, tables, strict=True)]
    for sheet, coder in zip(sheets, coders, strict=False):
        sheet.name = coder
    figures = validation(_before(scorer, {row for sheet in sheets for row in sheet.codes}), sheets)
    return figures, _judgements(results, sheets)


def _before(scorer: Scorer, rows: set[int]) -> Results:
    """The run as it would be if no sheet had coded these rows, so that a second reading gives the same figures."""
    results = scorer.results
    taken = [edit for edit in results.edits if isinstance(edit, Judgement) and edit.sheet and rows & set(edit.rows)]
    if not taken:
        return results
    kept = [
        edit.but(rows=[row for row in edit.rows if row not in rows]) if edit in taken else edit
        for edit in results.edits
        if not (edit is results.edits[-1] and isinstance(edit, Learn))
    ]
    before = results.with_edits([edit for edit in kept if edit.rows or not isinstance(edit, Judgement)])
    if not before.outline.unlearned:
        return before
    return before.with_edits([*before.edits, Learn.plan(before, scorer.own_texts(), is_derived=True)])


def _judgements(results: Results, sheets: Sequence[Sheet]) -> list[Judgement]:
    """One for each coder and set of codes. A sheet that is read again adds only what has changed in it."""
    drawn = {row for edit in results.log.edits if isinstance(edit, Draw) for row in edit.rows}
    earlier, rows = verdicts(results), dict[tuple[str, tuple[int, ...], bool], list[int]]()
    for sheet in sheets:
        for row, topics in sheet.codes.items():
            if results.is_scored[row] and earlier.get(row, {}).get(sheet.name) != topics:
                rows.setdefault((sheet.name, tuple(topics), row in drawn), []).append(row)
    now = results.log.next_time()
    return [
        Judgement(rows=sorted(own), topics=list(topics), coder=coder, teaches=True, is_random=is_random, sheet=now)
        for (coder, topics, is_random), own in rows.items()
    ]


def standing(results: Results) -> dict[str, Any]:
    """What all the coding so far shows."""
    return {
        "sampled": len(results.outline.sampled),
        "quality": rows_as_dicts(quality_table(results)),
        "between_coders": [pair.model_dump() for pair in between_coders(results)],
        "disagreements": len(disagreements(results)),
    }
