"""An export goes through the user's link, but never onto an input, and never through a run's link."""

import os

import pytest

from helpers import planted_rows, read_csv, write_csv
from tuitopic.api import InputError


@pytest.fixture
def run(bench):
    (bench.folder / "waves").mkdir()
    write_csv(bench.folder / "waves" / "1.csv", planted_rows())
    bench.project('name = "nmf"\ntopics = 4', corpus='path = "waves/*.csv"', metrics=[])
    return bench.fit()


def test_an_export_to_a_link_writes_the_file_that_it_leads_to(bench, run):
    (shared := bench.folder / "shared").mkdir()
    (shared / "old.csv").write_text("old")
    (shared / "old.csv").chmod(0o600)
    for link, target, table in [("a.csv", "old.csv", "topics"), ("a.html", "new.html", "report")]:
        (bench.folder / link).symlink_to(f"shared/{target}")
        run.export(bench.folder / link, table, force=True)
        assert (bench.folder / link).is_symlink()
    assert (len(read_csv(shared / "old.csv")), (shared / "old.csv").stat().st_mode & 0o777) == (4, 0o600)
    assert "<html" in (shared / "new.html").read_text()


def test_a_link_to_what_must_be_kept_is_refused(bench, run):
    other, link = bench.fit(), bench.folder / "out.csv"
    os.mkfifo(bench.folder / "pipe")
    for target, message in {
        "waves/1.csv": "the corpus itself",
        "waves/2.csv": "would become part of the corpus",
        "project.toml": "the project file",
        "toy_plugins.py": "is an input",
        run.path / "new.csv": "a run",
        other.path / "manifest.json": "a run",
        "out.csv": "back to itself",
        "gone/out.csv": "does not exist",
        "pipe": "not an ordinary file",
    }.items():
        link.symlink_to(target)
        with pytest.raises(InputError, match=message):
            run.export(link, "topics", force=True)
        link.unlink()


def test_a_link_inside_a_run_is_never_followed(bench, run):
    (mine := bench.folder / "mine.txt").write_text("mine")
    (run.path / "topics.csv").symlink_to(mine)
    (bench.folder / "out.csv").symlink_to(run.path / "topics.csv")
    for path in (run.path / "topics.csv", bench.folder / "out.csv"):
        with pytest.raises(InputError, match="link that is inside a run"):
            run.export(path, "topics")
    assert mine.read_text() == "mine"
