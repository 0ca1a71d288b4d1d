"""Encoding within a budget of tokens, with the real encoder."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

import tuitopic
from driving import driving
from helpers import THEMES, Listener, planted_rows, read_csv, theme_of, write_csv
from tuitopic.analysis.report.methods import Methods
from tuitopic_builtin.encoders import SentenceOptions
from tuitopic_builtin.encoders.sentence import regression
from tuitopic_builtin.encoders.sentence.backends import mean_cosine
from tuitopic_builtin.encoders.sentence.encoder import SentenceEncoder
from tuitopic_builtin.encoders.sentence.hub import locate
from tuitopic_builtin.encoders.sentence.layout import read_layout
from tuitopic_builtin.encoders.sentence.pieces import PieceSplitter, WordSplitter

ROWS = [row for row in planted_rows(480) if row["label"]]
TEXTS = [row["text"] for row in ROWS]


@pytest.fixture(scope="module")
def encoder():
    encoder = SentenceEncoder(SentenceOptions())
    return encoder, encoder.prepare([], Listener())


def subject(topic):
    return theme_of([term for term in topic.terms if " " not in term][:3])


def splitters():
    folder = locate(SentenceOptions().model, Listener()).folder
    return (kind(folder, read_layout(folder, "")) for kind in (PieceSplitter, WordSplitter))


def test_splitting_word_by_word_gives_the_models_own_pieces():
    texts = ["Don't re-read\nthe  Über-long e-mail!", "", "你好，世界", "word " * 254, "unbelievably " * 400]
    (own, _), quick = (splitter.split(texts) for splitter in splitters())
    assert [pieces[:254] for pieces in quick] == [pieces[1:-1] for pieces in own]
    assert len(quick[-1]) == 400 * len(next(splitters()).split(["unbelievably"])[0][0][1:-1])


@pytest.mark.parametrize("budget", [1000, 2500, 4000])
def test_the_sample_fills_the_budget_and_stays_within_it(encoder, budget):
    encoder, state = encoder
    tokens = np.array([len(pieces) for pieces in next(splitters()).split(TEXTS)[0]])
    sample = encoder.sample_within(budget, TEXTS, state, Listener())
    assert len(set(sample)) == len(sample)
    assert budget - tokens.max() < tokens[sample].sum() <= budget
    assert encoder.sample_within(int(tokens.sum()), TEXTS, state, Listener()) is None


def test_the_sample_seeks_out_a_rare_subject(encoder):
    encoder, state = encoder
    rare = [row["text"] for row in ROWS if row["label"] == "space"][:10]
    texts = rare + [row["text"] for row in planted_rows(8000) if row["label"] == "cooking"]
    sample = encoder.sample_within(1000, texts, state, Listener())
    assert np.mean(sample < len(rare)) > 3 * len(rare) / len(texts)


def test_estimates_are_near_the_truth_and_the_same_alone_as_in_a_batch(encoder):
    encoder, state = encoder
    context, texts = Listener(), [*TEXTS, "zebra"]
    exact, sample = encoder.encode(texts, state, context).vectors, encoder.sample_within(1500, TEXTS, state, context)
    learned = encoder.learn_from_sample(TEXTS, sample, exact[sample], state, context)
    ours, others = encoder.encode(texts, learned, context).vectors, np.setdiff1d(np.arange(len(TEXTS)), sample)
    assert mean_cosine(ours[others] - exact.mean(axis=0), exact[others] - exact.mean(axis=0)) > 0.85
    np.testing.assert_allclose(ours[[*sample, -1]], exact[[*sample, -1]], atol=1e-3)
    np.testing.assert_allclose(
        encoder.encode([TEXTS[others[0]]], learned, context).vectors[0], ours[others[0]], atol=1e-6
    )


@pytest.mark.anyio
@pytest.mark.slow
async def test_a_run_says_what_was_estimated_and_one_key_refines_it_keeping_names(bench):
    bench.corpus(ROWS)
    bench.project('name = "themes"\ntopics = 4', encoder="token_budget = 1500")
    run = bench.fit()
    assert set(map(subject, run.topics)) == set(THEMES)
    sample = run.manifest.encoded_sample
    assert f"{sample} of 240 texts were encoded in full" in run.remarks[0]
    assert f"within 1,500 tokens, a sample of {sample} texts" in Methods(run.results).text
    assert bench.command("apply", run.path, "corpus.jsonl", "-o", "again.csv").returncode == 0
    again = [float(row["topic_0"]) for row in read_csv(bench.folder / "again.csv")]
    np.testing.assert_allclose(again, run.theta[:, 0], atol=1e-4)

    for topic in run.topics:
        tuitopic.load(run.path).rename(topic.id, subject(topic))
    async with driving(bench.path) as tui:
        await tui.until("R encode all")
        await tui.press("R")
        await tui.until(lambda: len(bench.run_folders()) == 2)
        await tui.finished()
        assert tui.live.stages["encode"].summary == f"{240 - sample} documents encoded, {sample} from the cache"
        assert "R encode all" not in tui.text
        refined = tuitopic.load(tui.live.run.path)
    labels = np.array([row["label"] for row in ROWS])
    assert all(set(labels[refined.assignments == topic.id]) == {topic.name} for topic in refined.topics)
    assert "estimated" not in Methods(refined.results).text


@pytest.mark.slow
def test_a_new_subject_is_seen_although_its_embeddings_would_be_estimated_from_the_old_ones(bench):
    bench.corpus([row for row in ROWS if row["label"] != "banking"])
    bench.project('name = "themes"\ntopics = 3', encoder="token_budget = 1500", metrics=[])
    assert (old := bench.fit()).manifest.encoded_sample
    write_csv(bench.folder / "wave.csv", [row for row in planted_rows(240, seed=1) if row["label"]])
    assert bench.command("update", old.path, "wave.csv").returncode == 0
    assert [topic.size for topic in tuitopic.load(bench.path).topics if topic.new] == [30]


def test_a_corpus_within_the_budget_is_encoded_in_full(bench):
    bench.corpus(ROWS[:60] * 30)  # copies cost nothing
    bench.project('name = "themes"\ntopics = 4', encoder="token_budget = 2000", metrics=[])
    np.testing.assert_array_equal(bench.fit().theta, bench.fit("encoder.token_budget=none").theta)


def test_an_encoder_that_cannot_learn_says_so_if_the_corpus_is_over_the_budget(bench):
    bench.corpus()
    bench.project(encoder='name = "toy"\ntoken_budget = 1000')
    assert "does not apply to this encoder" in bench.fit().remarks[0]
    assert not any("token_budget" in remark for remark in bench.fit("encoder.token_budget=5000").remarks)


@pytest.mark.parametrize("encoder", ["token_budget = 1000", "token_budget = 3000"], ids=str)
def test_held_out_texts_teach_the_encoder_nothing(bench, encoder):
    """The training texts have about 2,300 tokens, so the larger budget holds them but not the whole corpus."""
    bench.corpus(ROWS)
    bench.project(corpus='path = "corpus.jsonl"\ntrain = 0.5', encoder=encoder, metrics=[])
    first = bench.fit().results.fitted
    bench.corpus([f"zebra {text}" if out else text for text, out in zip(TEXTS, first.held_out, strict=True)])
    second = bench.fit().results.fitted
    assert "centre" in first.encoder_state
    np.testing.assert_equal(dict(first.encoder_state), dict(second.encoder_state))


def test_the_estimate_is_that_of_ridge_regression():
    generator = np.random.default_rng(0)
    bags = sparse.csr_array(generator.random((60, 30)) * (generator.random((60, 30)) < 0.3))
    sums, targets = bags @ generator.normal(size=(30, 8)), generator.normal(size=(40, 8))
    mapping, duals, centre = regression.ridge_regression(bags[:40], sums[:40], targets)
    centred = sums - sums[:40].mean(axis=0)
    features = np.hstack([centred / np.sqrt(sums[:40].var(axis=0).sum()), bags.toarray()])
    ridge = Ridge(regression._PENALTY, fit_intercept=False).fit(features[:40], targets - targets.mean(axis=0))
    estimates = sums @ mapping + bags @ (bags[:40].T @ duals) + centre
    np.testing.assert_allclose(estimates, ridge.predict(features) + targets.mean(axis=0), atol=1e-4)
