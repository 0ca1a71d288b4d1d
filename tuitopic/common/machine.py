"""The cores and the memory that this process may use."""

import contextlib
import ctypes
import math
import os
import resource
import sys
from pathlib import Path

_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "RAYON_NUM_THREADS",
)
_CGROUPS, _OWN_CGROUP = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def granted_cores() -> int:
    """The least of what affinity, cgroups and SLURM allow."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    first_version = _cgroup_numbers("cpu/cpu.cfs_quota_us") + _cgroup_numbers("cpu/cpu.cfs_period_us")
    for numbers in [*_cgroup_numbers("cpu.max"), [number for line in first_version for number in line]]:
        if len(numbers) == 2:
            limits.append(math.ceil(numbers[0] / numbers[1]))
    if (slurm := os.environ.get("SLURM_CPUS_PER_TASK", "")).isdecimal():
        limits.append(int(slurm))
    return max(1, min(limits))


def granted_memory() -> int:
    limits = [*_cgroup_numbers("memory.max"), *_cgroup_numbers("memory/memory.limit_in_bytes")]
    limits.append([limit for limit in resource.getrlimit(resource.RLIMIT_AS)[:1] if limit != resource.RLIM_INFINITY])
    return min([os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), *(line[0] for line in limits if line)])


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def thread_variables(threads: int) -> dict[str, str]:
    """The environment that holds numerical libraries to this many threads, if they are loaded after it is set."""
    return dict.fromkeys(_THREAD_VARIABLES, str(threads))


def _cgroup_numbers(name: str) -> list[list[int]]:
    """The numbers in this file of our cgroup, and of each one above it. A limit that is not set has none."""
    found, own = [], Path()
    with contextlib.suppress(OSError):
        own = Path(_OWN_CGROUP.read_text().partition("0::/")[2].partition("\n")[0])
    for group in (own, *own.parents):
        with contextlib.suppress(OSError):
            found.append([int(word) for word in (_CGROUPS / group / name).read_text().split() if word.isdecimal()])
    return found


def return_freed_memory() -> None:
    """glibc keeps what threads have freed, hundreds of MB after encoding, where the next stage cannot use it."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
