"""Refuses an output file that would replace an input, or be read as one by the next fit."""

import contextlib
import os
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from tuitopic.api import InputError, ReaderPlugin
from tuitopic.common.files import user_path
from tuitopic.settings import toml
from tuitopic.settings.corpus import is_pattern, matching_files
from tuitopic.settings.keys import STANDARD_INPUT
from tuitopic.settings.registry import Registry
from tuitopic.settings.schema import as_table
from tuitopic.store import layout
from tuitopic.store.run import StoredRun


def check_destination(path: Path, runs: Sequence[StoredRun], new_inputs: Mapping[str, Any] | None = None) -> None:
    """`new_inputs` are the tables that name what `apply` reads, with paths from the working folder."""
    if path.is_symlink():
        _check_file(_follow(path, runs), runs, new_inputs)
    _check_file(path, runs, new_inputs)


def _follow(link: Path, runs: Sequence[StoredRun]) -> Path:
    """The file that an export to this link would replace."""
    path, seen = link.parent.resolve() / link.name, set[Path]()
    while True:
        # A run may come from anyone, and so may its links.
        if any(folder in [run.path for run in runs] or _is_whole_run(folder) for folder in path.parents):
            raise InputError(
                f"{link} is a link that is inside a run's folder, or points into one. Export to another name."
            )
        if not path.is_symlink():
            break
        if path in seen:
            raise InputError(f"{link} is a link that leads back to itself. Remove it, or export to another name.")
        seen.add(path)
        path = path.parent / path.readlink()
        path = Path(os.path.realpath(path.parent)) / path.name
    if path.exists() and not path.is_file():
        raise InputError(f"{link} is a link to {path}, which is not an ordinary file. Export to another name.")
    if any(_is_same_file(path, file) for run in runs for file in _project_files(run)):
        raise InputError(
            f"{link} is a link to the project file. Export to another name, so that it is not overwritten."
        )
    return path


def _is_whole_run(folder: Path) -> bool:
    """Many other folders have a file with the manifest's name."""
    return (folder / layout.MANIFEST).exists() and (folder / layout.EVENTS).exists()


def _check_file(path: Path, runs: Sequence[StoredRun], new_inputs: Mapping[str, Any] | None) -> None:
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} does not exist. Create it, or export elsewhere.")
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file, such as {path / 'topics.csv'}.")
    if any(path.resolve().is_relative_to(run.path) and path.exists() for run in runs):
        raise InputError(f"{path} is part of the run. Export to another name, so that it is not overwritten.")
    named = {
        (folder, *string)
        for run in runs
        for folder in _folders(run)
        for string in _strings(as_table(run.manifest.settings))
    }
    for project_file in {file for run in runs for file in _project_files(run)}:
        # Only parsed: loading it would run its plugins. One that cannot be parsed names no input.
        with contextlib.suppress(InputError, OSError):
            tables = toml.parse_document(toml.read_text(project_file), project_file)
            named |= {(project_file.parent, *string) for string in _strings(tables)}
    named |= {(Path.cwd(), key, value) for key, value in _strings(new_inputs or {})}
    formats = {value for _, key, value in named if key.endswith("corpus.format")}
    for folder, key, value in sorted(named):
        if key.endswith("corpus.path"):
            _check_corpus(path, folder, value, formats)
        elif _is_same_file(path, user_path(folder, value)):
            raise InputError(
                f"{path} is an input, named by {key}. Export to another name, so that it is not overwritten."
            )


def _folders(run: StoredRun) -> set[Path]:
    """Where the run's paths may start. Its project file may have been renamed, or its store be a link."""
    return {run.project_file.parent if run.project_file else Path.cwd(), layout.folder_above_store(run.path)}


def _project_files(run: StoredRun) -> list[Path]:
    """The run's own or, if that is gone, all that may be it under a new name."""
    named = [run.project_file or folder / Path(run.manifest.project).name for folder in _folders(run)]
    return list(filter(Path.is_file, named)) or [path for folder in _folders(run) for path in folder.glob("*.toml")]


def _strings(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each string, which may name a file, with its dotted key."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, Mapping):
        for name, item in value.items():
            yield from _strings(item, f"{key}.{name}" if key else name)
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item, key)


def _check_corpus(path: Path, folder: Path, corpus_path: str, formats: set[str]) -> None:
    corpus = user_path(folder, corpus_path)
    if corpus_path == STANDARD_INPUT:
        is_read = _is_standard_input(path)
    elif corpus.is_dir():
        is_read = path.resolve().is_relative_to(corpus.resolve()) and _is_read_from(corpus, path, formats)
    elif is_pattern(corpus):
        is_matched = _matches(Path(os.path.abspath(path)), folder, corpus_path)
        is_read = is_matched or any(_is_same_file(path, file) for file in matching_files(corpus_path, folder))
    else:
        is_read = _is_same_file(path, corpus)
    if is_read and path.exists():
        part = "part of " if corpus.is_dir() or is_pattern(corpus) else ""
        raise InputError(f"{path} is {part}the corpus itself. Export to another name, so that it is not overwritten.")
    if is_read:
        raise InputError(
            f'{path} would become part of the corpus "{corpus_path}", and the next fit would read it too. '
            "Export to another folder."
        )


def _is_same_file(path: Path, other: Path) -> bool:
    try:
        return path.samefile(other)
    except (OSError, ValueError):  # most of a project's strings name no file
        return False


def _is_standard_input(path: Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(0))
    except OSError:
        return False


def _is_read_from(folder: Path, path: Path, formats: set[str]) -> bool:
    """By the folder's usual reader, or by one that the run or its project names."""
    registry = Registry()
    usual = registry.reader_by_name(folder)
    plugins = (entry.plugin for entry in registry.all(ReaderPlugin) if entry == usual or entry.plugin.name in formats)
    readers = [plugin for plugin in plugins if "/" in plugin.suffixes or plugin.folder_suffixes]
    return any(
        path.suffix.lower() in reader.folder_suffixes if reader.folder_suffixes else path.exists() for reader in readers
    )


def _matches(path: Path, folder: Path, pattern: str) -> bool:
    """Whether glob would find the path once it exists."""
    parts = Path(os.path.expanduser(pattern)).parts
    fixed = next((number for number, part in enumerate(parts) if set(part) & set("*?[")), len(parts))
    top, path = folder.joinpath(*parts[:fixed]).resolve(), path.parent.resolve() / path.name
    return path.is_relative_to(top) and _parts_match(path.relative_to(top).parts, parts[fixed:])


def _parts_match(names: Sequence[str], patterns: Sequence[str]) -> bool:
    if not names or not patterns:
        return not names and set(patterns) <= {"**"}
    if patterns[0] == "**":
        return _parts_match(names, patterns[1:]) or _parts_match(names[1:], patterns)
    return fnmatchcase(names[0], patterns[0]) and _parts_match(names[1:], patterns[1:])
