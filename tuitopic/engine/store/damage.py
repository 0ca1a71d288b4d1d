"""Names the file of a run that cannot be read."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tuitopic.api import InputError


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    """Turn any trouble with a run's file into a message that names it."""
    try:
        yield path
    except PermissionError:
        raise
    except (OSError, ValueError, EOFError, zlib.error) as error:
        what = "missing" if isinstance(error, FileNotFoundError) else "unreadable"
        raise InputError(
            f"The run {path.parent} is damaged: {path.name} is {what}. Restore it from a copy, or fit again."
        ) from error
