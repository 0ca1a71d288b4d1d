"""Word vectors, embeddings from a file, and an endpoint on loopback."""

import gzip
import json
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from gensim.models import KeyedVectors

from helpers import FILLER, THEMES, Listener, planted_rows, theme_of
from toy_plugins import ToyEncoder, ToyOptions
from tuitopic.api import EncoderPlugin, InputError
from tuitopic.execution.search import by_meaning
from tuitopic.settings.project import load_project
from tuitopic.settings.registry import Registry
from tuitopic.testing import check_plugin
from tuitopic_builtin.encoders import EndpointOptions, WordVectorOptions, endpoint
from tuitopic_builtin.encoders.endpoint import EndpointEncoder
from tuitopic_builtin.encoders.word_vectors import WordVectorEncoder

WORDS = [*FILLER, *(word for words in THEMES.values() for word in words)]
KEY = "sk-not-a-real-key"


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
    assert run.assignments[by_meaning(run, "orbit rocket")[0][0]] == run.assignments[2]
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
        "row 2 holds NaN": np.roll(given, 1, axis=0),
        "not a matrix of numbers": np.array([{"a": 1}]),
    }
    for message, vectors in faults.items():
        np.save(bench.folder / "given.npy", vectors)
        assert message in bench.refusal()
    np.save(bench.folder / "given.npy", given[:, ::-1])
    assert any("differ from the encoder's own" in warning for warning in bench.fit().warnings)


class Api(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        status, answer = self.server.planned.pop(0) if self.server.planned else (200, None)
        if self.headers["Authorization"] != f"Bearer {KEY}" or self.path != "/v1/embeddings":
            status, answer = 401, {"error": {"message": f"Wrong key: {self.headers['Authorization']}"}}
        if answer is None:
            means = [np.mean([word_vector(word) for word in text.split()], axis=0) for text in body["input"]]
            answer = {"data": [{"index": n, "embedding": vector.tolist()} for n, vector in enumerate(means)][::-1]}
        self.send_response(status)
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def api(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(endpoint, "_RETRY", endpoint._RETRY.new(backoff_factor=0, backoff_jitter=0))
    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as server:
        server.requests, server.planned, server.url = [], [], f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_a_fit_through_an_endpoint_retries_batches_caches_and_stores_no_key(bench, api):
    bench.corpus()
    bench.project(encoder=f'name = "openai"\nurl = "{api.url}"\nmodel = "small"\nbatch_size = 100')
    api.planned += [(429, {}), (503, {})]
    run = bench.fit()
    assert {theme_of(topic.terms[:3]) for topic in run.topics} == set(THEMES)
    assert max(len(request["input"]) for request in api.requests) == 100
    assert not any(KEY.encode() in path.read_bytes() for path in bench.folder.rglob("*") if path.is_file())
    api.requests.clear()
    np.testing.assert_array_equal(bench.fit("encoder.batch_size=7").theta, run.theta)
    assert api.requests == []


def test_requests_keep_to_the_apis_limits(api):
    encoder = EndpointEncoder(EndpointOptions(url=api.url, model="small", dimensions=48))
    embeddings = encoder.encode(["short", *["é" * 4500] * 50], {}, Listener())
    assert embeddings.cut.tolist() == [False] + [True] * 50
    assert [sum(len(text.encode()) for text in request["input"]) for request in api.requests] == [296_005, 104_000]
    assert api.requests[0]["dimensions"] == 48
    check_plugin(Registry().get(EncoderPlugin, "openai").plugin, {"url": api.url, "model": "small"})


@pytest.mark.parametrize(
    ("planned", "message"),
    [
        ([(400, {"error": {"message": f"too long for {KEY}"}})], r"400: .*too long for \(the key\)"),
        ([(500, {})] * 8, "what is encoded so far is kept"),
        ([(307, {})], "Check encoder.url"),
        ([(200, {"data": []})], "an embedding for each text"),
    ],
)
def test_a_servers_refusal_is_explained(api, planned, message):
    api.planned += planned
    with pytest.raises(InputError, match=message):
        EndpointEncoder(EndpointOptions(url=api.url, model="small")).encode(["text"], {}, Listener())
    assert len(api.requests) == len(planned)


def test_a_wrong_key_or_a_closed_server_is_named(bench, api, monkeypatch):
    bench.corpus()
    bench.project(encoder=f'name = "openai"\nurl = "{api.url}"\nmodel = "small"')
    monkeypatch.setenv("OPENAI_API_KEY", "sk-wrong")
    refusal = bench.refusal()
    assert "OPENAI_API_KEY" in refusal
    assert "sk-wrong" not in refusal
    api.shutdown()
    api.server_close()
    assert "Cannot reach" in bench.refusal()


@pytest.mark.parametrize("setting", ["url=http://me:secret@127.0.0.1/v1", "url=127.0.0.1", f"key_variable={KEY}"])
def test_a_setting_that_would_store_a_secret_or_is_no_address_is_refused(bench, setting):
    bench.corpus()
    bench.project(encoder='name = "openai"\nurl = "http://127.0.0.1:9/v1"\nmodel = "small"')
    with pytest.raises(InputError, match=f"encoder.{setting.partition('=')[0]}"):
        load_project(bench.path, [f"encoder.{setting}"])
