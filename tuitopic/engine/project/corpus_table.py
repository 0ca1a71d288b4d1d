"""Checks the [corpus] table and picks its reader."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tuitopic.api import InputError, ReaderPlugin
from tuitopic.engine.options import SettingError, build_options, check_table, reject_unknown_keys
from tuitopic.engine.paths import user_path
from tuitopic.engine.phrases import suggest
from tuitopic.engine.project.layers import Layer, Merged
from tuitopic.engine.project.sources import file_formats, is_pattern, matching_files
from tuitopic.engine.project.tables import STANDARD_INPUT, CorpusKeys
from tuitopic.engine.registry import Registered, Registry


def check_corpus(rising: Sequence[Layer], registry: Registry, folder: Path) -> dict[str, Any]:
    """Of the layers, the last wins."""
    layers: list[Layer] = []
    for layer in rising:
        if {"path", "dataset"} & layer.values.keys():
            layers = [earlier.without("path", "dataset", "format") for earlier in layers]
        layers.append(layer)
    table = Merged(*layers, home=layers[0])
    with table.located():
        keys = build_options(CorpusKeys, table.values, folder)
        if keys.path is None and keys.dataset is None:
            options = [name for e in registry.all(ReaderPlugin) for name in e.plugin.options.model_fields]
            reject_unknown_keys(table.values, list(dict.fromkeys([*CorpusKeys.model_fields, *options])))
        if (keys.path is None) == (keys.dataset is None):
            raise InputError('give either path = "texts.csv" or dataset = "NAME" under [corpus].')
        reader = _dataset(keys.dataset, registry) if keys.dataset is not None else _file(keys, registry, folder)
        values = {**reader.plugin.columns, **table.values, "format": reader.plugin.name}
        return check_table(values, CorpusKeys, reader.plugin.options)


def reader_for(path: Path, registry: Registry) -> Registered[ReaderPlugin]:
    reader = registry.for_file(ReaderPlugin, "/" if path.is_dir() else path.name)
    if reader is None:
        suffixes = ", ".join(suffix for suffix in registry.suffixes(ReaderPlugin) if suffix.startswith("."))
        formats = ", ".join(file_formats(registry))
        raise InputError(
            f"no reader knows the ending of {path.name}. Save it as one of {suffixes}, "
            f"or set corpus.format to one of {formats}."
        )
    return reader


def _dataset(name: str, registry: Registry) -> Registered[ReaderPlugin]:
    known = [entry.plugin.name for entry in registry.all(ReaderPlugin) if entry.plugin.dataset]
    if name not in known:
        problem = f'there is no data set "{name}".{suggest(name, known)} Allowed: {", ".join(known)}.'
        raise SettingError("dataset", problem)
    return registry.get(ReaderPlugin, name)


def _file(keys: CorpusKeys, registry: Registry, folder: Path) -> Registered[ReaderPlugin]:
    path = user_path(folder, keys.path or "")
    if keys.path == STANDARD_INPUT:
        if keys.format is None:
            formats = ", ".join(file_formats(registry))
            raise SettingError("format", f"standard input has no name to tell its format by. Give one of: {formats}.")
    elif is_pattern(path):
        if not (found := matching_files(keys.path or "", folder)):
            raise SettingError("path", f"no file matches {path}. Paths start at the project's folder.")
        if len(endings := sorted({file.suffix.lower() for file in found})) > 1 and keys.format is None:
            raise SettingError("path", f"the files have several endings: {', '.join(endings)}. Match only one kind.")
        if registry.for_file(ReaderPlugin, path.name) is None:
            path = found[0]
    elif not path.exists():
        beside = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
        raise SettingError(
            "path", f"{path} does not exist.{suggest(path.name, beside)} Paths start at the project's folder."
        )
    try:
        return reader_for(path, registry) if keys.format is None else registry.get(ReaderPlugin, keys.format)
    except InputError as error:
        raise SettingError("path" if keys.format is None else "format", str(error)) from None
