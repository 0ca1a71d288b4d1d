"""What is understood of the columns, as `init` and the guided set-up show it."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from tuitopic.common.printable import one_line
from tuitopic.common.wording import shortened
from tuitopic.views.styles import FAINT

_MOST_COLUMNS, _LONGEST_NAME, _NAMES_CHARACTERS = 30, 30, 200


def columns_view(columns: Sequence[tuple[str, str, str]]) -> Table:
    """From each one's name, kind and reading. Those that are ignored share a line."""
    table = Table.grid(padding=(0, 2))
    table.add_row(*(Text(heading, "bold") for heading in ("Column", "Kind", "Read as")))
    used = [column for column in columns if column[1] != "ignore"]
    for name, kind, reading in used[:_MOST_COLUMNS]:
        table.add_row(Text(shortened(one_line(name), _LONGEST_NAME)), kind, Text(reading))
    ignored = [name for name, kind, _ in columns if kind == "ignore"]
    for kind, names in (("", [name for name, _, _ in used[_MOST_COLUMNS:]]), ("ignore", ignored)):
        if names:
            listed = shortened(one_line(", ".join(names)), _NAMES_CHARACTERS)
            table.add_row(f"{len(names):,} more", kind, Text(listed), style=FAINT)
    return table
