"""Edits lie on top of a fit, every table honours them, and names carry over to a refit."""

import random

import numpy as np
import pytest

import tuitopic
from helpers import THEMES, read_csv, topic_about
from tuitopic.analysis.tables import table_named, table_names
from tuitopic.api import InputError
from tuitopic.topics.describing import best_topics
from tuitopic.topics.matching import clear_matches

MODELS = {"s3": 'name = "s3"', "lda": 'name = "lda"', "kmeans": 'name = "bertopic"\nclusterer = "kmeans"'}


def fit(bench, model="s3", topics=4):
    bench.corpus()
    bench.project(model=f"{MODELS[model]}\ntopics = {topics}")
    return bench.fit()


def edited(run, action, *arguments):
    getattr(run := tuitopic.load(run.path), action)(*arguments)
    return run


def tables(run):
    return {name: [list(row) for row in table_named(run.results, name).rows] for name in table_names(run.results)}


@pytest.mark.parametrize("model", MODELS)
def test_a_merged_topic_has_the_terms_and_documents_of_both_and_ids_stay(bench, model):
    run = fit(bench, model, 4 if model == "s3" else 5)
    space, banking = topic_about(run, "space"), topic_about(run, "banking")
    merged = edited(run, "merge", banking, space)
    assert [topic.id for topic in merged.topics] == [topic.id for topic in run.topics if topic.id != space]
    assert (merged.assignments[np.isin(run.assignments, [space, banking])] == banking).all()
    terms = set(merged.results.topic_set.topics[banking].positive.terms)
    assert min(len(terms.intersection(THEMES[theme])) for theme in ("space", "banking")) >= 9
    if model == "lda":
        np.testing.assert_allclose(np.nansum(merged.theta, axis=1), 1, atol=1e-5)
    merged.export(bench.folder / "out.csv", "documents")
    assert f"topic_{space}" not in read_csv(bench.folder / "out.csv")[0]
    with pytest.raises(InputError, match=f"merged into topic {banking}"):
        edited(run, "hide", space)


def test_a_flip_swaps_the_poles(bench):
    run = fit(bench)
    flipped = edited(run, "flip", 1)
    lowest = [run.terms[term] for term in np.argsort(run.phi[1], kind="stable")[:10]]
    assert (flipped.topics[1].terms, flipped.topics[1].negative_terms) == (lowest, run.topics[1].terms)
    np.testing.assert_array_equal(flipped.theta, run.theta * [1, -1, 1, 1])
    np.testing.assert_array_equal(flipped.assignments, best_topics(flipped.theta, True, min_score=0.5))
    assert (bool(flipped.results.topic_metrics(0)), flipped.results.topic_metrics(1)) == (True, {})
    with pytest.raises(InputError, match="only one pole"):
        edited(fit(bench, "lda"), "flip", 1)


def test_a_hidden_topic_and_a_banned_term_are_in_no_table(bench):
    run = fit(bench)
    hidden = topic_about(run, "space")
    edited(run, "hide", hidden)
    found = tables(after := edited(run, "ban", "Oven"))
    for name in ("topics", "weights", "topic_metrics", "trends"):
        assert {row[0] for row in found[name]} == {0, 1, 2, 3} - {hidden}
    assert "oven" not in str([found[name] for name in ("topics", "weights", "terms")])
    assert sum("its topic is hidden" in row for row in found["documents"]) == run.topics[hidden].size
    assert {row[2] for row in found["metrics"]} == {"the fit, before its edits"}
    assert tuitopic.load(run.path).metrics == run.metrics != after.metrics
    assert edited(run, "unhide", hidden).assignments.tolist() == run.assignments.tolist()


def test_a_moved_document_changes_sizes_and_examples_and_follows_a_merge(bench):
    run = fit(bench)
    row = run.results.topic_set.topics[0].positive.rows[0]
    moved = edited(run, "move", row, 1)
    assert [a.size - b.size for a, b in zip(moved.topics, run.topics, strict=True)] == [-1, 1, 0, 0]
    assert row not in moved.results.topic_set.topics[0].positive.rows
    assert edited(run, "merge", 2, 1).assignments[row] == 2


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.slow
def test_any_edits_keep_the_tables_consistent_and_undo_gives_the_fit_back(bench, model):
    run, generator, done = fit(bench, model, 6), random.Random(0), 0
    before = tables(run)
    for _ in range(40):
        action = generator.choice(["merge", "hide", "unhide", "flip", "ban", "move", "assign_outliers"])
        first, second = generator.sample(range(6), 2)
        arguments = {
            "merge": [first, second],
            "ban": [generator.choice(run.terms)],
            "move": [generator.randrange(240), first],
            "assign_outliers": [],
        }
        try:
            now = edited(run, action, *arguments.get(action, [first]))
        except InputError:
            continue
        done += 1
        assert {topic.id: topic.size for topic in now.topics if topic.size} == dict(
            zip(*np.unique(now.assignments[now.assignments >= 0], return_counts=True), strict=True)
        )
        assert "nan" not in str(tables(now)).lower()
    assert done > 10
    for _ in range(done):
        tuitopic.load(run.path).undo()
    assert tables(tuitopic.load(run.path)) == before
    with pytest.raises(InputError, match="no edit to undo"):
        tuitopic.load(run.path).undo()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["merge", 1, 1], "two different topics"),
        (["hide", 0, 1, 2, 3], "every topic"),
        (["rename", 4, "x"], "from 0 to 3"),
        (["ban", "ovven"], 'Did you mean "oven"'),
        (["move", 241, 0], "row from 1 to 240"),
    ],
)
def test_an_edit_that_cannot_be_is_refused_and_not_stored(fitted, arguments, message):
    bench, run = fitted
    result = bench.command("edit", run.path, *arguments)
    assert (result.returncode, message in result.stderr) == (2, True)
    assert not run.has_work


def test_names_carry_to_a_refit_and_are_marked_until_confirmed(bench):
    run = fit(bench)
    for theme in ("space", "cooking"):
        tuitopic.load(run.path).rename(topic_about(run, theme), theme.title())
        tuitopic.load(run.path).note(topic_about(run, theme), f"About {theme}")
    for later in (
        bench.fit("seed=3", "model.topics=5"),
        bench.fit("model.name=nmf", "model.topics=5", "corpus.sample=200"),
    ):
        carried = {topic.id: (topic.name, topic.note) for topic in later.topics if topic.carried}
        assert carried == {topic_about(later, t): (t.title(), f"About {t}") for t in ("space", "cooking")}
    tuitopic.load(later.path).rename(topic_about(later, "space"), "Sky")
    tuitopic.load(later.path).rename(topic_about(later, "cooking"), "")
    tuitopic.load(later.path).note(topic_about(later, "cooking"), "")
    assert not any(topic.carried for topic in tuitopic.load(later.path).topics)
    assert [(topic.name, topic.note) for topic in bench.fit().topics if topic.carried] == [("Sky", "About space")]


def test_a_topic_that_has_split_or_faded_has_no_match():
    likeness = np.array([[0.7, 0.68, 0, 0], [0, 0.1, 0.9, 0.2], [0, 0, 0.1, 0.5]])
    assert list(clear_matches(likeness)) == [(1, 2)]
