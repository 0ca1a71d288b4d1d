"""A changed byte in a run is named when its file is used, and one in the cache is computed again."""

import shutil

import numpy as np
import pytest

from helpers import Bench
from tuitopic.api import InputError
from tuitopic.fitting.waves import in_memory
from tuitopic.folder_run import FolderRun


def change_a_byte(path):
    content = bytearray(path.read_bytes())
    content[-2 if path.suffix == ".npy" else len(content) // 2] ^= 1
    path.write_bytes(content)


def use_all(run):
    fitted = in_memory(run.results.fitted)
    return list(fitted.rows), run.results.fitted.changed_words


def test_a_changed_byte_in_any_stored_file_is_named_when_it_is_used(fitted, tmp_path):
    _, run = fitted
    assert len(run.manifest.files) > 15
    for number, name in enumerate(run.manifest.files):
        copy = shutil.copytree(run.path, tmp_path / str(number))
        assert FolderRun(copy).is_intact
        change_a_byte(copy / name)
        assert not FolderRun(copy).is_intact
        with pytest.raises(InputError, match=f"is damaged: {name.partition('/')[0]} is"):
            use_all(FolderRun(copy))


def test_what_needs_no_damaged_file_still_works(fitted, tmp_path):
    copy = shutil.copytree(fitted[1].path, tmp_path / "run")
    change_a_byte(copy / "theta.npy")
    assert FolderRun(copy).table("topics").equals(fitted[1].table("topics"))


def test_a_changed_byte_in_any_cached_file_is_computed_again(tmp_path):
    bench = Bench(tmp_path)
    bench.corpus()
    bench.project(metrics=["npmi"])
    expected = bench.fit()
    for pattern in ("documents.jsonl.gz", "texts.utf8", "*.npy", "state.json", "*.vectors"):
        paths = list((tmp_path / ".tuitopic" / "cache").rglob(pattern))
        assert paths
        for path in paths:
            change_a_byte(path)
        again = bench.fit()
        np.testing.assert_array_equal(again.theta, expected.theta)
        assert (again.metrics, list(again.results.fitted.rows)) == (
            expected.metrics,
            list(expected.results.fitted.rows),
        )


@pytest.mark.slow
def test_a_sweep_fits_a_changed_run_again(bench):
    bench.corpus()
    bench.project('name = "nmf"', more='[sweep]\n"model.topics" = [2, 3]', metrics=[])
    bench.command("fit", "project.toml")
    change_a_byte(bench.run_folders()[0] / "theta.npy")
    bench.command("fit", "project.toml")
    assert [FolderRun(folder).is_intact for folder in bench.run_folders()].count(True) == 2
