"""Where a library has no wheel, only its feature is unavailable."""

import importlib.metadata
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
import tomlkit
from packaging.requirements import Requirement

from helpers import Listener
from tuitopic.common.errors import explain, is_foreseen
from tuitopic.operations.sentiment import positive_chances

INTEL_MAC = {"torch", "transformers", "sentence-transformers"}


def left_out(system, processor, python):
    project = tomlkit.parse((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
    platform = {"sys_platform": system, "platform_machine": processor, "python_version": python}
    needs = [Requirement(line) for line in project["dependencies"]]
    kept = {need.name for need in needs if not need.marker or need.marker.evaluate(platform)}
    return {need.name for need in needs} - kept - {"tomli", "numba", "cryptography"}


@pytest.mark.parametrize(
    ("platform", "libraries"),
    [
        (("linux", "x86_64", "3.13"), set()),
        (("darwin", "arm64", "3.10"), set()),
        (("linux", "x86_64", "3.14"), {"gensim"}),
        (("linux", "aarch64", "3.12"), {"hdbscan"}),
        (("darwin", "x86_64", "3.13"), INTEL_MAC),
        (("darwin", "x86_64", "3.14"), INTEL_MAC | {"gensim", "onnxruntime", "umap-learn"}),
    ],
)
def test_a_library_is_left_out_only_where_it_has_no_wheel_and_has_a_message(monkeypatch, platform, libraries):
    assert left_out(*platform) == libraries
    for library in libraries:
        module = library.removesuffix("-learn").replace("-", "_")
        monkeypatch.setitem(sys.modules, module, None)
        assert "has no wheel for" in explain(ModuleNotFoundError(name=module))


def uninstall(monkeypatch, library):
    for name in [name for name in sys.modules if name.startswith(f"{library}.")]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, "tuitopic_builtin.models.prodlda", raising=False)


@pytest.mark.parametrize(
    ("library", "model", "fix"),
    [("hdbscan", "bertopic", '"kmeans"'), ("umap", "top2vec", '"kmeans"'), ("torch", "zeroshot_tm", "ARM Mac")],
)
def test_a_model_names_the_library_that_it_lacks_and_the_fix(bench, monkeypatch, library, model, fix):
    uninstall(monkeypatch, library)
    bench.corpus()
    bench.project(model=f'name = "{model}"' + ("" if library == "torch" else '\nclusterer = "hdbscan"'))
    message = bench.refusal()
    assert message.startswith(f"The library {library} is not installed.")
    assert fix in message
    bench.project(model='name = "bertopic"\nclusterer = "kmeans"\ntopics = 4')
    bench.fit()


def test_without_gensim_a_run_keeps_its_other_metrics(bench, monkeypatch):
    uninstall(monkeypatch, "gensim")
    bench.corpus()
    bench.project(metrics=["wec_in", "wec_ex", "npmi"])
    metrics = bench.fit().manifest.metrics
    assert metrics["npmi"].value is not None
    for name in ("wec_in", "wec_ex"):
        assert metrics[name].value is None
        assert "Use Python 3.13." in metrics[name].note


def test_sentiment_without_its_library_is_no_traceback(monkeypatch):
    uninstall(monkeypatch, "transformers")
    with pytest.raises(Exception, match="transformers") as caught:
        positive_chances("any", ["Fine."], Listener())
    assert is_foreseen(caught.value)
    assert "Intel Macs" in explain(caught.value)


def test_the_default_encoder_needs_no_torch_on_a_mac(bench, monkeypatch, tmp_path):
    from tuitopic_builtin.encoders.sentence import backends

    def version(name, installed=importlib.metadata.version):
        return installed("not-installed" if name in INTEL_MAC else name)

    for library in ("torch", "transformers", "sentence_transformers"):
        uninstall(monkeypatch, library)
    monkeypatch.delitem(sys.modules, "tuitopic_builtin.encoders.sentence.torch_backend", raising=False)
    monkeypatch.setattr(importlib.metadata, "version", version)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(backends, "platform", Mock(system=lambda: "Darwin", machine=lambda: "x86_64", node=str))
    monkeypatch.setattr(backends, "_machine", backends._machine.__wrapped__)
    bench.corpus()
    bench.project(encoder="")
    bench.fit()
