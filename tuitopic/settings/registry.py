"""Finds plugins, by entry point and by the project's `plugins` list."""

import contextlib
import gzip
import hashlib
import importlib
import importlib.metadata
import re
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, TypeVar

import pluggy

from tuitopic import api
from tuitopic.api import InputError, NotApplicable, Options, hooks
from tuitopic.api.plugins import Plugin
from tuitopic.common.errors import DISK_FIXES, Failure, explain
from tuitopic.common.missing_libraries import missing_library
from tuitopic.common.wording import suggest
from tuitopic.settings.keys import OVERRIDABLE_TABLES, CoderKeys, CorpusKeys, EncoderKeys, ModelKeys, NameKey
from tuitopic.settings.options import build_options
from tuitopic.settings.schema import CorpusSettings, as_table

PluginT = TypeVar("PluginT", bound=Plugin)
_SIGNATURE_BYTES = 8192

KINDS: tuple[type[Plugin], ...] = (
    api.ModelPlugin,
    api.EncoderPlugin,
    api.SelectorPlugin,
    api.MetricPlugin,
    api.ReaderPlugin,
    api.ExporterPlugin,
    api.NamerPlugin,
    api.CleanerPlugin,
    api.CoderPlugin,
)


# What tuitopic itself reads from a plugin's table.
_OWN_KEYS = {
    "model": [*ModelKeys.model_fields, *OVERRIDABLE_TABLES],
    "encoder": [*EncoderKeys.model_fields],
    "coder": [*CoderKeys.model_fields],
    "reader": [*CorpusKeys.model_fields],
}


@dataclass(frozen=True)
class Provider:
    """An installed package or a local file."""

    name: str
    file_hash: str = ""
    """Stands in for the version of a local file, so that editing it outdates its cached results."""


@dataclass(frozen=True)
class Registered(Generic[PluginT]):
    plugin: PluginT
    provider: Provider

    @property
    def title(self) -> str:
        return f'the {self.plugin.kind} "{self.plugin.name}" (from {self.provider.name})'

    @property
    def version(self) -> list[str]:
        return [self.provider.name, self.provider.file_hash, self.plugin.version]

    def configured(self, table: Mapping[str, Any], folder: Path) -> "ConfiguredPlugin[PluginT]":
        """With the options of a checked table. Paths start at `folder`."""
        return ConfiguredPlugin(self.plugin, self.provider, table, build_options(self.plugin.options, table, folder))

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Name this plugin in any unexpected error from the block."""
        try:
            yield
        except (InputError, NotApplicable, Failure, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            if isinstance(error, OSError) and error.errno in DISK_FIXES:
                raise
            if message := missing_library(error):
                # A metric that cannot be had here must not cost the run its other scores.
                raise (NotApplicable if isinstance(self.plugin, api.MetricPlugin) else InputError)(message) from None
            raise self.fault(f"failed: {explain(error)}") from error

    def fault(self, what: str) -> Failure:
        return Failure(f"T{self.title[1:]} {what}")


@dataclass(frozen=True)
class ConfiguredPlugin(Registered[PluginT]):
    table: Mapping[str, Any]
    """From which another machine can build the options again."""
    options: Options

    def create(self) -> Any:
        with self.blamed():
            implementation = self.plugin.implementation
            if not isinstance(implementation, str):
                return implementation(self.options)
            module, _, name = implementation.partition(":")
            return getattr(importlib.import_module(module), name)(self.options)


class Registry:
    def __init__(self, local_files: Sequence[Path] = ()) -> None:
        self.warnings: list[str] = []
        self._found: list[Registered[Any]] = []
        entry_points = importlib.metadata.entry_points(group="tuitopic")
        packages = [(entry.dist.name if entry.dist else entry.name, entry) for entry in entry_points]
        # Our own package comes first, so that installing another never changes a project's defaults.
        for name, entry in sorted(packages, key=lambda pair: (pair[0] != "tuitopic", pair[0])):
            self._add(Provider(name), entry.load)
        for path in dict.fromkeys(local_files):
            file_hash = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
            self._add(Provider(path.name, file_hash), partial(_import_file, path, file_hash))

    def _add(self, provider: Provider, load: Callable[[], object]) -> None:
        # A manager for each provider keeps one broken package from ending the others' hook calls.
        manager = pluggy.PluginManager("tuitopic")
        manager.add_hookspecs(hooks)
        found = []
        try:
            with contextlib.redirect_stdout(sys.stderr):
                manager.register(load(), provider.name)
                manager.check_pending()
                for kind in KINDS:
                    for plugins in getattr(manager.hook, f"tuitopic_{kind.kind}s")():
                        found += [Registered(_checked(plugin, kind), provider) for plugin in plugins]
        except (Exception, SystemExit) as error:
            self.warnings.append(f"The plugin {provider.name} failed to load: {explain(error)}")
            return
        for entry in found:
            # A later release may add the key, so this costs the package only that one plugin.
            if key := _taken_key(entry.plugin):
                self.warnings.append(
                    f'The plugin {provider.name} failed to load its {entry.plugin.kind} "{entry.plugin.name}": '
                    f'the option "{key}" is one of tuitopic\'s own keys. Rename it.'
                )
            else:
                self._found.append(entry)

    def all(self, kind: type[PluginT]) -> list[Registered[PluginT]]:
        return [entry for entry in self._found if isinstance(entry.plugin, kind)]

    def get(self, kind: type[PluginT], name: str) -> Registered[PluginT]:
        matches = [entry for entry in self.all(kind) if entry.plugin.name == name]
        if len(matches) > 1:
            raise _clash(matches, f'{kind.kind}s are named "{name}"')
        if not matches:
            known = [entry.plugin.name for entry in self.all(kind)]
            raise InputError(
                f'There is no {kind.kind} named "{name}".{suggest(name, known)} '
                f"Allowed: {', '.join(known)}." + "".join(f" {warning}" for warning in self.warnings)
            )
        return matches[0]

    def configured(self, kind: type[PluginT], settings: NameKey, folder: Path) -> ConfiguredPlugin[PluginT]:
        return self.get(kind, settings.name).configured(as_table(settings), folder)

    def reader(self, corpus: CorpusSettings, folder: Path) -> ConfiguredPlugin[api.ReaderPlugin]:
        return self.get(api.ReaderPlugin, corpus.format or "").configured(as_table(corpus), folder)

    def defaults(self, kind: type[Plugin]) -> list[str]:
        offered = [entry for entry in self.all(kind) if entry.plugin.default]
        return [entry.plugin.name for entry in offered if entry.provider == offered[0].provider]

    def for_file(self, kind: type[PluginT], file_name: str) -> Registered[PluginT] | None:
        """The reader or exporter with the longest suffix that fits."""
        for suffix in sorted(self.suffixes(kind), key=len, reverse=True):
            if file_name.lower().endswith(suffix):
                matches = [entry for entry in self.all(kind) if suffix in _suffixes(entry.plugin)]
                if len(matches) > 1:
                    raise _clash(matches, f"{kind.kind}s take {suffix} files")
                return self.get(kind, matches[0].plugin.name)
        return None

    def reader_by_name(self, path: Path) -> Registered[api.ReaderPlugin] | None:
        """A folder may have an ending too, as x.parquet does. It counts if that reader takes folders."""
        reader = self.for_file(api.ReaderPlugin, path.name)
        if path.is_dir() and not (reader and reader.plugin.folder_suffixes):
            return self.for_file(api.ReaderPlugin, "/")
        return reader

    def recognized(self, path: Path) -> Registered[api.ReaderPlugin] | None:
        """The first reader whose signature the file starts with."""
        try:
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                head = file.read(_SIGNATURE_BYTES)
        except (OSError, EOFError, zlib.error):  # a folder, or a file whose reader will say what is wrong with it
            return None
        # Signatures are ASCII, so dropping the other half of UTF-16 is all the decoding that they need.
        text = head.replace(b"\0", b"").decode("ascii", "ignore").replace("\r\n", "\n").replace("\r", "\n").lstrip()
        signed = (entry for entry in self.all(api.ReaderPlugin) if entry.plugin.signature)
        return next((entry for entry in signed if re.match(entry.plugin.signature, text)), None)

    def suffixes(self, kind: type[Plugin]) -> list[str]:
        return [suffix for entry in self.all(kind) for suffix in _suffixes(entry.plugin)]


def _suffixes(plugin: Plugin) -> tuple[str, ...]:
    return getattr(plugin, "suffixes", ())


def _clash(matches: Sequence[Registered[Any]], what: str) -> InputError:
    providers = " and one from ".join(entry.provider.name for entry in matches)
    return InputError(f"Several {what}: one from {providers}. Remove or rename one of them.")


def _checked(plugin: object, kind: type[Plugin]) -> Plugin:
    if not isinstance(plugin, kind):
        raise Failure(f"tuitopic_{kind.kind}s must return a list of {kind.__name__}, but gave {plugin!r}.")
    if not (isinstance(plugin.options, type) and issubclass(plugin.options, Options)):
        raise Failure(f'the options of "{plugin.name}" must be a subclass of tuitopic.api.Options.')
    return plugin


def _taken_key(plugin: Plugin) -> str:
    return min(plugin.options.model_fields.keys() & {"name", *_OWN_KEYS.get(plugin.kind, ())}, default="")


def _import_file(path: Path, file_hash: str) -> ModuleType:
    name = f"tuitopic_local_{file_hash}"
    if name in sys.modules:
        return sys.modules[name]
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    try:
        # Compiled afresh: cached bytecode misses an edit made within the same second.
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), module.__dict__)
    except BaseException:
        del sys.modules[name]
        raise
    return module
