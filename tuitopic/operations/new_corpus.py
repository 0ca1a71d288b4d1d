"""New documents for a run: from a file, or from a Python program."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tuitopic.api import InputError, ReaderPlugin
from tuitopic.common.files import user_path
from tuitopic.core.context import StageContext
from tuitopic.core.workspace import Workspace
from tuitopic.corpus.cleaning import Cleaning
from tuitopic.corpus.roles import MissingColumn
from tuitopic.corpus.rows import Corpus, corpus_of_rows
from tuitopic.operations.reading import read_corpus
from tuitopic.operations.scorer import Scorer
from tuitopic.settings.corpus import check_corpus, standard_input
from tuitopic.settings.keys import STANDARD_INPUT
from tuitopic.settings.layers import Layer
from tuitopic.settings.options import reject_unknown_keys
from tuitopic.settings.schema import CorpusSettings, as_table
from tuitopic.store.cache import DiskCache

if TYPE_CHECKING:
    from tuitopic.operations.python_inputs import TextTable


def is_file_name(source: Any) -> bool:
    return isinstance(source, str | PathLike)


def source_name(source: Any, wave: int) -> str:
    return Path(source).name if is_file_name(source) else f"wave-{wave}"


@contextmanager
def new_corpus(scorer: Scorer, source: Any, keys: Mapping[str, Any], data: Any = None) -> Iterator[Corpus]:
    """`keys` are those of `[corpus]`. A file's rows are kept nowhere once the block ends."""
    if is_file_name(source) and data is None:
        with tempfile.TemporaryDirectory() as scratch:
            yield _FileReader(scorer, Path(scratch), Layer(keys, "corpus.")).read(user_path(Path(), Path(source)))
        return
    from tuitopic.operations.python_inputs import is_table, text_table

    reject_unknown_keys(keys, ["text", "day_first"])
    if is_table(source):
        source, data = keys.get("text", scorer.results.record.corpus.text_columns[0]), source
    yield corpus_in_memory(scorer, text_table(source, data))


def corpus_in_memory(scorer: Scorer, table: "TextTable", may_be_empty: bool = False) -> Corpus:
    settings = CorpusSettings(text=table.text, **scorer.results.record.settings.corpus.kept_for_new_texts)
    table = table.with_rows_set_aside() if settings.set_aside else table
    context = StageContext(scorer.log, scorer.workspace, scorer.results.record.settings.seed, "corpus")
    return corpus_of_rows(table.rows, table.record(), settings, context, _cleaning(scorer), may_be_empty)


def _cleaning(scorer: Scorer) -> Cleaning:
    record = scorer.results.record
    return Cleaning(record.settings.clean, scorer.registry, scorer.workspace.folder).as_learned(record.corpus.cleaning)


class _FileReader:
    """Reads a file as the run read its own, as far as that fits the file."""

    def __init__(self, scorer: Scorer, scratch: Path, command: Layer) -> None:
        self._scorer, self._record, self._own = scorer, scorer.results.record, scorer.results.record.settings.corpus
        self._registry, self._scratch, self._log, self._command = scorer.registry, scratch, scorer.log, command

    def read(self, source: Path) -> Corpus:
        if str(source) == STANDARD_INPUT:
            content, suffix = standard_input(self._command.values.get("format"), self._registry)
            source = self._scratch / f"standard input{suffix}"
            source.write_bytes(content)
        options = self._reader_options(source)
        try:
            return self._read_texts(source, options)
        except InputError as error:
            if not options.keys() - {"format"}:
                raise
            corpus = self._read_texts(source, {})
            keys = ", ".join(options)
            self._log.warn(
                f"The file could not be read with the run's settings ({keys}), so it was read without them. {error}"
            )
            return corpus

    def _read_texts(self, source: Path, options: dict[str, Any]) -> Corpus:
        try:
            own = self._record.corpus
            return self._read(source, text=own.stacked or own.text_columns, stack=bool(own.stacked), **options)
        except MissingColumn:
            try:
                corpus = self._read(source, **options)
            except InputError as error:
                raise InputError(f"{error} For this command, use --set corpus.text=COLUMN.") from None
            self._log.warn(
                f'The file does not have the run\'s text column, so the column "{corpus.record.text_columns[0]}" is '
                "used instead."
            )
            return corpus

    def _read(self, source: Path, **keys: Any) -> Corpus:
        inherited = self._own.kept_for_new_texts | {"path": str(source)}
        settings = check_corpus([Layer(inherited | keys, "corpus."), self._command], self._registry, Path.cwd())
        workspace = Workspace(Path.cwd(), DiskCache(self._scratch / "cache"))
        cleaning, seed = _cleaning(self._scorer), self._record.settings.seed
        return read_corpus(settings, cleaning, seed, self._registry, workspace, self._log)

    def _reader_options(self, source: Path) -> dict[str, Any]:
        """Those that the run's own corpus was read with, if this one has the same format."""
        own, given = self._own, self._command.values
        if own.path is None or own.format not in [entry.plugin.name for entry in self._registry.all(ReaderPlugin)]:
            return {}
        by_ending = self._registry.reader_by_name(source)
        same_reader = own.format == (given.get("format") or (by_ending and by_ending.plugin.name))
        same_ending = "format" not in given and source.is_file() and Path(own.path).suffix == source.suffix != ".gz"
        if not (same_reader or same_ending):
            return {}
        options = self._registry.reader(own, Path()).options
        chosen = {
            key: as_table(own)[key]
            for key, value in options
            # A run may not name the user's files.
            if value != type(options).model_fields[key].default and key not in given and not isinstance(value, Path)
        }
        return chosen if same_reader else {"format": own.format, **chosen}
