"""The user's work on a run: small files beside its fit. Each is replaced whole, under the run's lock."""

import json
import shutil
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from tuitopic.api import State
from tuitopic.common.files import scratch_name, write_text
from tuitopic.core.records import EditedMetrics, Extras
from tuitopic.store import layout, migrations
from tuitopic.store.arrays import load_state, save_state
from tuitopic.store.damage import reading
from tuitopic.store.manifest import FORMAT, Manifest, require_known_format
from tuitopic.topics.edit import Log
from tuitopic.topics.edits import edit_fields, parse_edit


def _content(path: Path) -> dict[str, Any] | None:
    """It has a format of its own, as a later release may write it into an earlier run."""
    with reading(path, dispensable=True):
        if not path.exists():
            return None
        require_known_format(content := json.loads(path.read_bytes()), path.parent)
        return {key: value for key, value in content.items() if key != "format"}


def _earlier_files(folder: Path, manifest: Manifest) -> dict[str, Any]:
    names = layout.EARLIER_WORK if manifest.format < 3 else ()
    return {name: content for name in names if (content := _content(folder / name)) is not None}


def read_log(folder: Path, manifest: Manifest) -> Log:
    content = _content(folder / layout.EDIT_LOG)
    with reading(folder / (layout.EARLIER_WORK[0] if content is None else layout.EDIT_LOG), dispensable=True):
        if content is None:
            content = migrations.log_of(_earlier_files(folder, manifest), manifest.created)
        log = Log(list(map(parse_edit, content.pop("edits", []))), **content)
    for arrays in (edit.arrays for edit in log.edits if edit.arrays):
        arrays.load = _once_read(folder / layout.EDIT_ARRAYS / arrays.key)
    return log


def _once_read(folder: Path) -> Callable[[], State]:
    """They stay open, as later learning may delete their files."""
    read = cache(partial(_read_arrays, folder))
    return lambda: dict(read())


def has_arrays(folder: Path, log: Log) -> bool:
    """False once another process has learned anew in this run."""
    return all((folder / layout.EDIT_ARRAYS / edit.arrays.key).exists() for edit in log.edits if edit.arrays)


def _read_arrays(folder: Path) -> State:
    with reading(folder.parent):
        return load_state(folder)


def write_log(folder: Path, log: Log) -> None:
    """An edit's arrays are whole on disk before the log names them, and go once it no longer does."""
    arrays = {edit.arrays.key: edit.arrays for edit in log.edits if edit.arrays}
    for key in arrays:
        if not (place := folder / layout.EDIT_ARRAYS / key).exists():
            place.parent.mkdir(exist_ok=True)
            save_state(scratch := scratch_name(place), arrays[key].load())
            scratch.rename(place)
    content = {"format": FORMAT, **vars(log), "edits": list(map(edit_fields, log.edits))}
    write_text(folder / layout.EDIT_LOG, json.dumps(content, ensure_ascii=False))
    if not (folder / layout.EDIT_ARRAYS).is_symlink():  # in someone else's run, it could lead anywhere
        for place in [place for place in folder.glob(f"{layout.EDIT_ARRAYS}/*") if place.name not in arrays]:
            shutil.rmtree(place.rename(scratch_name(place)), ignore_errors=True)


def read_extras(folder: Path, manifest: Manifest) -> Extras:
    with reading(folder / layout.EXTRAS, dispensable=True) as path:
        if (content := _content(path)) is None:
            content = migrations.extras_of(_earlier_files(folder, manifest), manifest.created)
        return Extras.model_validate(content)


def write_extras(folder: Path, extras: Extras) -> None:
    write_text(folder / layout.EXTRAS, json.dumps({"format": FORMAT, **extras.model_dump(mode="json")}))


def read_edited_metrics(folder: Path, manifest: Manifest) -> EditedMetrics | None:
    """They can be scored again, so a damaged file counts as none."""
    try:
        metrics = EditedMetrics.model_validate_json((folder / layout.EDITED_METRICS).read_bytes())
    except (OSError, ValueError):
        return None
    metrics.edits = migrations.current_version(metrics.edits, _earlier_files(folder, manifest), manifest.created)
    return metrics


def write_edited_metrics(folder: Path, metrics: EditedMetrics) -> None:
    write_text(folder / layout.EDITED_METRICS, metrics.model_dump_json())


def work_stamp(folder: Path) -> list[tuple[int, int]]:
    """It changes whenever one of these files is written, which tells a reader to look again, and nothing more."""
    stamps = []
    for name in (layout.EDIT_LOG, layout.EXTRAS, layout.EDITED_METRICS):
        try:
            status = (folder / name).stat()
            stamps.append((status.st_mtime_ns, status.st_ino))  # each write makes a new file
        except (FileNotFoundError, NotADirectoryError):
            stamps.append((0, 0))
    return stamps
