"""Reads a file of new documents for a stored run."""

from pathlib import Path
from typing import Any

from tuitopic.api import InputError, ReaderPlugin
from tuitopic.core.context import FitLog
from tuitopic.core.stages.cleaning import Cleaning
from tuitopic.core.stages.columns import MissingColumn
from tuitopic.core.stages.corpus import Corpus
from tuitopic.core.workspace import Workspace
from tuitopic.execution.reading import read_corpus
from tuitopic.settings.corpus import check_corpus, standard_input
from tuitopic.settings.keys import STANDARD_INPUT
from tuitopic.settings.layers import Layer
from tuitopic.settings.registry import Registry
from tuitopic.settings.schema import as_table
from tuitopic.store.cache import DiskCache
from tuitopic.store.run import StoredRun


class NewCorpus:
    """Reads a file as the run read its own, as far as that fits the file."""

    def __init__(self, run: StoredRun, registry: Registry, scratch: Path, log: FitLog, command: Layer) -> None:
        self._manifest, self._own = run.manifest, run.manifest.settings.corpus
        self._registry, self._scratch, self._log, self._command = registry, scratch, log, command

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
            own = self._manifest.corpus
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
        cleaning = Cleaning(self._manifest.settings.clean, self._registry, Path.cwd())
        cleaning = cleaning.as_learned(self._manifest.corpus.cleaning)
        return read_corpus(settings, cleaning, self._manifest.settings.seed, self._registry, workspace, self._log)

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
