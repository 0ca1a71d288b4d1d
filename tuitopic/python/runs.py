"""Stored runs as Python programs see them. docs/reference/python.md names the public attributes."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tuitopic.api import Array, InputError
from tuitopic.core.results import Topic
from tuitopic.execution.latest_run import only_latest_run, passed_over_warning
from tuitopic.python.warning import warn
from tuitopic.store.asked import read_asked
from tuitopic.store.catalog import find_runs
from tuitopic.store.run import StoredRun

if TYPE_CHECKING:
    from os import PathLike

    from pandas import DataFrame


class Run(StoredRun):
    """Its results have the run's names and edits applied."""

    @property
    def model(self) -> str:
        return self.manifest.settings.model.name

    @property
    def settings(self) -> dict[str, Any]:
        return self.manifest.resolved_settings()

    @property
    def metrics(self) -> dict[str, float | None]:
        return self.results.metric_values

    @property
    def warnings(self) -> list[str]:
        return list(self.manifest.warnings)

    @property
    def remarks(self) -> list[str]:
        """What the fit decided or did, such as why it chose its number of topics."""
        return list(self.manifest.remarks)

    @property
    def topics(self) -> list[Topic]:
        return self.results.topics if self.has_results else []

    @property
    def terms(self) -> list[str]:
        return self.results.fitted.terms

    @property
    def theta(self) -> Array:
        """Rows × topics, NaN for a skipped row and for a topic that was merged into another."""
        return self.results.theta

    @property
    def phi(self) -> Array:
        """Topics × terms."""
        return self.results.phi

    @property
    def assignments(self) -> Array:
        """Each row's topic, -1 for an outlier, a skipped row or one of a hidden topic."""
        return self.results.assignments

    def table(self, name: str) -> DataFrame:
        """Any table of `tuitopic export --table`, such as "topics" or "documents"."""
        from tuitopic.analysis.data_frames import data_frame

        return data_frame(self.results, name, partial(read_asked, self.path))

    def effects(self, by: str | None = None, **keys: Any) -> DataFrame:
        """As `tuitopic effects`. The keys are `outcome`, `controls`, `cluster`, `weight`, `order` and `groups`.

        The frame's `attrs` have `findings`, `notes`, `documents` and `left_out`.
        """
        from tuitopic.analysis.data_frames import effects_frame

        return effects_frame(self.results, by, **keys)

    def validate(self, *sheets: str | PathLike[str]) -> dict[str, Any]:
        """Agreement with one or two coded sheets, as `tuitopic validate --json` prints it. It is kept with the run."""
        from tuitopic.execution.validation import validate

        return validate(self, list(map(Path, sheets))).model_dump(exclude={"edits", "rows"})


def fit_project_file(path: str | PathLike[str]) -> list[Run]:
    from tuitopic.execution.fits import attended_fit
    from tuitopic.store.projects import load_project

    with attended_fit(load_project(Path(path))) as folders:
        pass
    return [Run(folder) for folder in folders]


def open_run(path: str | PathLike[str]) -> Run:
    if not Path(path).exists():
        raise InputError(f"{path} does not exist. Name a run's folder or a project file.")
    if not Path(path).is_file():
        return Run(Path(path))
    catalog = find_runs(Path(path))
    run = only_latest_run(catalog, Path(path))
    if warning := passed_over_warning(run, catalog, Path(path)):
        warn(warning)
    return Run(run.path, Path(path))
