"""Finding encoders and sentiment models, with the hub's own client and a hub on loopback."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import transformers
from huggingface_hub import constants, hf_hub_download

from helpers import Listener
from test_sentence_encoder import MODEL, encode, tiny_model
from tuitopic.api import InputError
from tuitopic.operations.sentiment import positive_chances
from tuitopic_builtin.encoders.sentence.hub import locate

NAME, COMMIT = "someone/tiny", "c" * 40
JINA = {"auto_map": {"AutoModel": "jinaai/jina-bert-implementation--modeling_bert.JinaBertModel"}}


class Hub(BaseHTTPRequestHandler):
    """Serves the folder `files`. `refused` maps a file's name to a status and the hub's code for it."""

    def do_GET(self):
        hub, name = self.server, self.path.partition("/resolve/")[2].partition("/")[2]
        hub.asked.append(name)
        status, code, content = 200, "", b""
        if not name:
            names = [str(path.relative_to(hub.files)) for path in sorted(hub.files.rglob("*")) if path.is_file()]
            listing = {"id": NAME, "sha": COMMIT, "siblings": [{"rfilename": each} for each in names]}
            tree = [{"type": "file", "path": each, "size": 1, "oid": each} for each in names]
            if "/tree/" in self.path:
                listing = [] if "/" in self.path.partition("/tree/")[2] else tree
            content = json.dumps(listing).encode()
        elif name in hub.refused or not (hub.files / name).is_file():
            status, code = hub.refused.get(name, (404, "EntryNotFound"))
        else:
            content = (hub.files / name).read_bytes()
        self.send_response(status)
        etag = hashlib.sha1(content).hexdigest()
        headers = {"X-Repo-Commit": COMMIT, "X-Error-Code": code, "ETag": etag, "Content-Length": len(content)}
        for header, value in headers.items():
            self.send_header(header, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return Path(tiny_model(tmp_path_factory.mktemp("hub") / "tiny", locate(MODEL, Listener()).folder))


@pytest.fixture
def hub(original, tmp_path, monkeypatch, fresh_cpu):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        hub.files, hub.asked, hub.refused = shutil.copytree(original, tmp_path / "files"), [], {}
        hub.go_offline = lambda: monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
        url = f"http://127.0.0.1:{hub.server_port}"
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        yield hub
        hub.shutdown()


def change(path, values):
    path.write_text(json.dumps(json.loads(path.read_text()) | values))


def cache_all_but(hub, *names):
    for path in hub.files.rglob("*.*"):
        if (name := str(path.relative_to(hub.files))) not in names:
            hf_hub_download(NAME, name)
    hub.asked.clear()


@pytest.mark.parametrize("where", ["config.json", "tokenizer_config.json", "modules.json"])
def test_a_model_that_needs_remote_code_is_refused_before_its_weights_are_fetched(hub, where):
    if where == "modules.json":
        (hub.files / where).write_text(json.dumps([{"path": "", "type": "custom_st.Transformer"}]))
    else:
        change(hub.files / where, JINA)
    for name in (NAME, NAME, str(hub.files)):
        with pytest.raises(InputError, match="needs remote code"):
            locate(name, Listener())
    assert "model.safetensors" not in hub.asked


def test_a_model_that_transformers_has_taken_in_may_still_name_its_old_code(hub):
    change(hub.files / "config.json", {"model_type": "modernbert", "auto_map": {"AutoModel": "old.ModernBertModel"}})
    assert locate(NAME, Listener()).revision == COMMIT


@pytest.mark.parametrize("name", ["modules.json", "sentence_bert_config.json", "1_Pooling/config.json"])
def test_a_partly_cached_model_is_fetched_whole(hub, name):
    cache_all_but(hub, name)
    assert (locate(NAME, context := Listener()).folder / name).is_file()
    assert f"lacked {name}" in context.warnings[0]


def test_a_partly_cached_model_is_refused_with_no_network(hub):
    hf_hub_download(NAME, "config.json")
    hf_hub_download(NAME, "model.safetensors")
    hf_hub_download(NAME, "tokenizer.json")
    hub.go_offline()
    with pytest.raises(InputError, match=r"(?s)only partly on this machine: it lacks modules\.json.*hf download"):
        locate(NAME, Listener())


def test_a_whole_model_needs_no_request_whoever_fetched_it(hub):
    cache_all_but(hub)
    locate(NAME, context := Listener())
    assert (hub.asked, context.warnings) == ([], [])


def test_a_model_that_never_had_a_usual_file_is_asked_about_once(hub):
    (hub.files / "config_sentence_transformers.json").unlink()
    cache_all_but(hub)
    locate(NAME, context := Listener())
    hub.asked.clear()
    locate(NAME, context)
    assert (hub.asked, context.warnings) == ([], [])


def test_a_downloaded_model_that_never_had_the_usual_files_works_with_no_network(hub):
    for name in ("config_sentence_transformers.json", "sentence_bert_config.json"):
        (hub.files / name).unlink()
    folder = locate(NAME, Listener()).folder
    hub.go_offline()
    assert (locate(NAME, context := Listener()).folder, context.warnings) == (folder, [])


@pytest.mark.parametrize("kept", ["model.safetensors", "pytorch_model.bin"])
def test_only_one_copy_of_the_weights_is_downloaded(hub, kept, capfd):
    (hub.files / "onnx").mkdir()
    for name in ("pytorch_model.bin", "onnx/model.safetensors"):
        (hub.files / name).write_text(name)
    if kept != "model.safetensors":
        (hub.files / "model.safetensors").unlink()
    capfd.readouterr()
    locate(NAME, Listener())
    assert {name for name in hub.asked if name.endswith((".bin", ".safetensors"))} == {kept}
    assert capfd.readouterr().err == ""


def test_with_no_network_a_doubt_about_the_prompt_alone_is_a_warning(hub):
    cache_all_but(hub, "config_sentence_transformers.json")
    hub.go_offline()
    locate(NAME, context := Listener())
    assert "set encoder.prompt" in context.warnings[0]


def test_a_downloaded_file_that_has_gone_is_fetched_again_or_named(hub):
    weights = locate(NAME, Listener()).folder / "model.safetensors"
    weights.resolve().unlink()
    locate(NAME, Listener())
    weights.resolve(strict=True).unlink()
    hub.go_offline()
    with pytest.raises(InputError, match=r"it lacks model\.safetensors"):
        locate(NAME, Listener())


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((403, "GatedRepo"), "is gated. Accept its terms"),
        ((401, "GatedRepo"), "is gated. Accept its terms"),
        ((403, ""), "refuses its file model.safetensors"),
        ((404, "EntryNotFound"), "lists the file model.safetensors .* no longer has it"),
    ],
)
def test_a_file_that_the_hub_refuses_gets_its_cause(hub, answer, message):
    hub.refused["model.safetensors"] = answer
    with pytest.raises(InputError, match=message):
        locate(NAME, Listener())


@pytest.mark.parametrize("name", ["modules.json", "1_Pooling/config.json", "model.safetensors"])
def test_a_folder_that_was_partly_copied_is_refused(hub, name):
    (hub.files / name).unlink()
    with pytest.raises(InputError, match=f"it lacks {name}"):
        locate(str(hub.files), Listener())


@pytest.mark.parametrize("backend", ["onnx-float32", "reference"])
@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_file_is_no_crash(hub, name, backend):
    (hub.files / name).write_bytes((hub.files / name).read_bytes()[:100])
    with pytest.raises(InputError, match=r"(?i)fetch (it|the model) again"):
        encode(["a"], model=str(hub.files), backend=backend)


@pytest.fixture
def sentiment(hub):
    labels = {"id2label": {0: "negative", 1: "positive"}}
    transformers.AutoModelForSequenceClassification.from_pretrained(hub.files, **labels).save_pretrained(hub.files)
    return hub


def test_a_cached_sentiment_model_needs_no_request_and_a_partly_cached_one_is_fetched(sentiment):
    expected = positive_chances(str(sentiment.files), ["good", "bad"], Listener())
    cache_all_but(sentiment, "tokenizer.json", "vocab.txt")
    assert positive_chances(NAME, ["good", "bad"], Listener()) == expected
    sentiment.asked.clear()
    assert (positive_chances(NAME, ["good", "bad"], Listener()), sentiment.asked) == (expected, [])


@pytest.mark.parametrize("lacking", [("tokenizer.json", "vocab.txt"), ("tokenizer_config.json",)])
def test_a_partly_cached_sentiment_model_is_refused_with_no_network(sentiment, lacking):
    cache_all_but(sentiment, *lacking)
    sentiment.go_offline()
    with pytest.raises(InputError, match="could not be loaded"):
        positive_chances(NAME, ["good"], Listener())


def test_a_sentiment_model_with_remote_code_random_weights_or_a_gate_is_refused(hub):
    change(hub.files / "config.json", {"id2label": {"0": "negative", "1": "positive"}})
    with pytest.raises(InputError, match="scores would be random"):
        positive_chances(str(hub.files), ["good"], Listener())
    change(hub.files / "config.json", {"auto_map": {"AutoModelForSequenceClassification": "own.Classifier"}})
    with pytest.raises(InputError, match="needs remote code"):
        positive_chances(str(hub.files), ["good"], Listener())
    hub.refused["config.json"] = 403, "GatedRepo"
    with pytest.raises(InputError, match=r"is gated\. Accept its terms"):
        positive_chances(NAME, ["good"], Listener())
