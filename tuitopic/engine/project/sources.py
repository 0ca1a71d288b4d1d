"""The files that `corpus.path` stands for."""

import glob
import os
import sys
from pathlib import Path

from tuitopic.api import InputError, ReaderPlugin
from tuitopic.engine.registry import Registry


def is_pattern(path: Path) -> bool:
    return not path.exists() and glob.escape(str(path)) != str(path)


def matching_files(name: str | Path, folder: Path) -> list[Path]:
    """Only the name is a pattern, whatever characters the folder's own path has."""
    found = glob.glob(os.path.expanduser(name), root_dir=folder, recursive=True)
    return [path for match in sorted(found) if (path := folder / match).is_file()]


def file_formats(registry: Registry) -> list[str]:
    readers = (entry.plugin for entry in registry.all(ReaderPlugin))
    return [reader.name for reader in readers if not reader.dataset and "/" not in reader.suffixes]


def standard_input(format: str | None, registry: Registry) -> tuple[bytes, str]:
    """All that was piped in, and the ending that a file of it should have."""
    if format not in file_formats(registry):
        raise InputError(
            "Standard input has no name to tell its format by. "
            f"Add --set corpus.format=FORMAT, with one of: {', '.join(file_formats(registry))}."
        )
    content = b"" if sys.stdin is None or sys.stdin.isatty() else sys.stdin.buffer.read()
    if not content:
        raise InputError('The corpus is "-", but nothing came on standard input. Pipe the texts in, or name a file.')
    return content, next(iter(registry.get(ReaderPlugin, format).plugin.suffixes), "").lstrip("*")
