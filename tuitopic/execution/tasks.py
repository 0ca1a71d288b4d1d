"""What a front end asks another process to do.

Each imports its work only once it runs, so that a screen never loads a numerical library or a model to name a task.
"""

import importlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

from tuitopic.core.records import Edit, TopicRecord
from tuitopic.settings.keys import ComputeKeys
from tuitopic.settings.schema import Settings
from tuitopic.store.run import StoredRun

if TYPE_CHECKING:
    from tuitopic.analysis.document_map import DocumentMap
    from tuitopic.analysis.findings.tone import Tone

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


def load_reshaping() -> None:
    """Ahead of the first split, which would otherwise wait for these imports."""
    for module in ("tuitopic.execution.reshaping", "sklearn.cluster", "sklearn.metrics"):
        importlib.import_module(module)


def plan_split(folder: Path, project_file: Path | None, topic: int, into: int | None) -> tuple[Edit, list[TopicRecord]]:
    """The edit, still without names, and the topics that it would make."""
    from tuitopic.execution import reshaping

    run = StoredRun(folder, project_file)
    edit = reshaping.plan_split(run, topic, into)
    return edit, reshaping.Preview(run.results, edit).topics


def plan_topic_from_search(folder: Path, project_file: Path | None, query: str, threshold: float) -> Edit:
    from tuitopic.execution import reshaping, search

    return reshaping.plan_topic_from_search(search.query_cosines(StoredRun(folder, project_file), query), threshold)


def name_new_topics(folder: Path, project_file: Path | None, edit: Edit) -> Edit:
    from tuitopic.execution.reshaping import Preview
    from tuitopic.execution.scorer import Scorer

    run = StoredRun(folder, project_file)
    return Preview(run.results, edit).named_edit(Scorer.of(run))


def name_again(folder: Path, project_file: Path | None) -> tuple[int, list[str]]:
    """How many topics were named, and any warnings."""
    from tuitopic.core.context import FitLog
    from tuitopic.execution import renaming

    log = FitLog()
    return renaming.name_again(StoredRun(folder, project_file), (), log), log.record.warnings


def rescore(folder: Path, project_file: Path | None) -> None:
    from tuitopic.execution import rescoring

    rescoring.rescore(StoredRun(folder, project_file))


def apply_to_file(
    folder: Path,
    project_file: Path | None,
    source: Path,
    output: Path,
    assignments: list[str],
    working_folder: Path,
    force: bool,
) -> tuple[str, list[str]]:
    """A message, and any warnings."""
    from tuitopic.execution.apply import apply_run

    os.chdir(working_folder)
    applied = apply_run(StoredRun(folder, project_file), source, output, assignments, force=force)
    return applied.message, applied.warnings


def inspect_project(project_file: Path, text: str, with_encoder: bool) -> tuple[dict[str, str], list[str]]:
    """The lines of a summary by their heading, and any warnings."""
    from tuitopic.execution.inspection import inspect_corpus
    from tuitopic.store.projects import load_project

    inspection = inspect_corpus(load_project(project_file, text=text), with_encoder)
    return inspection.lines, inspection.warnings


def rows_to_review(folder: Path, project_file: Path | None, count: int, passed_over: list[int]) -> list[int]:
    from tuitopic.execution import learning

    return learning.rows_to_review(StoredRun(folder, project_file), count, passed_over)


def learn(folder: Path, project_file: Path | None) -> str:
    """What it did."""
    from tuitopic.core.edits import describe_edit
    from tuitopic.execution import learning

    return describe_edit(learning.learn(StoredRun(folder, project_file)))


def update(
    folder: Path, project_file: Path | None, source: Path, assignments: list[str], working_folder: Path
) -> tuple[Path, list[str]]:
    """The new run, and what there is to say of it."""
    from tuitopic.core.events import Event, NoteEvent, WarningEvent
    from tuitopic.execution.update import update_run

    os.chdir(working_folder)
    events: list[Event] = []
    run = update_run(StoredRun(folder, project_file), source, assignments, events.append)
    return run.path, [event.message for event in events if isinstance(event, NoteEvent | WarningEvent)]


def lay_out_map(folder: Path, project_file: Path | None) -> "DocumentMap":
    from tuitopic.analysis.document_map import lay_out

    return lay_out(StoredRun(folder, project_file).results)


def tone_by_sentiment(folder: Path, project_file: Path | None) -> "Tone":
    from tuitopic.core.context import FitLog
    from tuitopic.execution import findings

    return findings.tone_by_sentiment(StoredRun(folder, project_file), None, FitLog())
