"""Validates a project file, before any work starts, into the settings of its runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tuitopic.api import (
    CleanerPlugin,
    CoderPlugin,
    EncoderPlugin,
    InputError,
    MetricPlugin,
    ModelPlugin,
    NamerPlugin,
    Options,
    SelectorPlugin,
)
from tuitopic.api.plugins import Plugin
from tuitopic.common.files import user_path
from tuitopic.settings.columns import Description, check_columns
from tuitopic.settings.corpus import check_corpus
from tuitopic.settings.keys import (
    AUTO,
    OPEN_STEPS,
    OVERRIDABLE_TABLES,
    PRESETS,
    CoderKeys,
    CodingKeys,
    ComputeKeys,
    EncoderKeys,
    ModelKeys,
    NameKey,
    PreprocessKeys,
    TopKeys,
)
from tuitopic.settings.layers import Layer, Merged, OptionalKeys
from tuitopic.settings.model_layers import ModelLayers, model_layers
from tuitopic.settings.options import SettingError, build_options, check_table, describe, reject_unknown_keys
from tuitopic.settings.registry import PluginT, Registry
from tuitopic.settings.schema import (
    NEEDED_CLEANERS,
    CoderSettings,
    CorpusSettings,
    EncoderSettings,
    PluginSettings,
    Settings,
    as_table,
)
from tuitopic.settings.sweep import combinations, under_sweep


@dataclass(frozen=True)
class Plan:
    path: Path
    registry: Registry
    runs: list[Settings]
    compute: ComputeKeys
    swept: bool

    def alone(self, settings: Settings) -> "Plan":
        """For one further run, on this machine."""
        return replace(self, runs=[settings], compute=ComputeKeys(threads=self.compute.threads), swept=False)


def settings_for_texts(tables: Layer, corpus: CorpusSettings, folder: Path) -> tuple[Settings, Registry]:
    """For texts that are in memory already. `tables` are those of a project file with one model."""
    checker = ProjectChecker(folder / "project.toml", tables, Layer({}, ""))
    return checker.project(corpus).runs[0], checker.registry


def encoder_for(encoder: EncoderSettings, english: bool, registry: Registry) -> EncoderSettings:
    """With the defaults that had to wait for the language."""
    plugin = registry.get(EncoderPlugin, encoder.name).plugin
    defaults = {
        key: describe(plugin.options)[key].default if english else value
        for key, value in plugin.multilingual.items()
        if as_table(encoder).get(key) is None
    }
    return EncoderSettings(**as_table(encoder) | defaults)


class ProjectChecker:
    def __init__(self, path: Path, file: Layer, command: Layer) -> None:
        self.path, self.file, self.command = path, file, command
        top = Merged(file, command, home=file)
        with top.located():
            tables = [
                "corpus",
                "columns",
                "clean",
                *OVERRIDABLE_TABLES,
                "model",
                "naming",
                "coding",
                "coder",
                "sweep",
                "compute",
            ]
            reject_unknown_keys(top.values, [*TopKeys.model_fields, *tables])
            self.top = build_options(TopKeys, top.values, path.parent)
            local_files = [user_path(path.parent, name) for name in self.top.plugins]
            for local in local_files:
                if not local.is_file():
                    raise SettingError(
                        "plugins", f"there is no file {local}. Paths are relative to the project's folder."
                    )
        self.registry = Registry(local_files)
        self._optional = OptionalKeys()

    def project(self, given_corpus: CorpusSettings | None = None) -> Plan:
        metrics, swept = self._metrics(), combinations(self.file, self.command)
        columns, in_file = check_columns([self.file, self.command]), Description.in_file(self.file)
        runs: dict[str, Settings] = {}
        for sweep in swept or [Layer({}, "")]:
            layers = self.file, sweep, self.command
            top = Merged(*layers, home=self.file)
            with top.located():
                seed = build_options(TopKeys, top.values, self.path.parent).seed
            corpus_layers = [layer.table("corpus") for layer in layers]
            corpus = given_corpus or check_corpus(corpus_layers, self.registry, self.path.parent)
            for model in model_layers(*layers):
                tables = self._model(model, sweep, corpus)
                tables["clean"] = self._cleaners(layers)
                tables["columns"] = columns
                tables["overruled"] = in_file.overruled_by(Description(columns, corpus.weight, corpus.cluster))
                run = Settings(seed=seed, plugins=self.top.plugins, metrics=metrics, corpus=corpus, **tables)
                runs.setdefault(run.identity if swept else str(len(runs)), run)
        self._optional.require_taken()
        if self._coding_table().values.get("known") and not any(
            run.coding and run.coding.known for run in runs.values()
        ):
            raise InputError(
                f"{self.file.place}coding.known needs a model that takes a codebook, and this project has none. Under "
                f"[[model]], set name to one of: {', '.join(self._codebook_models())}."
            )
        return Plan(self.path, self.registry, list(runs.values()), self._compute(), bool(swept))

    def _cleaners(self, layers: Sequence[Layer]) -> dict[str, dict[str, Any]]:
        """Each key names a cleaner, and is true, false or a table of its options. An empty table names none."""
        if not any("clean" in layer.values for layer in layers):
            return NEEDED_CLEANERS
        table, cleaners = Merged(*(layer.table("clean") for layer in layers), home=self.file.table("clean")), {}
        for name, value in table.values.items():
            with table.located(name):
                options = self.registry.get(CleanerPlugin, name).plugin.options
                if not isinstance(value, bool | Mapping):
                    raise InputError("give true, false, or a table of the cleaner's options.")
                if value is not False:
                    cleaners[name] = self._checked({} if value is True else value, options)
        return cleaners

    def _compute(self) -> ComputeKeys:
        table = Merged(self.file.table("compute"), self.command.table("compute"), home=self.file.table("compute"))
        with table.located():
            return ComputeKeys(**check_table(table.values, ComputeKeys))

    def _metrics(self) -> list[PluginSettings]:
        place = (self.command if "metrics" in self.command.values else self.file).place
        entries = self.registry.defaults(MetricPlugin) if self.top.metrics is None else self.top.metrics
        checked: dict[str, dict[str, Any]] = {}
        for entry in entries:
            layer = Layer({"name": entry} if isinstance(entry, str) else entry, f"{place}metrics.")
            metric = self._plugin_table(MetricPlugin, Merged(layer, home=layer))
            if checked.setdefault(metric["name"], metric) is not metric:
                raise InputError(f'{place}metrics: "{metric["name"]}" is listed twice. Keep one.')
        return [PluginSettings(**table) for table in checked.values()]

    def _model(self, layers: ModelLayers, sweep: Layer, corpus: CorpusSettings) -> dict[str, Any]:
        table = layers.merged(self._default(ModelPlugin))
        plugin = self._plugin(ModelPlugin, table)
        defaults = Layer(plugin.defaults, f'the defaults of the model "{plugin.name}": ')
        self._drop_count_of_replaced_model(table, layers.own, plugin)
        table.values = {**defaults.table("model").values, **table.values}
        written, swept, given = (self.file, layers.own), (sweep, *layers.swept), (self.command, *layers.given)

        def in_order(key: str) -> list[Layer]:
            below, above = ([layer.table(key) for layer in some] for some in (written, swept))
            return [defaults.table(key), *under_sweep(below, above), *(layer.table(key) for layer in given)]

        def merged(kind: type[Plugin], key: str) -> Merged:
            return Merged.for_plugin(*in_order(key), home=self.file.table(key), default=self._default(kind))

        encoder = self._encoder(merged(EncoderPlugin, "encoder"), corpus)
        coding = self._coding(plugin)
        _check_unit(corpus, bool(coding and coding["multiple"]), bool(encoder["embeddings"]), self.file.place)
        preprocess = Merged(*in_order("preprocess"), home=self.file.table("preprocess"))
        with preprocess.located():
            steps = self._checked(preprocess.values, PreprocessKeys)
            preset = PRESETS[steps["preset"]] | dict.fromkeys(OPEN_STEPS if steps["preset"] == "default" else ())
            steps = steps | preset | {key: steps[key] for key in preprocess.values}
            check_language(steps, corpus.language)
        model = self._plugin_table(ModelPlugin, table, ModelKeys)
        with table.located("topics"):
            _check_topics(model["topics"], plugin, corpus)
        return {
            "model": model,
            "naming": self.naming(defaults),
            "coding": coding,
            "preprocess": steps,
            "vocabulary": self._plugin_table(SelectorPlugin, merged(SelectorPlugin, "vocabulary")),
            "encoder": encoder if {"embeddings", "term_embeddings"} & set(plugin.needs) else None,
        }

    def _encoder(self, table: Merged, corpus: CorpusSettings) -> dict[str, Any]:
        """An option whose default depends on the language is None as long as the language is not known."""
        multilingual = self._plugin(EncoderPlugin, table).multilingual
        unwritten = {key: value for key, value in multilingual.items() if key not in table.values}
        if corpus.languages != ["en"]:
            table.values |= unwritten
        encoder = self._plugin_table(EncoderPlugin, table, EncoderKeys)
        return encoder | dict.fromkeys(unwritten) if corpus.language == AUTO else encoder

    def _coding_table(self) -> Merged:
        return Merged(self.file.table("coding"), self.command.table("coding"), home=self.file.table("coding"))

    def _coding(self, plugin: ModelPlugin) -> dict[str, Any] | None:
        table, takes_codebook = self._coding_table(), "code_embeddings" in plugin.needs
        with table.located():
            coding = check_table(table.values, CodingKeys)
        if not takes_codebook:
            coding["known"] = None
        return coding if table.values or takes_codebook else None

    def _codebook_models(self) -> list[str]:
        return [
            entry.plugin.name for entry in self.registry.all(ModelPlugin) if "code_embeddings" in entry.plugin.needs
        ]

    def naming(self, defaults: Layer) -> PluginSettings:
        layers = [layer.table("naming") for layer in (defaults, self.file, self.command)]
        merged = Merged.for_plugin(*layers, home=layers[1], default=self._default(NamerPlugin))
        return PluginSettings(**self._plugin_table(NamerPlugin, merged))

    def coder(self) -> CoderSettings:
        layers = [layer.table("coder") for layer in (self.file, self.command)]
        merged = Merged.for_plugin(*layers, home=layers[0], default=self._default(CoderPlugin))
        return CoderSettings(**self._plugin_table(CoderPlugin, merged, CoderKeys))

    def _drop_count_of_replaced_model(self, table: Merged, own: Layer, plugin: ModelPlugin) -> None:
        """A file may spell out its model's default count, which another model from --set or a sweep may refuse."""
        written = [
            entry.plugin for entry in self.registry.all(ModelPlugin) if entry.plugin.name == own.values.get("name")
        ]
        from_file = "topics" in table.origins and table.origins["topics"].place == own.place
        replaced = from_file and written and written[0] is not plugin
        if replaced and table.values["topics"] == written[0].defaults.get("model", {}).get("topics"):
            del table.values["topics"], table.origins["topics"]

    def _plugin(self, kind: type[PluginT], table: Merged) -> PluginT:
        with table.located("name"):
            return self.registry.get(kind, build_options(NameKey, table.values, self.path.parent).name).plugin

    def _plugin_table(self, kind: type[Plugin], table: Merged, keys: type[NameKey] = NameKey) -> dict[str, Any]:
        options = self._plugin(kind, table).options
        values = self._optional.taken_by(table, [*keys.model_fields, *options.model_fields])
        with table.located("name"):
            return self._checked(values, keys, options)

    def _checked(self, values: Mapping[str, Any], *declarations: type[Options]) -> dict[str, Any]:
        filled = check_table(values, *declarations)
        for key, value in build_options(declarations[-1], values, self.path.parent):
            if isinstance(value, Path) and not value.exists():
                allowed = describe(declarations[-1])[key].allowed
                raise SettingError(key, f"{value} does not exist. Give {allowed}, relative to the project's folder.")
        return filled

    def _default(self, kind: type[Plugin]) -> str:
        return next(iter(self.registry.defaults(kind)), "")


def _check_unit(corpus: CorpusSettings, multiple: bool, has_embeddings: bool, place: str) -> None:
    cutting = "corpus.passage_words" if corpus.passage_words else 'corpus.unit = "passage"' * (corpus.unit == "passage")
    if has_embeddings and cutting:
        raise InputError(
            f"{place}encoder.embeddings cannot be combined with {cutting}, because it has a vector for each row and "
            "not for each passage. Remove one of the two."
        )
    if corpus.unit == "text" and (cutting or multiple):
        raise InputError(
            f'{place}corpus.unit = "text" keeps each text whole, but {cutting or "coding.multiple"} cuts it. Remove '
            "one of the two."
        )


def _check_topics(topics: int | str | None, plugin: ModelPlugin, corpus: CorpusSettings) -> None:
    if topics == "auto" and not plugin.auto_topics:
        raise InputError(f'the model "{plugin.name}" cannot choose its number of topics. Give a number.')
    if isinstance(topics, str) and topics != "auto" and corpus.label is None:
        raise InputError(f'"{topics}" is a multiple of the number of classes. Name their column as corpus.label.')


def check_language(steps: Mapping[str, Any], language: str) -> None:
    english_only = {
        "americanize": steps["americanize"],
        "correct_spelling": steps["correct_spelling"],
        "lemmatize": steps["lemmatize"] == "wordnet",
    }
    chosen = [key for key, on in english_only.items() if on]
    if chosen and language not in ("en", AUTO):
        fixes = " and ".join(f"{key} = {'true' if key == 'lemmatize' else 'false'}" for key in chosen)
        raise SettingError(chosen[0], f'this step is for English, but corpus.language is "{language}". Set {fixes}.')
