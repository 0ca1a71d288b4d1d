"""What a front end asks another process to do.

Each imports its work only once it runs, so that a screen never loads a numerical library or a model to name a task.
"""

import os
from pathlib import Path

from tuitopic.settings.keys import ComputeKeys
from tuitopic.settings.schema import Settings
from tuitopic.store.run import StoredRun

Found = tuple[list[int], list[float]]
"""Rows, best first, and their scores."""


def fit_runs(project_file: Path, folders: list[Path], compute: ComputeKeys, swept: bool) -> None:
    from tuitopic.execution import executors

    executors.fit_runs(project_file, folders, compute, swept)


def warm_up(project_file: Path, settings: Settings) -> None:
    from tuitopic.execution.fitting import load_cached_inputs, project_workspace

    os.chdir(project_file.parent)
    load_cached_inputs(settings, project_workspace(project_file))


def search_by_words(folder: Path, project_file: Path | None, query: str) -> Found:
    from tuitopic.execution.search import by_words

    return by_words(StoredRun(folder, project_file), query)


def search_by_meaning(folder: Path, project_file: Path | None, query: str) -> Found:
    from tuitopic.execution.search import by_meaning

    return by_meaning(StoredRun(folder, project_file), query)


def place_phrase(folder: Path, project_file: Path | None, phrase: str) -> list[float]:
    from tuitopic.execution.search import phrase_position

    return phrase_position(StoredRun(folder, project_file), phrase)


def apply_to_file(
    folder: Path, project_file: Path | None, source: Path, output: Path, assignments: list[str], working_folder: Path
) -> tuple[str, list[str]]:
    """A message, and any warnings."""
    from tuitopic.execution.apply import apply_run

    os.chdir(working_folder)
    applied = apply_run(StoredRun(folder, project_file), source, output, assignments)
    return applied.message, applied.warnings


def inspect_project(project_file: Path, text: str, with_encoder: bool) -> tuple[dict[str, str], list[str]]:
    """The lines of a summary by their heading, and any warnings."""
    from tuitopic.execution.inspection import inspect_corpus
    from tuitopic.settings.project import load_project

    inspection = inspect_corpus(load_project(project_file, text=text), with_encoder)
    return inspection.lines, inspection.warnings
