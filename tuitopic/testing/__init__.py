"""Contract checks for a plugin's author to call from pytest."""

import contextlib
import io
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tuitopic.api.plugins import Plugin
from tuitopic.settings.options import check_table, describe
from tuitopic.settings.registry import Provider, Registered
from tuitopic.testing import models, other_kinds
from tuitopic.testing.trial import Trial, require

__all__ = ["check_plugin"]

_CHECKS: dict[str, Callable[[Trial], None]] = {
    "model": models.check_model,
    "encoder": other_kinds.check_encoder,
    "selector": other_kinds.check_selector,
    "metric": other_kinds.check_metric,
    "reader": other_kinds.check_reader,
    "namer": other_kinds.check_namer,
    "coder": other_kinds.check_coder,
    "cleaner": other_kinds.check_cleaner,
    "exporter": other_kinds.check_exporter,
}


def check_plugin(plugin: Plugin, options: Mapping[str, Any] | None = None, sample: Path | None = None) -> None:
    """Raise AssertionError, naming the rule, if a descriptor's implementation breaks its contract.

    `options` are the keys of its TOML table. A reader needs `sample`, a file that it can read.
    """
    require(plugin.name and plugin.summary, "A plugin needs a name and a summary.")
    for option in describe(plugin.options).values():
        require(option.help, f"The option {option.name} needs a line of help: declare it with option(default, help).")
    entry = Registered(plugin, Provider("the test")).configured(check_table(options or {}, plugin.options), Path.cwd())
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()) as printed:
        _CHECKS[plugin.kind](Trial(entry, Path(folder), sample))
    require(not printed.getvalue(), f"A plugin never prints; use context.warn. It printed: {printed.getvalue()[:200]}")
