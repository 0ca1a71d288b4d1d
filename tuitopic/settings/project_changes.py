"""Changes keys of a project file, and keeps its comments and order."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from tuitopic.settings.columns import KeyPath


def with_changes(text: str, changes: Mapping[KeyPath, Any]) -> str:
    """A value of None removes the key."""
    document = tomlkit.parse(text)
    for (*tables, key), value in changes.items():
        table: Any = document
        for depth, name in enumerate(tables):
            if isinstance(name, int):
                if not isinstance(table, Mapping):  # a lone [model] is its own first item
                    table.extend(tomlkit.table() for _ in range(name + 1 - len(table)))
                    table = table[name]
                continue
            if name not in table:
                holds_list = depth + 1 < len(tables) and isinstance(tables[depth + 1], int)
                table[name] = tomlkit.aot() if holds_list else tomlkit.table(depth + 1 < len(tables) or None)
            table = table[name]
        if value is None:
            table.pop(key, None)
        else:
            table[key] = _inline(value)
    return tomlkit.dumps(document)


def _inline(value: Any) -> Any:
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update(value)
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(_inline(item) for item in value)
        return array
    return value
