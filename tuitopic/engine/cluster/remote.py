"""The worker's side. Each of Dask's threads hands its tasks to a lane of one core."""

import shutil
import signal
import socket
import threading
import traceback
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from distributed import get_worker

from tuitopic.api import Array, InputError
from tuitopic.engine.cluster.parcels import Call, unpack
from tuitopic.engine.context import RunContext
from tuitopic.engine.errors import Failure, explain
from tuitopic.engine.jobs.lane import Lane, LaneDied, Tell
from tuitopic.engine.options import build_options
from tuitopic.engine.project.settings import Settings
from tuitopic.engine.registry import Registered
from tuitopic.engine.store import files
from tuitopic.engine.store.events import Event, ProgressEvent
from tuitopic.engine.store.recorder import Unrecorded
from tuitopic.engine.workspace import Workspace

_lanes: dict[tuple[str, int], Lane] = {}
"""By fit and by thread."""
_workspace = cache(Workspace)


@dataclass
class Outcome:
    value: Any = None
    error: Exception | None = None
    details: str = ""
    events: list[Event] = field(default_factory=list)
    """All but progress. They are sent as they come too, but that way may be slower than this one."""
    resolved: dict[str, Any] = field(default_factory=dict)


def run_task(fit: str, packed: bytes, names: list[str], *arrays: Array) -> Outcome:
    worker = get_worker()
    root, task = _scratch(worker, fit), worker.state.tasks[worker.get_current_task()]
    root.mkdir(mode=0o700, exist_ok=True)
    for name, array in zip(names, arrays, strict=True):
        if not (root / f"{name}.npy").exists():
            files.save_array(root / f"{name}.npy", array)
    slot = fit, threading.get_ident()
    # A client that was killed could not clear up after itself.
    for other in [other for other in list(_lanes) if other[1] == slot[1] and other != slot]:
        _lanes.pop(other).close()
    if slot not in _lanes or not _lanes[slot].alive:
        _lanes[slot] = Lane(1, root)
    try:
        outcome: Outcome = _lanes[slot].call(
            _call,
            packed,
            root,
            listener=lambda message: worker.log_event(fit, [task.key, *message]),
            wanted=lambda: task.state != "cancelled",
        )
    except LaneDied as death:
        cause = signal.strsignal(-death.status) if death.status < 0 else f"exit status {death.status}"
        advice = "Check its memory limit and its log."
        return Outcome(
            error=Failure(f"The work ended on the cluster's machine {socket.gethostname()}: {cause}. {advice}")
        )
    return outcome


def clear_up(fit: str, dask_worker: Any) -> None:
    for slot in [slot for slot in list(_lanes) if slot[0] == fit]:
        _lanes.pop(slot).close()
    shutil.rmtree(_scratch(dask_worker, fit), ignore_errors=True)


def _scratch(worker: Any, fit: str) -> Path:
    return Path(worker.local_directory, fit)


def _call(tell: Tell, packed: bytes, root: Path) -> Outcome:
    outcome = Outcome()

    def listener(event: Event) -> None:
        if not isinstance(event, ProgressEvent):
            outcome.events.append(event)
        tell([len(outcome.events), event.model_dump_json()])

    try:
        call = unpack(packed, root)
        workspace = _workspace(call.parcel.unpack(root) / "project.toml", root / "cache")
        workspace.threads = workspace.encoder_threads = 1
        entry, recorder = _plugin(call, workspace), Unrecorded(Settings.model_construct(seed=call.seed), listener)
        options = build_options(entry.plugin.options, call.parcel.table, workspace.folder)
        outcome.resolved = recorder.manifest.resolved["plugin"] = {}
        context = RunContext(recorder, workspace, "plugin", entry.version)
        outcome.value = call.function(entry, options, context, *call.arguments)
    except Exception as error:
        outcome.error = (InputError if isinstance(error, InputError) else Failure)(explain(error))
        outcome.details = f"On {socket.gethostname()}:\n{traceback.format_exc()}"
    return outcome


def _plugin(call: Call, workspace: Workspace) -> Registered[Any]:
    parcel, registry = call.parcel, workspace.registry(call.parcel.local_plugins)
    name, package = parcel.table["name"], parcel.version[0]
    found = [entry for entry in registry.all(parcel.kind) if entry.plugin.name == name]
    if not any(entry.version == parcel.version for entry in found):
        raise InputError(
            f"A worker on {socket.gethostname()} {'has another version of' if found else 'lacks'} the "
            f'{parcel.kind.kind} "{name}". Install the same {package} on every worker of the cluster.'
            + "".join(f" {warning}" for warning in registry.warnings)
        )
    return registry.get(parcel.kind, name)
