"""`validate`: writes a blind sample for a person to code, and compares the returned sheets with the run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tuitopic.analysis.coding.sheets import SHEET_COLUMNS, blind_sample, parse_sheet, validation
from tuitopic.api import InputError, ReaderPlugin
from tuitopic.coding.codebook import read_table
from tuitopic.core.context import StageContext
from tuitopic.core.fit_log import FitLog
from tuitopic.core.records import Validation
from tuitopic.core.workspace import Workspace
from tuitopic.operations.export import Origin, table_writer
from tuitopic.settings.registry import Registry
from tuitopic.topics.results import Results, distinct_names

_SAMPLE_ROWS = 200


def write_sheet(results: Results, origin: Origin, path: Path, rows: int | None, seed: int | None) -> dict[str, Any]:
    if path.is_file():
        raise InputError(f"{path} exists, and may hold someone's coding. Name another file, or delete that one.")
    write = table_writer(origin.runs, path)
    if Registry().for_file(ReaderPlugin, path.name) is None:
        raise InputError(f"tuitopic could not read {path.name} back once it is coded. End its name with .csv or .xlsx.")
    sample = blind_sample(results, rows or _SAMPLE_ROWS, results.record.settings.seed if seed is None else seed)
    write(sample)
    return {"sheet": str(path), "rows": len(list(sample.rows)), "codes": list(distinct_names(results.topics).values())}


def agreement(results: Results, paths: Sequence[Path], log: FitLog) -> Validation:
    if not 1 <= len(paths) <= 2:
        raise InputError("Name one coded sheet, or two to compare their coders as well.")
    registry, context = Registry(), StageContext(log, Workspace(Path.cwd()), 0, "sheet")
    tables = [read_table(path, (*SHEET_COLUMNS, "codes"), registry, context) for path in paths]
    if len(paths) == 2 and paths[0].samefile(paths[1]):
        raise InputError(f"Both sheets are {paths[0]}. Name each coder's own copy.")
    names = [path.name for path in paths] if len({path.name for path in paths}) == len(paths) else list(map(str, paths))
    return validation(results, [parse_sheet(results, name, table) for name, table in zip(names, tables, strict=True)])
