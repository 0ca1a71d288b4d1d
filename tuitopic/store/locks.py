"""Locks on a folder, which the system frees if their holder dies."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

LOCK_PREFIX = ".lock"


@contextmanager
def locked(folder: Path, name: str = "") -> Iterator[None]:
    """Exclude other processes from the block."""
    # In someone else's run, a link of this name could make a file elsewhere.
    with open(os.open(folder / f"{LOCK_PREFIX}{name}", os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666), "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def is_locked(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False
