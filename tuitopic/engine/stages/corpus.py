"""The read stage: from a reader's rows to texts, labels and a reason for each skipped row."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from tuitopic.api import Array, Context, InputError, ReaderPlugin, Row, State
from tuitopic.engine.cache.hashing import hash_values
from tuitopic.engine.cache.texts import TEXTS_FILE, Texts, TextWriter
from tuitopic.engine.context import RunContext
from tuitopic.engine.limits import check_row
from tuitopic.engine.registry import Registered
from tuitopic.engine.stages.columns import SAMPLE_ROWS, find_roles
from tuitopic.engine.stages.row_survey import survey_rows
from tuitopic.engine.stages.source_rows import SourceRows
from tuitopic.engine.store.records import CorpusRecord
from tuitopic.engine.store.rows import Rows, write_rows
from tuitopic.engine.workspace import Workspace

_VERSION = "6"


@dataclass(frozen=True)
class Corpus:
    record: CorpusRecord
    folder: Path
    """Holds the rows."""
    skips: Array
    """For each row, an index into SKIP_REASONS."""
    dates: Array | None
    """For each row, its day or NaT."""
    texts: Texts
    """The documents or passages that are used."""
    rows: Array
    """For each text, its row. The passages of a document share one."""
    keys: Array
    """For each text, its hash."""
    words: Array
    """For each text, its length."""
    labels: Array | None
    """For each text, its class or -1."""
    classes: list[str]


def read_corpus(
    table: Mapping[str, Any], entry: Registered[ReaderPlugin], workspace: Workspace, context: RunContext
) -> Corpus:
    source = SourceRows(table, entry, workspace.folder)
    source_key = source.key
    key = hash_values(_VERSION, source_key, {**table, "train": None}, table["sample"] and context.seed)

    def read(folder: Path) -> State:
        columns: dict[str, None] = {}
        with entry.blamed():
            write_rows(folder, _noting_columns(source.read(context), columns, context))
        # A folder may hold a log that grows, even this fit's own.
        if not source.path.is_dir() and source.key != source_key:
            raise InputError(f"{source.path} changed while it was being read. Fit again once it is saved.")
        rows = Rows(folder)
        if not len(rows):
            raise InputError(f"{source.path} has no rows of text. Check corpus.path.")
        texts, roles = find_roles(table, list(columns), list(islice(rows, SAMPLE_ROWS)), context)
        context.resolved(text=texts if len(texts) > 1 else texts[0], **roles)
        record = CorpusRecord(source=source_key, columns=list(columns), text_columns=texts, roles=roles, rows=len(rows))
        with (folder / TEXTS_FILE).open("wb") as file:
            return survey_rows(rows, record, table, TextWriter(file), context)

    state = context.cached_under("corpus", key, read)
    folder, record = workspace.cache.folder("corpus", key), CorpusRecord(**state.pop("record"))
    texts = Texts(folder, state["spans"])
    arrays = {name: state[name] for name in ("skips", "rows", "keys", "words", "classes")}
    return Corpus(record, folder, texts=texts, dates=state.get("dates"), labels=state.get("labels"), **arrays)


def _noting_columns(rows: Iterable[Row], columns: dict[str, None], context: Context) -> Iterator[Row]:
    for number, row in enumerate(rows):
        if not row.keys() <= columns.keys():
            columns.update(dict.fromkeys(map(str, row)))
        check_row(row, number)
        context.progress(number, None, "rows")
        yield row
