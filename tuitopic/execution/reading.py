"""Reads a corpus's files into the cache, from where the core can go through any number of rows in little memory."""

import contextlib
from collections.abc import Iterable, Iterator
from itertools import islice

from tuitopic.api import Context, InputError, Row, State
from tuitopic.common.limits import check_row
from tuitopic.common.wording import counted
from tuitopic.core.context import FitLog, StageContext
from tuitopic.core.hashing import hash_values
from tuitopic.core.records import CorpusRecord
from tuitopic.core.stages.columns import SAMPLE_ROWS, find_roles
from tuitopic.core.stages.corpus import Corpus, survey_rows
from tuitopic.core.stages.sources import SourceRows
from tuitopic.core.workspace import Workspace
from tuitopic.settings.registry import Registry
from tuitopic.settings.schema import CorpusSettings
from tuitopic.store.cache import DiskCache, Texts, TextWriter
from tuitopic.store.rows import Rows, write_rows

_VERSION = "7"


def read_corpus(settings: CorpusSettings, seed: int, registry: Registry, workspace: Workspace, log: FitLog) -> Corpus:
    source, cache = SourceRows(settings, registry, workspace.folder), workspace.cache
    assert isinstance(cache, DiskCache)
    context = StageContext(log, workspace, seed, "corpus", source.reader.version)

    def read() -> State:
        folder = cache.unfinished_folder("corpus", key)
        columns: dict[str, None] = {}
        with source.reader.blamed():
            write_rows(folder, _noting_columns(source.read(context), columns, context))
        # A folder may hold a log that grows, even this fit's own.
        if not source.path.is_dir() and source.key != source_key:
            raise InputError(f"{source.path} changed while it was being read. Fit again once it is saved.")
        rows = Rows(folder)
        if not len(rows):
            raise InputError(f"{source.path} has no rows of text. Check corpus.path.")
        texts, roles = find_roles(settings, list(columns), list(islice(rows, SAMPLE_ROWS)), context)
        context.resolved(text=texts if len(texts) > 1 else texts[0], **roles)
        record = CorpusRecord(source=source_key, columns=list(columns), text_columns=texts, roles=roles, rows=len(rows))
        with contextlib.closing(TextWriter(folder)) as writer:
            survey = survey_rows(rows, record, settings, writer.add, context)
        return survey | {"spans": writer.spans[survey["used"]]}

    with log.stage("read") as stage:
        source_key = source.key
        key = hash_values(_VERSION, source_key, settings.rows_key, settings.sample and seed)
        survey, folder = context.cached_under("corpus", key, read), cache.folder("corpus", key)
        corpus = Corpus.from_survey(survey, Rows(folder), Texts(folder, survey["spans"]))
        classes = f", {len(corpus.classes):,} classes" if len(corpus.classes) > 1 else ""
        stage.summary = counted(corpus.record.rows, "document") + classes
    return corpus


def _noting_columns(rows: Iterable[Row], columns: dict[str, None], context: Context) -> Iterator[Row]:
    for number, row in enumerate(rows):
        if not row.keys() <= columns.keys():
            columns.update(dict.fromkeys(map(str, row)))
        check_row(row, number)
        context.progress(number, None, "rows")
        yield row
