"""The worker's side. Each of Dask's threads hands its tasks to a process of one core, so that a crash ends one run."""

import shutil
import signal
import socket
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import wait
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from distributed import get_worker

from tuitopic.api import Array, InputError
from tuitopic.common.errors import Failure, sendable
from tuitopic.core.context import StageContext
from tuitopic.core.events import Event, ProgressEvent
from tuitopic.core.fit_log import FitLog
from tuitopic.core.workspace import Workspace
from tuitopic.settings.registry import Registered
from tuitopic.store.arrays import save_array
from tuitopic.store.cache import DiskCache
from tuitopic.workers.cluster.packing import PackedPlugin, unpack
from tuitopic.workers.processes import Callback, ProcessDied, ProcessExecutor

_processes: dict[tuple[str, int], ProcessExecutor] = {}
"""By fit and by thread."""
_POLL_SECONDS = 1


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
            save_array(root / f"{name}.npy", array)
    slot = fit, threading.get_ident()
    # A client that was killed could not clear up after itself.
    for other in [other for other in list(_processes) if other[1] == slot[1] and other != slot]:
        _processes.pop(other).shutdown(cancel_futures=True)
    if slot not in _processes or not _processes[slot].is_alive:
        _processes[slot] = ProcessExecutor(threads=1)
    report = Callback(lambda message: worker.log_event(fit, [task.key, *message]))
    future = _processes[slot].submit(_call, packed, root, report)
    while not wait([future], _POLL_SECONDS).done:
        if task.state == "cancelled":
            _processes[slot].shutdown(cancel_futures=True)
    try:
        outcome: Outcome = future.result()
    except ProcessDied as death:
        cause = signal.strsignal(-death.status) if death.status < 0 else f"exit status {death.status}"
        advice = "Check its memory limit and its log."
        return Outcome(
            error=Failure(f"The worker process died on the cluster's machine {socket.gethostname()}: {cause}. {advice}")
        )
    return outcome


def clear_up(fit: str, dask_worker: Any) -> None:
    for slot in [slot for slot in list(_processes) if slot[0] == fit]:
        _processes.pop(slot).shutdown(cancel_futures=True)
    shutil.rmtree(_scratch(dask_worker, fit), ignore_errors=True)


def _scratch(worker: Any, fit: str) -> Path:
    return Path(worker.local_directory, fit)


@cache
def _workspace(folder: Path, cache_folder: Path) -> Workspace:
    workspace = Workspace(folder, DiskCache(cache_folder))
    workspace.threads = workspace.encoder_threads = 1
    return workspace


def _call(packed: bytes, root: Path, report: Callable[[Any], None]) -> Outcome:
    outcome = Outcome()

    def listener(event: Event) -> None:
        if not isinstance(event, ProgressEvent):
            outcome.events.append(event)
        report([len(outcome.events), event.model_dump_json()])

    try:
        call = unpack(packed, root)
        workspace = _workspace(call.plugin.unpack(root), root / "cache")
        plugin = _installed(call.plugin, workspace).configured(call.plugin.table, workspace.folder)
        log = FitLog(listener=listener)
        outcome.resolved = log.record.resolved["plugin"] = {}
        context = StageContext(log, workspace, call.seed, "plugin", plugin.version)
        outcome.value = call.function(plugin, context, *call.arguments)
    except Exception as error:
        outcome.error = sendable(error)
        outcome.details = f"On {socket.gethostname()}:\n{traceback.format_exc()}"
    return outcome


def _installed(packed: PackedPlugin, workspace: Workspace) -> Registered[Any]:
    registry = workspace.registry(packed.local_plugins)
    name, package = packed.table["name"], packed.version[0]
    found = [entry for entry in registry.all(packed.kind) if entry.plugin.name == name]
    if not any(entry.version == packed.version for entry in found):
        raise InputError(
            f"A worker on {socket.gethostname()} {'has another version of' if found else 'lacks'} the "
            f'{packed.kind.kind} "{name}". Install the same {package} on every worker of the cluster.'
            + "".join(f" {warning}" for warning in registry.warnings)
        )
    return registry.get(packed.kind, name)
