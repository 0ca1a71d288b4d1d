"""Chooses the fastest backend that is faithful on this machine, and remembers the choice."""

import importlib.metadata
import json
import os
import platform
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import platformdirs
import xxhash

from tuitopic.api import Array, Context, Embeddings, InputError
from tuitopic_builtin.encoders.sentence.hub import ModelFiles
from tuitopic_builtin.encoders.sentence.layout import Unsupported
from tuitopic_builtin.encoders.sentence.probes import PROBES

FAITHFUL_COSINE = 0.99
# all-MiniLM-L6-v2. The tests hold its float32 graph to the reference within 1e-5, so that graph can
# stand in for it, which spares a first fit the ten seconds of importing torch.
GRAPH_EQUALS_REFERENCE = {"1110a243fdf4706b3f48f1d95db1a4f5529b4d41"}
_CHECK_VERSION = 2
_ONNX_BITS = {"onnx-int7": 7, "onnx-int8": 8, "onnx-float32": 32}


class Backend(Protocol):
    def encode(self, texts: Sequence[str]) -> Embeddings: ...


def load_backend(name: str, folder: Path, prompt: str, threads: int) -> Backend:
    if name in _ONNX_BITS:
        from tuitopic_builtin.encoders.sentence.onnx_backend import OnnxBackend

        return OnnxBackend(folder, prompt, threads, _ONNX_BITS[name])
    from tuitopic_builtin.encoders.sentence.torch_backend import TorchBackend, available_gpu

    if name == "reference":
        return TorchBackend(folder, prompt, threads)
    if (device := name.removesuffix("-float32")) != available_gpu():
        raise InputError(f'encoder.backend: torch finds no {device} device here. Use backend = "auto".')
    from tuitopic_builtin.encoders.sentence.gpu_backend import GpuBackend

    return GpuBackend(folder, prompt, device, half=name == device)


def choose_backend(asked: str, model: ModelFiles, prompt: str, context: Context) -> str:
    if asked == "reference":
        return asked
    key = xxhash.xxh3_128_hexdigest(json.dumps([_CHECK_VERSION, asked, model.revision, prompt, _machine()]).encode())
    path = platformdirs.user_cache_path("tuitopic") / "backends" / f"{key}.json"
    try:
        verdict = json.loads(path.read_bytes())
    except (OSError, ValueError):
        context.progress(0, None, "checking the fast path, once on this machine")
        verdict = _try_backends(asked, model, prompt, context.threads)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(verdict))
        except OSError as error:
            context.warn(f"Cannot write to {path.parent} ({error.strerror}), so every fit checks the encoder again.")
    if verdict["refused"]:
        if asked != "auto":
            raise InputError(f'encoder.backend: {verdict["refused"]}. Use backend = "auto".')
        context.warn(f"Encoding with the slower {verdict['backend']} backend: {verdict['refused']}.")
    return str(verdict["backend"])


def _try_backends(asked: str, model: ModelFiles, prompt: str, threads: int) -> dict[str, Any]:
    float32 = "onnx-float32" if model.revision in GRAPH_EQUALS_REFERENCE else "reference"
    reference, refused = None, ""
    for name in _fastest_first() if asked == "auto" else [asked]:
        try:
            vectors = load_backend(name, model.folder, prompt, threads).encode(PROBES).vectors
        except Unsupported as reason:
            return {"backend": "reference", "refused": f"the fast path cannot run this model, as {reason}"}
        if reference is None:
            reference = load_backend(float32, model.folder, prompt, threads).encode(PROBES).vectors
        cosine = mean_cosine(vectors, reference)
        if cosine >= FAITHFUL_COSINE:
            return {"backend": name, "cosine": cosine, "refused": refused}
        refused = f"{name} has a mean cosine of {cosine:.3f} to the reference here, below {FAITHFUL_COSINE}"
    return {"backend": "reference", "refused": refused}


def _fastest_first() -> list[str]:
    if gpu := _available_gpu():
        return [gpu, f"{gpu}-float32"]
    from tuitopic_builtin.encoders.sentence.graph import signed_products_saturate

    return ["onnx-int7"] * signed_products_saturate() + ["onnx-int8", "onnx-float32"]


def _gpu_devices() -> list[str]:
    return sorted(str(path) for pattern in ("nvidia[0-9]*", "dxg", "kfd") for path in Path("/dev").glob(pattern))


def _available_gpu() -> str | None:
    if platform.system() == "Linux" and not _gpu_devices():
        return None
    from tuitopic_builtin.encoders.sentence.torch_backend import available_gpu

    return available_gpu()


def mean_cosine(first: Array, second: Array) -> float:
    norms = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
    return float(np.mean(np.sum(first * second, axis=1) / norms))


@cache
def _machine() -> list[Any]:
    """What a verdict depends on, found without importing torch. Cluster nodes share a home folder."""
    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else [platform.node()]
    features = next((line for line in lines if line.startswith(("flags", "Features"))), lines[0])
    versions = [importlib.metadata.version(name) for name in ("onnxruntime", "torch", "transformers")]
    return [platform.machine(), features, _gpu_devices(), os.environ.get("CUDA_VISIBLE_DEVICES"), versions]
