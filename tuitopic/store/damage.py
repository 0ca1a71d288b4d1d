"""Names the file of a run that cannot be read."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tuitopic.api import InputError


def damaged(path: Path, what: str, dispensable: bool = False) -> InputError:
    otherwise = "remove it to open the run without it" if dispensable else "fit again"
    return InputError(
        f"The run {path.parent} is damaged: {path.name} is {what}. Restore it from a copy, or {otherwise}."
    )


@contextmanager
def reading(path: Path, dispensable: bool = False) -> Iterator[Path]:
    """Turn any trouble with a run's file into a message that names it."""
    try:
        yield path
    except PermissionError:
        raise
    except (OSError, ValueError, EOFError, zlib.error, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise damaged(path, "missing" if isinstance(error, FileNotFoundError) else "unreadable", dispensable) from error
