"""A person's corrections: storing them, learning from them, and which text comes next."""

import shutil

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

import tuitopic
from coding_helpers import CODEBOOK, NAMES, code, codes_for, coding_project, learned, names_given, rows_about
from helpers import THEMES, topic_about, write_csv
from tuitopic import TopicModel
from tuitopic.api import InputError
from tuitopic.coding import learner
from tuitopic.folder_run import FolderRun
from tuitopic.operations.scorer import Scorer
from tuitopic.topics.edits.learn import Learn

MODELS = [CODEBOOK, *(f'name = "{name}"\ntopics = 4' for name in ("themes", "s3", "lda"))]
BANKING = list(range(3, 200, 4))


@pytest.mark.parametrize("model", MODELS)
def test_a_few_corrections_recode_their_like_and_nothing_else_and_new_texts_follow(bench, model):
    coding_project(bench, model=model)
    before = bench.fit()
    space, banking = topic_about(before, "space"), topic_about(before, "banking")
    run = code(before, {row: [space] for row in BANKING[:8]} | {BANKING[8]: [banking]})
    changed = np.setdiff1d(np.flatnonzero(run.assignments != before.assignments), BANKING[:8])
    assert len(set(changed) - set(BANKING)) <= 5
    assert np.mean(run.assignments[BANKING[9:]] == space) > 0.5
    assert run.assignments[BANKING[8]] == banking  # though all its like went elsewhere
    assert run.results.edits[-1].changed == len(changed)
    assert list(np.flatnonzero(run.table("documents")["coded_by"] == "person")) == BANKING[:9]
    texts = [row["text"] for row in rows_about()]
    assert np.delete(TopicModel.load(run.path).predict(texts) == run.assignments, BANKING[:9]).all()
    assert len(run.edits) == 9
    for _ in run.edits:
        tuitopic.load(run.path).undo()
    assert list(FolderRun(run.path).assignments) == list(before.assignments)
    assert list((run.path / "learned").iterdir()) == []


def test_each_row_is_scored_as_scikit_learns_kernel_ridge_would_without_it():
    generator = np.random.default_rng(0)
    points, targets = generator.normal(size=(20, 8)), generator.random((1, 20, 2))
    kernel, was_asked = points @ points.T, np.column_stack([np.ones(20, bool), np.arange(20) >= 8])
    residuals = learner.left_out(kernel, targets, was_asked)[1][0]
    for row, topic in zip(*was_asked.nonzero(), strict=True):
        others = np.flatnonzero(was_asked[:, topic] & (np.arange(20) != row))
        peer = KernelRidge(alpha=learner.ridge(len(others) + 1), kernel="precomputed")
        peer.fit(kernel[np.ix_(others, others)], targets[0, others, topic])
        assert targets[0, row, topic] - residuals[row, topic] == pytest.approx(
            peer.predict(kernel[[row]][:, others])[0]
        )


@pytest.mark.parametrize("model", MODELS)
def test_one_slip_recodes_nothing_else(bench, model):
    coding_project(bench, model=model)
    before = bench.fit()
    run = code(before, {3: [topic_about(before, "space")]})
    assert np.mean(run.assignments != before.assignments) <= 0.02


def test_a_move_among_themes_teaches_only_when_asked_and_axes_can_be_flipped_after_coding(bench):
    coding_project(bench, model='name = "s3"\ntopics = 4')
    run = bench.fit()
    before, space = np.array(run.assignments), topic_about(run, "space")
    run.move(BANKING[:8], space)
    assert list(np.flatnonzero(run.assignments != before)) == BANKING[:8]
    run.learn()
    assert np.mean(run.assignments[BANKING] == space) > 0.6
    run.undo(), run.code(0, int(before[0]))
    assert np.mean(run.assignments[BANKING] == space) > 0.6
    run.flip(space)
    assert [edit.kind for edit in run.edits] == ["judgement", "judgement", "flip"]


def test_a_code_that_is_added_or_redefined_finds_its_texts_by_its_definition(bench):
    rows = coding_project(bench, codes=codes_for(NAMES[:3]))
    run = code(bench.fit(), {row: [row % 4] if row % 4 < 3 else [] for row in range(8)})
    topic = run.add_code(BANKING[5], "Money", " ".join(THEMES["banking"][:6]))
    assert np.mean(run.assignments[BANKING[2:]] == topic) > 0.9
    assert list(run.assignments[BANKING[:2]]) == [-1, -1]  # what a person decided stands
    assert names_given(bench.fit()) == names_given(run)
    with pytest.raises(InputError, match="already called"):
        run.add_code(0, "money", "")

    write_csv(bench.folder / "codes.csv", [*codes_for(NAMES[:3]), {"name": "Q4", "description": "wool yarn"}])
    shutil.rmtree(bench.folder / ".tuitopic" / "runs")
    (run := bench.fit()).define(3, " ".join(THEMES["banking"][:6]))
    assert names_given(run) == [row["label"].replace("banking", "Q4") for row in rows]
    assert run.table("codebook")["description"][3].startswith(THEMES["banking"][0])
    assert names_given(bench.fit()) == names_given(run)


def test_confirming_changes_nothing_and_learning_twice_is_learning_once(bench):
    coding_project(bench)
    first = bench.fit()
    run = learned(code(first, {0: [0], 1: [1]}))
    assert run.results.edits[-1].changed == 0
    assert run.learn().changed == 0
    twice = learned(code(run, {row: [] for row in BANKING[:6]}))
    once = FolderRun(shutil.copytree(first.path, first.path.with_name("copy")))
    (once.path / "log.json").unlink()
    once = learned(code(FolderRun(once.path), {0: [0], 1: [1]} | {row: [] for row in BANKING[:6]}))
    np.testing.assert_array_equal(twice.theta, once.theta)
    assert np.mean(twice.assignments[BANKING] == -1) > 0.6
    assert (
        "like the texts that you gave no code"
        in set(twice.table("documents")["skip_reason"][BANKING[6:]].dropna()).pop()
    )


def test_a_topic_made_of_a_few_rows_grows_by_learning(bench):
    coding_project(bench, model='name = "themes"\ntopics = 2')
    run = bench.fit()
    run.move(BANKING[:8], "new")
    run = learned(FolderRun(run.path))
    assert set(np.flatnonzero(run.assignments == 2)) <= set(BANKING)
    assert run.topics[2].size > 35


def test_learning_needs_no_cache_survives_saving_and_never_overwrites_a_later_decision(bench):
    coding_project(bench)
    run = code(bench.fit(), {row: [1] for row in BANKING[:8]})
    planned = Learn.plan(run.results, Scorer.of(run).own_texts(), is_derived=True)
    code(run, {0: [2]}).hide(0)
    with pytest.raises(InputError, match="edited elsewhere in the meantime"):
        run.edit(planned)
    run.undo(), run.edit(planned)  # a coder need not wait for it
    assert (run.results.assignments[0], len(run.results.outline.unlearned)) == (2, 1)
    assert bench.command("clean", "project.toml", "--cache").returncode == 0
    assert "learned from 9 coded rows" in bench.command("edit", "project.toml", "learn").stderr
    model, expected = TopicModel.load(run.path), np.array(FolderRun(run.path).assignments)
    shutil.rmtree(run.path)
    model.save(bench.folder / "saved")
    assert list(FolderRun(bench.folder / "saved").assignments) == list(expected)
    next((bench.folder / "saved" / "learned").glob("*/members.npy")).write_bytes(b"")
    assert "is damaged: learned is unreadable" in bench.command("show", "saved").stderr


def test_corrections_survive_a_refit_with_another_codebook_or_say_that_they_did_not(bench):
    rows = coding_project(bench)
    first = learned(code(bench.fit(), {0: [1], 1: [3], 2: []}))
    again = bench.fit()
    assert list(map(str, again.edits)) == list(map(str, first.edits))
    assert names_given(again) == names_given(first)
    bench.corpus(rows[::-1])
    write_csv(bench.folder / "codes.csv", codes_for(["space", "football", "cooking"]))
    other = bench.fit()
    assert [(edit.rows, edit.topics) for edit in other.edits[:-1]] == [([199], [0]), ([197], [])]
    assert other.edits[-1].examples == 2
    assert any("could not be carried over" in warning and "row 2 to topic 3" in warning for warning in other.warnings)


def test_review_begins_with_doubtful_texts_and_offers_no_copy_and_no_coded_row(bench):
    torn = [{"id": "t", "text": "flour oven butter orbit rocket planet", "label": ""}] * 5
    coding_project(bench, [*rows_about(), *torn, {"id": "e", "text": "", "label": ""}])
    run = bench.fit()
    order = run.rows_to_review(1000)
    assert 200 in order[:10]
    assert sorted(order) == list(range(201))
    assert sorted(code(run, {203: [0], 7: [3]}).rows_to_review(1000, [5])) == sorted(set(range(200)) - {5, 7})


def test_the_commands_code_by_id_or_name_and_refuse_plainly(bench):
    coding_project(bench, [*rows_about(), {"id": "e", "text": "", "label": ""}])
    run = bench.fit()
    assert "nothing to learn from" in bench.command("edit", run.path, "learn").stderr
    for arguments in (("1", "Space", "3"), ("2", "none")):
        assert bench.command("edit", run.path, "code", *arguments).returncode == 0
    assert [(edit.rows, edit.topics) for edit in FolderRun(run.path).edits] == [([0], [1, 3]), ([1], [])]
    for arguments, message in {
        "1 spase": 'Did you mean "space"',
        "1 9": "no topic 9",
        "999 0": "no row 999",
        "201 0": "not scored",
    }.items():
        result = bench.command("edit", run.path, "code", *arguments.split())
        assert (result.returncode, message in result.stderr) == (2, True), result.stderr
    assert len(bench.command("edit", run.path, "review", "--rows", "3").stdout.splitlines()) == 5
