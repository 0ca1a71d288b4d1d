"""A person's corrections: storing them, learning from them, and which text comes next."""

import shutil

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge

import tuitopic
from coding_helpers import CODEBOOK, code, codes_for, coding_project, learned, names_given, rows_about
from helpers import topic_about, write_csv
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
    run = learned(code(before, {row: [space] for row in BANKING[:8]} | {BANKING[8]: [banking]}))
    changed = np.setdiff1d(np.flatnonzero(run.assignments != before.assignments), BANKING[:8])
    assert len(set(changed) - set(BANKING)) <= 5
    assert np.mean(run.assignments[BANKING[9:]] == space) > 0.5
    assert run.assignments[BANKING[8]] == banking  # though all its like went elsewhere
    assert run.results.edits[-1].changed == len(changed)
    assert list(np.flatnonzero(run.table("documents")["coded_by"] == "person")) == BANKING[:9]
    texts = [row["text"] for row in rows_about()]
    assert np.delete(TopicModel.load(run.path).predict(texts) == run.assignments, BANKING[:9]).all()
    tuitopic.load(run.path).undo()
    assert list(np.flatnonzero(FolderRun(run.path).assignments != before.assignments)) == BANKING[:8]
    assert list((run.path / "learned").iterdir()) == []


def test_the_correction_is_that_of_scikit_learns_kernel_ridge():
    generator = np.random.default_rng(0)
    texts = learner.Vectors(np.arange(60), None, generator.normal(size=(60, 8)).astype(np.float32))
    scores, rows, space = generator.dirichlet(np.ones(3), 60).astype(np.float32), np.arange(20), texts.space()
    prior, targets = learner.with_no_code(scores, scores.argmax(axis=1)), np.eye(4)[generator.integers(4, size=20)]
    state = learner.teach(texts.points(rows, space), prior[rows], targets, space, [0, 1, 2], is_first=False)
    kernel = learner.likeness_among(texts.points(np.arange(60), space), prior)
    peer = KernelRidge(alpha=0.3, kernel="precomputed").fit(kernel[:20, :20], targets - prior[rows])
    expected = (prior + peer.predict(kernel[:, :20])).argmax(axis=1)
    members = learner.recode(state, scores, scores.argmax(axis=1), texts, None, None).members
    assert list(members) == list(np.where(expected == 3, -1, expected))
    assert len(set(members)) == 4


def test_confirming_changes_nothing_and_learning_twice_is_learning_once(bench):
    coding_project(bench)
    first = bench.fit()
    run = learned(code(first, {0: [0], 1: [1]}))
    assert run.results.edits[-1].changed == 0
    with pytest.raises(InputError, match="nothing new to learn"):
        run.learn()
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
    planned = Learn.plan(run.results, Scorer.of(run).own_texts())
    code(run, {0: [2]})
    with pytest.raises(InputError, match="edited elsewhere in the meantime"):
        run.edit(planned)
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
