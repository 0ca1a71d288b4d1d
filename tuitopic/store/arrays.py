"""Arrays and plugins' states on disk, without pickle. numpy is imported late, as opening a run does not need it."""

import json
from pathlib import Path
from types import SimpleNamespace

from tuitopic.api import Array, State
from tuitopic.common.files import replacing, write_json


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
