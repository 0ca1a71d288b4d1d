"""A lack of memory ends in a message that says so, however the library at work meets it."""

import errno
import os
import resource
import subprocess
import sys

import pytest

from helpers import TUITOPIC, planted_rows
from tuitopic.api import InputError
from tuitopic.common import machine, out_of_memory
from tuitopic.common.errors import explain, is_foreseen, is_users_mistake

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="macOS does not enforce ulimit -v")
# It leaves 8 MB, and then acts as one library or another does.
GREEDY_MODEL = """
import ctypes, itertools, mmap, os, resource, threading

class Greedy(Model):
    def fit(self, documents, topics, context):
        used = int(open("/proc/self/statm").read().split()[0]) * mmap.PAGESIZE
        self.held = mmap.mmap(-1, resource.getrlimit(resource.RLIMIT_AS)[0] - used - 2**23, prot=mmap.PROT_READ)
        {act}

    def transform(self, documents, state): ...

@hookimpl
def tuitopic_models():
    return [ModelPlugin(name="greedy", summary="Takes all the memory.", implementation=Greedy, needs=("counts",))]
"""
ACTS = {
    "retrying": "any(map(ctypes.PyDLL(None).malloc, itertools.repeat(2**28)))",
    "no thread": "threading.stack_size(2**26); threading.Thread(target=print).start()",
    "another error": "raise SystemError('error return without exception set')",
    "giving up": "os.write(2, b'OpenBLAS error: Memory allocation still failed after 10 retries'); os._exit(1)",
    "crashing": "ctypes.string_at(0)",
}


def fit_within(bench, kilobytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (1024 * kilobytes,) * 2)

    try:
        return bench.command("fit", bench.path, preexec_fn=limit, env=os.environ | machine.thread_variables(2))
    finally:
        if bench.worker_pids():
            subprocess.run([TUITOPIC, "stop", bench.path], capture_output=True)


@on_linux
@pytest.mark.parametrize("kilobytes", [300_000, 500_000, 700_000])
@pytest.mark.slow
def test_nmf_under_a_limit_gives_a_result_or_says_that_memory_ran_out(bench, kilobytes):
    bench.corpus(planted_rows(5000))
    bench.project(model='name = "nmf"\ntopics = 4', metrics=["npmi"])
    result = fit_within(bench, kilobytes)
    assert result.returncode == 0 or "Out of memory. ulimit -v" in result.stderr, result.stderr


@on_linux
@pytest.mark.parametrize("act", ACTS)
@pytest.mark.slow
def test_each_way_of_running_out_is_named(bench, act):
    bench.corpus()
    bench.project(model='name = "greedy"\ntopics = 4', plugin=GREEDY_MODEL.format(act=ACTS[act]))
    result = fit_within(bench, 3_000_000)
    assert result.returncode == 1
    assert "Out of memory. ulimit -v limits each process to 3,072 MB" in result.stderr


NEAR_THE_LIMIT = """
import mmap, resource, sys, threading, time
from tuitopic.workers.watchdog import start_watchdog

resource.setrlimit(resource.RLIMIT_AS, (int(open("/proc/self/statm").read().split()[0]) * mmap.PAGESIZE + 2**24,) * 2)
start_watchdog("Error: ", idle_seconds={idle_seconds})
{act}
"""


@on_linux
@pytest.mark.parametrize(
    ("act", "idle_seconds", "is_ended"),
    [("threading.Event().wait()", 1, True), ("while time.process_time() < 3: sum(range(10**6))", 60, False)],
)
def test_near_the_limit_waiting_for_ever_is_ended_and_work_is_not(act, idle_seconds, is_ended):
    program = NEAR_THE_LIMIT.format(act=act, idle_seconds=idle_seconds)
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120)
    assert (result.returncode != 0, "Error: Out of memory." in result.stderr) == (is_ended, is_ended)


def test_a_library_that_cannot_be_mapped_means_memory_only_under_a_limit(monkeypatch):
    error = ImportError("libtorch_cpu.so: failed to map segment from shared object")
    monkeypatch.setattr(out_of_memory, "address_limit", lambda: None)
    assert "failed to map" in explain(error)
    assert not is_foreseen(error)
    monkeypatch.setattr(out_of_memory, "address_limit", lambda: 10**9)
    assert explain(error).startswith("Out of memory.")
    assert is_foreseen(error)


@pytest.mark.parametrize("cause", [MemoryError(), OSError(errno.ENOMEM, "No room"), RuntimeError("std::bad_alloc")])
def test_a_file_is_not_blamed_for_a_lack_of_memory(cause):
    error = InputError("This is not a workbook.")
    error.__context__ = cause
    assert explain(error).startswith("Out of memory.")
    assert not is_users_mistake(error)


def test_slurms_limits_are_found_in_cgroups_of_version_1(tmp_path, monkeypatch):
    job, unlimited = "slurm/uid_1000/job_7", 9223372036854771712
    files = {
        "own": f"9:memory:/{job}/step_0/task_0\n4:cpu,cpuacct:/{job}/step_0\n3:cpuset:/other\n1:name=systemd:/\n0::/",
        "memory/memory.limit_in_bytes": unlimited,
        f"memory/{job}/memory.limit_in_bytes": 4000,
        f"memory/{job}/step_0/task_0/memory.limit_in_bytes": unlimited,
        f"cpu/{job}/cpu.cfs_quota_us": 300000,
        f"cpu/{job}/cpu.cfs_period_us": 100000,
        f"cpu/{job}/step_0/cpu.cfs_quota_us": -1,
        f"cpu/{job}/step_0/cpu.cfs_period_us": 100000,
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "_OWN_CGROUP", tmp_path / "own")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.delenv("SLURM_CPUS_PER_TASK", raising=False)
    assert (machine.granted_cores(), machine.granted_memory()) == (3, 4000)
