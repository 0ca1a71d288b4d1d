import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.decomposition import PCA

from helpers import Listener
from tuitopic.api import Documents, InputError
from tuitopic_builtin.models import MemOptions
from tuitopic_builtin.models.mem import Mem


def documents_of(matrix):
    return Documents([f"t{number}" for number in range(matrix.shape[1])], sparse.csr_array(matrix))


def fit(counts, topics=3, context=None, **options):
    return Mem(MemOptions(**options)).fit(documents_of(counts), topics, context or Listener())


def aligned(found, expected):
    """The columns of `found` in the order and with the signs of `expected`."""
    products = expected.T @ found
    order = np.abs(products).argmax(axis=1)
    return found[:, order] * np.sign(products[np.arange(len(order)), order])


@pytest.fixture(scope="module")
def planted():
    """Three themes of eight terms, and six terms of noise. The first theme drives its last two terms away."""
    generator = np.random.default_rng(0)
    about = generator.random((900, 3)) < [0.45, 0.3, 0.2]
    rates = np.hstack([np.repeat(np.where(about, 1.3, 0.1), 8, axis=1), np.full((900, 6), 0.4)])
    rates[:, 6:8] = 1.4 - rates[:, 6:8]
    return generator.poisson(rates)


def pairwise_varimax(loadings):
    """Kaiser's own method, by plane rotations: another algorithm than the one under test."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    A = loadings / lengths
    for _ in range(100):
        for pair in ([0, 1], [0, 2], [1, 2]):
            squares = (A[:, pair] @ [1, 1j]) ** 2
            angle = np.angle(np.sum(squares**2) - squares.sum() ** 2 / len(A)) / 4
            A[:, pair] = A[:, pair] @ [[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]
    return A * lengths


@pytest.mark.parametrize("matrix", ["binary", "count"])
def test_loadings_and_scores_equal_a_dense_computation(planted, matrix):
    X = (planted > 0) * 1.0 if matrix == "binary" else planted * 1.0
    Z = stats.zscore(X, ddof=1)
    pca = PCA(3).fit(Z)
    unrotated = pca.components_.T * np.sqrt(pca.explained_variance_)
    plain, rotated = fit(planted, matrix=matrix, rotation="none"), fit(planted, matrix=matrix)
    np.testing.assert_allclose(aligned(plain.phi.T, unrotated), unrotated, atol=1e-8)
    expected = pairwise_varimax(unrotated)
    np.testing.assert_allclose(aligned(rotated.phi.T, expected), expected, atol=0.005)
    np.testing.assert_allclose(rotated.theta, Z @ np.linalg.solve(np.corrcoef(X.T), rotated.phi.T), atol=1e-8)
    assert [row[1] for row in rotated.tables["eigenvalues"].rows[:3]] == pytest.approx(pca.explained_variance_)
    assert [row[1] for row in rotated.tables["variance"].rows] == pytest.approx(np.sum(rotated.phi**2, axis=1))


def test_kmo_and_bartlett_follow_their_definitions(planted):
    X = (planted[:, 4:12] > 0) * 1.0
    n, p = X.shape
    R, partial = np.corrcoef(X.T), []
    for i, j in zip(*np.triu_indices(p, 1), strict=True):
        others = np.column_stack([np.ones(n), np.delete(X, [i, j], axis=1)])
        residuals = X[:, [i, j]] - others @ np.linalg.lstsq(others, X[:, [i, j]])[0]
        partial.append(np.corrcoef(residuals.T)[0, 1])
    plain = np.sum(np.triu(R, 1) ** 2)
    statistics = dict(fit(planted[:, 4:12], 2).tables["adequacy"].rows)
    assert statistics["kmo"] == pytest.approx(plain / (plain + np.sum(np.square(partial))))
    assert statistics["bartlett_chi_squared"] == pytest.approx(-(n - 1 - (2 * p + 5) / 6) * np.log(np.linalg.det(R)))
    assert (statistics["bartlett_df"], statistics["bartlett_p"] < 1e-6) == (28, True)


def test_members_are_the_planted_terms_with_their_signs(bench, planted):
    bench.corpus([" ".join(f"t{term}" for term in np.flatnonzero(row)) for row in planted])
    bench.project('name = "mem"\ntopics = "auto"')
    run = bench.fit()
    poles = [(sorted(int(t[1:]) for t in topic.terms), sorted(topic.negative_terms)) for topic in run.topics]
    assert poles == [(list(range(6)), ["t6", "t7"]), (list(range(8, 16)), []), (list(range(16, 24)), [])]
    assert "by_chance" in run.results.fitted.tables["eigenvalues"].columns
    assert (run.settings["model"]["matrix"], run.settings["vocabulary"]["min_share"]) == ("binary", 0.03)


def test_parallel_analysis_finds_nothing_in_noise():
    context = Listener()
    noises = (np.random.default_rng(seed).poisson(0.3, (400, 20)) for seed in range(20))
    found = [Mem(MemOptions()).choose_topics(documents_of(noise), context) for noise in noises]
    assert found.count(0) >= 16  # a test at the 95th percentile errs now and then
    assert "no component stronger than chance" in context.warnings[0]


def test_a_constant_term_gets_a_message_and_changes_nothing(planted):
    context = Listener()
    result = fit(np.column_stack([planted, np.ones(900, dtype=int)]), context=context)
    np.testing.assert_allclose(result.theta, fit(planted).theta, atol=1e-9)
    assert not result.phi[:, -1].any()
    assert context.warnings == [
        "Terms that are the same in every document have no correlations, and get loadings of 0: t30."
    ]


@pytest.mark.parametrize(
    ("cut", "cause"), [(lambda X: X[:20], "in 20 documents"), (lambda X: X[:, [0, *range(30)]], "together")]
)
def test_a_singular_matrix_gives_a_result_and_says_what_is_missing(planted, cut, cause):
    context = Listener()
    result = fit(cut(planted), context=context)
    assert np.isfinite(result.theta).all()
    assert dict(result.tables["adequacy"].rows)["kmo"] is None
    assert cause in context.warnings[-1]


def test_more_topics_than_the_rank_are_refused(planted):
    with pytest.raises(InputError, match="largest possible number is 2"):
        fit(planted[:, [0, 0, 9, 9]])


def test_a_large_vocabulary_gives_the_same_components_without_the_full_matrix(planted, monkeypatch):
    wide = np.hstack([planted, np.random.default_rng(2).poisson(0.3, (900, 60))])
    expected = fit(wide)
    monkeypatch.setattr("tuitopic_builtin.models.correlation.DENSE_TERMS", 10)
    result = fit(wide)
    assert len(result.tables["eigenvalues"].rows) == 50
    np.testing.assert_allclose(result.phi, expected.phi, atol=1e-6)
