"""`kill -9` at random moments. KILL_TRIES sets how many, for each kind of work."""

import contextlib
import os
import random
import signal
import subprocess
import time

import numpy as np
import pytest

import tuitopic
from helpers import TUITOPIC, Bench, planted_rows, wait_until
from tuitopic.store.annotations import change_note
from tuitopic.store.catalog import project_runs

TRIES = range(int(os.environ.get("KILL_TRIES", "3")))
STAGES = ["store", "encode", "score", "fit", "terms", "read"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("[!.]*") if path.is_file()}


def has_reached(folder, stage):
    events = folder / "events.jsonl"
    return events.exists() and f'"stage":"{stage}"' in events.read_text()


@pytest.fixture
def named(bench):
    """A finished run with a name in it."""
    bench.corpus(planted_rows(3000))
    bench.project(metrics=["diversity", "npmi"])
    run = bench.fit()
    change_note(run.path, 0, name="Mine")
    return run


@pytest.mark.parametrize("seed", TRIES)
def test_a_killed_fit_harms_no_earlier_run_and_a_restart_gives_the_whole_result(bench, tmp_path_factory, seed):
    twin, rows = Bench(tmp_path_factory.mktemp("twin")), planted_rows(700, seed)
    for each in (bench, twin):
        each.corpus(rows[:240])
        each.project()
    earlier = bench.fit()
    change_note(earlier.path, 0, name="Mine")
    before = contents(earlier.path)
    for each in (bench, twin):
        each.corpus(rows)
    expected, stage = twin.fit(), STAGES[seed % len(STAGES)]

    # A moment within each stage in turn, since nearly all of a small fit's time goes to imports.
    with bench.start("fit", "project.toml") as command:
        (folder,) = wait_until(lambda: set(bench.run_folders()) - {earlier.path})
        workers = wait_until(bench.worker_pids)
        while command.poll() is None and not has_reached(folder, stage):
            time.sleep(0.001)
        time.sleep(random.Random(seed).uniform(0, 1.2 * expected.manifest.seconds[stage]))
        command.kill()
        for pid in workers:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)
    wait_until(lambda: not bench.worker_pids())

    catalog = project_runs(bench.path)
    _, killed = catalog.runs
    print("killed:", stage, killed.status, killed.manifest.stored)
    assert (catalog.problems, contents(earlier.path)) == ({}, before)
    assert killed.status in ("done", "failed")
    if killed.status == "done":
        assert killed.manifest.metric_values == expected.metrics
    for run in [killed] * killed.manifest.stored + [bench.fit()]:
        assert run.damage is None
        np.testing.assert_array_equal(run.results.theta, expected.theta)
        np.testing.assert_array_equal(run.results.phi, expected.phi)


def kill_while_writing(bench, folder, arguments, seconds):
    """This long after a scratch file has appeared in the folder."""
    earlier = set(os.listdir(folder))
    with subprocess.Popen([TUITOPIC, *arguments], cwd=bench.folder, stderr=subprocess.DEVNULL) as command:
        while command.poll() is None and not any(".partial" in name for name in set(os.listdir(folder)) - earlier):
            pass
        time.sleep(seconds)
        command.kill()
    print("killed:", command.returncode, sum(".partial" in name for name in os.listdir(folder)))


def test_a_killed_edit_is_whole_or_absent(bench, named):
    for seed in TRIES:
        before, name = tuitopic.load(named.path), f"Name {seed}"
        action = ["rename", "1", name] if seed % 2 else ["flip", "2"]
        kill_while_writing(bench, named.path, ["edit", named.path, *action], random.Random(seed).uniform(0, 0.002))
        after = tuitopic.load(named.path)
        assert after.damage is None
        assert after.topics[0].name == "Mine"
        assert after.topics[1].name in (before.topics[1].name, name)
        assert before.results.edits in (after.results.edits, after.results.edits[:-1])
    assert bench.command("edit", named.path, "hide", 3).returncode == 0


def test_a_killed_export_leaves_the_old_file_or_the_whole_new_one(bench, named):
    output, arguments = bench.folder / "coded.csv", ["export", named.path, "-o", "coded.csv"]
    bench.command(*arguments)
    whole = output.read_bytes()
    for seed in TRIES:
        output.write_bytes(b"my earlier work")
        kill_while_writing(bench, bench.folder, arguments, random.Random(seed).uniform(0, 0.15))
        assert output.read_bytes() in (b"my earlier work", whole)
    bench.command(*arguments)
    assert (output.read_bytes(), list(bench.folder.glob(".partial*"))) == (whole, [])
