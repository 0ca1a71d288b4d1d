"""An interactive sitting with one project: its runs, the one in view, and the fits that it starts."""

import time
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.engine.display import sweep_text
from tuitopic.engine.jobs.assistant import Assistant
from tuitopic.engine.jobs.stopping import stop
from tuitopic.engine.live.monitor import LiveRun
from tuitopic.engine.live.pool import WorkerPool
from tuitopic.engine.live.stepping import Stepper
from tuitopic.engine.project.loading import load_project
from tuitopic.engine.project.trust import trusted_settings
from tuitopic.engine.store.catalog import Catalog, delete_run, project_runs, store_folder
from tuitopic.engine.store.run import Run

_CATALOG_SECONDS = 0.5


class Session:
    def __init__(self, project_file: Path | None, run_folder: Path | None = None) -> None:
        """With no project file, the one run can be read and annotated, but not fitted again."""
        self.project_file = project_file and project_file.absolute()
        self._opened_as_project = run_folder is None
        self.assistant = Assistant(self.project_file)
        self.current = LiveRun(run_folder) if run_folder else None
        self.catalog = Catalog([], {})
        self.notices: list[str] = []
        """Warnings for the front end to show and clear."""
        self._pool = WorkerPool(self.project_file or Path())
        self._stepper = Stepper(self.project_file or Path(), self._pool)
        self._unreadable: set[Path] = set()
        self._next_look = 0.0
        self._store_stamp: object = None
        self._read_catalog()
        self._fill_view()

    @property
    def wanted_topics(self) -> int | None:
        return self._stepper.wanted

    @property
    def running(self) -> bool:
        return bool(self.catalog.running) or bool(self.current and self.current.running)

    def open(self, folder: Path) -> None:
        self.current = LiveRun(folder)
        self._stepper.abandon()

    def fit(self) -> None:
        project = load_project(self._require_project())
        self.notices += project.registry.warnings
        folders = self._pool.submit(project)
        self._read_catalog()
        running = {run.path for run in self.catalog.running}
        self.open(next((folder for folder in folders if folder.resolve() in running), folders[0]))
        if project.swept:
            self.notices.append(sweep_text(self.catalog.latest_fit) + " Compare (5) follows it.")

    def step(self, change: int) -> None:
        self._require_project()
        if self.current is None:
            raise InputError("There is no run to refit yet.")
        self._stepper.step(self.current, change)

    def warm_up(self) -> None:
        # Loading a project runs its local plugins, which merely opening one of its runs must not.
        if self.project_file and self._opened_as_project and self.current and self.current.run.status == "done":
            project = load_project(self.project_file)
            self._pool.warm_up(trusted_settings(self.current.run.manifest.settings, project))

    def cancel(self) -> None:
        self._stepper.abandon()
        self._read_catalog()
        stop(self.catalog.running)
        self._read_catalog()

    def delete(self, run: Run) -> None:
        if Run(run.path).status == "running":
            raise InputError("That run is still being fitted. Cancel the fit first.")
        delete_run(run.path)
        self._read_catalog()

    def close(self) -> None:
        self._stepper.abandon()
        self.assistant.close()
        self._pool.close()

    def update(self) -> bool:
        """Catch up with the disk, and say whether anything changed."""
        before, changed = (self.current, self.wanted_topics), False
        if self.current and not self.current.run.path.exists():
            self.current = None
            self._stepper.abandon()
            self._read_catalog()
        if self.current and self.current.edited_since():
            self.current = LiveRun(self.current.run.path)
        if self.current:
            was_running = self.current.running
            changed = self.current.update()
            if was_running and not self.current.running:
                self._next_look, self._store_stamp = 0.0, None
            self.current = self._stepper.advance(self.current, self.catalog.runs)
        if self.wanted_topics is None and (began := time.monotonic()) > self._next_look:
            if self.catalog.running or self._stamp() != self._store_stamp:
                changed |= self._read_catalog()
            # A large sweep is looked at less often, so that keys stay quick.
            self._next_look = time.monotonic() + max(_CATALOG_SECONDS, 10 * (time.monotonic() - began))
        self._fill_view()
        return changed or before != (self.current, self.wanted_topics)

    def _require_project(self) -> Path:
        if self.project_file is None:
            raise InputError("This run was opened apart from its project. Open the project file to fit.")
        return self.project_file

    def _fill_view(self) -> None:
        """With nothing in view, show a running fit, or else the latest."""
        if self.current:
            return
        latest = [*self.catalog.latest_fit, *reversed(self.catalog.runs)]
        # The user knows of a fit that they stopped, and is better served by one with results.
        latest.sort(key=lambda run: run.status == "stopped" and not run.manifest.stored)
        for run in [*self.catalog.running, *latest]:
            if run.path not in self._unreadable:
                try:
                    return self.open(run.path)
                except InputError as error:
                    self._unreadable.add(run.path)
                    self.notices.append(str(error))

    def _stamp(self) -> object:
        runs = self.project_file and store_folder(self.project_file) / "runs"
        return runs and runs.exists() and runs.stat().st_mtime_ns

    def _read_catalog(self) -> bool:
        earlier, self._store_stamp = self.catalog, self._stamp()
        if self.project_file:
            self.catalog = project_runs(self.project_file)
        else:
            alone = self.current and self.current.run.path.exists() and Run(self.current.run.path)
            self.catalog = Catalog([alone] if alone else [], {})
        self.notices += [problem for id, problem in self.catalog.problems.items() if id not in earlier.problems]
        return [run.manifest for run in earlier.runs] != [run.manifest for run in self.catalog.runs]
