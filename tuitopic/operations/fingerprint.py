"""What a run is made from besides its settings: the files that they name, and its plugins' versions."""

import importlib.metadata
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from tuitopic import api
from tuitopic.api.plugins import Plugin
from tuitopic.common.files import user_path
from tuitopic.core.hashing import hash_values
from tuitopic.corpus.cleaning import Cleaning
from tuitopic.corpus.sources import SourceRows
from tuitopic.settings.keys import NameKey, PreprocessKeys
from tuitopic.settings.options import build_options
from tuitopic.settings.registry import Registry
from tuitopic.settings.schema import EncoderSettings, Settings, as_table
from tuitopic.store.waves import project_waves


class Fingerprints:
    """Reads each file once, however many runs name it."""

    def __init__(self, registry: Registry, project_file: Path) -> None:
        self._registry, self._folder = registry, project_file.parent
        self._waves = [wave.folder.name for wave in project_waves(project_file)]
        self._known: dict[str, str] = {}

    def of(self, settings: Settings, source_key: str = "") -> str:
        """The settings are settled. `source_key` is that of the corpus's files, if they have been read already."""
        plugins: list[tuple[type[Plugin], NameKey | None]] = [
            (api.SelectorPlugin, settings.vocabulary),
            (api.EncoderPlugin, settings.encoder),
            (api.ModelPlugin, settings.model),
            *((api.MetricPlugin, metric) for metric in settings.metrics),
        ]
        corpus = settings.corpus
        parts = [source_key or self._once(corpus, lambda: SourceRows(corpus, self._registry, self._folder).key)]
        parts += [self._once((kind, each), partial(self._plugin, kind, each)) for kind, each in plugins if each]
        parts += [hash_values(Cleaning(settings.clean, self._registry, self._folder).key)] if settings.clean else []
        steps = dict(build_options(PreprocessKeys, as_table(settings.preprocess), self._folder))
        return hash_values(_release(), steps, parts, *self._waves)

    def _once(self, settings: object, compute: Callable[[], str]) -> str:
        if (key := repr(settings)) not in self._known:
            self._known[key] = compute()
        return self._known[key]

    def _plugin(self, kind: type[Plugin], settings: NameKey) -> str:
        plugin = self._registry.configured(kind, settings, self._folder)
        given = isinstance(settings, EncoderSettings) and settings.embeddings
        return hash_values(plugin.version, dict(plugin.options), given and user_path(self._folder, given))


@cache
def _release() -> str:
    return importlib.metadata.version("tuitopic")
