"""Remembers the files that tuitopic wrote for the user, so that it replaces no other unless it is told to.

Each has an empty marker in the user's state folder, named after its path and content. So a run may be read-only, and
exports that go on at once need no lock.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

from tuitopic.api import InputError
from tuitopic.common.files import remove_leftovers, replacing
from tuitopic.store.checksums import checksum


def may_hold_work(path: Path) -> bool:
    """Whether there is a file that tuitopic did not write there, or that has changed since."""
    try:
        return os.path.isfile(path) and path.stat().st_size > 0 and not _marker(path, checksum(path)).exists()
    except OSError:  # what cannot be read is not known to be ours
        return True


def require_replaceable(path: Path, force: bool) -> None:
    if not force and may_hold_work(path):
        raise InputError(
            f"{path} exists, and may hold someone's work: tuitopic did not write it there, or it has changed since. "
            "Name another file, or add --force to replace it."
        )


@contextmanager
def writing_output(path: Path, force: bool) -> Iterator[Path]:
    """Yield a scratch path, which becomes `path`. A link stays, and the file that it leads to is replaced."""
    target = path.resolve() if path.is_symlink() else path
    old_marker = None
    with replacing(target) as scratch:
        yield scratch
        require_replaceable(path, force)  # someone may have saved it in the meantime
        new_marker = _marker(target, checksum(scratch))
        # With no marker, the only cost is that the next export asks.
        with suppress(OSError):
            new_marker.parent.mkdir(parents=True, exist_ok=True)
            new_marker.touch()
            old_marker = _marker(target, checksum(target)) if target.is_file() else None
    if old_marker and old_marker != new_marker:
        with suppress(OSError):
            old_marker.unlink()
    remove_leftovers(target)


def _marker(path: Path, content: str) -> Path:
    place = hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()
    return platformdirs.user_state_path("tuitopic") / "outputs" / f"{place}-{content}"
