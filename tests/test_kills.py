"""`kill -9` at seeded steps of each command that writes. KILL_TRIES sets how many, for each command."""

import contextlib
import os
import random
import shutil
import signal
from pathlib import Path

import pytest

import tuitopic
from coding_helpers import NAMES, code, coding_project, rows_about
from helpers import Bench, wait_until, write_csv
from tuitopic.cli.main import run as run_command
from tuitopic.folder_run import FolderRun
from tuitopic.store.catalog import project_runs

TRIES = int(os.environ.get("KILL_TRIES", "2"))
COMMANDS = {
    "fit": ["fit", "project.toml", "--set", "corpus.path=all.csv"],
    "update": ["update", "RUN", "wave.csv"],
    "code": ["edit", "RUN", "code", "9", "Mine"],
    "split": ["edit", "RUN", "split", "1", "--into", "2"],
    "name": ["name", "RUN", "--set", "naming.name=terms"],
    "export": ["export", "RUN", "-o", "coded.csv", "--force"],
}


def work_in(run):
    """All that a user would miss."""
    assert run.is_intact
    return (
        [(topic.id, topic.name, topic.note) for topic in run.topics],
        run.assignments.tolist(),
        len(run.results.edits),
    )


class Trial:
    """A copy of the project, in which one command is run."""

    def __init__(self, template, folder, name):
        self.bench = Bench(shutil.copytree(template.folder, folder))
        (self.earlier,) = self.bench.run_folders()
        self.arguments = [str(self.earlier) if word == "RUN" else word for word in COMMANDS[name]]

    def run(self, kill_at=0):
        """Its exit status, and how many changes to files it had begun."""
        counter = self.bench.folder.with_suffix(".count")
        killer = {"KILL_FOLDER": str(self.bench.folder), "KILL_AT": str(kill_at), "KILL_COUNTER": str(counter)}
        paths = filter(None, [str(Path(__file__).with_name("killer")), os.environ.get("PYTHONPATH")])
        result = self.bench.command(*self.arguments, env=os.environ | killer | {"PYTHONPATH": os.pathsep.join(paths)})
        for pid in self.bench.worker_pids() if kill_at else ():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)
        wait_until(lambda: not self.bench.worker_pids())
        return result.returncode, counter.stat().st_size

    @property
    def state(self):
        """The work in the first run, that in the latest finished one, and the export."""
        catalog = project_runs(self.bench.path)
        assert catalog.problems == {}
        assert {run.status for run in catalog.runs} <= {"done", "failed"}
        latest = [run for run in catalog.runs if run.has_results][-1]
        return (
            work_in(FolderRun(self.earlier)),
            work_in(FolderRun(latest.path)),
            (self.bench.folder / "coded.csv").read_bytes(),
        )


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    """A run with a name, a note and corrections in it, and an earlier export."""
    bench = Bench(tmp_path_factory.mktemp("template"))
    rows = coding_project(bench, rows_about(NAMES[:3], 150), model='name = "themes"\ntopics = 3')
    write_csv(bench.folder / "wave.csv", wave := rows_about(count=80, seed=1))
    write_csv(bench.folder / "all.csv", [*rows, *wave])
    run = code(bench.fit(), {0: [0], 1: [1], 2: [2], 3: [1]})
    tuitopic.load(run.path).rename(0, "Mine")
    tuitopic.load(run.path).note(0, "My note")
    (bench.folder / "coded.csv").write_text("my earlier work")
    return bench


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.slow
def test_a_killed_command_has_done_all_or_nothing_and_can_be_run_again(template, tmp_path, monkeypatch, name):
    whole = Trial(template, tmp_path / "whole", name)
    before, (status, changes), after = whole.state, whole.run(), whole.state
    assert (status, before != after) == (0, True)
    steps = random.Random(name).sample(range(1, changes + 1), changes)
    for number in range(TRIES):
        # A quicker fit reports its progress less often, and so may end before a late step.
        for step in range(steps[number % changes], 0, -1):
            trial = Trial(template, tmp_path / f"killed-{number}-{step}", name)
            if status := trial.run(kill_at=step)[0]:
                break
        assert status == -signal.SIGKILL, step
        assert trial.state in (before, after), step
        if trial.state == before:
            monkeypatch.chdir(trial.bench.folder)
            assert run_command(trial.arguments) == 0
            assert trial.state == after, step
        assert not list(trial.bench.folder.glob(".partial*"))
    print(f"{name}: {TRIES} kills, at {min(TRIES, changes)} of its {changes} steps")


def test_an_export_that_is_killed_halfway_through_its_file_leaves_the_old_one(template, tmp_path):
    bench = Bench(shutil.copytree(template.folder, tmp_path / "project"))
    (bench.folder / "dying.py").write_text(
        "import os\nfrom tuitopic.api import *\n"
        "class Dying(Exporter):\n"
        "    def write(self, table, path):\n"
        "        path.write_text('half')\n"
        "        os.kill(os.getpid(), 9)\n"
        "@hookimpl\ndef tuitopic_exporters():\n"
        "    return [ExporterPlugin(name='dying', summary='Dies.', implementation=Dying, suffixes=('.rec',))]\n"
    )
    bench.path.write_text(bench.path.read_text().replace('["toy_plugins.py"]', '["toy_plugins.py", "dying.py"]'))
    (bench.folder / "coded.rec").write_text("my earlier work")
    assert bench.command("export", "project.toml", "-o", "coded.rec", "--force").returncode == -signal.SIGKILL
    assert (bench.folder / "coded.rec").read_text() == "my earlier work"
