"""Opens what earlier releases stored: runs and project files. Nothing is rewritten, so a read-only run opens too.

Format 1 is commit 4f76765, and format 2 is 06e277c. The values here are theirs, and never follow today's defaults.
"""

from __future__ import annotations

from itertools import compress
from typing import TYPE_CHECKING, Any

from tuitopic.api import Array

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from tuitopic.core.fitted import FittedModel

Tables = dict[str, Any]

# A manifest has every key that its release knew, so these are only the keys that came after format 1.
_RELEASED_TABLES: Tables = {"naming": None, "coding": None, "clean": {}}
_RELEASED_KEYS: dict[str, Tables] = {
    "corpus": {"other_languages": [], "stack": False},
    "preprocess": {"split": "scikit-learn", "emoji": False, "phrases": False, "skip_non_answers": False},
    "encoder": {"token_budget": "none"},
}
_RELEASED_OPTIONS: dict[tuple[str, str], Tables] = {
    ("corpus", "json"): {"records": None},
    ("corpus", "jsonl"): {"records": None},
    ("model", "lda"): {"learn_from": "all"},
    ("model", "nmf"): {"learn_from": "all"},
    ("metrics", "wec_in"): {"epochs": None},
}
_SMALLEST_BUDGET = 1000
_S3_OPTIONS = {"importance", "orient", "max_iterations"}

# The encoder "distilled" learned from a sample of documents, as its successor does under a budget of tokens.
_DISTILLED = "distilled"
_SUCCESSOR = "sentence-transformers"
_TOKENS_PER_DOCUMENT = 80  # so that its default sample of 4,000 comes to a budget of 320,000


def current_manifest(manifest: Tables) -> Tables:
    """It keeps its `format`, which says what files the run has."""
    if manifest.get("format", 1) < 3:
        manifest = _run_without_distilled(manifest | {"settings": _with_released_defaults(manifest["settings"])})
    return manifest


def current_preprocessing(table: Tables, format: int) -> Tables:
    """The table in a run's preprocess.json."""
    return _RELEASED_KEYS["preprocess"] | table if format < 3 else table


def current_project(file: Tables) -> Tables:
    """A project file has no format, so this goes by what it says."""
    if file.get("edition") in (1, 2):
        file = {key: value for key, value in file.items() if key != "edition"}
    file = _with_s3_named(file)
    renamed: Tables = _renamed_distilled(file, "")
    return file if renamed == file else _budgets_for_samples(renamed, "")


def _with_released_defaults(settings: Tables) -> Tables:
    def filled(name: str, table: Tables) -> Tables:
        plugin = table.get("format" if name == "corpus" else "name", "")
        return _RELEASED_KEYS.get(name, {}) | _RELEASED_OPTIONS.get((name, plugin), {}) | table

    settings = _RELEASED_TABLES | settings
    settings["metrics"] = [filled("metrics", metric) for metric in settings["metrics"]]
    for name in ("corpus", "preprocess", "model"):
        settings[name] = filled(name, settings[name])
    if settings["encoder"]:
        encoder = settings["encoder"] = filled("encoder", settings["encoder"])
        # A third party's encoder could have an option of this name, of any type.
        if not (isinstance(encoder["token_budget"], int) and encoder["token_budget"] >= _SMALLEST_BUDGET):
            encoder["token_budget"] = "none"
    return settings


def _with_s3_named(file: Tables) -> Tables:
    """A model with no name was S³. Where the file sets options of that model, it could not be today's default."""
    models = file.get("model", [{}])
    models = [models] if isinstance(models, dict) else models
    if not (isinstance(models, list) and all(isinstance(model, dict) for model in models)):
        return file  # the checks of the settings say what is wrong with it
    is_swept = not _S3_OPTIONS.isdisjoint(_last_keys(file.get("sweep"))) and all("name" not in each for each in models)
    named = [
        model | {"name": "s3"} if "name" not in model and (is_swept or _S3_OPTIONS & model.keys()) else model
        for model in models
    ]
    return file if named == models else file | {"model": named}


def _last_keys(value: Any) -> list[str]:
    """Of the tables in it, at any depth. Of a dotted key, the last part."""
    if isinstance(value, dict):
        return [name.rpartition(".")[2] for name in value] + _last_keys(list(value.values()))
    return [key for item in value for key in _last_keys(item)] if isinstance(value, list) else []


def _run_without_distilled(manifest: Tables) -> Tables:
    """Its successor reads the state that it saved."""
    encoder = dict(manifest["settings"]["encoder"] or {})
    if encoder.get("name") != _DISTILLED:
        return manifest
    sample = encoder.pop("sample")
    encoder |= {"name": _SUCCESSOR, "token_budget": _budget_for(sample)}
    plugins = [
        plugin | {"name": _SUCCESSOR} if (plugin["kind"], plugin["name"]) == ("encoder", _DISTILLED) else plugin
        for plugin in manifest["plugins"]
    ]
    return manifest | {
        "settings": manifest["settings"] | {"encoder": encoder},
        "plugins": plugins,
        "encoded_sample": min(sample, manifest["corpus"]["summary"]["passages"]),
    }


def _renamed_distilled(value: Any, key: str) -> Any:
    """`key` is the value's dotted key. An encoder may be named for all models, for one, or in a sweep."""
    if isinstance(value, dict):
        return {name: _renamed_distilled(item, f"{key}.{name}") for name, item in value.items()}
    if isinstance(value, list):
        return [_renamed_distilled(item, key) for item in value]
    return _SUCCESSOR if value == _DISTILLED and key.endswith((".encoder", ".encoder.name")) else value


def _budgets_for_samples(value: Any, key: str) -> Any:
    if isinstance(value, list):
        return [_budgets_for_samples(item, key) for item in value]
    if not isinstance(value, dict):
        return value
    table: Tables = {}
    for name, item in value.items():
        if f"{key}.{name}".endswith(".encoder.sample") and value.get("name", _SUCCESSOR) == _SUCCESSOR:
            table.setdefault(name.removesuffix("sample") + "token_budget", _budget_for(item))
        else:
            table[name] = _budgets_for_samples(item, f"{key}.{name}")
    return table


def _budget_for(sample: Any) -> Any:
    """A sweep has a list of them. What is no number is left for the checks of the settings to refuse."""
    if isinstance(sample, list):
        return [_budget_for(each) for each in sample]
    return max(_SMALLEST_BUDGET, _TOKENS_PER_DOCUMENT * sample) if isinstance(sample, int) else sample


def row_ids_of_format_1(model: FittedModel) -> Array:
    """It stored none. They follow from its copy of the rows."""
    import numpy as np

    from tuitopic.core.row_ids import distinct_ids, row_identity
    from tuitopic.core.text.cells import row_text

    corpus = model.record.corpus
    identities = (row_identity(row, row_text(row, corpus.text_columns), corpus) for row in model.rows)
    return distinct_ids(np.fromiter(identities, dtype=np.uint64))


def counts_of_format_1(model: FittedModel) -> csr_array:
    """It stored none where the model used embeddings."""
    from tuitopic.core.stages.terms import count_known_terms
    from tuitopic.core.text.cells import row_text
    from tuitopic.core.text.passages import split_passages

    columns, passage_words = model.record.corpus.text_columns, model.record.settings.corpus.passage_words
    documents = (row_text(row, columns) for row in compress(model.rows, model.skips == 0))
    texts = [passage for document in documents for passage in split_passages(document, passage_words)]
    return count_known_terms(texts, model.terms, model.preprocessing).counts
