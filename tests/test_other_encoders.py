"""Word vectors, and embeddings from a file."""

import gzip
import zlib

import numpy as np
import pytest
from gensim.models import KeyedVectors

from helpers import FILLER, THEMES, Listener, planted_rows, theme_of
from toy_plugins import ToyEncoder, ToyOptions
from tuitopic_builtin.encoders import WordVectorOptions
from tuitopic_builtin.encoders.word_vectors import WordVectorEncoder

WORDS = [*FILLER, *(word for words in THEMES.values() for word in words)]


def word_vector(word):
    return np.random.default_rng(zlib.crc32(word.encode())).normal(size=48).astype(np.float32)


@pytest.mark.parametrize("name", ["glove.txt", "glove.txt.gz", "fast.vec", "news.bin"])
def test_word_vectors_are_averaged_from_each_format(tmp_path, name):
    table = KeyedVectors(48)
    table.add_vectors(["Orbit", "orbit", "Paris", "PARIS"], [word_vector(word) for word in ("x", "a", "b", "y")])
    table.save_word2vec_format(tmp_path / "plain", binary=".bin" in name, write_header="glove" not in name)
    content = (tmp_path / "plain").read_bytes()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    encoder = WordVectorEncoder(WordVectorOptions(path=tmp_path / name))
    vectors = encoder.encode(["Orbit, paris & others", "unknown"], {}, Listener()).vectors
    np.testing.assert_allclose(vectors, [(word_vector("a") + word_vector("b")) / 2, np.zeros(48)], atol=1e-6)


def test_a_fit_on_word_vectors_counts_the_texts_that_they_do_not_know(bench):
    (bench.folder / "v.txt").write_text("".join(f"{w} {' '.join(map(str, word_vector(w)))}\n" for w in WORDS))
    bench.corpus([*planted_rows(), {"text": "völlig unbekannt"}])
    bench.project(encoder='name = "word-vectors"\npath = "v.txt"')
    run = bench.fit()
    assert {theme_of(topic.terms[:3]) for topic in run.topics} == set(THEMES)
    assert any("knows no word of 1 " in warning for warning in run.warnings)
    (bench.folder / "v.txt").write_text("these are, sadly\nno vectors")
    assert "not a file of word vectors" in bench.refusal()


@pytest.fixture
def given(bench):
    rows = bench.corpus([{"text": ""}, *planted_rows()])
    vectors = ToyEncoder(ToyOptions()).encode([row["text"] for row in rows[1:]], {}, Listener(bench.folder)).vectors
    (bench.folder / "encoded.log").unlink()
    np.save(bench.folder / "given.npy", np.vstack([np.full(48, np.nan), vectors]))
    bench.project(encoder='name = "toy"\nembeddings = "given.npy"')
    return np.load(bench.folder / "given.npy")


def test_given_embeddings_give_the_encoders_result_without_its_work(bench, given):
    run = bench.fit()
    assert len(bench.encoded()) == 8
    assert run.assignments[run.search("orbit rocket", by_meaning=True)[0][0]] == run.assignments[2]
    bench.project()
    np.testing.assert_array_equal(run.theta, bench.fit().theta)


def test_a_model_that_embeds_no_terms_needs_no_encoder_with_them(bench, given):
    np.save(bench.folder / "given.npy", given[:, :20])
    run = bench.fit("model.name=bertopic", "model.clusterer=kmeans")
    assert (len(run.topics), bench.encoded()) == (4, [])


def test_given_embeddings_are_checked(bench, given):
    faults = {
        "has 240 vectors, but the corpus has 241 rows": given[1:],
        "has 20 dimensions, but the encoder that embeds the terms gives 48": given[:, :20],
        "row 2 contains NaN": np.roll(given, 1, axis=0),
        "not a matrix of numbers": np.array([{"a": 1}]),
    }
    for message, vectors in faults.items():
        np.save(bench.folder / "given.npy", vectors)
        assert message in bench.refusal()
    np.save(bench.folder / "given.npy", given[:, ::-1])
    assert any("differ from the encoder's own" in warning for warning in bench.fit().warnings)


def test_word_vectors_take_whole_words_in_scripts_with_vowel_signs(tmp_path):
    words = ["किताब", "हिंदी", "می\u200cروم", "क"]
    (tmp_path / "v.txt").write_text("".join(f"{w} {' '.join(map(str, word_vector(w)))}\n" for w in words))
    encoder, context = WordVectorEncoder(WordVectorOptions(path=tmp_path / "v.txt")), Listener()
    vectors = encoder.encode(["हिंदी किताब।", words[2]], encoder.prepare([], context), context).vectors
    expected = [(word_vector(words[0]) + word_vector(words[1])) / 2, word_vector(words[2])]
    np.testing.assert_allclose(vectors, expected, atol=1e-6)
    # An older run, whose state is empty, goes on as its model was fitted.
    np.testing.assert_allclose(encoder.encode(["किताब"], {}, context).vectors[0], word_vector("क"), atol=1e-6)
