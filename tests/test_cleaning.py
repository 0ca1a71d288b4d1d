import os

import tuitopic
from helpers import wait_until
from tuitopic.store.cleanup import clear_cache, disk_usage


def test_clean_only_shows_until_asked_and_keeps_the_latest_and_the_named_runs(bench):
    bench.corpus()
    bench.project()
    named, old, latest = bench.fit(), bench.fit("seed=1"), bench.fit("seed=2")
    tuitopic.load(named.path).rename(0, "Mine")
    bench.refusal("model.topics=9999")
    (bench.folder / ".tuitopic/runs/damaged").mkdir()
    before = bench.run_folders()
    shown = bench.command("clean", "project.toml").stdout
    assert all(part in shown for part in ("1 old run", old.id, "--cache", "1 run with your names"))
    assert bench.run_folders() == before

    assert "Deleted 1 old run" in bench.command("clean", "project.toml", "--runs").stderr
    assert set(before) - set(bench.run_folders()) == {old.path}
    assert bench.command("clean", "project.toml", "--cache").returncode == 0
    assert list(bench.folder.glob(".tuitopic/cache/*/*")) == []
    assert latest.damage is None
    assert (bench.fit("seed=2").theta == latest.theta).all()
    assert len(bench.encoded()) == 2 * 240


def test_the_runs_of_another_project_in_the_folder_are_not_old(bench):
    bench.corpus()
    bench.project()
    bench.fit()
    bench.path = bench.path.rename(bench.folder / "other.toml")
    bench.fit()
    assert disk_usage(bench.path).old_runs == []


def test_a_cache_on_another_disk_loses_only_our_files_and_leftovers_go_too(bench):
    bench.corpus()
    bench.project()
    (elsewhere := bench.folder / "scratch").mkdir()
    (theirs := elsewhere / "thesis" / ("a" * 32)).mkdir(parents=True)
    (bench.folder / ".tuitopic").mkdir()
    (bench.folder / ".tuitopic/cache").symlink_to(elsewhere)
    (leftover := bench.fit().path / ".partial-12345678-notes.json").touch()
    os.utime(leftover, (0, 0))
    clear_cache(bench.path, disk_usage(bench.path))
    assert (list(elsewhere.glob("*/*")), leftover.exists()) == ([theirs], False)


def test_the_cache_of_a_running_fit_is_not_cleared(bench):
    bench.corpus()
    bench.project()
    bench.hold_encoding(after=1)
    bench.command("fit", "project.toml", "--detach")
    result = bench.command("clean", "project.toml", "--cache")
    bench.command("stop", "project.toml")
    wait_until(lambda: not bench.worker_pids())
    assert (result.returncode, "is using the cache" in result.stderr) == (2, True)


def test_a_damaged_or_unfinished_fit_does_not_make_the_sound_one_before_it_old(bench):
    bench.corpus()
    bench.project(more="[sweep]\nseed = [0, 1]")
    bench.fit_all()
    os.truncate(bench.fit_all()[0].path / "theta.npy", 100)
    assert {run.status for run in bench.fit_all("sweep.model.topics=[3, 9999]")} == {"done", "failed"}
    assert disk_usage(bench.path).old_runs == []
