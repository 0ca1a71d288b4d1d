"""Reads project files, those of earlier releases too, and saves changes to them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tuitopic.common.files import write_text
from tuitopic.settings import toml
from tuitopic.settings.columns import Description, KeyPath
from tuitopic.settings.layers import Layer, command_line_layer, only_tables
from tuitopic.settings.project import Plan, ProjectChecker
from tuitopic.settings.registry import Registry
from tuitopic.settings.schema import CoderSettings, PluginSettings
from tuitopic.store.migrations import current_project


def project_tables(path: Path, text: str | None = None) -> Layer:
    """Not yet checked. `text` stands in for the file's content."""
    tables = toml.parse_document(toml.read_text(path) if text is None else text, path)
    return Layer(current_project(tables), f"{path}: ")


def load_project(path: Path, assignments: Sequence[str] = (), text: str | None = None) -> Plan:
    """`assignments` are those of `--set`. `text` stands in for the file, to check it before saving."""
    return ProjectChecker(path.absolute(), project_tables(path, text), command_line_layer(assignments)).project()


def project_registry(path: Path) -> Registry:
    """The plugins of a project, whether or not the rest of its file is valid."""
    return ProjectChecker(path.absolute(), project_tables(path), Layer({}, "")).registry


def naming_settings(project_file: Path | None, assignments: Sequence[str] = ()) -> PluginSettings:
    """For naming a run again: what `--set` and the project's `[naming]` come to."""
    return _for_table("naming", project_file, assignments).naming(Layer({}, ""))


def coder_settings(project_file: Path | None, assignments: Sequence[str] = ()) -> CoderSettings:
    """What `--set` and the project's `[coder]` come to."""
    return _for_table("coder", project_file, assignments).coder()


def _for_table(table: str, project_file: Path | None, assignments: Sequence[str]) -> ProjectChecker:
    path = project_file or Path("project.toml")
    file, command = project_tables(path, None if project_file else ""), command_line_layer(assignments)
    return ProjectChecker(path.absolute(), file, only_tables(command, table))


def description_in(path: Path) -> Description:
    """What a project says of its columns, whether or not the rest of its file is valid."""
    return Description.in_file(project_tables(path))


def save_changes(path: Path, changes: Mapping[KeyPath, Any], whole: bool = True) -> None:
    """Apply changes to the file as it is now, and write it only if the result is valid.

    Without `whole`, only what it says of the columns has to be, so that its corpus may be gone and no plugin is run.
    """
    from tuitopic.settings.project_changes import with_changes  # a fit need not load the library that this uses

    text = toml.read_text(path)
    toml.parse_document(text, path)
    text = with_changes(text, changes)
    if whole:
        load_project(path, text=text)
    Description.in_file(project_tables(path, text))
    write_text(path.resolve(), text)
