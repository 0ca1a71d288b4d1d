"""From the parameters of a `TopicModel` to settings, and back."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tuitopic.api import InputError, ModelPlugin, Row
from tuitopic.core.records import TopicSet
from tuitopic.operations.python_inputs import codebook_rows
from tuitopic.settings.keys import CorpusKeys
from tuitopic.settings.layers import Layer, Merged
from tuitopic.settings.options import check_table, reject_unknown_keys
from tuitopic.settings.project import settings_for_texts
from tuitopic.settings.registry import Registry
from tuitopic.settings.schema import CorpusSettings, Settings, as_table

_CORPUS_KEYS = ["language", "other_languages", "unit", "passage_words", "sample", "train", "set_aside"]
_COLUMN_KEYS = ["label", "id", "date", "day_first", "where", "weight", "cluster"]
"""They are about `data`, so a model that is loaded does not keep them."""
_MODEL_KEYS = {"model": "name", "topics": "topics"}
GIVEN_ARRAY = "an array in Python"
"""Stands in the settings where a project names its file of embeddings."""


def settings_of(
    parameters: Mapping[str, Any], column: str, with_embeddings: bool, known: str | None = None
) -> tuple[Settings, Registry, list[Row] | None]:
    """By way of the tables that a project file would have. With the rows of a codebook that is not in a file."""
    options, codebook = parameters.get("options"), None
    if isinstance(options, Mapping) and not isinstance(options.get("path"), str | os.PathLike | None):
        codebook, parameters = codebook_rows(options["path"]), {**parameters, "options": {**options, "path": None}}
    given = {name: as_in_toml(value, name) for name, value in parameters.items() if value is not None}
    given = {"options": {}, "corpus": {}, "encoder": {}, "coding": {}} | given
    for name in ("options", "corpus", "columns", "clean", "preprocess", "vocabulary", "encoder", "naming", "coding"):
        if not isinstance(given.get(name, {}), dict):
            example = f'{{"model": {given[name]!r}}}' if name == "encoder" else '{"key": value}'
            raise InputError(f"TopicModel: {name} must be a dict, as in {name}={example}.")
    if taken := given["options"].keys() & {"name", "topics"}:
        raise InputError(f'TopicModel: "{taken.pop()}" is not an option. Write TopicModel("s3", topics=20).')
    if "embeddings" in given["encoder"]:
        raise InputError("TopicModel: pass embeddings with the texts, as in fit(texts, embeddings=array).")
    model = given.pop("options") | {key: given.pop(name) for name, key in _MODEL_KEYS.items() if name in given}
    if "known" in given["coding"]:
        raise InputError("TopicModel: pass known codes with the texts, as in fit(texts, known=column).")
    given["coding"] |= {"known": known} if known else {}
    if with_embeddings:
        given["encoder"]["embeddings"] = GIVEN_ARRAY
    corpus = Layer(given.pop("corpus"), "TopicModel: corpus.")
    with Merged(corpus, home=corpus).located():
        reject_unknown_keys(corpus.values, [*_CORPUS_KEYS, *_COLUMN_KEYS])
        corpus_settings = CorpusSettings(**check_table({**corpus.values, "text": column}, CorpusKeys))
    settings, registry = settings_for_texts(
        Layer(given | {"model": model}, "TopicModel: "), corpus_settings, Path.cwd()
    )
    if codebook is not None and "code_embeddings" not in registry.get(ModelPlugin, settings.model.name).plugin.needs:
        raise InputError(f'TopicModel: the model "{settings.model.name}" takes no codebook. Name one that does.')
    return settings, registry, codebook


def as_in_toml(value: Any, parameter: str) -> Any:
    """As TOML would give it: no NumPy numbers, tuples, sets or paths, and no None in a table."""
    if isinstance(value, Mapping):
        return {str(key): as_in_toml(item, parameter) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple | set | frozenset):
        return [as_in_toml(item, parameter) for item in (value if isinstance(value, Sequence) else sorted(value))]
    if isinstance(value, np.generic | np.ndarray):
        return as_in_toml(value.tolist(), parameter)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if value is None or isinstance(value, str | int | float):
        return value
    raise InputError(
        f"TopicModel: {parameter} cannot hold a {type(value).__name__}. Give names, numbers and paths, as in a project "
        "file. To use an encoder object of your own, pass its vectors: fit(texts, embeddings=array)."
    )


def parameters_of(settings: Settings, topics: TopicSet) -> dict[str, Any]:
    """The parameters that fit such a model again."""
    tables = as_table(settings)
    options = {key: value for key, value in tables["model"].items() if key not in ("name", "id", "topics")}
    if (codes := [topic.code for topic in topics.topics if topic.code]) and not options.get("path"):
        options["path"] = [code.model_dump(exclude={"is_heading"}) for code in codes]
    return {
        "model": settings.model.name,
        "topics": settings.model.topics,
        "seed": settings.seed,
        "options": options,
        "encoder": tables["encoder"]
        and {key: value for key, value in tables["encoder"].items() if key != "embeddings"},
        "coding": tables["coding"] and {"multiple": tables["coding"]["multiple"]},
        "corpus": {key: tables["corpus"][key] for key in _CORPUS_KEYS},
        **{name: tables[name] for name in ("clean", "preprocess", "vocabulary", "naming", "metrics", "plugins")},
    }
