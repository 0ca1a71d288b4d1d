"""Adds an edit to a run's list, and takes the last one back. Each is stored at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.engine.phrases import suggest
from tuitopic.engine.store import files
from tuitopic.engine.store.records import SKIP_REASONS, Edit, Edits
from tuitopic.engine.store.run import EDITS_FILE, Run
from tuitopic.engine.text.cells import folded


@contextmanager
def _changing(folder: Path) -> Iterator[Run]:
    """Read afresh under the lock, so that another process's edit is kept."""
    with files.locked(folder):
        run = Run(folder)
        yield run
        files.write_text(folder / EDITS_FILE, Edits(edits=run.edits).model_dump_json(indent=1, exclude_defaults=True))


def add_edit(folder: Path, edit: Edit) -> Edit:
    """Returns it as it was stored."""
    with _changing(folder) as run:
        edit = edit.model_copy(update={"terms": [_term(run, word) for word in edit.terms]})
        if edit.action == "assign-outliers" and not (run.topic_set.clustered and run.topic_set.outliers):
            raise InputError("This run has no outliers that a clustering model left.")
        run.plan.add(edit)
        if edit.row is not None and (skip := run.array("skips")[edit.row]):
            raise InputError(f"Row {edit.row + 1:,} was not scored ({SKIP_REASONS[skip]}), so it cannot have a topic.")
        run.edits.append(edit)
    return edit


def undo_edit(folder: Path) -> Edit:
    with _changing(folder) as run:
        if not run.edits:
            raise InputError("There is no edit to undo. Names and notes are changed by writing them again.")
        return run.edits.pop()


def _term(run: Run, word: str) -> str:
    spellings = (word.lower().strip(), folded(word), run.changed_words.get(word.lower().strip()))
    term = next((spelling for spelling in spellings if spelling and spelling in run.terms), None)
    if term is None:
        raise InputError(f'"{word}" is not a term of this run.{suggest(word, run.terms)}')
    if term in run.plan.banned:
        raise InputError(f'"{term}" is banned already.')
    return term
