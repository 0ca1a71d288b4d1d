import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.decomposition import FastICA

from helpers import THEMES, Listener, planted_rows, theme_of
from tuitopic.api import Documents, Fit, InputError
from tuitopic.topics.describing import describe_topics
from tuitopic.topics.negative_terms import negative_line
from tuitopic_builtin.models import S3Options
from tuitopic_builtin.models.s3 import S3

TOPICS = 5


@pytest.fixture(scope="module")
def mixed():
    """Skewed independent sources, mixed into 30 dimensions."""
    generator = np.random.default_rng(1)
    sources = generator.exponential(size=(1500, TOPICS))
    mixing = generator.normal(size=(TOPICS, 30))
    embeddings = (sources @ mixing + 0.05 * generator.normal(size=(1500, 30)) + 3).astype(np.float32)
    terms = (generator.normal(size=(40, 30)) + embeddings.mean(axis=0)).astype(np.float32)
    counts = sparse.csr_array(generator.poisson(0.3, size=(1500, 40)))
    return sources, Documents([f"term{i}" for i in range(40)], counts, embeddings, terms)


def fit(documents, topics=TOPICS, context=None, **options):
    return S3(S3Options(**options)).fit(documents, topics, context or Listener())


def correlations(first, second):
    return np.corrcoef(first.T, second.T)[: first.shape[1], first.shape[1] :]


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_papers_method_equals_scikit_learns_fastica(mixed, seed):
    _, documents = mixed
    ours = fit(documents, context=Listener(seed=seed), importance="axial", orient=False)
    peer = FastICA(TOPICS, random_state=seed).fit(documents.embeddings.astype(np.float64))
    scores = peer.transform(documents.embeddings)
    order = correlations(ours.theta, scores).argmax(axis=1)
    np.testing.assert_allclose(ours.theta, scores[:, order], atol=2e-3)
    np.testing.assert_allclose(ours.phi.T, peer.transform(documents.term_embeddings)[:, order], atol=2e-3)


def test_oriented_axes_recover_the_sources_with_their_sign(mixed):
    sources, documents = mixed
    theta = fit(documents).theta
    assert correlations(sources, theta).max(axis=1).min() > 0.98
    assert (stats.skew(theta) > 0).all()


def test_angular_and_combined_follow_from_axial(mixed):
    axial, angular, combined = (fit(mixed[1], importance=name).phi for name in ("axial", "angular", "combined"))
    np.testing.assert_allclose(angular, axial / np.linalg.norm(axial, axis=0), rtol=1e-4)
    np.testing.assert_allclose(combined, axial**2 * angular, rtol=1e-4)


def test_a_grounded_term_is_used_by_the_documents_at_its_pole(mixed):
    """Terms are planted along the first source's axis, and differ only in which documents use them."""
    source, embeddings = mixed[0][:, 0], mixed[1].embeddings
    centre, far_out = embeddings.mean(axis=0), source > 3
    axis = np.linalg.lstsq(mixed[0] - mixed[0].mean(axis=0), embeddings - centre)[0][0]
    planted = {  # how far along the axis its embedding lies, and its count in each document
        "at the pole": (1, far_out),
        "repeated": (1, far_out * (1 + 8 * (source > 4))),
        "four times as far": (4, far_out),
        "in half of them": (1, far_out & (np.arange(1500) % 2 == 0)),
        "just above the mean": (1, (source > 1.2) & (source < 1.9)),
        "everywhere": (1, source > -1),
        "at the other pole": (1, source < 0.3),
        "negative": (-1, source < 0.3),
        "negative, at the positive pole": (-1, far_out),
    }
    places, counts = zip(*planted.values(), strict=True)
    vectors = (centre + np.outer(places, axis)).astype(np.float32)
    result = fit(Documents(list(planted), sparse.csr_array(np.array(counts, dtype=int).T), embeddings, vectors))
    weight = dict(zip(planted, result.phi[correlations(source[:, None], result.theta).argmax()], strict=True))
    assert 0 < weight["in half of them"] < weight["at the pole"] < 1
    assert weight["repeated"] == pytest.approx(weight["at the pole"])
    assert weight["four times as far"] == pytest.approx(2 * weight["at the pole"], rel=1e-3)
    assert weight["negative"] < -0.3
    unused = ["just above the mean", "everywhere", "at the other pole", "negative, at the positive pole"]
    assert [weight[term] for term in unused] == [0] * 4


def test_a_document_scores_the_same_alone_and_in_a_batch(mixed):
    _, documents = mixed
    result, model = fit(documents), S3(S3Options())
    for row in range(0, 1500, 50):
        alone = model.transform(Documents([], embeddings=documents.embeddings[row : row + 1]), result.state)
        np.testing.assert_array_equal(alone[0], result.theta[row])


def test_no_convergence_gives_a_result_and_one_warning(mixed):
    context = Listener()
    assert np.isfinite(fit(mixed[1], context=context, max_iterations=1).theta).all()
    assert len(context.warnings) == 1
    assert "did not converge" in context.warnings[0]


def test_more_topics_than_directions_are_refused(mixed):
    flat = np.tile(mixed[1].embeddings[:4], (10, 1))
    with pytest.raises(InputError, match="largest possible number is 3"):
        fit(Documents(mixed[1].terms, mixed[1].counts[:40], flat, mixed[1].term_embeddings))


def test_planted_themes_come_back_through_the_whole_pipeline(fitted):
    _, run = fitted
    assert {theme_of(topic.terms[:5]) for topic in run.topics} == set(THEMES)
    assert run.metrics["nmi"] > 0.95
    assert all(topic.negative_terms for topic in run.topics)


def test_an_axis_with_a_theme_at_one_end_is_told_from_its_nearest_until_either_is_reshaped(bench):
    bench.corpus()
    bench.project()
    run = bench.fit()
    for record in run.results.topic_set.topics:
        assert negative_line(record, run.results.topic_set).startswith(f"unlike topic {record.nearest}: ")
        assert theme_of(record.negative.terms[:5]) == theme_of(run.topics[record.nearest].terms[:5])
        assert theme_of(record.negative.terms[:5]) != theme_of(record.positive.terms[:5])
    run.flip(0)
    assert (run.results.topic_set.topics[0].nearest, run.topics[0].terms) == (
        None,
        [run.terms[term] for term in np.argsort(-run.phi[0], kind="stable")[: len(run.topics[0].terms)]],
    )


def test_a_group_at_no_positive_pole_has_no_topic_and_is_described(bench):
    bench.corpus([*(row for row in planted_rows() if row["label"]), *["Not enough parking."] * 60])
    bench.project()
    run = bench.fit()
    assert (run.assignments >= 0).tolist() == [True] * 120 + [False] * 60
    assert set(run.table("documents")["skip_reason"][120:]) == {"at no topic's positive pole"}
    assert "They share these terms: parking" in run.remarks[0]
    assert "33% in no topic (parking)" in bench.command("show", run.path).stdout
    paper = bench.fit("model.orient=false", "model.importance=axial")
    np.testing.assert_array_equal(paper.assignments, paper.theta.argmax(axis=1))


@pytest.mark.parametrize(
    ("far_below", "line"), [(0, "empty pole"), (12, "weak pole of 12 documents: t1, t2, t3"), (40, "t1, t2, t3, t4")]
)
def test_a_negative_pole_is_shown_as_strongly_as_documents_support_it(far_below, line):
    theta = np.random.default_rng(0).uniform(-0.2, 0.2, size=(1000, 1))
    theta[:40], theta[40 : 40 + far_below] = 1, -1
    fit = Fit(theta, np.array([[1, -4, -3, -2, -1.0]]), {}, signed=True)
    topics = describe_topics(fit, [f"t{term}" for term in range(5)], np.arange(1000), np.arange(1000))
    assert negative_line(topics.topics[0], topics) == line
