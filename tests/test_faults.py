"""Disks that are full or read-only, damaged runs, and work that goes on side by side."""

import json
import os
import re
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tuitopic
from helpers import TUITOPIC, apply_to, new_workspace, planted_rows, wait_until
from terminal import DOWN, ENTER, Terminal
from tuitopic.analysis.tables import table_names
from tuitopic.api import InputError
from tuitopic.cli.targets import one_run, open_runs
from tuitopic.operations.finished_runs import with_finished_runs
from tuitopic.operations.fit_run import fit_run
from tuitopic.store.catalog import create_runs
from tuitopic.store.projects import load_project

OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]
with_own_mounts = pytest.mark.skipif(
    not shutil.which("unshare") or subprocess.run([*OWN_MOUNTS, "true"], capture_output=True).returncode != 0,
    reason="needs Linux's user namespaces",
)


def on_a_small_disk(bench, script):
    """Run it in a copy of the folder on a disk of 4 MB, which is then copied to `after`.

    `t` is the command. Returns each one's exit status, and what it said.
    """
    (bench.folder / "disk").mkdir()
    script = f"""
        t() {{ {shlex.quote(TUITOPIC)} "$@" >/dev/null; echo "status $?" >&2; }}
        mount -t tmpfs -o size=4m tmpfs disk && cp -a .tuitopic *.* disk && cd disk || exit 1
        {script}
        cp -a . ../after
    """
    result = subprocess.run([*OWN_MOUNTS, "sh", "-c", script], cwd=bench.folder, capture_output=True, text=True)
    assert (result.returncode, "Traceback" in result.stderr) == (0, False), result.stderr
    return [(int(status), words) for words, status in re.findall(r"(.*?)status (\d+)\n", result.stderr, re.DOTALL)]


@with_own_mounts
@pytest.mark.slow
def test_a_full_disk_is_named_loses_nothing_and_work_goes_on_once_there_is_room(bench, fitted):
    bench.corpus(planted_rows(60))
    bench.project()
    first = bench.fit()
    tuitopic.load(first.path).rename(0, "Mine")
    bench.corpus()
    (bench.folder / "coded.csv").write_text("earlier")
    script = f"""
        head -c 60000 /dev/zero > room; cat /dev/zero > filler 2>/dev/null
        t edit {first.id} rename 0 Lost; t export {first.id} -o coded.csv --force; t fit project.toml
        rm room; t fit project.toml
        rm filler; t fit project.toml
    """
    *refused, (status, _) = on_a_small_disk(bench, script)
    for code, words in refused:
        assert code == 1, words
        assert any(cause in words for cause in ("No space left", "disk is full")), words
    after = bench.folder / "after"
    assert (status, (after / "coded.csv").read_text()) == (0, "earlier")
    assert tuitopic.load(after / ".tuitopic/runs" / first.id).topics[0].name == "Mine"
    np.testing.assert_array_equal(one_run(after / "project.toml").results.theta, fitted[1].theta)


@with_own_mounts
@pytest.mark.slow
def test_a_read_only_project_can_be_read_and_applied_and_refuses_changes(bench):
    bench.corpus()
    shutil.copy(Path(__file__).with_name("stored") / "format-1/vectors.txt", bench.folder)
    bench.project(encoder='name = "word-vectors"\npath = "vectors.txt"')
    bench.fit()
    script = """
        mount -o remount,ro,bind .
        t export project.toml -o ../coded.csv; t apply project.toml corpus.jsonl -o ../new.csv
        t fit project.toml; t edit project.toml hide 0; t export project.toml -o here.csv
    """
    results = on_a_small_disk(bench, script)
    assert [status for status, _ in results] == [0, 0, 2, 2, 2], results
    assert all("Read-only file system" in words and "can write to" in words for _, words in results[2:])


@pytest.mark.slow
def test_any_damaged_file_of_a_run_is_named_or_does_no_harm(bench):
    bench.corpus()
    bench.project('name = "nmf"\ntopics = 4', corpus='path = "corpus.jsonl"\nlabel = "label"\ntrain = 0.8')
    folder = bench.fit().path
    tuitopic.load(tuitopic.load(folder).path).rename(0, "Mine")

    def everything():
        run, output = tuitopic.load(folder), bench.folder / "out.csv"
        apply_to(run, bench.folder / "corpus.jsonl", output)
        tables = [output.read_bytes()]
        for name in table_names(run.results):
            run.export(output, name)
            tables.append(output.read_bytes())
        return tables

    expected, named = everything(), set()
    for path in [path for path in folder.rglob("[!.]*") if path.is_file()]:
        content = path.read_bytes()
        for damage in (content[: len(content) // 2], b"[1]", *[None] * (path.name != "log.json")):
            path.unlink() if damage is None else path.write_bytes(damage)
            try:
                outcome = everything()
            except InputError as error:
                outcome = expected if f"{folder.name} is damaged" in str(error) else error
                named.add(path.name)
            assert outcome == expected, (path.name, damage)
        path.write_bytes(content)
    assert named >= {"manifest.json", "theta.npy", "held_out.npy", "classes.json", "log.json", "state.json"}


def test_beside_a_damaged_run_the_others_open_and_a_sweep_fits_it_again(bench, capsys):
    bench.corpus()
    bench.project(more="[sweep]\nseed = [0, 1, 2]")
    runs = bench.fit_all()
    (runs[0].path / "topics.json").write_text("{")
    os.truncate(runs[1].path / "theta.npy", 100)
    assert [run.id for run in open_runs(bench.path)] == [runs[1].id, runs[2].id]
    said = capsys.readouterr().err
    assert all(f"{run.id} is damaged" in said for run in runs[:2])
    assert [getattr(run, "id", None) for run in with_finished_runs(load_project(bench.path))][:2] == [None, None]


def test_an_earlier_run_does_not_stand_in_for_a_damaged_latest_one(bench):
    bench.corpus()
    bench.project()
    later = shutil.copytree((run := bench.fit()).path, run.path.with_name("29990101-000000-s3-0000"))
    (later / "manifest.json").write_text("{")
    with pytest.raises(InputError, match="Name the run that you want"):
        one_run(bench.path)


def test_a_corpus_that_changes_while_it_is_read_is_not_cached(bench):
    plugin = """
class Changing(Reader):
    def read(self, source, context):
        source.path.write_text("cats purr|dogs bark|stocks fell")
        return [{"text": text} for text in source.path.read_text().split("|")]
@hookimpl
def tuitopic_readers():
    return [ReaderPlugin(name="changing", summary="", implementation=Changing, suffixes=(".bars",))]
"""
    (bench.folder / "a.bars").write_text("as it was")
    bench.project(corpus='path = "a.bars"', plugin=plugin)
    assert "changed while it was being read" in bench.refusal()
    assert list(bench.folder.glob(".tuitopic/cache/corpus/[!.]*")) == []


def test_a_warm_worker_notices_a_cache_that_was_cleared_and_filled_in_another_order(bench):
    bench.corpus()
    project, warm = load_project(bench.project()), new_workspace(bench.path)

    def fit_warm():
        (folder,) = create_runs(project.path, project.runs, worker="0")
        fit_run(folder, warm)
        return tuitopic.load(folder)

    fit_warm()
    shutil.rmtree(bench.folder / ".tuitopic/cache")
    bench.corpus(planted_rows()[::-1])
    bench.fit("seed=1")
    np.testing.assert_array_equal(fit_warm().theta, bench.fit().theta)


def test_edits_from_several_processes_at_once_are_all_kept(bench):
    bench.corpus()
    bench.project()
    run = bench.fit()
    actions = [("rename", 0, "Zero"), ("rename", 1, "One"), ("flip", 2), ("hide", 3)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda action: bench.command("edit", run.path, *action), actions))
    edited = tuitopic.load(run.path)
    assert [topic.name for topic in edited.topics[:2]] == ["Zero", "One"]
    assert sorted(edit.kind for edit in edited.results.edits) == ["flip", "hide"]


@pytest.mark.slow
def test_two_workbenches_see_each_others_names_and_both_can_fit(bench):
    bench.corpus()
    bench.project()
    bench.fit()
    command = [TUITOPIC, "project.toml"]
    with Terminal(command, bench.folder) as one, Terminal(command, bench.folder) as other:
        for terminal, keys in ((one, f"rAlpha{ENTER}"), (other, f"{DOWN}rBeta{ENTER}")):
            terminal.wait_for("▸ 0")
            terminal.send(keys)
        one.wait_for("Beta")
        other.wait_for("Alpha")
        one.send("+")
        other.send("-")
        one.wait_for("5 topics · draft")
        other.wait_for("3 topics · draft")
    wait_until(lambda: not bench.worker_pids())
    runs = json.loads(bench.command("compare", "project.toml", "--json").stdout)["runs"]
    assert sorted((len(run["topics"]), run["status"]) for run in runs) == [(3, "done"), (4, "done"), (5, "done")]
    assert [topic["name"] for topic in runs[0]["topics"][:2]] == ["Alpha", "Beta"]


def test_a_moved_project_opens_applies_and_carries_its_names(bench, tmp_path_factory):
    bench.corpus()
    bench.project()
    tuitopic.load(bench.fit().path).rename(0, "Mine")
    bench.folder = bench.folder.rename(tmp_path_factory.mktemp("moved") / "with space [1]")
    bench.path = bench.folder / "project.toml"
    apply_to(one_run(bench.path), bench.folder / "corpus.jsonl", bench.folder / "out.csv")
    assert "Mine" in (bench.folder / "out.csv").read_text()
    assert (bench.fit().topics[0].name, len(bench.encoded())) == ("Mine", 240)


def test_a_renamed_project_with_its_store_on_another_disk_still_applies_and_guards_its_corpus(bench, tmp_path_factory):
    bench.corpus()
    bench.project()
    (bench.folder / ".tuitopic").symlink_to(tmp_path_factory.mktemp("store"))
    bench.fit()
    run = one_run(bench.path.rename(bench.folder / "survey.toml"))
    assert "Scored 240" in apply_to(run, bench.folder / "corpus.jsonl", bench.folder / "out.csv").remarks[-1]
    with pytest.raises(InputError, match="the corpus itself"):
        run.export(bench.folder / "corpus.jsonl", "topics")


@with_own_mounts
@pytest.mark.slow
@pytest.mark.parametrize(("room", "scratch"), [(0, ".."), (20_000, "."), (150_000, ".")])
def test_a_workbook_that_the_disk_has_no_room_for_gets_the_message_alone(bench, room, scratch):
    bench.corpus()
    bench.project('name = "nmf"\ntopics = 4', metrics=[])
    bench.fit()
    script = f"""
        head -c {room} /dev/zero > room; cat /dev/zero > filler 2>/dev/null; rm room
        TMPDIR={scratch} t export project.toml -o coded.xlsx
    """
    ((status, words),) = on_a_small_disk(bench, script)
    assert (status, len(words.splitlines()), "No space left" in words.splitlines()[-1]) == (1, 2, True), words
    assert not list((bench.folder / "after").glob("*coded*"))
