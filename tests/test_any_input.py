"""Whatever a project file or a corpus holds, it is read or refused with a message."""

import gzip
import json
from collections import Counter
from datetime import date
from pathlib import Path

import pytest
import tomlkit
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from helpers import SAMPLE_WRITERS, Listener, planted_rows
from tuitopic.api import InputError, ReaderPlugin, Source
from tuitopic.settings import keys
from tuitopic.settings.project_changes import with_changes
from tuitopic.settings.registry import KINDS, Registry
from tuitopic.settings.toml import parse_document
from tuitopic.store.projects import load_project

quickly = settings(derandomize=True, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck))
REGISTRY = Registry()
PLUGINS = [entry.plugin for kind in KINDS for entry in REGISTRY.all(kind)]
KEYS = {
    "corpus": [*keys.CorpusKeys.model_fields, "separator", "header_line"],
    "preprocess": list(keys.PreprocessKeys.model_fields),
    "compute": list(keys.ComputeKeys.model_fields),
    "vocabulary": ["name", "min_documents", "min_share", "path"],
    "encoder": ["name", "model", "backend", "embeddings", "url", "path"],
    "model": ["name", "id", "topics", "method", "alpha", "matrix", "preprocess", "encoder", "vocabulary"],
    "sweep": ["seed", "model", "model.topics", "model.name", "corpus", "corpus.path", "encoder.name", "preprocess"],
}
WORDS = st.sampled_from(
    [*(plugin.name for plugin in PLUGINS), "", "auto", "1.5C", "a.csv", "*.csv", "~x", "\0", "x" * 300]
)
VALUES = st.recursive(
    WORDS | st.integers(-2, 2**40) | st.floats() | st.booleans() | st.dates(),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["name", "min", "a"]), inner, max_size=2)
    ),
    max_leaves=3,
)
SETTINGS = st.sampled_from([(table, key) for table, keys in KEYS.items() for key in keys])


def attempt(action):
    """Its result, or else the message that it was refused with."""
    try:
        return action(), ""
    except InputError as error:
        return None, str(error)


def test_any_project_gives_runs_with_its_values_or_a_refusal_that_says_where(tmp_path):
    (tmp_path / "a.csv").touch()
    outcomes = Counter()

    @settings(quickly, max_examples=300)
    @given(st.dictionaries(SETTINGS, VALUES, min_size=1, max_size=2))
    @example({("model", "topics"): 7, ("corpus", "header_line"): 2})
    @example({("preprocess", "lemmatize"): True, ("vocabulary", "min_documents"): 3})
    @example({("preprocess", "stop_words"): [date(2000, 1, 1)]})
    def check(changes):
        document = {"corpus": {"path": "a.csv"}}
        for (table, key), value in changes.items():
            document.setdefault(table, {})[key] = value
        runs, message = attempt(lambda: load_project(tmp_path / "project.toml", text=tomlkit.dumps(document)).runs)
        if runs is None:
            assert "project.toml" in message
            assert any(table in message.replace(str(tmp_path), "") for table, _ in changes), message
            outcomes["refused"] += 1
            return
        outcomes["loaded"] += 1
        (stored, *_) = [type(run).model_validate_json(run.model_dump_json()) for run in runs]
        assert stored == runs[0]
        for (table, key), value in changes.items():
            if type(value) in (int, bool) and table not in ("sweep", "compute"):
                assert stored.model_dump()[table][key] == value

    check()
    assert min(outcomes["loaded"], outcomes["refused"]) >= 5, outcomes


@pytest.mark.parametrize("key", ["corpus.path", "preprocess.stop_words", "plugins"])
@pytest.mark.parametrize("name", ["~$survey.xlsx", "a\0b", "x/" * 300, "[", "*/**x"])
def test_an_odd_path_is_refused_as_missing(tmp_path, key, name):
    (tmp_path / "a.csv").touch()
    value = json.dumps([name] if key == "plugins" else name)
    with pytest.raises(InputError, match=key):
        load_project(tmp_path / "project.toml", [f"{key}={value}"], '[corpus]\npath = "a.csv"')


@quickly
@given(st.text(), st.sampled_from([("corpus", "text"), ("model", 0, "id"), ("encoder", "prompt")]))
def test_any_text_from_the_form_is_read_back_and_comments_stay(tmp_path, text, key):
    changed = with_changes('# mine\n[corpus]\npath = "a.csv"  # here\n', {key: text})
    value = parse_document(changed, tmp_path / "project.toml")
    for part in key:
        value = value[part]
    assert (value, "# mine" in changed, "# here" in changed) == (text, True, True)


def read(name, path):
    entry = REGISTRY.get(ReaderPlugin, name)
    return list(entry.configured({}, Path()).create().read(Source(path), Listener()))


@pytest.mark.parametrize("name", ["csv", "tsv", "jsonl", "json", "lines", "xlsx", "parquet", "csv.gz"])
def test_a_damaged_file_is_refused_by_name_or_gives_the_rows_that_were_spared(tmp_path, name):
    reader, path = name.removesuffix(".gz"), tmp_path / f"sample.{name}"
    SAMPLE_WRITERS[reader](path, planted_rows(6))
    whole = gzip.compress(path.read_bytes(), mtime=0) if name != reader else path.read_bytes()

    path.write_bytes(whole)
    texts, outcomes = [row["text"] for row in planted_rows(6)], Counter()
    assert [row["text"] for row in read(reader, path)] == texts

    @quickly
    @given(st.integers(0, len(whole)), st.sampled_from([0, 1, 4, len(whole)]), st.binary(max_size=4))
    @example(len(whole) // 2, 0, b",,,\t\t\tx")
    def check(start, lost, put):
        path.write_bytes(whole[:start] + put + whole[start + lost :])
        rows, message = attempt(lambda: read(reader, path))
        if rows is None:
            assert path.name in message
            outcomes["refused"] += 1
            return
        outcomes["read"] += 1
        assert all(isinstance(column, str) for row in rows for column in row)
        found = json.dumps(rows)
        if name in ("xlsx", "csv.gz"):  # these have checksums
            assert not rows or [row["text"] for row in rows] == texts
        elif name != "parquet":
            spared = [text for text in texts if text.encode() in path.read_bytes()]
            # Two objects that run together are valid JSON, in which the later value of a key wins.
            may_lose = 1 if name in ("json", "jsonl") else 0
            assert sum(text not in found for text in spared) <= may_lose

    check()
    assert outcomes["read"]
    assert outcomes["refused"] or name == "lines"


@pytest.mark.parametrize("name", ["jsonl", "json", "parquet"])
@settings(quickly, max_examples=50)
@given(st.lists(st.fixed_dictionaries({"text": st.text(), "n": st.none() | st.integers(-9, 2**60)}), min_size=1))
def test_typed_formats_give_back_what_was_written(tmp_path, name, rows):
    SAMPLE_WRITERS[name](tmp_path / "sample", rows)
    assert read(name, tmp_path / "sample") == rows
