"""Sweeps on a real Dask cluster: processes of their own on loopback, with the manual's TLS."""

import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tuitopic
from helpers import PATIENCE, THEMES, Bench, events_of, planted_rows, wait_until
from tuitopic.cli.main import run as command
from tuitopic.core.events import CurveEvent, ProgressEvent

SWEEP = '[sweep]\nmodel = ["s3", "lda", "frequent"]\nseed = [0, 1]'
SLOW = """
import os, pathlib, time

class SlowOptions(Options):
    words: pathlib.Path = option(..., "A file of the project's, with each topic's word.")
    gate: str = option("", "It waits until this file exists.")

class Slow(Model):
    def fit(self, documents, topics, context):
        context.curve("loss", 1, 0.5)
        if context.seed == 99:
            os.abort()
        while self.options.gate and not os.path.exists(self.options.gate):
            context.progress(os.getpid(), None, f"waiting on {os.getppid()}")
            time.sleep(0.05)
        context.warn("planted warning")
        state = {"chosen": np.array([documents.terms.index(word) for word in self.options.words.read_text().split()])}
        theta = self.transform(documents, state) + np.random.default_rng(context.seed).random()
        return Fit(theta, (documents.counts.T @ theta).T, state)

    def transform(self, documents, state):
        return documents.counts[:, state["chosen"]].toarray()

@hookimpl
def tuitopic_models():
    return [ModelPlugin(name="slow", summary="", implementation=Slow, options=SlowOptions, needs=("counts",))]
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Cluster:
    def __init__(self, folder, scheme="tls"):
        self.folder, self.address, self.processes = folder, f"{scheme}://127.0.0.1:{free_port()}", []
        self.setting = f"--set=compute.scheduler={self.address}"
        self.scheduler = self.start("scheduler", "--host", self.address, "--scheduler-file", "scheduler.json")
        wait_until((folder / "scheduler.json").exists)

    def start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        with (self.folder / "dask.log").open("a") as log:
            self.processes.append(subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log))
        return self.processes[-1]

    def add_worker(self):
        place = self.folder / f"disk-{len(self.processes)}"
        self.start(
            "worker", self.address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", "--local-directory", place
        )

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()


def make_key(home):
    """By the manual's own commands. Returns the folder of Dask's configuration."""
    page = (Path(__file__).parents[1] / "docs/how-to/run-on-a-cluster.md").read_text()
    (script,) = [block for block in page.split("```") if "openssl" in block]
    subprocess.run(["sh", "-ec", script.partition("\n")[2]], env=os.environ | {"HOME": str(home)}, check=True)
    return home / ".config" / "dask"


@pytest.fixture(scope="module", autouse=True)
def key(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DASK_CONFIG", str(folder := make_key(tmp_path_factory.mktemp("home"))))
        yield folder


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, key):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    try:
        cluster.add_worker()
        cluster.add_worker()
        yield cluster
    finally:
        cluster.close()


def runs_of(process, status=0):
    output, errors = process.communicate(timeout=200)
    assert (process.returncode, "Traceback" in errors) == (status, False), errors
    return [tuitopic.load(run["path"]) for run in json.loads(output)["runs"]]


def fit(bench, *arguments, status=0):
    return runs_of(bench.start("fit", "project.toml", "--json", *arguments), status)


def assert_equal(runs, others):
    for run, other in zip(runs, others, strict=True):
        assert (run.topics, run.metrics, run.warnings, run.settings) == (
            other.topics,
            other.metrics,
            other.warnings,
            other.settings,
        )
        np.testing.assert_array_equal(run.theta, other.theta)
        assert events_of(run.path, CurveEvent) == events_of(other.path, CurveEvent)


def slow_project(bench, seeds):
    bench.corpus()
    (bench.folder / "words.txt").write_text(" ".join(words[0] for words in THEMES.values()))
    model = f'name = "slow"\nwords = "words.txt"\ngate = "{bench.folder / "gate"}"'
    bench.project(model, plugin=SLOW, more=f"[sweep]\nseed = {seeds}")


def waiting_lane(bench):
    """The process that a fit waits in, and its Dask worker, as the run's own events tell them."""
    events = (event for folder in bench.run_folders() for event in events_of(folder, ProgressEvent))
    return next(((event.done, int(event.unit.split()[-1])) for event in events if "waiting on" in event.unit), None)


def test_results_equal_the_local_ones_and_encoding_is_shared_out(cluster, bench, tmp_path_factory):
    local = Bench(tmp_path_factory.mktemp("local"))
    for each in (bench, local):
        each.corpus(planted_rows(1500))
        each.project(more=SWEEP)
    remote = fit(bench, cluster.setting)
    assert_equal(remote, fit(local))
    assert (bench.encoded(), len(local.encoded())) == ([], 1500)
    assert any(event.stage == "encode" and event.total == 1500 for event in events_of(remote[0].path, ProgressEvent))
    assert not list(cluster.folder.glob("disk-*/**/tuitopic-*"))


def test_the_real_encoder_gives_the_same_on_a_cluster(cluster, bench, tmp_path_factory):
    local = Bench(tmp_path_factory.mktemp("local"))
    for each in (bench, local):
        each.corpus(planted_rows(300))
        each.project(encoder="", more="[sweep]\nseed = [0]")
    assert_equal(fit(bench, cluster.setting), fit(local))


def test_themes_within_a_budget_are_the_same_on_a_cluster(cluster, bench, tmp_path_factory):
    local = Bench(tmp_path_factory.mktemp("local"))
    for each in (bench, local):
        each.corpus(planted_rows(300))
        each.project('name = "themes"', encoder="token_budget = 2000", more="[sweep]\nseed = [0]")
    (remote,), (own,) = fit(bench, cluster.setting), fit(local)
    assert remote.manifest.encoded_sample
    assert (remote.topics, remote.remarks) == (own.topics, own.remarks)
    np.testing.assert_allclose(remote.theta, own.theta, atol=1e-4)


def test_a_worker_that_is_killed_changes_no_result(cluster, bench):
    slow_project(bench, [0, 1, 2, 3])
    process = bench.start("fit", "project.toml", "--json", cluster.setting)
    _, worker = wait_until(lambda: waiting_lane(bench))
    next(process for process in cluster.processes if process.pid == worker).kill()
    (bench.folder / "gate").touch()
    remote = runs_of(process)
    cluster.add_worker()
    assert remote[0].warnings[-1] == "planted warning"
    assert_equal(remote, fit(bench, "--refit"))


def test_a_crash_on_the_cluster_ends_one_run(cluster, bench):
    slow_project(bench, [99, 1])
    (bench.folder / "gate").touch()
    crashed, finished = fit(bench, cluster.setting, status=1)
    assert ("on the cluster's machine" in crashed.error, "Abort" in crashed.error, finished.status) == (
        True,
        True,
        "done",
    )


def test_stopping_a_fit_ends_its_work_on_the_cluster(cluster, bench):
    slow_project(bench, [0])
    process = bench.start("fit", "project.toml", cluster.setting)
    lane, _ = wait_until(lambda: waiting_lane(bench))
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=PATIENCE)
    assert process.returncode == 130
    wait_until(lambda: subprocess.run(["ps", "-p", str(lane)], capture_output=True).returncode)


def test_a_worker_without_the_plugin_says_which(cluster, bench):
    slow_project(bench, [0])
    site = bench.folder / "site"
    (info := site / "tuitopic_slow-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: tuitopic-slow\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[tuitopic]\nslow = extra\n")
    (bench.folder / "extra.py").rename(site / "extra.py")
    result = bench.command(
        "fit",
        "project.toml",
        cluster.setting,
        '--set=plugins=["toy_plugins.py"]',
        env=os.environ | {"PYTHONPATH": str(site)},
    )
    assert result.returncode == 2
    assert 'lacks the model "slow". Install the same tuitopic-slow on every worker' in result.stderr


def test_a_scheduler_that_is_lost_or_was_never_there_is_named(bench, tmp_path_factory):
    slow_project(bench, [0, 1, 2])
    cluster = Cluster(tmp_path_factory.mktemp("lost"))
    try:
        process = bench.start("fit", "project.toml", "--json", cluster.setting)
        wait_until(lambda: "waiting for a worker" in bench.command("status", "project.toml").stdout)
    finally:
        cluster.close()
    assert all(
        f"Lost the connection to the scheduler at {cluster.address}" in run.error for run in runs_of(process, status=1)
    )
    result = bench.command("fit", "project.toml", cluster.setting)
    assert (result.returncode, f"cannot reach a Dask scheduler at {cluster.address}" in result.stderr) == (2, True)
    assert "with its port" in bench.command("fit", "project.toml", "--set=compute.scheduler=node7").stderr


def test_only_the_holder_of_the_key_can_use_the_cluster(cluster, bench, key, tmp_path_factory):
    bench.corpus()
    bench.project()
    assert (key / "tls.key").stat().st_mode & 0o077 == 0
    # It trusts the cluster, so it is the scheduler that has to refuse.
    other = make_key(tmp_path_factory.mktemp("other"))
    configuration = other / "tls.yaml"
    configuration.write_text(configuration.read_text().replace(f'ca-file: "{other}', f'ca-file: "{key}'))

    def said(folder):
        result = bench.command("fit", "project.toml", cluster.setting, env=os.environ | {"DASK_CONFIG": str(folder)})
        assert result.returncode == 2, result.stderr
        return " ".join(result.stderr.split())

    assert "same certificate" in said(other)
    assert "needs the cluster's certificate and key" in said(tmp_path_factory.mktemp("none"))
    (other / "tls.key").unlink()
    assert "cannot load the certificate or key" in said(other)


def test_a_plain_scheduler_elsewhere_is_refused_before_any_connection(bench, monkeypatch, capsys):
    monkeypatch.setattr(socket, "create_connection", lambda *_: pytest.fail("it tried to connect"))
    bench.corpus()
    bench.project()
    assert command(["fit", str(bench.path), "--set=compute.scheduler=tcp://node.invalid:8786"]) == 2
    assert ("no authentication" in " ".join(capsys.readouterr().err.split()), bench.run_folders()) == (True, [])


def test_a_plain_scheduler_on_loopback_needs_no_key(bench, monkeypatch, tmp_path_factory):
    monkeypatch.delenv("DASK_CONFIG")
    bench.corpus()
    bench.project()
    cluster = Cluster(tmp_path_factory.mktemp("plain"), "tcp")
    try:
        cluster.add_worker()
        assert [run.status for run in fit(bench, cluster.setting)] == ["done"]
    finally:
        cluster.close()
