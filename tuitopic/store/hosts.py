"""Tells whether a process id that was written down means the same process here."""

import contextlib
import os
import socket
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Host:
    name: str
    boot: str = ""
    """Empty if the system does not tell."""

    @classmethod
    def here(cls) -> "Host":
        return cls(socket.gethostname(), _boot_id())

    def is_here(self) -> bool:
        """A Mac's name changes with its network, and two machines can have one name."""
        here = Host.here()
        return self.boot == here.boot if self.boot and here.boot else self.name == here.name


@cache
def _boot_id() -> str:
    with contextlib.suppress(OSError):
        if sys.platform == "darwin":
            command = ["/usr/sbin/sysctl", "-n", "kern.bootsessionuuid"]
            return subprocess.run(command, capture_output=True, text=True).stdout.strip()
        # Containers share a boot, but each numbers its processes afresh.
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip() + os.readlink("/proc/self/ns/pid")
    return ""
