"""A manifest may come from anyone, so it alone may not name code, a model's folder or an endpoint."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tuitopic.api import EncoderPlugin, InputError
from tuitopic.engine.options import check_table
from tuitopic.engine.project.loading import Project
from tuitopic.engine.project.settings import Settings
from tuitopic.engine.project.tables import EncoderKeys
from tuitopic.engine.registry import Registry
from tuitopic.engine.store.catalog import owning_project
from tuitopic.engine.store.run import Run


def trusted_project(run: Run) -> Path | None:
    """The project file beside a run, if the user named it, owns it or works in its folder."""
    if run.project_file:
        return run.project_file
    project_file = owning_project(run)
    mine = project_file and (project_file.stat().st_uid == os.getuid() or project_file.parent.samefile("."))
    return project_file if mine else None


def _completed(table: Mapping[str, Any] | None, registry: Registry) -> Mapping[str, Any] | None:
    """With the defaults of options that the encoder has gained since the run was stored."""
    try:
        return table and check_table(table, EncoderKeys, registry.get(EncoderPlugin, table["name"]).plugin.options)
    except InputError:
        return table


def is_default_encoder(table: Mapping[str, Any] | None, registry: Registry) -> bool:
    table = _completed(table, registry)
    plugins = [registry.get(EncoderPlugin, name).plugin for name in registry.defaults(EncoderPlugin)]
    return table is None or any(
        table == check_table({"name": plugin.name, **options}, EncoderKeys, plugin.options)
        for plugin in plugins
        for options in ({}, plugin.multilingual)
    )


def trusted_settings(settings: Settings, project: Project) -> Settings:
    """A run's settings with the project's local plugins, if its encoder is the project's or the default."""
    named = any(run.encoder == _completed(settings.encoder, project.registry) for run in project.runs)
    if not (named or is_default_encoder(settings.encoder, project.registry)):
        raise InputError(
            f"This run's encoder is not the one in {project.path.name}. "
            "Choose it there again, or fit the project as it is."
        )
    return settings.model_copy(update={"plugins": project.runs[0].plugins})
