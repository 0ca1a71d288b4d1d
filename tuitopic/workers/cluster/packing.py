"""A call of a plugin, packed for a machine that has none of the project's files."""

import io
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tuitopic.api import Array
from tuitopic.api.plugins import Plugin
from tuitopic.common.files import replacing, user_path
from tuitopic.core.hashing import hash_values, remember_hash
from tuitopic.settings.registry import ConfiguredPlugin

_LARGE_BYTES = 100_000


@dataclass(frozen=True)
class PackedPlugin:
    """A plugin, with its options and the files that it needs."""

    kind: type[Plugin]
    table: dict[str, Any]
    """With its paths pointing into `files`."""
    version: list[str]
    local_plugins: list[str]
    files: dict[str, Array]
    key: str

    @classmethod
    def of(cls, entry: ConfiguredPlugin[Any], local_plugins: Sequence[str], folder: Path) -> "PackedPlugin":
        table, named = entry.table, {key: value for key, value in entry.options if isinstance(value, Path)}
        # An encoder's model may be a name on a hub, or a folder.
        if isinstance(model := table.get("model"), str) and model and (user_path(folder, model)).is_dir():
            named["model"] = user_path(folder, model)
        places = {key: f"{key}/{path.name}" for key, path in named.items()}
        code = {f"plugin-{n}/{Path(name).name}": user_path(folder, name) for n, name in enumerate(local_plugins)}
        contents = {}
        for place, path in ({places[key]: path for key, path in named.items()} | code).items():
            for file in sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]:
                content = contents[str(place / file.relative_to(path))] = np.fromfile(file, dtype=np.uint8)
                remember_hash(content, hash_values(content))
        return cls(type(entry.plugin), {**table, **places}, entry.version, list(code), contents, hash_values(contents))

    def unpack(self, root: Path) -> Path:
        """The folder that stands in for the project's."""
        folder = root / self.key
        folder.mkdir(exist_ok=True)
        for name, content in self.files.items():
            if not (path := folder / name).exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as scratch:
                    content.tofile(scratch)
        return folder


@dataclass(frozen=True)
class Call:
    plugin: PackedPlugin
    seed: int
    function: Callable[..., Any]
    """Takes the plugin, a context and the arguments."""
    arguments: Sequence[Any]


def pack(call: Call) -> tuple[bytes, dict[str, Array]]:
    """The call, and by their hashes its large arrays, which many calls share."""
    arrays: dict[str, Array] = {}

    class Packer(pickle.Pickler):
        def persistent_id(self, value: Any) -> str | None:
            if not (isinstance(value, np.ndarray) and value.nbytes >= _LARGE_BYTES and not value.dtype.hasobject):
                return None
            arrays[key := hash_values(value)] = value
            return key

    Packer(stream := io.BytesIO()).dump(call)
    return stream.getvalue(), arrays


def unpack(packed: bytes, array_folder: Path) -> Call:
    class Unpacker(pickle.Unpickler):
        def persistent_load(self, key: str) -> Array:
            return np.asarray(np.load(array_folder / f"{key}.npy", mmap_mode="c"))

    call: Call = Unpacker(io.BytesIO(packed)).load()
    return call
