import numpy as np
import pytest
from scipy import sparse
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_similarity

from helpers import THEMES, Listener, planted_rows, read_csv, theme_of
from tuitopic.api import Documents
from tuitopic.views.summary import run_summary
from tuitopic_builtin.models import BertopicOptions, ClusterOptions, clusterers, clustering
from tuitopic_builtin.models.bertopic import Bertopic
from tuitopic_builtin.models.top2vec import Top2Vec
from tuitopic_builtin.vectors import unit

THEMED = [row for row in planted_rows(480) if row["label"]]


def with_clusters(monkeypatch, clusters):
    monkeypatch.setattr(clustering, "density_clusters", lambda *_: np.array(clusters))


@pytest.mark.slow
def test_both_models_and_other_counts_share_one_projection(bench, monkeypatch):
    bench.corpus(THEMED)
    bench.project('name = "bertopic"\ntopics = "auto"\nclusterer = "hdbscan"\nmin_cluster_size = 25')
    found = bench.fit()
    assert {theme_of(topic.terms[:5]) for topic in found.topics} == set(THEMES)
    assert (found.settings["model"]["topics"], found.metrics["nmi"]) == (4, pytest.approx(1))
    monkeypatch.setattr("umap.UMAP", None)
    monkeypatch.setattr("hdbscan.HDBSCAN", None)
    fewer = bench.fit("model.name=top2vec", "model.topics=3")
    assert [topic.size for topic in fewer.topics] == [120, 60, 60]
    assert "only 4 clusters, of the 9" in bench.fit("model.topics=9").warnings[-1]


def test_only_outliers_is_said_plainly(bench):
    bench.corpus(THEMED)
    bench.project('name = "bertopic"\ntopics = 4\nclusterer = "hdbscan"')
    assert "every document is an outlier" in bench.refusal("model.min_cluster_size=200")
    assert "cannot choose" in bench.refusal("model.clusterer=kmeans", "model.topics=auto")
    bench.corpus(THEMED[:5])
    assert "at least 20 distinct documents" in bench.refusal("model.topics=2")


def test_one_cluster_has_no_diversity_and_outliers_keep_their_scores(bench, monkeypatch):
    bench.corpus(THEMED)
    bench.project('name = "bertopic"\ntopics = 4')
    with_clusters(monkeypatch, [0, 0, 0, -1] * 60)
    run = bench.fit()
    assert run.metrics["diversity"] is None
    assert "only one cluster" in run.warnings[0]
    assert "60 documents (25%) are outliers" in run.warnings[1]
    assert run_summary(run)["outliers"] == 60
    run.export(bench.folder / "out.csv", "documents")
    outlier = read_csv(bench.folder / "out.csv")[3]
    assert (outlier["topic"], float(outlier["topic_0"])) == ("", pytest.approx(run.theta[3, 0]))


def test_outliers_can_go_to_their_nearest_topic(bench, monkeypatch):
    bench.corpus(THEMED)
    bench.project('name = "top2vec"\ntopics = 4\nassign_outliers = true')
    with_clusters(monkeypatch, [0, 1, 2, 3] * 40 + [-1] * 80)
    assert bench.fit().metrics["nmi"] == pytest.approx(1)


def test_term_frequency_counts_documents_and_not_clusters(bench):
    bench.corpus([{**row, "text": row["text"] + " saffron" * (n % 4 == 0 and n < 128)} for n, row in enumerate(THEMED)])
    bench.project('name = "bertopic"\ntopics = 4\nclusterer = "kmeans"', more="[vocabulary]\nmin_documents = 10")
    assert any("saffron" in topic.positive.terms for topic in bench.fit().results.topic_set.topics)


def test_c_tf_idf_is_the_papers_formula():
    counts = np.array([[2, 0, 1], [1, 0, 0], [0, 3, 1], [0, 1, 3]])
    documents = Documents(["a", "b", "c"], sparse.csr_array(counts))
    phi = Bertopic(BertopicOptions(damp_counts=False)).weigh_terms(documents, np.array([0, 0, 1, -1]), np.eye(2))
    idf = np.log(1 + 4 / np.array([3, 4, 5]))
    np.testing.assert_allclose(phi, [[3 / 4, 0, 1 / 4], [0, 3 / 4, 1 / 4]] * idf)


@pytest.mark.parametrize("seed", range(5))
def test_weighted_ward_equals_scipys_on_repeated_points(seed):
    generator = np.random.default_rng(seed)
    centres, sizes = unit(generator.normal(size=(25, 6))), generator.integers(1, 9, 25)
    ours = Bertopic(BertopicOptions()).merge(centres, sizes, 6)
    theirs = hierarchy.fcluster(hierarchy.ward(np.repeat(centres, sizes, axis=0)), 6, "maxclust")
    assert adjusted_rand_score(np.repeat(ours, sizes), theirs) == 1


def test_top2vec_merges_the_smallest_into_its_nearest_and_ranks_by_cosine(monkeypatch):
    # The two large clusters are the closest pair, and stay apart all the same.
    points = np.array([[1, 0.0]] * 5 + [[1, 0.1]] * 4 + [[0.1, 1]] * 2, dtype=np.float32)
    terms = np.random.default_rng(0).normal(size=(7, 2))
    with_clusters(monkeypatch, [0] * 5 + [1] * 4 + [2] * 2)
    fit = Top2Vec(ClusterOptions()).fit(Documents([""] * 7, None, points, terms), 2, Listener())
    assert fit.assignments.tolist() == [1] * 5 + [0] * 6
    np.testing.assert_allclose(fit.phi, cosine_similarity([points[5:].mean(axis=0), points[0]], terms), atol=1e-6)


def test_documents_with_an_embedding_of_zeros_do_not_break_the_projection():
    generator = np.random.default_rng(0)
    points = (np.eye(16)[np.arange(90) % 3] + generator.normal(0, 0.05, (90, 16))).astype(np.float32)
    points[:4] = 0
    clusters = clusterers.density_clusters(points, ClusterOptions(clusterer="hdbscan", min_cluster_size=15), Listener())
    assert adjusted_rand_score(clusters[4:], np.arange(4, 90) % 3) == 1
    assert len(set(clusters[:4])) == 1
