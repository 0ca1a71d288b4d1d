from itertools import combinations

import numpy as np
import pytest
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel, KeyedVectors, Word2Vec
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import normalized_mutual_info_score

from helpers import THEMES, Listener, planted_rows
from tuitopic.api import NotApplicable, Options, Result
from tuitopic.corpus.text.tokenizer import Tokenizer
from tuitopic_builtin import citations
from tuitopic_builtin.metrics import ExternalCoherenceOptions, InternalCoherenceOptions, tuitopic_metrics
from tuitopic_builtin.metrics.classes import Nmi, Purity
from tuitopic_builtin.metrics.cooccurrence import Cv, Npmi, UMass
from tuitopic_builtin.metrics.diversity import Diversity
from tuitopic_builtin.metrics.held_out import Accuracy, MacroF1
from tuitopic_builtin.metrics.junk import NonAlphabeticShare, StopWordShare
from tuitopic_builtin.metrics.word_vectors import ExternalCoherence, InternalCoherence

TEXTS = [row["text"] for row in planted_rows()]


def score(metric, topics=(), texts=TEXTS, assignments=None, labels=None):
    return metric(InternalCoherenceOptions() if metric is InternalCoherence else Options()).score(
        Result(list(topics), None, assignments, labels, Tokenizer().tokenize(texts)), Listener()
    )


@pytest.mark.parametrize(("metric", "name"), [(Npmi, "c_npmi"), (UMass, "u_mass"), (Cv, "c_v")])
@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.lists(st.sampled_from(["aa", "bb", "cc", "dd", "xx", "yy"]), min_size=1, max_size=40), max_size=8))
def test_coherence_equals_gensims(metric, name, documents):
    documents = [words + ["far"] * 100 + words if number == 1 else words for number, words in enumerate(documents)]
    documents = [*documents, ["aa", "bb"], ["cc", "dd"], ["aa", "zz"]]
    topics = [["aa", "bb", "cc"], ["dd", "bb"]]
    peer = CoherenceModel(
        topics=topics[:1], texts=documents, dictionary=Dictionary(documents), coherence=name, processes=1
    )
    ours = score(metric, topics, [" ".join(words) for words in documents])
    assert ours.per_topic[0] == pytest.approx(peer.get_coherence(), abs=1e-9)


def test_wec_in_equals_gensims_similarities():
    topics = [THEMES["space"], THEMES["cooking"][:3] + THEMES["banking"][:3]]
    vectors = Word2Vec([text.split() for text in TEXTS], min_count=1, seed=0, workers=1).wv
    expected = [np.mean([vectors.similarity(*pair) for pair in combinations(terms, 2)]) for terms in topics]
    assert score(InternalCoherence, topics).per_topic == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("metric", [Npmi, UMass, Cv, InternalCoherence])
def test_an_unknown_word_gives_a_finite_score_and_the_coverage(metric):
    result = score(metric, [["orbit", "rocket", "planet", "unheard"]])
    assert result.value == score(metric, [["orbit", "rocket", "planet"]]).value
    assert "75%" in result.note


def test_diversity_is_distinct_terms_over_all_terms():
    assert score(Diversity, [["a", "b", "c"], ["c", "d"]]).value == 4 / 5


def test_one_topic_is_not_perfectly_diverse():
    with pytest.raises(NotApplicable):
        score(Diversity, [["a", "b"]])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(-1, 3), st.integers(-1, 4)), max_size=40))
def test_nmi_equals_scikit_learns_on_the_labelled_rows(pairs):
    labels, topics = np.array([*pairs, (0, 0), (1, 0)]).T
    result = score(Nmi, texts=[], assignments=topics, labels=labels)
    known = labels >= 0
    assert result.value == pytest.approx(normalized_mutual_info_score(labels[known], topics[known]), abs=1e-9)
    assert result.note.endswith(f": {np.sum(~known)}.") != known.all()


def test_purity_counts_each_topics_main_class():
    labels, topics = np.array([0, 0, 1, 1, 1, 2]), np.array([0, 0, 0, 1, 1, 1])
    result = score(Purity, [["a"], ["b"], ["c"]], assignments=topics, labels=labels)
    assert (result.value, result.per_topic) == (4 / 6, [2 / 3, 2 / 3, None])


def test_the_classifier_learns_from_training_rows_alone():
    labels, held_out = np.array([0, 1] * 10 + [0, 0, 0, 1]), np.arange(24) >= 20
    theta = np.eye(2)[[0, 1] * 10 + [0, 0, 1, 1]]
    result = Result([], theta, None, labels, None, held_out)
    assert Accuracy(Options()).score(result, Listener()).value == 3 / 4
    assert MacroF1(Options()).score(result, Listener()).value == pytest.approx((4 / 5 + 2 / 3) / 2)


@pytest.fixture
def small_vectors(tmp_path, monkeypatch):
    monkeypatch.setattr("gensim.downloader.BASE_DIR", str(tmp_path))
    table = KeyedVectors(5)
    table.add_vectors(["orbit", "Rocket", "planet"], np.random.default_rng(0).normal(size=(3, 5)))
    return table, np.mean([table.similarity(*pair) for pair in combinations(table.index_to_key, 2)])


def wec_ex(**options):
    result = Result([THEMES["space"][:4]], None, None, None, Tokenizer().tokenize(TEXTS))
    return ExternalCoherence(ExternalCoherenceOptions(**options)).score(result, Listener())


def test_wec_ex_names_other_vectors_and_their_coverage(tmp_path, small_vectors):
    table, expected = small_vectors
    table.save_word2vec_format(tmp_path / "own.txt")
    result = wec_ex(vectors=tmp_path / "own.txt")
    assert result.value == pytest.approx(expected, abs=1e-6)
    assert result.note == "By the vectors of own.txt, not word2vec-google-news-300. Covers 3 of 4 terms (75%)."


def test_wec_ex_downloads_only_when_told_to_and_only_once(tmp_path, small_vectors, monkeypatch):
    (table, expected), downloads = small_vectors, []

    def download(name, return_path):
        downloads.append(tmp_path / name / f"{name}.gz")
        downloads[-1].parent.mkdir()
        table.save_word2vec_format(str(downloads[-1]), binary=True)
        return downloads[-1]

    monkeypatch.setattr("gensim.downloader.load", download)
    with pytest.raises(NotApplicable, match=r"1\.7 GB.*download = true"):
        wec_ex()
    assert [wec_ex(download=True).value, wec_ex().value] == pytest.approx([expected] * 2, abs=1e-6)
    assert len(downloads) == 1


def test_junk_is_counted_over_all_terms_and_for_each_topic():
    topics = [["the", "of", "system", "x11"], ["größe", "new york"], ["1917", "a_b", "हिन्दी", "were"], []]
    stop, signs = score(StopWordShare, topics), score(NonAlphabeticShare, topics)
    assert (stop.value, stop.per_topic) == (0.3, [0.5, 0, 0.25, None])
    assert (signs.value, signs.per_topic) == (0.3, [0.25, 0, 0.5, None])


def test_the_published_coherences_and_s3_are_cited():
    cited = {plugin.name: plugin.citation for plugin in tuitopic_metrics()}
    assert ("Mimno" in cited["umass"], "Röder" in cited["c_v"], "ACL, 633–666" in citations.S3) == (True, True, True)
