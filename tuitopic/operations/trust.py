"""A manifest may come from anyone, so it alone may not name code, a model's folder or an endpoint."""

import contextlib
import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

from tuitopic.api import EncoderPlugin, InputError
from tuitopic.common.files import user_path, write_json
from tuitopic.settings.keys import AUTO, EncoderKeys
from tuitopic.settings.options import check_table
from tuitopic.settings.project import Plan, encoder_for
from tuitopic.settings.registry import Registry
from tuitopic.settings.schema import EncoderSettings, PluginSettings, Settings, as_table
from tuitopic.store.manifest import Manifest
from tuitopic.store.projects import load_project, project_registry
from tuitopic.store.run import StoredRun

_HOW_TO_TRUST = "In Python, if you trust the run, load it with TopicModel.load(folder, trust=True)."
# Which secret a server gets is for the project to say. Older runs hold "OPENAI_API_KEY" here though nobody chose it.
_KEY = "key_variable"


def trusted_project(run: StoredRun) -> Path | None:
    """The project file beside a run, if the user named it, owns it or works in its folder."""
    if run.project_file:
        return run.project_file
    project_file = run.owning_project
    mine = project_file and (project_file.stat().st_uid == os.getuid() or project_file.parent.samefile("."))
    return project_file if mine else None


def _completed(encoder: EncoderSettings | None, registry: Registry) -> dict[str, Any] | None:
    """With the defaults of options that it has gained since the run was stored, and with no budget or key."""
    if encoder is None:
        return None
    table = {key: value for key, value in as_table(encoder).items() if key not in ("token_budget", _KEY)}
    try:
        return check_table(table, EncoderKeys, registry.get(EncoderPlugin, encoder.name).plugin.options)
    except InputError:
        return table


def _encoders(settings: Settings, registry: Registry) -> list[dict[str, Any] | None]:
    """What its encoder may come to. There are two, as long as the texts have not told their language."""
    if settings.encoder is None or settings.corpus.language != AUTO:
        return [_completed(settings.encoder, registry)]
    return [_completed(encoder_for(settings.encoder, english, registry), registry) for english in (True, False)]


def _is_default_encoder(settings: Settings, registry: Registry) -> bool:
    plugins = [registry.get(EncoderPlugin, name).plugin for name in registry.defaults(EncoderPlugin)]
    defaults = [
        check_table({"name": plugin.name, **options}, EncoderKeys, plugin.options)
        for plugin in plugins
        for options in ({}, plugin.multilingual)
    ]
    return all(table is None or table in defaults for table in _encoders(settings, registry))


def trusted_settings(settings: Settings, project: Plan) -> Settings:
    """A run's settings with the project's local plugins, if its encoder is the project's or the default."""
    own, registry = _encoders(settings, project.registry), project.registry
    named = [run.encoder for run in project.runs if all(table in _encoders(run, registry) for table in own)]
    if not (named or _is_default_encoder(settings, registry)):
        raise InputError(
            f"This run's encoder is not the one in {project.path.name}. Set [encoder] in that file back to this run's "
            "encoder, or fit a new run with the project's."
        )
    naming = settings.naming if settings.naming in [run.naming for run in project.runs] else _harmless(settings.naming)
    encoder = settings.encoder
    if encoder and named and hasattr(named[0], _KEY):
        encoder = encoder.model_copy(update={_KEY: getattr(named[0], _KEY)})
    return settings.model_copy(update={"plugins": project.runs[0].plugins, "naming": naming, "encoder": encoder})


def _harmless(naming: PluginSettings | None) -> PluginSettings | None:
    """A namer's options may name a server, so one that has any is not taken from a run."""
    return None if naming is None or naming.model_extra else naming


@dataclass(frozen=True)
class Trust:
    """Who vouches for the plugin files and the encoder that a fit names."""

    project_file: Path | None = None
    """A project, for those that it names too."""
    folder: Path | None = None
    """The user, for all of them. Their paths start at this folder."""

    @classmethod
    def of(cls, run: StoredRun) -> "Trust":
        with contextlib.suppress(OSError, ValueError):
            return cls(**{name: Path(path) for name, path in json.loads(_marker(run.manifest).read_bytes()).items()})
        return cls(trusted_project(run))

    @property
    def paths_start(self) -> Path:
        return self.folder or (self.project_file.parent if self.project_file else Path.cwd())

    def registry(self, settings: Settings) -> Registry:
        if self.project_file:
            return project_registry(self.project_file)
        paths = [user_path(self.folder, name) for name in settings.plugins] if self.folder else []
        if missing := [path for path in paths if not path.is_file()]:
            raise InputError(f"This model needs the plugin file {missing[0]}, which is missing. Restore that file.")
        registry = Registry(paths)
        if settings.plugins and not self.folder:
            registry.warnings.append(
                "This run names plugin files, but they were not loaded, because loading runs their code. "
                f"{_HOW_TO_TRUST}"
            )
        return registry

    def allowed(self, settings: Settings) -> Settings:
        """For fitting again: with only the plugin files and the encoder that are vouched for."""
        if self.project_file:
            try:
                settings = trusted_settings(settings, load_project(self.project_file))
            except InputError:  # the project names another encoder by now, or does not load
                return Trust().allowed(settings)
        elif not self.folder:
            encoder = settings.encoder if _is_default_encoder(settings, Registry()) else None
            return settings.model_copy(update={"plugins": [], "encoder": encoder, "naming": _harmless(settings.naming)})
        paths = [str(user_path(self.paths_start, name)) for name in settings.plugins]
        return settings.model_copy(update={"plugins": paths})

    def with_own_key(self, settings: Settings) -> Settings:
        """For scoring: the encoder gets the key that the project names now, whichever the run names."""
        if self.project_file and hasattr(settings.encoder, _KEY):
            with contextlib.suppress(InputError):  # `require_encoder` refuses such an encoder
                encoder = trusted_settings(settings, load_project(self.project_file)).encoder
                return settings.model_copy(update={"encoder": encoder})
        return settings

    def require_encoder(self, settings: Settings, registry: Registry) -> None:
        if self.folder or _is_default_encoder(settings, registry):
            return
        if self.project_file is None:
            raise InputError(
                "This run's encoder is not the default, so it is used only if a project file names it too. "
                "Put the run into .tuitopic/runs beside such a file, and work in that file's folder. " + _HOW_TO_TRUST
            )
        trusted_settings(settings, load_project(self.project_file))


def remember_trust(manifest: Manifest, trust: Trust) -> None:
    """For a run that the user saves from Python: whoever vouched for its plugins and encoder goes on doing so."""
    is_needed = manifest.settings.plugins or not _is_default_encoder(manifest.settings, Registry())
    if is_needed and trust != Trust():
        marker = _marker(manifest)
        marker.parent.mkdir(parents=True, exist_ok=True)
        write_json(marker, {name: str(path) for name, path in vars(trust).items() if path})


def _marker(manifest: Manifest) -> Path:
    """Outside the run, so that no run can vouch for itself. Changing the run's settings changes the name."""
    name = hashlib.sha256(f"{manifest.created} {manifest.settings.identity}".encode()).hexdigest()
    return platformdirs.user_state_path("tuitopic") / "saved-runs" / name
