"""A run's manifest: its format, its status and the record of its fit."""

import json
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, field_validator

from tuitopic.api import InputError
from tuitopic.common.files import write_text
from tuitopic.core.records import FitRecord
from tuitopic.store import layout
from tuitopic.store.damage import reading
from tuitopic.store.migrations import current_manifest

FORMAT = 3

Status = Literal["running", "done", "failed", "stopped"]


class Manifest(FitRecord):
    format: int = FORMAT
    project: str
    """The name of the project file, as several may share a folder."""
    fit: str
    """When it was started, with the others of its fit. A sweep takes over the runs that it finds finished."""
    number: int = 0
    """Its place in that fit."""
    worker: str = Field(pattern=r"^[0-9a-f]+$")
    created: str
    draft: bool = False
    """Made by stepping through topic counts. The next step replaces it, unless it has notes or edits."""
    status: Status = "running"
    error: str | None = None
    input_error: bool = False
    asked: str = ""
    """The digest of the settings before the texts settled them. A sweep knows its runs by it."""
    fingerprint: str = ""
    """The hash of the files that the settings name, and of the plugins' versions."""
    stored: bool = False
    """The topics and scores are on disk, even if the metrics never finished."""
    files: dict[str, int] = {}
    """The size of each file that was stored then. They never change."""
    checksums: dict[str, str] = {}
    """Of those files, as XXH3 of 64 bits. A run of format 1 has none."""

    @field_validator("created")
    @classmethod
    def _a_time(cls, text: str) -> str:
        datetime.fromisoformat(text)
        return text


def timestamp() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="microseconds")


def require_known_format(content: dict[str, Any], folder: Path) -> None:
    if (version := content.get("format", 1)) > FORMAT:
        raise InputError(
            f"The run {folder} has format {version}, and this tuitopic reads up to {FORMAT}. "
            "Upgrade tuitopic to open it."
        )


def read_manifest(folder: Path) -> Manifest:
    with reading(folder / layout.MANIFEST) as path:
        require_known_format(content := json.loads(path.read_bytes()), folder)
        return Manifest.model_validate(current_manifest(content))


def save_manifest(folder: Path, manifest: Manifest) -> None:
    write_text(folder / layout.MANIFEST, manifest.model_dump_json(indent=1))
