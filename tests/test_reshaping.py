"""Splits, new topics, groups and quotes, alone and in random chains with every other edit."""

import json
import random

import numpy as np
import pytest

import tuitopic
from driving import driving
from helpers import THEMES, apply_to, planted_rows, read_csv, theme_of, topic_about
from tuitopic.analysis.quotes import QuoteKind, TermWeights, topic_quotes
from tuitopic.api import InputError
from tuitopic.operations.live import LiveRun

MODELS = {
    "themes": 'name = "themes"\ntopics = 4\npreprocess = { phrases = false }',
    "s3": 'name = "s3"\ntopics = 4',
    "lda": 'name = "lda"\ntopics = 5\niterations = 50',
    "mem": 'name = "mem"\ntopics = 4',
    "kmeans": 'name = "bertopic"\nclusterer = "kmeans"\ntopics = 5',
}
LABELS = np.array([row["label"] for row in planted_rows()])


def fit(bench, model="s3", rows=None, **project):
    bench.corpus(rows)
    bench.project(MODELS[model], **project)
    return bench.fit()


def do(bench, run, *arguments):
    result = bench.command("edit", run.path, *arguments)
    assert result.returncode == 0, result.stderr
    return tuitopic.load(run.path)


def applied_topics(bench, run):
    apply_to(tuitopic.load(run.path), bench.folder / "corpus.jsonl", bench.folder / "applied.csv")
    return np.array([int(row["topic"] or -1) for row in read_csv(bench.folder / "applied.csv")])


@pytest.mark.parametrize("model", ["themes", "s3", "lda", "mem"])
@pytest.mark.slow
def test_a_split_undoes_a_merge_for_old_and_new_documents(bench, model):
    run = fit(bench, model, [row for row in planted_rows() if row["label"] or model != "themes"])
    for topic in run.topics:  # MEM follows R's signs, which may put a theme at the negative pole
        if model == "mem" and not theme_of(topic.terms[:3]):
            run = do(bench, run, "flip", topic.id)
    labels = np.array([row["label"] for row in run.results.fitted.rows])
    first, second = (np.bincount(run.assignments[labels == theme] + 1).argmax() - 1 for theme in ("space", "banking"))
    if model == "mem":  # which files the texts about nothing under some topic too
        do(bench, run, "move", ",".join(map(str, np.flatnonzero(labels == "") + 1)), "none")
    merged = do(bench, run, "merge", first, second)
    split = do(bench, run, "split", first, "--into", 2)
    children = [topic for topic in split.topics if topic.parent == first]
    assert [topic.id for topic in children] == [len(run.topics), len(run.topics) + 1]
    assert sum(topic.size for topic in children) == np.sum(merged.assignments == first)
    assert {theme_of(topic.terms[:3]) for topic in children} == {"space", "banking"}
    for theme in ("space", "banking"):
        was_merged = (labels == theme) & (merged.assignments == first)
        assert set(split.assignments[was_merged]) == {topic_about(split, theme)}
    bench.corpus(["orbit rocket planet comet galaxy launch lunar", "loan credit debt savings deposit cheque account"])
    assert applied_topics(bench, run).tolist() == [topic_about(split, theme) for theme in ("space", "banking")]


def test_the_number_of_parts_is_chosen_and_a_preview_changes_nothing(bench):
    run = fit(bench, "themes", [row for row in planted_rows() if row["label"]])
    do(bench, run, "merge", 0, 1, 2)
    assert len(do(bench, run, "split", 0, "--preview").topics) == 2
    split = do(bench, run, "split", 0)
    assert [topic.parent for topic in split.topics] == [None, 0, 0, 0]
    assert all(topic.has_own_name and topic.summary for topic in split.topics)
    assert len({topic.name for topic in split.topics}) == 4


def test_metrics_describe_the_edited_topics_and_those_of_the_fit_come_back_with_undo(bench):
    run = fit(bench, "themes", [row for row in planted_rows() if row["label"]])
    merged = do(bench, run, "merge", 0, 1)
    # Four equal classes in groups of two, one and one: 1.5 bits of 2 are known, and the topics have 1.5 bits.
    assert (run.metrics["nmi"], merged.metrics["nmi"]) == pytest.approx((1, 1.5 / 1.75))
    (shown,) = json.loads(bench.command("show", run.path, "--json").stdout)["runs"]
    assert shown["metrics_for"] == "edited"
    assert shown["topics"][0]["metrics"]["npmi"] < run.results.topic_metrics(0)["npmi"]
    assert do(bench, run, "undo").metrics == run.metrics


def test_many_documents_move_to_a_topic_a_new_one_or_none(bench):
    run = fit(bench)
    space = np.flatnonzero(LABELS == "space")
    moved = do(bench, run, "move", ",".join(map(str, space[:20] + 1)), "new", "--name", "Sky")
    assert (moved.topics[-1].name, moved.topics[-1].size, theme_of(moved.topics[-1].terms[:3])) == ("Sky", 20, "space")
    moved = do(bench, run, "move", "1-3", "none")
    assert moved.table("documents")["skip_reason"][:3].tolist() == ["taken out of its topic by hand"] * 3
    assert do(bench, run, "move", "1,3", 2).assignments[:3].tolist() == [2, -1, 2]
    for _ in range(3):
        do(bench, run, "undo")
    assert do(bench, run, "move", "9-12", "new").topics[-1].name != "Sky"


def test_a_search_becomes_a_topic_that_new_documents_can_join(bench):
    run, query = fit(bench), "orbit rocket planet comet galaxy"
    assert "--threshold" in bench.command("edit", run.path, "gather", query).stderr
    assert tuitopic.load(run.path).results.edits == []
    gathered = do(bench, run, "gather", query, "--threshold", 0.5)
    members = gathered.assignments == 4
    assert members.sum() > 10
    assert set(LABELS[members]) == {"space"}
    np.testing.assert_array_equal(applied_topics(bench, run), gathered.assignments)


def test_the_tree_has_groups_and_splits_with_their_sizes(bench):
    run = fit(bench)
    do(bench, run, "split", 1, "--into", 2)
    do(bench, run, "group", "Leisure", 1, 3)
    tree = do(bench, run, "rename", 6, "Fun").table("tree").set_index("topic")
    assert tree.index.tolist() == [0, 2, 6, 1, 4, 5, 3]
    assert tree["parent"].fillna(-1).tolist() == [-1, -1, -1, 6, 1, 1, 6]
    assert (tree["name"][6], tree["size"][6]) == ("Fun", run.topics[1].size + run.topics[3].size)
    assert 6 not in do(bench, run, "group", "", 1, 3).table("tree")["topic"].tolist()


def test_a_refit_with_the_same_topics_keeps_splits_and_their_names(bench):
    run = fit(bench)
    do(bench, run, "split", 1, "--into", 2)
    edited = do(bench, run, "rename", 5, "Small part")
    bench.corpus(["", *planted_rows()])
    again = bench.fit()
    assert again.assignments.tolist() == [-1, *edited.assignments]
    assert again.topics[-1].name == "Small part"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["split", 9], "no topic 9"),
        (["split", 0, "--into", 1], "2 parts or more"),
        (["split", 0, "--into", 500], "too few for 500 parts"),
        (["move", "3-1", 0], "not a row or a range"),
        (["move", "1,999", "new"], "from 1 to 240"),
        (["move", "0,1", "none"], "from 1 to 240"),
        (["move", 1, "elsewhere"], "not a topic"),
        (["gather", "orbit", "--threshold", 1], "Lower the threshold"),
    ],
)
def test_an_impossible_edit_is_refused(fitted, arguments, message):
    bench, run = fitted
    result = bench.command("edit", run.path, *arguments)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr
    assert tuitopic.load(run.path).results.edits == []


def test_near_twins_are_suggested_for_a_merge_and_are_loose(bench):
    run = fit(bench, "themes", [row for row in planted_rows(480) if row["label"]])
    assert [(topic.twin, topic.tightness) for topic in run.results.topic_set.topics] == [(None, 1)] * 4
    half = np.flatnonzero(run.assignments == 0)[::2]
    topics = do(bench, run, "move", ",".join(map(str, half + 1)), "new").results.topic_set.topics
    assert [topic.twin for topic in topics] == [4, None, None, None, 0]
    assert topics[4].tightness < 0.75
    assert "consider merging them: 0 and 4" in bench.command("show", run.path).stdout


def test_quotes_differ_say_something_and_can_be_pinned_and_dropped(bench):
    run = fit(bench, rows=[*planted_rows(), *["orbit"] * 10, *["Orbit!", "rocket orbit"]])
    topic = topic_about(run, "space")
    quotes = topic_quotes(run.results, topic)
    assert [quote.kind for quote in quotes] == [QuoteKind.TYPICAL] * 3 + [QuoteKind.EDGE]
    assert len({quote.text for quote in quotes if len(quote.text.split()) >= 8}) == 4
    assert run.theta[quotes[-1].row, topic] < min(run.theta[quote.row, topic] for quote in quotes[:3])
    assert do(bench, run, "drop", quotes[0].row + 1).results.scored_on == "the fit"
    do(bench, run, "move", 241, topic)
    edited = do(bench, run, "pin", 241)
    own = edited.table("quotes").query(f"topic == {topic}")
    assert own.iloc[0][["kind", "row", "quote"]].tolist() == ["pinned", 241, "orbit"]
    assert quotes[0].row + 1 not in own["row"].tolist()
    bench.command("export", run.path, "-o", "report.html")
    assert "Row 241</bdi> · pinned" in (bench.folder / "report.html").read_text()


def test_the_key_sentence_is_the_one_with_the_topics_terms(fitted):
    run = fitted[1]
    text = "We met Dr. Lee on Monday. The rocket left its orbit of the planet. Then we had lunch."
    start, stop = TermWeights(run.results, run.results.topic_set.topics[topic_about(run, "space")]).key_sentence(text)
    assert text[start:stop] == "The rocket left its orbit of the planet."


def random_edit(run, generator):
    ids = range(len(run.results.topic_set.topics))
    topic, other = generator.choice(run.topics).id, generator.choice(ids)
    rows = sorted(generator.sample(range(240), generator.choice([2, 30])))
    makers = [
        lambda: run.split(topic, generator.choice([None, 2, 3])),
        lambda: run.split(topic, 2),
        lambda: run.move(rows, "new"),
        lambda: run.gather(" ".join(generator.choice(list(THEMES.values()))[:4]), 0.6),
        lambda: run.merge(topic, other),
        lambda: generator.choice([run.hide, run.unhide, run.flip])(other),
        lambda: run.ban(generator.choice(run.terms)),
        lambda: run.move(rows[0], topic),
        lambda: run.move(rows, generator.choice([topic, None])),
        lambda: run.assign_outliers(),
        lambda: run.group(generator.choice(["A", "B", ""]), topic, other),
        lambda: generator.choice([run.pin, run.drop])(rows[0]),
    ]
    return generator.choice(makers)()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.slow
def test_any_chain_of_edits_adds_up_agrees_everywhere_and_can_be_undone(bench, model, seed):
    run, generator, history = fit(bench, model), random.Random(f"{model} {seed}"), []
    while len(history) < 10:
        try:
            random_edit(tuitopic.load(run.path), generator)
        except InputError:
            continue
        history.append((run.topics, run.assignments))
        run = tuitopic.load(run.path)
        results, sizes = run.results, {topic.id: topic.size for topic in run.topics}
        assert sizes == {topic: np.sum(run.assignments == topic) for topic in sizes}
        assert sum(sizes.values()) == np.sum(run.assignments >= 0)
        tree = run.table("tree")
        assert tree.query("depth == 0")["size"].sum() == sum(sizes.values())
        assert np.isfinite(run.theta[:, list(sizes)]).all()
        assert np.isfinite(run.phi[list(sizes)]).all()
        assert run.table("documents")["topic"].fillna(-1).tolist() == run.assignments.tolist()
        assert LiveRun(run.path).topics == run.topics
        assert all(run.assignments[row - 1] == topic for topic, row in run.table("quotes")[["topic", "row"]].values)
        unmoved = np.setdiff1d(np.arange(240), list(results.outline.coders))
        np.testing.assert_array_equal(applied_topics(bench, run)[unmoved], run.assignments[unmoved])
    assert bench.command("export", run.path, "-o", "report.html").returncode == 0
    for topics, assignments in reversed(history):
        tuitopic.load(run.path).undo()
        assert tuitopic.load(run.path).topics == topics
        np.testing.assert_array_equal(tuitopic.load(run.path).assignments, assignments)


@pytest.mark.anyio
@pytest.mark.slow
async def test_the_workbench_previews_a_split_folds_it_and_groups_topics(bench):
    run = fit(bench, "themes", [row for row in planted_rows() if row["label"]])
    do(bench, run, "merge", 0, 1)
    async with driving(bench.path) as tui:
        await tui.press("S")
        await tui.until("30 documents")
        await tui.press("plus")
        await tui.until(lambda: tui.text.count(" documents") > 3)
        await tui.press("minus", "enter")
        await tui.until("▾ ")
        assert [(topic.id, topic.parent) for topic in tui.live.topics] == [(2, None), (3, None), (4, 0), (5, 0)]
        await tui.until("Metrics of the edited topics")
        child = tui.live.topic(5).name
        assert child in tui.text
        await tui.press("space")
        assert ("▹ " in tui.text, "This is a heading" in tui.text) == (True, True)
        await tui.press("U", "down", "space", "enter", *"Both", "enter")
        await tui.until("Both · 3 topics")
        for tab in "2347":
            await tui.press(tab)
        await tui.press("1", "u", "u")
        await tui.until(lambda: len(tui.live.topics) == 3)


@pytest.mark.anyio
async def test_the_workbench_moves_marked_documents_and_turns_a_search_into_a_topic(bench):
    fit(bench)
    async with driving(bench.path) as tui:
        await tui.press("2", "space", "space", "space")
        assert "3 marked" in tui.text
        await tui.press("M", *"new", "enter")
        await tui.until(lambda: [topic.size for topic in tui.live.topics[4:]] == [3])
        await tui.press("slash", "ctrl+t", *"orbit rocket", "enter")
        await tui.until("Nearest to")
        await tui.press(*["down"] * 6, "T")
        await tui.until(lambda: [topic.size for topic in tui.live.topics[5:]] == [7])


@pytest.mark.anyio
async def test_the_reader_starts_with_the_text_and_shows_the_chosen_columns(bench):
    run = fit(bench, rows=[row | {f"question_{n}": "agree" for n in range(60)} for row in planted_rows()])
    async with driving(bench.path) as tui:
        await tui.press("enter", "down", "P")
        await tui.until("pinned")
        await tui.press("home", "enter")
        quote = topic_quotes(tuitopic.load(run.path).results, 0)[0]
        assert tui.text.index(quote.text[:40]) < tui.text.index("question_0")
        await tui.press("C", "a", "down", "space", "enter")
        assert ("label " in tui.text, "question_0" in tui.text) == (True, False)
    assert tuitopic.load(run.path).results.notes.columns == ["label"]
