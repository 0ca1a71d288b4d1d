"""Writes that leave either the old file or the whole new one, and state saved without pickle."""

import fcntl
import glob
import json
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from tuitopic.api import Array, State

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
    write_text(path, json.dumps(value, default=_plain_number))


def _plain_number(value: Any) -> Any:
    if getattr(value, "shape", None) == ():
        return value.item()
    raise TypeError(f"a {type(value).__name__} cannot be saved; use numeric arrays and JSON values")


@contextmanager
def locked(folder: Path, name: str = "") -> Iterator[None]:
    """Exclude other processes from the block. The system frees the lock if its holder dies."""
    # In someone else's run, a link of this name could make a file elsewhere.
    with open(os.open(folder / f".lock{name}", os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666), "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def save_array(path: Path, array: Array) -> None:
    import numpy as np

    with replacing(path) as scratch, scratch.open("wb") as file:
        # Given a real file, numpy writes by itself, and does not say when the disk is full.
        np.save(SimpleNamespace(write=file.write), array, allow_pickle=False)


def load_array(path: Path) -> Array:
    import numpy as np

    return np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))


def save_state(folder: Path, state: State) -> None:
    import numpy as np

    folder.mkdir(exist_ok=True)
    values = {}
    for name, value in state.items():
        if not isinstance(value, np.ndarray):
            values[name] = value
        elif name.isidentifier():
            save_array(folder / f"{name}.npy", value)
        else:
            raise ValueError(f"an array's name must be an identifier, and {name!r} is not")
    write_json(folder / "state.json", values)


def load_state(folder: Path) -> State:
    arrays = {path.stem: load_array(path) for path in sorted(folder.glob("[!.]*.npy"))}
    return {**json.loads((folder / "state.json").read_bytes()), **arrays}
