"""A topic modelling workbench for the terminal."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from os import PathLike

    from tuitopic.estimator import TopicModel
    from tuitopic.folder_run import FolderRun

__all__ = ["TopicModel", "fit", "load"]


def fit(project_path: str | PathLike[str]) -> list[FolderRun]:
    """Fit every model of a project file and return the runs, failed ones included.

    A mistake in the file raises `tuitopic.api.InputError` before any work starts.
    """
    from pathlib import Path

    from tuitopic.project import Project

    return Project(Path(project_path)).fit()


def load(run_path: str | PathLike[str]) -> FolderRun:
    """Open a run folder, or the latest run of a project file. It needs neither its corpus nor its plugins."""
    from pathlib import Path

    from tuitopic.project import open_run

    return open_run(Path(run_path))


def __getattr__(name: str) -> Any:
    # It imports scikit-learn, which the commands and the plugins must not wait for.
    if name == "TopicModel":
        from tuitopic.estimator import TopicModel

        return TopicModel
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
