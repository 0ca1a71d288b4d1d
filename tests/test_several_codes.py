"""A text with several codes: who gets them, which words earn them, and how they are counted and edited."""

import numpy as np
import pytest

import tuitopic
from coding_helpers import CODEBOOK, MULTIPLE, NAMES, code, coding_project, joined, learned, rows_about
from helpers import apply_to, read_csv, theme_of, topic_about
from tuitopic.analysis.report.page import Report
from tuitopic.analysis.trends import find_trend
from tuitopic.folder_run import FolderRun

PAIRS = [("cooking", "space"), ("banking", "football"), ("space", "banking")]
MODELS = [CODEBOOK, *(f'name = "{name}"\ntopics = 4' for name in ("themes", "lda", "nmf"))]


def fit_with_pairs(bench, model=CODEBOOK):
    rows = coding_project(bench, [*rows_about(), *(joined(*pair) for pair in PAIRS)], model=model, more=MULTIPLE)
    return rows, bench.fit()


def topics_of(run, row):
    return {mention.topic for mention in run.results.row_scores.mentions_of(row)}


@pytest.mark.parametrize("model", MODELS)
def test_a_joined_text_gets_both_codes_each_from_its_own_words_and_a_plain_one_keeps_one(bench, model):
    rows, run = fit_with_pairs(bench, model)
    for number, pair in enumerate(PAIRS, 200):
        mentions = sorted(run.results.row_scores.mentions_of(number), key=lambda mention: mention.start)
        assert [mention.topic for mention in mentions] == [topic_about(run, theme) for theme in pair]
        assert [theme_of(rows[number]["text"][start:stop].split()[:7]) for _, _, start, stop in mentions] == list(pair)
    coding = run.table("coding").iloc[:, -4:]
    assert coding.sum(axis=1).tolist() == [1] * 200 + [2] * 3
    assert coding.sum().tolist() == [topic.size for topic in run.topics]
    assert run.results.topic_set.outliers == 0
    apply_to(run, bench.folder / "corpus.jsonl", bench.folder / "again.csv")
    assert [row["codes"] for row in read_csv(bench.folder / "again.csv")] == run.table("documents")["codes"].tolist()


def test_shares_count_mentions_and_say_so(bench):
    _, run = fit_with_pairs(bench)
    trend = find_trend(run.results, "id")
    assert trend.shares.counts.sum() == 206
    assert "may add up to more than 100%" in trend.caption
    assert "may add up to more than 100%" in bench.command("show", "project.toml").stdout
    # On the first page, by the table of shares, and in the methods.
    assert Report(run.results).page("t", run.id).count("may add up to more than 100%") == 3


def test_edits_reach_the_further_codes(bench):
    _, run = fit_with_pairs(bench)
    tuitopic.load(run.path).merge(0, 1)
    run = FolderRun(run.path)
    assert (topics_of(run, 200), topics_of(run, 202), run.topics[0].size) == ({0}, {0, 3}, 102)
    tuitopic.load(run.path).split(0, 2)
    run = FolderRun(run.path)
    assert topics_of(run, 202) == {topic_about(run, "space"), 3}
    tuitopic.load(run.path).hide(3)
    assert FolderRun(run.path).table("documents")["codes"][201] == "football"
    tuitopic.load(run.path).code(201, 2)
    assert topics_of(FolderRun(run.path), 201) == {2}


def test_learning_keeps_further_codes_and_a_confirmed_code_keeps_its_words(bench):
    _, run = fit_with_pairs(bench)
    words = {mention.topic: mention[2:] for mention in run.results.row_scores.mentions_of(200)}
    run = learned(code(run, {200: [1, 2], 0: [0]}))
    assert [(each.topic, each[2:]) for each in run.results.row_scores.mentions_of(200)] == [(1, words[1]), (2, (0, 0))]
    assert [topics_of(run, row) for row in (201, 202)] == [{NAMES.index(theme) for theme in pair} for pair in PAIRS[1:]]
    assert np.all(run.results.coding.sum(axis=1)[:200] == 1)
