"""Runs that earlier releases stored. Never store these again: a later release must open them as they are."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

import tuitopic
from helpers import apply_to
from stored_runs import observed
from tuitopic.api import InputError
from tuitopic.store.manifest import FORMAT
from tuitopic.store.projects import load_project

STORED = Path(__file__).with_name("stored")
MODELS = {"s3", "mem", "lda", "nmf", "bertopic", "top2vec", "zeroshot_tm", "combined_tm"}


def assert_holds(now, then, tolerance, place=""):
    """A later release may add keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, tolerance, f"{place}/{key}")
    elif isinstance(then, list):
        for number, (item, value) in enumerate(zip(now, then, strict=True)):
            assert_holds(item, value, tolerance, f"{place}/{number}")
    elif isinstance(then, float):
        assert now == pytest.approx(then, abs=tolerance, nan_ok=True), place
    else:
        assert now == then, place


def unpacked(version, place):
    folder = shutil.copytree(STORED / f"format-{version}", place / f"project-{version}")
    with zipfile.ZipFile(folder / "runs.zip") as archive:
        archive.extractall(folder)
    return folder


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_every_stored_run_opens_whole_and_scores_new_documents_as_it_did(tmp_path, version):
    folder = unpacked(version, tmp_path)
    expected = json.loads((folder / "expected.json").read_text())
    assert len(load_project(folder / "project.toml").runs) == len(expected)
    assert {then["show"]["model"] for then in expected.values()} >= MODELS
    for name, then in expected.items():
        path = folder / ".tuitopic" / "runs" / name
        now = observed(path, folder)
        for row in then["apply"]:
            del row["poor_fit"]  # format 1's release judged it by the model's scores, and missed most foreign texts
        if (encoder := then["show"]["settings"]["encoder"]) and encoder["name"] == "distilled":
            encoder |= {"name": "sentence-transformers", "token_budget": 80 * encoder.pop("sample")}
        assert_holds(now.pop("apply"), then.pop("apply"), 1e-3, name)
        assert_holds(now, then, 1e-6, name)
        tuitopic.load(path).export(folder / "report.html", "report")
        assert then["show"]["topics"][0]["name"] in (folder / "report.html").read_text(encoding="utf-8")


def test_format_1_gains_the_counts_that_format_2_stores_and_is_not_rewritten(tmp_path):
    old, new = (sorted(unpacked(version, tmp_path).glob(".tuitopic/runs/*")) for version in (1, 2))
    before = {path: path.read_bytes() for folder in old for path in folder.rglob("*") if path.is_file()}

    def by_place(folders):
        return sorted(map(tuitopic.load, folders), key=lambda run: run.manifest.number)

    for then, now in zip(by_place(old), by_place(new), strict=True):
        assert (then.manifest.format, now.manifest.format) == (1, 2)
        assert then.table("matrix").equals(now.table("matrix"))
        tuitopic.TopicModel.load(then.path).save(tmp_path / then.id)
        saved = tuitopic.load(tmp_path / then.id)
        assert (saved.manifest.format, saved.topics) == (FORMAT, then.topics)
        assert saved.table("documents").equals(then.table("documents"))
    assert {path: path.read_bytes() for folder in old for path in folder.rglob("*") if path.is_file()} == before


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_run_takes_the_defaults_of_its_release_for_the_keys_that_it_lacks(tmp_path, version):
    (path,) = unpacked(version, tmp_path).glob(".tuitopic/runs/*-lda-*")
    stored = json.loads((path / "manifest.json").read_text())["settings"]
    assert not {"split", "learn_from"} & {*stored["preprocess"], *stored["model"]}
    parameters = tuitopic.TopicModel.load(path).get_params()
    released = {"split": "scikit-learn", "emoji": False, "phrases": False, "skip_non_answers": False}
    assert (parameters["options"]["learn_from"], parameters["clean"]) == ("all", {})
    assert parameters["preprocess"].items() >= released.items()
    assert dict(tuitopic.load(path).results.fitted.preprocessing.settings).items() >= released.items()
    (path,) = path.parent.glob("*-transformer-*")
    assert tuitopic.TopicModel.load(path).encoder["token_budget"] == "none"


@pytest.mark.parametrize("edition", [1, 2])
def test_a_project_file_that_names_an_edition_opens_as_one_that_does_not(bench, edition):
    bench.corpus()
    text = bench.project('name = "bertopic"').read_text()
    assert load_project(bench.path, text=f"edition = {edition}\n{text}").runs == load_project(bench.path).runs


@pytest.mark.parametrize(
    ("tables", "budgets"),
    [
        ('[encoder]\nname = "distilled"', [320_000]),
        ('[encoder]\nname = "distilled"\nsample = 500\ntoken_budget = 9000', [9000]),
        ('[encoder]\nname = "distilled"\n[[model]]\nencoder = { sample = 10 }', [1000]),
        ('[sweep]\n"encoder.name" = ["distilled"]\n"encoder.sample" = [100, 200]', [8000, 16_000]),
        ('[sweep]\nencoder = ["distilled", { name = "distilled", sample = 100 }]', [320_000, 8000]),
    ],
)
def test_a_project_file_that_names_the_distilled_encoder_gets_a_budget_of_tokens(bench, tables, budgets):
    bench.corpus()
    bench.path.write_text(f'[corpus]\npath = "corpus.jsonl"\n{tables}\n')
    encoders = [(run.encoder.name, run.encoder.token_budget) for run in load_project(bench.path).runs]
    assert encoders == [("sentence-transformers", budget) for budget in budgets]


@pytest.mark.parametrize(
    ("tables", "models"),
    [
        ("[[model]]\norient = false\n[[model]]\ntopics = 5", ["s3", "themes"]),
        ('[sweep]\n"model.importance" = ["axial", "grounded"]', ["s3", "s3"]),
        ("[model]\ntopics = 5\n[[sweep]]\nmodel.orient = [false]", ["s3"]),
    ],
)
def test_a_project_file_that_sets_options_of_s3_without_naming_it_keeps_that_model(bench, tables, models):
    bench.corpus()
    bench.path.write_text(f'[corpus]\npath = "corpus.jsonl"\n{tables}\n')
    assert [run.model.name for run in load_project(bench.path).runs] == models


def test_what_a_later_release_adds_is_kept_or_asks_for_an_upgrade(bench):
    bench.corpus()
    bench.project()
    path = bench.fit().path
    (path / "log.json").write_text('{"edits": [{"kind": "rename", "topics": [0], "text": "Mine", "colour": "red"}]}')
    tuitopic.load(path).note(0, "Still mine")
    assert json.loads((path / "log.json").read_text())["edits"][0]["colour"] == "red"
    (path / "log.json").write_text(json.dumps({"edits": [{"kind": "paint"}]}))
    with pytest.raises(InputError, match="Upgrade tuitopic"):
        tuitopic.load(path)
    (path / "log.json").write_text(json.dumps({"format": FORMAT + 1, "edits": []}))
    with pytest.raises(InputError, match="Upgrade tuitopic"):
        tuitopic.load(path)


def test_a_run_from_before_its_encoder_gained_an_option_is_still_applied(bench):
    bench.corpus()
    bench.project()
    path = bench.fit().path
    manifest = json.loads((path / "manifest.json").read_text())
    del manifest["settings"]["encoder"]["window"]
    (path / "manifest.json").write_text(json.dumps(manifest))
    assert (
        "Scored 240" in apply_to(tuitopic.load(path), bench.folder / "corpus.jsonl", bench.folder / "a.csv").remarks[-1]
    )


def set_apart_the_changed_estimates(now, then):
    """The changes to headings and growth that CHANGELOG.md lists."""
    headings = {row["topic"] for row in then["tree"] if row["is_heading"]}
    for row in then["tree"]:
        row["size"] -= row["name"] == "All"  # one text has two of its codes, and was counted twice
    for table in {"effects", "tone", "growth"} & set(then):
        assert headings <= {row["topic"] for row in now[table]}
        now[table] = [row for row in now[table] if row["topic"] not in headings]
    for new, old in zip(now.get("growth", []), then.get("growth", []), strict=True):
        assert (new.pop("q") < 0.05) == (old.pop("q") < 0.05)


def test_each_kind_of_work_in_format_2_opens_as_it_was(tmp_path):
    folder = unpacked("2-work", tmp_path)
    for name, then in json.loads((folder / "expected.json").read_text()).items():
        now = observed(folder / ".tuitopic" / "runs" / name, folder, then["tables"])
        assert len(now["show"].pop("edits")) == len(then["show"].pop("edits"))  # their wording may change
        set_apart_the_changed_estimates(now["tables"], then["tables"])
        assert_holds(now, then, 1e-3, name)
    latest = tuitopic.load(folder / "project.toml")
    latest.export(folder / "report.html")
    assert "edited or extended after this check" not in (folder / "report.html").read_text(encoding="utf-8")
    before = latest.table("documents")
    latest.hide(1), latest.undo()
    assert tuitopic.load(latest.path).table("documents").equals(before)


def test_a_refit_takes_up_the_work_and_the_wave_of_format_2_once(tmp_path):
    folder = unpacked("2-work", tmp_path)
    before = tuitopic.load(folder / "project.toml")
    (run,) = tuitopic.fit(folder / "project.toml")
    assert [edit.kind for edit in run.edits] == [edit.kind for edit in before.edits]
    assert [(topic.name, topic.note) for topic in run.topics[:2]] == [("Sky", ""), ("First part", "")]
    columns, is_judged = ["id", "wave", "codes"], before.table("documents")["coded_by"] == "person"
    assert run.table("documents")[columns][is_judged].equals(before.table("documents")[columns][is_judged])
    assert (len(run.assignments), run.results.notes.asked) == (len(before.assignments), before.results.notes.asked)


def test_a_name_in_one_run_of_format_2_does_not_erase_a_note_in_an_earlier_one(tmp_path):
    folder = unpacked("2-work", tmp_path)
    first = min(map(tuitopic.load, folder.glob(".tuitopic/runs/*")), key=lambda run: run.manifest.created)
    (first.path / "notes.json").write_text('{"topics": {"1": {"name": "", "note": "Keep me", "carried_from": ""}}}')
    (run,) = tuitopic.fit(folder / "project.toml")
    assert (run.topic(1).name, run.topic(1).note) == ("Sky", "Keep me")
