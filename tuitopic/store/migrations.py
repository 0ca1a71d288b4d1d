"""Opens what earlier releases stored: runs and project files. Nothing is rewritten, so a read-only run opens too.

Format 1 is commit 4f76765, and format 2 is 06e277c. The values here are theirs, and never follow today's defaults.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json

from tuitopic.store import layout
from tuitopic.topics.edit import version_of
from tuitopic.topics.edits import parse_edit

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from tuitopic.corpus.wave_rows import WaveRows
    from tuitopic.store.run import StoredRun
    from tuitopic.topics.fitted import FittedModel

Tables = dict[str, Any]

# A manifest has every key that its release knew, so these are only the keys that came after format 1.
_RELEASED_TABLES: Tables = {"naming": None, "coding": None, "clean": {}}
_RELEASED_KEYS: dict[str, Tables] = {
    "corpus": {"other_languages": [], "stack": False, "set_aside": False},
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
        waves = {key: manifest.pop(key) for key in ("waves", "wave_column") if key in manifest}
        manifest["corpus"] = manifest["corpus"] | waves
        words, coding = manifest["settings"]["corpus"]["passage_words"], manifest["settings"]["coding"]
        manifest["cutting"] = {"words": words} if words or (coding and coding["multiple"]) else None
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


def counts_of_format_1(model: FittedModel) -> csr_array:
    """It stored no counts where the model used embeddings."""
    from tuitopic.core.cells import row_text
    from tuitopic.corpus.text.passages import even_parts
    from tuitopic.fitting.vocabulary import count_known_terms

    columns, passage_words = model.record.corpus.text_columns, model.record.settings.corpus.passage_words
    documents = (row_text(row, columns) for row in compress(model.rows, model.skips == 0))
    texts = [
        text[start:stop]
        for text in documents
        for start, stop in even_parts(text, (0, len(text)), passage_words or len(text))
    ]
    return count_known_terms(texts, model.terms, model.preprocessing).counts


# Formats 1 and 2 kept the user's work in four files, and had one record for sixteen actions.
_EDITS, _NOTES, _CARRIED, _ASKED = layout.EARLIER_WORK
# Up to the first of these, each row's topic was worked out again from all the edited scores.
_PLACING = ("split", "create", "new-topics", "assign", "code", "learn")


def log_of(files: Tables, created: str) -> Tables:
    """From a run's files by their names. They stored no times, so its edits count as made when the run was."""
    old = files.get(_EDITS, {}).get("edits", [])
    early = next((place for place, edit in enumerate(old) if edit["action"] in _PLACING), len(old))
    in_order = sorted(old[:early], key=lambda edit: edit["action"] == "assign-outliers") + old[early:]
    edits = [_current_edit(edit, is_early=place < early) for place, edit in enumerate(in_order)]

    carried = files.get(_CARRIED, {}).get("topics", {})
    for topic, note in (carried | files.get(_NOTES, {}).get("topics", {})).items():
        about = {"topics": [int(topic)], "carried_from": note.get("carried_from", "")}
        for kind, field in (("rename", "name"), ("note", "note")):
            # An empty field is a decision only where the user has emptied it.
            if note.get(field) or carried.get(topic, {}).get(field):
                edits.append({"kind": kind, "text": note.get(field, ""), **about})

    asked = files.get(_ASKED, {})
    edits += [{"kind": "forget", "unlisted": asked["replaced"]}] if asked.get("replaced") else []
    edits += [{"kind": "ask", "question": question} for question in reversed(asked.get("questions", []))]
    edits += [{"kind": "rating", "question": asked["rating"]}] if asked.get("rating") else []
    return {
        "edits": [edit | {"made": f"{created} {place:06}"} for place, edit in enumerate(edits)],
        "changed": created if _EDITS in files or _NOTES in files else "",
    }


def _current_edit(old: Tables, is_early: bool) -> Tables:
    action, topics, text = old["action"], old.get("topics", []), old.get("text", "")
    rows = [old["row"]] if "row" in old else old.get("rows", [])
    parts = [
        {key: value for key, value in part.items() if key != "other_rows"}
        | {"rows": part.get("rows", []) + part.get("other_rows", []), "size": len(part.get("rows", []))}
        for part in old.get("new", [])
    ]
    match action:
        case "merge":
            return {"kind": "merge", "topics": list(dict.fromkeys(topics)), "wins_rows": is_early}
        case "hide" | "unhide":
            return {"kind": "hide", "topics": topics, "hidden": action == "hide"}
        case "move" | "assign" | "code":
            return {"kind": "judgement", "rows": rows, "topics": topics}
        case "pin" | "drop":
            return {"kind": "quote", "rows": rows, "pinned": action == "pin"}
        case "ban":
            return {"kind": "ban", "terms": old["terms"]}
        case "group":
            return {"kind": "group", "topics": topics, "name": text}
        case "split":
            return {"kind": "split", "topics": topics, "parts": parts}
        case "new-topics":
            return {"kind": "found", "parts": parts}
        case "create" if text:
            return {"kind": "gather", "query": text, "parts": parts, "replaces_codes": True}
        case "create":
            name = {key: parts[0].get(key, "") for key in ("name", "summary")}
            return {"kind": "new-topic", "rows": parts[0]["rows"], "name": name}
        case "learn":
            learned = old["learned"]
            counts = {key: learned[key] for key in ("examples", "changed")}
            return {"kind": "learn", "arrays": {"key": learned["key"]}, **counts}
    return {"kind": action, "topics": topics}


def extras_of(files: Tables, created: str) -> Tables:
    extras = {key: value for key, value in files.get(_NOTES, {}).items() if key != "topics"}
    if validation := extras.get("validation"):
        extras["validation"] = validation | {"edits": current_version(validation.get("edits", ""), files, created)}
    return extras | {"sentiment": files.get(_ASKED, {}).get("sentiment")}


def current_version(version: str, files: Tables, created: str) -> str:
    """Metrics and agreement name the edits that they are for, which formats 1 and 2 did by a hash of their JSON."""
    old = [edit for edit in files.get(_EDITS, {}).get("edits", []) if edit["action"] not in ("group", "pin", "drop")]
    if not old or version != hashlib.sha256(b"".join(map(to_json, old))).hexdigest():
        return version
    return version_of(map(parse_edit, log_of(files, created)["edits"]))


def copied_edits(runs: Sequence[StoredRun]) -> set[str]:
    """By `Edit.made`, those that a later run has a copy of, or had until the user undid it.

    Formats 1 and 2 copied all edits to the same fit and to an update, and did not mark them as copies.
    """
    edited = [run for run in runs if run.manifest.format < 3 and (run.path / _EDITS).exists()]
    updated = {wave.earlier_run for run in edited for wave in run.manifest.corpus.waves}
    latest = {(run.manifest.settings.identity, run.manifest.corpus.hash): run for run in edited}
    copied = [run for run in edited if run.id in updated or run not in latest.values()]
    return {edit.made for run in copied for edit in run.results.edits if edit.made.startswith(run.manifest.created)}


def earlier_waves(runs: Sequence[StoredRun]) -> Iterator[tuple[StoredRun, WaveRows]]:
    """Format 2 kept a wave only in the run that added it."""
    from tuitopic.corpus.wave_rows import WaveRows

    for run in runs:
        corpus = run.manifest.corpus
        if run.manifest.format < 3 and corpus.waves and run.is_intact:
            rows, wave = list(run.results.fitted.rows), corpus.waves[-1]
            columns = [name for name in corpus.columns if name != corpus.wave_column]
            earlier, added = rows[: -wave.rows], rows[-wave.rows :]
            yield run, WaveRows.of(wave.source, earlier, added, columns, corpus, run.manifest.settings.corpus.day_first)
