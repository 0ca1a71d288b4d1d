"""Parses TOML files, and the TOML values of `--set` and of forms."""

import contextlib
import sys
from pathlib import Path
from typing import Any

from tuitopic.api import InputError
from tuitopic.common.limits import NESTING, PROJECT_BYTES, is_too_deep

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > PROJECT_BYTES:
            raise InputError(
                f"{path} is too large for a project file, whose limit is {PROJECT_BYTES // 10**6} MB. Put long lists "
                f"of words into files of their own. If this is a corpus, run: tuitopic init {path}"
            )
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such project file. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a project file, such as project.toml.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Name a TOML project file, saved as UTF-8.") from None


def parse_document(text: str, path: Path) -> dict[str, Any]:
    try:
        return _parsed(text, str(path))
    except ValueError as error:
        if path.suffix.lower() != ".toml":
            raise InputError(f"{path} is not a project file. To make one for a corpus, run: tuitopic {path}") from None
        raise InputError(
            f'{path} is not valid TOML: {error}. Text needs straight quotes, as in path = "a.csv".'
        ) from None


def parse_value(text: str) -> Any:
    """A TOML value. Bare words are text, since shells eat quotes."""
    try:
        return _parsed(f"value = {text}", "The value")["value"]
    except ValueError:
        return text


def _parsed(text: str, what: str) -> dict[str, Any]:
    with contextlib.suppress(RecursionError):
        if not is_too_deep(document := tomllib.loads(text)):
            return document
    raise InputError(f"{what} nests lists or tables over {NESTING} levels deep. No setting needs that; flatten it.")
