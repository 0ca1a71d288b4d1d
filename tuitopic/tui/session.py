"""The state behind the workbench: its runs, the one in view, and the fits that it starts."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from tuitopic.api import InputError
from tuitopic.folder_run import FolderRun
from tuitopic.operations.live import LiveRun
from tuitopic.project import Project
from tuitopic.settings.keys import MAIN_MODEL
from tuitopic.settings.schema import as_table
from tuitopic.store import layout
from tuitopic.store.catalog import Catalog, project_runs
from tuitopic.store.projects import naming_settings
from tuitopic.store.run import StoredRun
from tuitopic.tui.drafts import Drafts
from tuitopic.views.progress import Messages
from tuitopic.views.status import sweep_text
from tuitopic.workers.helper import Helper
from tuitopic.workers.worker import WarmWorkers

P = ParamSpec("P")
T = TypeVar("T")

_CATALOG_SECONDS = 0.5


def _with_messages(
    run: FolderRun, method: Callable[..., T], /, *arguments: object, **keywords: object
) -> tuple[T, Messages]:
    """In a helper process."""
    run.reporting = messages = Messages()
    return method(run, *arguments, **keywords), messages


class Session:
    def __init__(self, project_file: Path | None, run_folder: Path | None = None) -> None:
        """With no project file, the one run can be read and annotated, but not fitted again."""
        self.project_file = project_file and project_file.absolute()
        self._opened_as_project = run_folder is None
        self.helper = Helper()
        self._slow_helper = Helper()
        self.current = LiveRun(run_folder) if run_folder else None
        self.catalog = Catalog([], {})
        self.notices: list[str] = []
        """Warnings for the front end to show and clear."""
        self._workers = WarmWorkers(self.project_file or Path())
        self._drafts = Drafts(self.project_file or Path(), self._workers)
        self._unreadable: set[Path] = set()
        self._next_look = 0.0
        self._store_stamp: object = None
        self._reported: tuple[LiveRun | None, int | None] = None, None
        """The run in view and the wanted topics, as they were after the last `update`."""
        self._read_catalog()
        self._fill_view()

    @property
    def wanted_topics(self) -> int | None:
        return self._drafts.wanted

    @property
    def running(self) -> bool:
        return bool(self.catalog.running) or bool(self.current and self.current.running)

    def open(self, folder: Path) -> None:
        self.current = LiveRun(folder)
        self._drafts.abandon()

    def run_of(self, live: LiveRun) -> FolderRun:
        """For its quick operations."""
        return FolderRun(live.run.path, self.project_file, Messages())

    def ask(
        self,
        live: LiveRun,
        method: Callable[Concatenate[FolderRun, P], T],
        *arguments: P.args,
        **keywords: P.kwargs,
    ) -> tuple[T, Messages]:
        """One of its slow operations, in another process. It blocks, so call it from a thread."""
        return self.helper.call(_with_messages, self.run_of(live), method, *arguments, **keywords)

    def ask_slowly(self, live: LiveRun, method: Callable[[FolderRun], T]) -> tuple[T, Messages]:
        """The same in a process of its own, so that it holds up no search or split."""
        return self._slow_helper.call(_with_messages, self.run_of(live), method)

    def fit(self) -> None:
        plan = (project := Project(self._require_project())).plan()
        self.notices += plan.registry.warnings
        folders = project.start(plan, worker=self._workers.free_worker())
        self._read_catalog()
        running = {run.path for run in self.catalog.running}
        self.open(next((folder for folder in folders if folder.resolve() in running), folders[0]))
        if plan.swept:
            self.notices.append(sweep_text(self.catalog.latest_fit) + " Press 5 to follow it in Compare.")

    def refine(self) -> None:
        """Fit the run in view again with every document encoded in full, and with as many topics."""
        project, live = Project(self._require_project()), self.current
        if not (live and live.topic_set and live.run.manifest.encoded_sample):
            raise InputError("Every document of this run is already encoded in full, so there is nothing to refine.")
        topics = live.run.results.fitted.topic_set
        count = None if topics.has_codes else len(topics.topics)
        folder = project.refit(live.run, self._workers.free_worker(), count, exact=True)
        self._read_catalog()
        self.open(folder)

    def step(self, change: int) -> None:
        self._require_project()
        if self.current is None:
            raise InputError("There is no run to refit yet.")
        if self.current.topic_set and self.current.topic_set.has_codes:
            raise InputError("These topics come from a codebook. Add or remove codes in its file, and press f.")
        self._drafts.step(self.current, change)

    def warm_up(self) -> None:
        # Loading a project runs its local plugins, which merely opening one of its runs must not.
        if self.project_file and self._opened_as_project and self.current and self.current.run.status == "done":
            Project(self.project_file).warm_up(self.current.run, self._workers.free_worker())

    def naming_address(self) -> str:
        """The server that the project's namer would send texts to, if any."""
        naming = naming_settings(self.project_file)
        return str(as_table(naming).get("url", ""))

    def cancel(self) -> None:
        self._drafts.abandon()
        self._read_catalog()
        self._workers.stop(self.catalog.running)
        self._read_catalog()

    def delete(self, run: StoredRun) -> None:
        Project(self.project_file or Path(run.manifest.project)).delete(run)
        self._read_catalog()

    def close(self) -> None:
        self._drafts.abandon()
        self.helper.close()
        self._slow_helper.close()
        self._workers.close()

    def update(self) -> bool:
        """Catch up with the disk, and say whether anything has changed since the last call."""
        changed = False
        self.notices += self._workers.finish_stopping()
        if self.current and not self.current.run.path.exists():
            self.current = None
            self._drafts.abandon()
            self._read_catalog()
        if self.current:
            was_running = self.current.running
            changed = self.current.update()
            if self.current.is_outdated:
                self.current = LiveRun(self.current.run.path)
            if was_running and not self.current.running:
                self._next_look, self._store_stamp = 0.0, None
            self.current = self._drafts.advance(self.current, self.catalog.runs)
        if self.wanted_topics is None and (began := time.monotonic()) > self._next_look:
            if self.catalog.running or self._stamp() != self._store_stamp:
                changed |= self._read_catalog()
            # A large sweep is looked at less often, so that keys stay quick.
            self._next_look = time.monotonic() + max(_CATALOG_SECONDS, 10 * (time.monotonic() - began))
        self._fill_view()
        before, self._reported = self._reported, (self.current, self.wanted_topics)
        return changed or bool(self.notices) or before != self._reported

    def _require_project(self) -> Path:
        if self.project_file is None:
            raise InputError("This run was opened without its project. Open the project file to fit.")
        return self.project_file

    def _fill_view(self) -> None:
        """With nothing in view, show a running fit, or else the latest."""
        if self.current:
            return
        # Of the latest fit, the main model comes first, and then the last run that has results.
        latest = sorted(
            self.catalog.latest_fit,
            key=lambda run: (run.manifest.settings.model.id != MAIN_MODEL, not run.has_results, -run.manifest.number),
        )
        latest += reversed(self.catalog.runs)
        # The user knows of a fit that they stopped, and is better served by one with results.
        latest.sort(key=lambda run: run.status == "stopped" and not run.has_results)
        for run in [*self.catalog.running, *latest]:
            if run.path not in self._unreadable:
                try:
                    return self.open(run.path)
                except InputError as error:
                    self._unreadable.add(run.path)
                    self.notices.append(str(error))

    def _stamp(self) -> object:
        runs = self.project_file and layout.runs_folder(self.project_file)
        return runs and runs.exists() and runs.stat().st_mtime_ns

    def _read_catalog(self) -> bool:
        earlier, self._store_stamp = self.catalog, self._stamp()
        if self.project_file:
            self.catalog = project_runs(self.project_file)
        else:
            alone = self.current and self.current.run.path.exists() and StoredRun(self.current.run.path)
            self.catalog = Catalog([alone] if alone else [], {})
        self.notices += [problem for id, problem in self.catalog.problems.items() if id not in earlier.problems]
        return [run.manifest for run in earlier.runs] != [run.manifest for run in self.catalog.runs]
