"""The executor that every child process stands behind."""

import operator
import os
import signal
import subprocess
import threading

import pytest

from helpers import wait_until
from tuitopic.api import InputError
from tuitopic.common.errors import Failure
from tuitopic.settings.toml import read_text
from tuitopic.workers.processes import Callback, ProcessDied, ProcessExecutor


def test_tasks_run_in_order_in_one_other_process_and_can_call_back():
    told = []
    with ProcessExecutor() as executor:
        pids = {executor.submit(os.getpid).result() for _ in range(3)}
        assert list(executor.map(abs, range(0, -50, -1))) == list(range(50))
        executor.submit(operator.methodcaller("__call__", "news"), Callback(told.append)).result()
    assert (pids, told, executor.is_alive) == ({executor.pid}, ["news"], False)


def test_an_error_keeps_its_message_and_kind_and_the_process_goes_on(tmp_path):
    with ProcessExecutor() as executor:
        with pytest.raises(InputError, match="no such project file"):
            executor.submit(read_text, tmp_path / "gone.toml").result()
        with pytest.raises(Failure, match="ZeroDivisionError"):
            executor.submit(divmod, 1, 0).result()
        assert executor.submit(abs, -1).result() == 1


def test_a_crash_fails_every_waiting_task_and_any_later_one():
    with ProcessExecutor() as executor:
        futures = [executor.submit(signal.raise_signal, signal.SIGKILL), executor.submit(abs, -1)]
        assert [future.exception().status for future in futures] == [-signal.SIGKILL] * 2
        assert isinstance(executor.submit(abs, -1).exception(), ProcessDied)


def test_a_detached_process_finishes_its_tasks_after_it_is_closed_and_deletes_its_file(tmp_path):
    with (tmp_path / "output").open("ab") as output:
        executor = ProcessExecutor(output=output)
    executor.submit(os.mkdir, tmp_path / "done")
    executor.shutdown(wait=False)
    wait_until(lambda: not executor.is_alive)
    assert [path.name for path in tmp_path.glob("[!.]*")] == ["done"]


def test_a_process_that_a_task_forks_does_not_hold_up_the_end():
    forking = "(pid := __import__('os').fork()) or __import__('time').sleep(600)"
    executor = ProcessExecutor(output=subprocess.DEVNULL)
    left_behind = executor.submit(eval, forking, {}).result()
    try:
        ending = threading.Thread(target=executor.shutdown, daemon=True)
        ending.start()
        wait_until(lambda: not ending.is_alive())
    finally:
        os.kill(left_behind, signal.SIGKILL)
