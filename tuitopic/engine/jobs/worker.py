"""The worker process. Each line on its standard input is an order: to fit some runs, or to warm up."""

import faulthandler
import json
import os
import sys
from pathlib import Path

from threadpoolctl import threadpool_limits

from tuitopic.engine.errors import explain
from tuitopic.engine.jobs.liveness import CRASH_PREFIX, send_output_to
from tuitopic.engine.jobs.parallel import fit_in_lanes
from tuitopic.engine.machine import granted_cores, thread_variables
from tuitopic.engine.pipeline import fit_run, warm_up
from tuitopic.engine.project.settings import Settings
from tuitopic.engine.project.tables import ComputeKeys
from tuitopic.engine.store.catalog import store_folder
from tuitopic.engine.workspace import Workspace


def _fit(project_file: Path, folders: list[Path], compute: ComputeKeys, swept: bool, workspace: Workspace) -> None:
    cores = min(compute.threads or granted_cores(), granted_cores())
    if cores != os.cpu_count() or cores != workspace.threads:
        os.environ.update(thread_variables(cores))
        threadpool_limits(cores)
    workspace.threads = workspace.encoder_threads = cores
    if compute.scheduler:
        from tuitopic.engine.cluster.dispatch import fit_on_cluster

        fit_on_cluster(compute.scheduler, folders, workspace, compute.jobs)
    elif swept or compute.jobs:
        fit_in_lanes(project_file, folders, cores, compute.jobs or cores)
    else:
        for folder in filter(Path.exists, folders):
            send_output_to(folder)
            fit_run(folder, workspace)


def main(project_file: Path, worker: str, lock_descriptor: int) -> None:
    faulthandler.enable()
    os.set_inheritable(lock_descriptor, False)
    # A plugin that asks for input must meet the end of a file, not our queue.
    queue = os.fdopen(os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.chdir(project_file.parent)
    store = store_folder(project_file)
    workspace = Workspace(project_file)
    for line in queue:
        order = json.loads(line)
        if "warm_up" in order:
            warm_up(Settings(**order["warm_up"]), workspace)
        else:
            folders = [folder for name in order["fit"] if (folder := store / "runs" / name).exists()]
            _fit(project_file, folders, ComputeKeys(**order["compute"]), order["swept"], workspace)
    (store / "workers" / worker).unlink(missing_ok=True)
    sys.stdout.flush()
    # Unloading the numerical libraries can take longer than a warm fit.
    os._exit(0)


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
    except BaseException as error:
        print(f"{CRASH_PREFIX}{explain(error)}", flush=True)
        raise
