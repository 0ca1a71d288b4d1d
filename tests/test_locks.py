"""Locks and stopping, on file systems and machines unlike this one."""

import errno
import fcntl
import os
import socket
import subprocess
from pathlib import Path

import pytest

import tuitopic
from driving import driving
from helpers import wait_until
from tuitopic.api import InputError
from tuitopic.project import Project
from tuitopic.store import hosts, layout
from tuitopic.store.locks import is_locked, locked
from tuitopic.store.projects import load_project
from tuitopic.store.run import StoredRun
from tuitopic.workers import stopping
from tuitopic.workers.worker import Worker

ENDLESS = 'name = "toy"\ndelay = 100'


def refuse_locks(monkeypatch, code):
    def flock(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(fcntl, "flock", flock)


@pytest.fixture
def running(bench):
    bench.corpus()
    project = Project(bench.project(encoder=ENDLESS))
    with Worker(project.path) as worker:
        (folder,) = project.start(project.plan(), worker=worker)
    yield StoredRun(folder)
    worker.executor.shutdown(cancel_futures=True)


def worker_file(run):
    return layout.worker_file(run.path, run.manifest.worker)


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_locks_is_named_and_its_runs_still_open(bench, monkeypatch, code):
    bench.corpus()
    bench.project()
    folder = bench.fit().path
    refuse_locks(monkeypatch, code)
    with pytest.raises(InputError, match=r"does not support file locks.*Put the project on a disk that has them"):
        Project(bench.path).start(load_project(bench.path))
    with pytest.raises(InputError, match="does not support file locks"):
        tuitopic.load(folder).rename(0, "Mine")
    assert list(layout.workers_folder(bench.path).iterdir()) == []
    assert StoredRun(folder).results.fitted.topic_set.topics


def test_a_machine_without_locks_does_not_call_a_running_fit_dead(running, monkeypatch):
    refuse_locks(monkeypatch, errno.ENOSYS)
    with pytest.raises(InputError, match="does not support file locks"):
        StoredRun(running.path)


def test_a_fit_is_seen_and_stopped_on_smb(running, monkeypatch):
    """As flock(2) has it, a lock there makes reading through another descriptor fail with EACCES."""
    real_flock, real_open = fcntl.flock, Path.open

    def flock(file, operation):
        try:
            real_flock(file, operation)
        except BlockingIOError:
            raise PermissionError(errno.EACCES, "Permission denied") from None

    def open_file(path, mode="r", *arguments, **keywords):
        if mode == "r" and path == worker_file(running) and is_locked(path):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_open(path, mode, *arguments, **keywords)

    monkeypatch.setattr(fcntl, "flock", flock)
    monkeypatch.setattr(Path, "open", open_file)
    stopping.stop([StoredRun(running.path)])
    assert StoredRun(running.path).status == "stopped"
    assert list(worker_file(running).parent.iterdir()) == []


def test_a_link_or_a_pipe_in_place_of_a_lock_is_not_opened(tmp_path):
    (tmp_path / ".lock").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(OSError, match="symbolic links"), locked(tmp_path):
        pass
    assert not (tmp_path / "elsewhere").exists()
    (tmp_path / "link").symlink_to(tmp_path / ".lock-other")
    with locked(tmp_path, "-other"):
        assert not is_locked(tmp_path / "link")
    os.mkfifo(tmp_path / "pipe")
    assert not is_locked(tmp_path / "pipe")


def test_a_fit_is_stopped_after_the_machine_changes_its_name(running, monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "laptop.another-network")
    stopping.stop([running])
    assert StoredRun(running.path).status == "stopped"


def test_a_machine_of_the_same_name_kills_nothing(running, monkeypatch):
    monkeypatch.setattr(hosts, "_boot_id", lambda: "another boot")
    with pytest.raises(InputError, match="Stop it from there"):
        stopping.stop([running])
    assert StoredRun(running.path).status == "running"


def test_a_mac_is_known_by_its_boot(monkeypatch):
    with monkeypatch.context() as mac:
        mac.setattr(hosts.sys, "platform", "darwin")
        mac.setattr(subprocess, "run", lambda command, **_: subprocess.CompletedProcess(command, 0, "5E2A-77\n"))
        assert hosts._boot_id.__wrapped__() == "5E2A-77"


def test_a_worker_on_a_system_with_no_boot_id_is_known_by_its_host_name(running, monkeypatch):
    process = layout.process_file(worker_file(running))
    process.write_text(process.read_text().splitlines()[0] + "\n\n")
    with monkeypatch.context() as elsewhere:
        elsewhere.setattr(socket, "gethostname", lambda: "another-node")
        with pytest.raises(InputError, match="Stop it from there"):
            stopping.stop([running])
    stopping.stop([running])
    assert StoredRun(running.path).status == "stopped"


@pytest.mark.anyio
@pytest.mark.parametrize("overdue", [False, True])
async def test_the_workbench_goes_on_while_a_worker_is_slow_to_end(bench, running, monkeypatch, overdue):
    signals, killpg = [], os.killpg
    monkeypatch.setattr(os, "killpg", lambda *arguments: signals.append(arguments))
    monkeypatch.setattr(stopping, "_STOP_SECONDS", 1 if overdue else 120)
    async with driving(bench.path) as tui:
        await tui.until("x cancels")
        await tui.press("x")
        if overdue:
            await tui.until(lambda: "has not ended yet" in tui.messages)
        else:
            assert "has not ended yet" not in tui.messages
        killpg(*signals[0])
        await tui.until("■ stopped")
    wait_until(lambda: not bench.worker_pids())
