"""The workers of an interactive session. One is kept warm between fits."""

from pathlib import Path

from tuitopic.engine.jobs.launch import Worker
from tuitopic.engine.jobs.starting import plan_fit
from tuitopic.engine.project.loading import Project
from tuitopic.engine.project.settings import Settings
from tuitopic.engine.store.run import Run


class WorkerPool:
    def __init__(self, project_file: Path) -> None:
        self._project_file = project_file
        self._jobs: dict[Worker, list[Path]] = {}

    def submit(self, project: Project, draft: bool = False) -> list[Path]:
        plan, worker = plan_fit(project), self._free_worker()
        self._jobs[worker] = worker.submit(project, plan, draft)
        return self._jobs[worker]

    def warm_up(self, settings: Settings) -> None:
        """Have a worker load what such a run is made from, so that a refit need not wait for it."""
        self._free_worker().warm_up(settings)

    def close(self) -> None:
        """Workers finish what they were given, and leave."""
        for worker in self._jobs:
            worker.close()

    def _free_worker(self) -> Worker:
        self._jobs = {worker: runs for worker, runs in self._jobs.items() if worker.alive}
        free = [
            worker
            for worker, runs in self._jobs.items()
            if not worker.closed and not any(run.exists() and Run(run).status == "running" for run in runs)
        ]
        for spare in free[1:]:
            spare.close()
        if not free:
            free.append(Worker(self._project_file))
            free[0].give_way()
        self._jobs[free[0]] = []
        return free[0]
