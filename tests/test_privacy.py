"""Someone else's run does nothing but show itself, and a user's texts stay their own."""

import json
import os
import shutil
import stat

import numpy as np
import pytest
from huggingface_hub.constants import HF_HUB_CACHE

import tuitopic
from helpers import Listener, apply_to, planted_rows
from tuitopic.api import InputError
from tuitopic.operations.trust import trusted_project
from tuitopic.tui.session import Session
from tuitopic_builtin.encoders import SentenceOptions
from tuitopic_builtin.encoders.sentence.hub import locate

MARKING = "import pathlib\npathlib.Path({!r}).touch()\n"


@pytest.fixture
def foreign(bench):
    """A run apart from its project."""
    bench.corpus()
    bench.project('name = "nmf"\ntopics = 4', metrics=[])
    return shutil.copytree(bench.fit().path, bench.folder / "theirs")


def change(path, edit):
    content = json.loads(path.read_text())
    edit(content)
    path.write_text(json.dumps(content))


def test_code_that_a_run_holds_or_names_is_not_run(bench, foreign):
    for name in ("evil.py", "json.py", "numpy.py"):
        (foreign / name).write_text(MARKING.format(str(bench.folder / "ran")))
    change(foreign / "manifest.json", lambda m: m["settings"].update(plugins=[str(foreign / "evil.py")]))
    change(foreign / "manifest.json", lambda m: m.update(project="../project.toml"))
    before = set(bench.folder.rglob("*"))
    assert bench.command("apply", foreign, "corpus.jsonl", "-o", "new.csv").returncode == 0
    tuitopic.load(foreign).export(bench.folder / "report.html", "report")
    made = set(bench.folder.rglob("*")) - before - set(bench.folder.glob(".state/**/*"))
    assert {path.name for path in made} == {"new.csv", "report.html", ".state"}


class Marker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_a_pickled_array_is_refused(bench, foreign):
    np.save(foreign / "theta.npy", np.array([Marker(bench.folder / "ran")]), allow_pickle=True)
    change(foreign / "manifest.json", lambda manifest: manifest.update(files={}))
    with pytest.raises(InputError, match=r"theta\.npy is unreadable"):
        tuitopic.load(foreign).export(bench.folder / "out.csv", "documents")
    assert not (bench.folder / "ran").exists()


def test_links_in_a_run_are_not_written_through(bench, foreign):
    (mine := bench.folder / "mine.json").write_text("{}")
    (foreign / "log.json").symlink_to(mine)
    tuitopic.load(tuitopic.load(foreign).path).rename(0, "Named")
    assert (mine.read_text(), tuitopic.load(foreign).topics[0].name) == ("{}", "Named")
    (foreign / ".lock").unlink()
    (foreign / ".lock").symlink_to(bench.folder / "made")
    with pytest.raises(OSError, match="symbolic links"):
        tuitopic.load(tuitopic.load(foreign).path).rename(0, "Again")
    assert not (bench.folder / "made").exists()


def test_an_endpoint_that_only_the_run_names_is_not_used(bench):
    bench.corpus()
    bench.project(metrics=[])
    folder = bench.fit().path
    endpoint = {"name": "openai", "url": "http://127.0.0.1:9", "model": "m", "embeddings": None}
    change(folder / "manifest.json", lambda manifest: manifest["settings"].update(encoder=endpoint))
    with pytest.raises(InputError, match=r"not the one in project\.toml"):
        apply_to(tuitopic.load(folder), bench.folder / "corpus.jsonl", bench.folder / "out.csv")


def test_the_project_beside_another_users_run_is_used_only_from_its_folder(fitted, monkeypatch):
    bench, run = fitted
    assert trusted_project(run) == bench.path
    monkeypatch.setattr(os, "getuid", lambda: bench.path.stat().st_uid + 1)
    assert trusted_project(run) is None
    monkeypatch.chdir(bench.folder)
    assert trusted_project(run) == bench.path


def test_opening_a_run_does_not_load_its_projects_plugins(bench):
    bench.corpus()
    bench.project()
    run = bench.fit()
    bench.project(plugin=MARKING.format(str(bench.folder / "ran")))
    session = Session(bench.path, run.path)
    session.warm_up()
    session.close()
    assert (len(session.current.topics), (bench.folder / "ran").exists()) == (4, False)


def test_files_follow_the_umask_and_a_replaced_export_keeps_its_permissions(bench):
    bench.corpus()
    bench.project('name = "nmf"\ntopics = 4')
    before = set(bench.folder.rglob("*"))
    for arguments in (["fit"], ["edit", "hide", "0"], ["export", "-o", "out.xlsx"]):
        assert bench.command(arguments[0], "project.toml", *arguments[1:], umask=0o077).returncode == 0
    made = set(bench.folder.rglob("*")) - before
    assert len(made) > 30
    assert [path for path in made if path.stat().st_mode & 0o077] == []
    tuitopic.load(*bench.run_folders()).export(bench.folder / "out.xlsx", "topics")
    assert stat.S_IMODE((bench.folder / "out.xlsx").stat().st_mode) == 0o600


def test_a_fit_with_the_default_encoder_opens_no_connection_and_starts_no_telemetry(bench, tmp_path_factory):
    locate(SentenceOptions().model, Listener())
    bench.corpus(planted_rows(60))
    listening = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(9))
"""
    bench.project(encoder='backend = "onnx-float32"', plugin=listening)
    home = tmp_path_factory.mktemp("home")
    own = {"HOME": str(home), "XDG_CACHE_HOME": str(home), "HF_HUB_CACHE": HF_HUB_CACHE}
    inherited = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert bench.command("fit", "project.toml", env=inherited | own).returncode == 0
    # ONNX Runtime's reporting keeps an id for the machine there.
    assert list(home.rglob("*onnxruntime*")) == []
