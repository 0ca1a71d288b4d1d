import numpy as np
from scipy import sparse
from sklearn.linear_model import Ridge

from helpers import THEMES, Listener, planted_rows, read_csv, theme_of
from tuitopic_builtin.encoders import DistilledOptions, SentenceOptions
from tuitopic_builtin.encoders.distilled.encoder import DistilledEncoder
from tuitopic_builtin.encoders.sentence import regression
from tuitopic_builtin.encoders.sentence.backends import mean_cosine
from tuitopic_builtin.encoders.sentence.encoder import SentenceEncoder


def test_the_folded_table_predicts_as_ridge_regression_does():
    generator = np.random.default_rng(0)
    bags = sparse.csr_array(generator.random((60, 30)) * (generator.random((60, 30)) < 0.3))
    pieces, targets = generator.normal(size=(30, 8)), generator.normal(size=(40, 8))
    table, centre = regression.learn_table(bags[:40], pieces, targets)
    sums = bags @ (pieces - pieces.mean(axis=0))
    sums -= sums[:40].mean(axis=0)
    features = np.hstack([sums / np.sqrt(sums[:40].var(axis=0).sum()), bags.toarray()])
    ridge = Ridge(regression._PENALTY, fit_intercept=False).fit(features[:40], targets - targets.mean(axis=0))
    np.testing.assert_allclose(bags @ table + centre, ridge.predict(features) + targets.mean(axis=0), atol=1e-4)


def test_it_is_near_its_teacher_on_texts_that_it_has_not_seen_and_equal_on_terms():
    texts, terms, context = [row["text"] for row in planted_rows(120)], ["orbit", "overdraft", "zebra"], Listener()
    student, teacher = DistilledEncoder(DistilledOptions(sample=60)), SentenceEncoder(SentenceOptions())
    new = [row["text"] for row in planted_rows(24, seed=1)] + terms
    ours, exact = (coder.encode(new, coder.prepare(texts, context), context).vectors for coder in (student, teacher))
    centre = exact[:24].mean(axis=0)
    assert mean_cosine(ours[:24] - centre, exact[:24] - centre) > 0.7
    np.testing.assert_array_equal(ours[24:], exact[24:])


def test_a_fit_finds_the_themes_and_scores_new_documents_with_the_stored_map(bench):
    bench.corpus()
    bench.project(encoder='name = "distilled"\nsample = 80')
    run = bench.fit()
    assert {theme_of(topic.terms[:3]) for topic in run.topics} == set(THEMES)
    assert bench.command("apply", run.path, "corpus.jsonl", "-o", "again.csv").returncode == 0
    again = [float(row["topic_0"]) for row in read_csv(bench.folder / "again.csv")]
    np.testing.assert_allclose(again, run.theta[:, 0], atol=1e-3)
