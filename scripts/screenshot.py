"""Fits the example and saves the workbench as docs/screenshot.svg. Run it with .venv/bin/python."""

import asyncio
import io
import re
import shutil
import tempfile
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme

import tuitopic
from tuitopic.tui.app import TuitopicApp
from tuitopic.tui.theme import TERMINAL

ROOT = Path(__file__).parent.parent
# Stands in for the colours of the user's terminal.
COLOURS = TerminalTheme(
    (24, 26, 33),
    (215, 218, 224),
    [
        (0, 0, 0),
        (224, 108, 117),
        (152, 195, 121),
        (229, 192, 123),
        (97, 175, 239),
        (198, 120, 221),
        (86, 182, 194),
        (215, 218, 224),
    ],
    [(92, 99, 112)] * 8,
)


async def screenshot(project: Path) -> str:
    app = TuitopicApp(project)
    app.theme = TERMINAL.name
    async with app.run_test(size=(132, 34)) as pilot:
        await pilot.pause(1)
        await pilot.press("down")
        await pilot.pause(0.3)
        console = Console(width=132, height=34, file=io.StringIO(), force_terminal=True, record=True)
        console.print(app.screen._compositor.render_update(full=True, screen_stack=[], simplify=True))
        # The page must not fetch fonts from elsewhere.
        return re.sub(r"@font-face \{.*?\}", "", console.export_svg(title="tuitopic", theme=COLOURS), flags=re.DOTALL)


def main() -> None:
    # The warm worker may still be writing as it leaves.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        project = Path(shutil.copy(ROOT / "example.toml", folder))
        tuitopic.fit(project)
        (ROOT / "docs" / "screenshot.svg").write_text(asyncio.run(screenshot(project)), encoding="utf-8")


if __name__ == "__main__":
    main()
