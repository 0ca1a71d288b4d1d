"""Paths as users write them, and writes that leave either the old file or the whole new one."""

import glob
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

SCRATCH_PREFIX = ".partial-"


def scratch_name(path: Path) -> Path:
    """A hidden name beside `path`, with the same ending."""
    return path.with_name(f"{SCRATCH_PREFIX}{secrets.token_hex(4)}-{path.name}")


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which becomes `path` if the block ends well. A file that is there keeps its permissions."""
    scratch = scratch_name(path)
    try:
        yield scratch
        if path.is_file() and not path.is_symlink():
            with suppress(OSError):  # some network and USB disks have no permissions to set
                shutil.copymode(path, scratch)
        sync(scratch)
        scratch.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(scratch)):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            scratch.unlink()


def remove_leftovers(path: Path) -> None:
    """Those of writers of `path` that were killed."""
    for leftover in path.parent.glob(f"{SCRATCH_PREFIX}????????-{glob.escape(path.name)}"):
        with suppress(OSError):
            leftover.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())


def write_json(path: Path, value: Any) -> None:
    write_text(path, to_json(value))


def to_json(value: Any) -> str:
    return json.dumps(value, default=_plain_number)


def _plain_number(value: Any) -> Any:
    if getattr(value, "shape", None) == ():
        return value.item()
    raise TypeError(f"a {type(value).__name__} cannot be saved; use numeric arrays and JSON values")


def user_path(folder: Path, name: str | Path) -> Path:
    """From `folder`, or from home with ~. Unlike pathlib, this leaves a name such as ~survey.xlsx alone."""
    return folder / os.path.expanduser(name)
