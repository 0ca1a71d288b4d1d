"""The `plugins` command."""

from pathlib import Path
from typing import Any

from rich.padding import Padding
from rich.text import Text

from tuitopic.api import InputError
from tuitopic.api.plugins import Plugin
from tuitopic.cli.output import print_json, results, warn
from tuitopic.common.printable import one_line
from tuitopic.common.wording import suggest
from tuitopic.settings.options import as_toml, describe
from tuitopic.settings.registry import KINDS, Registered, Registry
from tuitopic.store.projects import project_registry
from tuitopic.views.grids import plain_table


def list_plugins(name: str | None, project: Path | None, as_json: bool) -> None:
    registry = project_registry(project) if project else Registry()
    for warning in registry.warnings:
        warn(warning)
    entries = [entry for kind in KINDS for entry in registry.all(kind)]
    known = [entry.plugin.name for entry in entries]
    if name is not None and name not in known:
        raise InputError(f'There is no plugin named "{name}".{suggest(name, known)} List them with: tuitopic plugins')
    entries = [entry for entry in entries if name in (None, entry.plugin.name)]
    for entry in entries:
        registry.get(type(entry.plugin), entry.plugin.name)  # raises if two share the name
    if as_json:
        print_json({"plugins": [_summary(entry) for entry in entries]})
    elif name is None:
        table = plain_table("Kind", "Name", "Summary", "From")
        table.columns[1].no_wrap = True
        for entry in entries:
            cells = (entry.plugin.kind, entry.plugin.name, entry.plugin.summary, entry.provider.name)
            table.add_row(*map(one_line, cells))
        results.print(table)
    else:
        for entry in entries:
            _print_options(entry)


def _summary(entry: Registered[Plugin]) -> dict[str, Any]:
    plugin = entry.plugin
    options = [
        {key: getattr(option, key) for key in ("name", "help", "allowed", "default", "required")}
        for option in describe(plugin.options).values()
    ]
    return {
        "kind": plugin.kind,
        "name": plugin.name,
        "summary": plugin.summary,
        "provider": entry.provider.name,
        "options": options,
    }


def _print_options(entry: Registered[Plugin]) -> None:
    plugin = entry.plugin
    results.print(Text.assemble((one_line(plugin.name), "bold"), f" ({plugin.kind}, from {entry.provider.name})"))
    results.print(one_line(plugin.summary) + "\n")
    options = describe(plugin.options).values()
    for option in options:
        default = "" if option.default is None else f" = {one_line(as_toml(option.default))}"
        results.print(Text.assemble("  ", (option.name, "bold"), " (required)" if option.required else default))
        results.print(Padding(one_line(f"{option.help} Allowed: {option.allowed}."), (0, 0, 0, 6), expand=False))
    results.print("" if options else "  It has no options.\n")
