"""The GPU path, on a GPU where there is one and otherwise with the CPU standing in."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

from helpers import Listener, apply_to, planted_rows, read_csv
from test_sentence_encoder import MODEL, TEXTS, encode, tiny_model
from tuitopic.api import Embeddings, InputError
from tuitopic_builtin.encoders import SentenceOptions
from tuitopic_builtin.encoders.sentence import backends, gpu_backend, torch_backend
from tuitopic_builtin.encoders.sentence.encoder import SentenceEncoder
from tuitopic_builtin.encoders.sentence.gpu_backend import GpuBackend
from tuitopic_builtin.encoders.sentence.hub import locate

DEVICE = torch_backend.available_gpu() or "cpu"


@pytest.fixture(scope="module")
def folder():
    return locate(MODEL, Listener()).folder


@pytest.fixture(scope="module")
def exact(folder):
    return backends.load_backend("onnx-float32", folder, "say: ", 2).encode(TEXTS)


def with_memory_for(tokens, backend, monkeypatch):
    """The sizes of the batches that it is asked for."""
    sizes, forward = [], backend._model.forward

    def limited(batch):
        sizes.append(batch["input_ids"].numel())
        if sizes[-1] > tokens:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return forward(batch)

    monkeypatch.setattr(backend._model, "forward", limited)
    return sizes


def test_batches_keep_to_the_budget_and_texts_to_their_order(folder, exact, monkeypatch):
    monkeypatch.setattr(gpu_backend, "_BATCH_TOKENS", 600)
    backend = GpuBackend(folder, "say: ", DEVICE, half=False)
    sizes = with_memory_for(10**9, backend, monkeypatch)
    found = backend.encode(TEXTS)
    assert len(sizes) < len(TEXTS)
    assert max(sizes) <= 600
    np.testing.assert_allclose(found.vectors, exact.vectors, atol=1e-4)
    np.testing.assert_array_equal(found.cut, exact.cut)


def test_half_precision_is_faithful(folder, exact):
    found = GpuBackend(folder, "say: ", DEVICE, half=True).encode(TEXTS[:6]).vectors
    assert 0 < np.abs(found - exact.vectors[:6]).max() < 2e-3


def test_after_running_out_of_memory_batches_stay_smaller(folder, exact, monkeypatch):
    backend = GpuBackend(folder, "say: ", DEVICE, half=False)
    sizes = with_memory_for(700, backend, monkeypatch)
    np.testing.assert_allclose(backend.encode(TEXTS).vectors, exact.vectors, atol=1e-4)
    assert max(sizes) > 700
    sizes.clear()
    backend.encode(TEXTS)
    assert max(sizes) <= 700
    with_memory_for(0, backend, monkeypatch)
    with pytest.raises(InputError, match="no memory for even one text"):
        backend.encode(TEXTS)


@pytest.mark.usefixtures("fresh_cpu")
@pytest.mark.parametrize(("overflows", "expected"), [(False, "cuda"), (True, "cuda-float32")])
def test_auto_takes_a_gpu_in_half_precision_unless_that_overflows(monkeypatch, overflows, expected):
    class Backend:
        def __init__(self, name, *_):
            self.value = np.nan if overflows and name == "cuda" else 1.0

        def encode(self, texts):
            return Embeddings(np.full((len(texts), 4), self.value))

    monkeypatch.setattr(backends, "_gpu_devices", lambda: ["/dev/nvidia0"])
    monkeypatch.setattr(torch_backend, "available_gpu", lambda: "cuda")
    monkeypatch.setattr(torch_backend, "gpu_is_hidden", lambda: False)
    monkeypatch.setattr(backends, "load_backend", Backend)
    context = Listener()
    assert SentenceEncoder(SentenceOptions()).prepare([], context)["backend"] == expected
    assert len(context.warnings) == overflows


@pytest.mark.usefixtures("fresh_cpu")
def test_a_gpu_that_is_not_there_is_refused():
    with pytest.raises(InputError, match="finds no cuda device"):
        SentenceEncoder(SentenceOptions(backend="cuda")).prepare([], Listener())


@pytest.fixture
def gpu(fresh_cpu, monkeypatch):
    """torch reports a GPU. The CPU stands in for it, until `fault` is set."""

    class StandIn(GpuBackend):
        fault = None

        def __init__(self, folder, prompt, device, half):
            super().__init__(folder, prompt, "cpu", half=False)

        def _forward(self, features, rows):
            if self.fault:
                raise RuntimeError(self.fault)
            return super()._forward(features, rows)

    monkeypatch.setattr(backends, "_gpu_devices", lambda: ["/dev/nvidia0"])
    monkeypatch.setattr(torch_backend, "available_gpu", lambda: "cuda")
    monkeypatch.setattr(torch_backend, "gpu_is_hidden", lambda: False)
    monkeypatch.setattr(gpu_backend, "GpuBackend", StandIn)
    return StandIn


@pytest.mark.parametrize("device", ["cuda", "mps"])
@pytest.mark.slow
def test_a_run_fitted_on_a_gpu_applies_on_a_cpu_and_says_how_near(bench, gpu, monkeypatch, device):
    monkeypatch.setattr(torch_backend, "available_gpu", lambda: device)
    bench.corpus(planted_rows(80))
    bench.project(encoder=f'backend = "{device}"', metrics=[])
    run = bench.fit()
    shutil.rmtree(bench.folder / ".tuitopic/cache")
    monkeypatch.setattr(torch_backend, "available_gpu", lambda: None)
    applied = apply_to(run, bench.folder / "corpus.jsonl", bench.folder / "again.csv")
    assert any(
        f"no {device} device" in warning and "cosine of at least 0.99" in warning for warning in applied.warnings
    )
    again = [float(row["topic_0"]) for row in read_csv(bench.folder / "again.csv")]
    assert np.corrcoef(again, run.theta[:, 0])[0, 1] > 0.99


def test_a_gpu_that_fails_is_passed_over_with_a_warning_and_tried_again_next_time(gpu):
    gpu.fault, context = "CUDA error: no kernel image is available for execution on the device", Listener()
    encode(["a"], context)
    assert context.options["backend"].startswith("onnx-int")
    assert "no kernel image" in context.warnings[0]
    with pytest.raises(InputError, match="no kernel image"):
        encode(["a"], backend="cuda")
    gpu.fault = None
    encode(["a"], context)
    assert context.options["backend"] == "cuda"


def test_a_gpu_that_torch_cannot_see_is_warned_of(gpu, monkeypatch):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(torch_backend, "available_gpu", lambda: None)
    monkeypatch.setattr(torch_backend, "gpu_is_hidden", lambda: True)
    encode(["a"], context := Listener())
    assert "Check its driver" in context.warnings[0]


def test_a_static_model_is_kept_off_the_gpu(gpu, folder, tmp_path):
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Tokenizer

    static = StaticEmbedding(Tokenizer.from_file(str(folder / "tokenizer.json")), embedding_dim=8)
    SentenceTransformer(modules=[static], device="cpu").save(str(tmp_path / "static"))
    assert encode(["a", "b"], context := Listener(), model=str(tmp_path / "static")).vectors.shape == (2, 8)
    assert (context.options["backend"], "static vectors" in context.warnings[0]) == ("reference", True)


@pytest.mark.parametrize("device", ["cuda", None])
def test_a_model_with_truncate_dim_runs_on_the_reference(gpu, folder, tmp_path, monkeypatch, device):
    monkeypatch.setattr(torch_backend, "available_gpu", lambda: device)
    model = tiny_model(tmp_path / "model", folder)
    Path(model, "config_sentence_transformers.json").write_text(json.dumps({"truncate_dim": 8}))
    assert encode(["a"], context := Listener(), model=model).vectors.shape == (1, 8)
    assert (context.options["backend"], "truncate_dim" in context.warnings[0]) == ("reference", True)
