"""Titles on a widget's border, as plain text."""

from rich.text import Text
from textual.widget import Widget

from tuitopic.common.printable import one_line


def set_titles(widget: Widget, title: str, subtitle: str = "") -> None:
    # Textual sets a title off from the line only where there are corners.
    margin = "" if widget.has_class("pane") or widget.has_class("dialog") else " "
    widget.border_title = Text(f"{margin}{one_line(title)}{margin}")
    widget.border_subtitle = Text(one_line(subtitle)) if subtitle else None
