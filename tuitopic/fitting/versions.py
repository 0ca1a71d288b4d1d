"""The versions that a fit was made with."""

import contextlib
import importlib.metadata
import platform
import re
from functools import cache


@cache
def package_versions(*providers: str) -> dict[str, str]:
    """Python, the packages that the run's plugins came from, and what they require."""
    versions = {"python": platform.python_version()}
    names = set(providers)
    for provider in providers:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            required = importlib.metadata.requires(provider) or []
            names.update(re.split(r"[^\w.-]", line)[0] for line in required if "extra ==" not in line)
    for name in sorted(names):
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return versions
