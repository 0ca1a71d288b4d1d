"""A project's waves. They lie apart from its runs, so that deleting a run never costs rows."""

from __future__ import annotations

import json
import secrets
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tuitopic.common.files import scratch_name, write_json
from tuitopic.store import layout, migrations
from tuitopic.store.catalog import folder_runs, former_names
from tuitopic.store.damage import reading
from tuitopic.store.locks import locked
from tuitopic.store.manifest import timestamp

if TYPE_CHECKING:
    from tuitopic.corpus.wave_rows import WaveRows


@dataclass(frozen=True)
class StoredWave:
    folder: Path
    """It never changes, so its name stands for its content."""
    project: str
    added: str
    fields: dict[str, Any]

    @property
    def source(self) -> str:
        return str(self.fields["source"])

    def load(self) -> WaveRows:
        from tuitopic.corpus.wave_rows import WaveRows
        from tuitopic.store.rows import Rows

        return WaveRows(rows=Rows(self.folder), **self.fields)

    def delete(self) -> None:
        shutil.rmtree(self.folder.rename(scratch_name(self.folder)))


def project_waves(project_file: Path) -> list[StoredWave]:
    """Oldest first."""
    waves = []
    for folder in _waves_folder(project_file).glob("[!.]*"):
        with reading(folder / layout.WAVE) as path:
            waves.append(StoredWave(folder, **json.loads(path.read_bytes())))
    names = {project_file.name}
    if any(wave.project not in names for wave in waves):
        names |= former_names(project_file, folder_runs(project_file).runs)
    return sorted((wave for wave in waves if wave.project in names), key=lambda wave: wave.added)


def add_wave(project_file: Path, wave: WaveRows) -> None:
    _write(_waves_folder(project_file), wave, project_file.name, timestamp())


def _write(waves_folder: Path, wave: WaveRows, project: str, added: str) -> None:
    from tuitopic.store.rows import write_rows

    (scratch := scratch_name(folder := waves_folder / secrets.token_hex(8))).mkdir()
    write_rows(scratch, wave.rows)
    fields = {name: value for name, value in vars(wave).items() if name != "rows"}
    write_json(scratch / layout.WAVE, {"project": project, "added": added, "fields": fields})
    scratch.rename(folder)


def _waves_folder(project_file: Path) -> Path:
    """It is made on first use, with the waves that an earlier release left in its runs."""
    folder = layout.waves_folder(project_file)
    if not folder.exists() and folder.parent.exists():
        with locked(folder.parent):
            if not folder.exists():
                (scratch := scratch_name(folder)).mkdir()
                for run, wave in migrations.earlier_waves(folder_runs(project_file).runs):
                    _write(scratch, wave, run.manifest.project, run.manifest.created)
                scratch.rename(folder)
    return folder
