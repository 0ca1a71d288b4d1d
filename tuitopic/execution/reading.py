"""Reads a corpus's files into the cache, from where the core can go through any number of rows in little memory."""

import contextlib
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from tuitopic.api import Context, InputError, Row, State
from tuitopic.common.limits import check_row
from tuitopic.common.wording import counted
from tuitopic.core.context import FitLog, StageContext
from tuitopic.core.hashing import hash_values
from tuitopic.core.records import CorpusRecord
from tuitopic.core.settling import settle
from tuitopic.core.stages.cleaning import Cleaning
from tuitopic.core.stages.columns import find_roles
from tuitopic.core.stages.corpus import Corpus, survey_rows
from tuitopic.core.stages.sources import SourceRows
from tuitopic.core.stages.stacking import Stacking
from tuitopic.core.workspace import Workspace
from tuitopic.settings.registry import Registry
from tuitopic.settings.schema import CorpusSettings, Settings
from tuitopic.store.cache import DiskCache
from tuitopic.store.rows import Rows, write_rows
from tuitopic.store.texts import Texts, TextWriter

_VERSION = "10"


def read_for_fit(settings: Settings, registry: Registry, workspace: Workspace, log: FitLog) -> tuple[Settings, Corpus]:
    """The settings come back settled."""
    with log.stage("read") as stage:
        table = _Table(settings.corpus, settings.seed, registry, workspace, log, may_choose_text=True)
        settled = settle(settings, table.rows, table.record, registry, table.context)
        settings = settled.settings
        corpus = table.corpus(settings.corpus, Cleaning(settings.clean, registry, workspace.folder), settled.languages)
        stage.summary = _summary(corpus)
    return settings, corpus


def read_corpus(
    settings: CorpusSettings, cleaning: Cleaning, seed: int, registry: Registry, workspace: Workspace, log: FitLog
) -> Corpus:
    """New texts for a fitted model."""
    with log.stage("read") as stage:
        corpus = _Table(settings, seed, registry, workspace, log, may_choose_text=False).corpus(settings, cleaning)
        stage.summary = _summary(corpus)
    return corpus


class _Table:
    """The rows as the files have them. They are cached by themselves, so other cleaners or filters read no file."""

    def __init__(
        self,
        settings: CorpusSettings,
        seed: int,
        registry: Registry,
        workspace: Workspace,
        log: FitLog,
        may_choose_text: bool,
    ) -> None:
        assert isinstance(workspace.cache, DiskCache)
        source, cache = SourceRows(settings, registry, workspace.folder), workspace.cache
        context = StageContext(log, workspace, seed, "corpus", source.reader.version)
        source_key = source.key
        key = hash_values(_VERSION, source_key, settings.text_columns, settings.roles, may_choose_text)

        def read() -> State:
            folder = cache.unfinished_folder("rows", key)
            columns: dict[str, None] = {}
            with source.reader.blamed():
                write_rows(folder, _noting_columns(source.read(context), columns, context))
            # A folder may hold a log that grows, even this fit's own.
            if not source.path.is_dir() and source.key != source_key:
                raise InputError(f"{source.path} changed while it was being read. Fit again once it is saved.")
            rows = Rows(folder)
            if not len(rows):
                raise InputError(f"{source.path} has no rows of text. Check corpus.path.")
            if (other := registry.recognized(source.path)) and not source.reader.plugin.signature:
                name = other.plugin.name
                context.warn(f'{source.path.name} looks like a file for corpus.format = "{name}". Try that.')
            texts, roles = find_roles(settings, list(columns), rows, context, may_choose_text)
            context.resolved(text=texts if len(texts) > 1 else texts[0], **roles)
            record = CorpusRecord(source=source_key, columns=list(columns), text_columns=texts, roles=roles)
            record.questions = {str(name): str(asked) for name, asked in source.questions.items() if name in columns}
            record.types = {name: str(source.types[name]) for name in columns if source.types.get(name)}
            return {"record": record.model_dump()}

        self.record = CorpusRecord(**context.cached_under("rows", key, read)["record"])
        self.rows, self.context = Rows(cache.folder("rows", key)), context
        self._cache, self._key = cache, key

    def corpus(self, settings: CorpusSettings, cleaning: Cleaning, languages: dict[str, float] | None = None) -> Corpus:
        context = self.context
        key = hash_values(self._key, settings.rows_key, settings.sample and context.seed, cleaning.key)

        def survey() -> State:
            folder, rows, record = self._cache.unfinished_folder("corpus", key), self.rows, self.record.model_copy()
            if settings.stack:
                texts = record.text_columns
                stacking = Stacking(record.columns, texts, record.questions)
                rows = _written(folder, stacking.rows(rows))
                record.columns, record.text_columns, record.stacked = stacking.columns, [stacking.answer], texts
                record.types = {name: kind for name, kind in record.types.items() if name not in texts}
            if cleaning:
                rows = _written(folder, cleaning.cleaned(rows, record.text_columns, context))
            record.rows, record.cleaning = len(rows), cleaning.records
            with contextlib.closing(TextWriter(folder)) as writer:
                found = survey_rows(rows, record, settings, writer.add, context, languages=languages)
            return found | {"spans": writer.spans[found["used"]]}

        found, folder = context.cached_under("corpus", key, survey), self._cache.folder("corpus", key)
        rows = Rows(folder) if settings.stack or cleaning else self.rows
        return Corpus.from_survey(found, rows, Texts(folder, found["spans"]))


def _summary(corpus: Corpus) -> str:
    classes = f", {len(corpus.classes):,} classes" if len(corpus.classes) > 1 else ""
    return counted(corpus.record.rows, "document") + classes


def _written(folder: Path, rows: Iterable[Row]) -> Rows:
    """In place of any rows that the folder has, from which these may be being made."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        write_rows(Path(scratch), rows)
        for path in Path(scratch).iterdir():
            path.replace(folder / path.name)
    return Rows(folder)


def _noting_columns(rows: Iterable[Row], columns: dict[str, None], context: Context) -> Iterator[Row]:
    for number, row in enumerate(rows):
        if not row.keys() <= columns.keys():
            columns.update(dict.fromkeys(map(str, row)))
        check_row(row, number)
        context.progress(number, None, "rows")
        yield row
