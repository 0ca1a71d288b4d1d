"""Writes a table through an exporter, or a run's report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tuitopic.api import ExporterPlugin, InputError, Table
from tuitopic.engine.options import build_options
from tuitopic.engine.project.loading import project_registry
from tuitopic.engine.project.trust import trusted_project
from tuitopic.engine.registry import Registered, Registry
from tuitopic.engine.results.destinations import check_destination
from tuitopic.engine.results.tables import run_table, trends_table
from tuitopic.engine.results.trends import Trend
from tuitopic.engine.store import files
from tuitopic.engine.store.run import Run

REPORT, REPORT_SUFFIXES = "report", (".html", ".htm")


def export_table(run: Run, name: str, path: Path, trend: Trend | None = None) -> None:
    """`name` is a table's, or "report". `trend` stands in for the run's default one."""
    if name != REPORT:
        table_writer([run], path)(trends_table(run, trend) if name == "trends" else run_table(run, name))
        return
    from tuitopic.engine.results.report.page import report_page

    if path.suffix.lower() not in REPORT_SUFFIXES:
        raise InputError(f"A report is a web page. End its name with .html, as in {path.stem}.html.")
    check_destination(path, [run])
    files.write_text(path, report_page(run, trend))
    files.remove_leftovers(path)


@dataclass(frozen=True)
class TableWriter:
    entry: Registered[ExporterPlugin]
    path: Path

    def __call__(self, table: Table) -> None:
        with files.replacing(self.path) as scratch, self.entry.blamed():
            self.entry.create(build_options(self.entry.plugin.options, {}, self.path.parent)).write(table, scratch)
            if not scratch.is_file():
                raise self.entry.fault("wrote no file.")
        files.remove_leftovers(self.path)


def table_writer(runs: Sequence[Run], path: Path, new_inputs: Mapping[str, Any] | None = None) -> TableWriter:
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
        raise InputError(f"No exporter writes a table to a file like {path.name}. End its name with one of: {endings}.")
    return TableWriter(entry, path)
