"""A list that draws only its visible items, so that its length does not matter."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from tuitopic.tui.widgets.canvas import to_strip

Draw = Callable[[int, int], Sequence[Text]]
"""From an index and a width to that item's lines."""

_MARGIN = 2


class LineList(ScrollView, can_focus=True):
    BAND = True
    """Whether the cursor reverses its line, besides marking it."""

    BINDINGS = [
        Binding("up,k", "move(-1)", "Up", show=False),
        Binding("down,j", "move(1)", "Down", show=False),
        Binding("pageup", "page(-1)", "Page up", show=False),
        Binding("pagedown", "page(1)", "Page down", show=False),
        Binding("home,g", "jump(0)", "First", show=False),
        Binding("end,G", "jump(-1)", "Last", show=False),
        Binding("enter", "choose", "Open", show=False),
    ]

    @dataclass
    class Moved(Message):
        list: "LineList"

        @property
        def control(self) -> "LineList":
            return self.list

        def can_replace(self, message: Message) -> bool:
            return isinstance(message, LineList.Moved) and message.list is self.list

    @dataclass
    class Chosen(Message):
        list: "LineList"

        @property
        def control(self) -> "LineList":
            return self.list

    def __init__(
        self, id: str | None = None, classes: str | None = None, at_each_move: Callable[[], None] = lambda: None
    ) -> None:
        """`at_each_move` is called at once, whereas a refresh may come before the message `Moved` does."""
        super().__init__(id=id, classes=classes)
        self._at_each_move = at_each_move
        self.cursor = self.count = 0
        self._item_height = 1
        self._draw: Draw = lambda index, width: []
        self._placeholder = Text()
        self._drawn: dict[tuple[int, int], Sequence[Text]] = {}

    def show(self, count: int, draw: Draw, item_height: int = 1, cursor: int | None = None) -> None:
        """Without `cursor`, the cursor and the scroll position stay where they are."""
        self.count, self._draw, self._item_height = count, draw, item_height
        self._drawn.clear()
        self.virtual_size = Size(1, count * item_height)
        self.cursor = max(0, min(self.cursor if cursor is None else cursor, count - 1))
        if cursor is not None:
            self._reveal()
            self.call_after_refresh(self._reveal)
        self.refresh()

    def show_message(self, message: Text) -> None:
        self._placeholder = message
        self.show(0, self._draw)

    def render_line(self, y: int) -> Strip:
        width = self.scrollable_content_region.width
        if not self.count:
            lines = self._placeholder.wrap(self.app.console, max(width - _MARGIN, 1))
            return to_strip(self, Text("  ") + lines[y - 1] if 0 < y <= len(lines) else Text(), width)
        index, line = divmod(y + self.scroll_offset.y, self._item_height)
        if index >= self.count:
            return Strip.blank(width, self.rich_style)
        if (index, width) not in self._drawn:
            if len(self._drawn) > 1000:
                self._drawn.clear()
            self._drawn[index, width] = self._draw(index, width - _MARGIN)
        item = self._drawn[index, width]
        content = item[line] if line < len(item) else Text()
        if index != self.cursor:
            return to_strip(self, Text("  ") + content, width)
        if line or not (self.has_focus and self.BAND):
            return to_strip(self, Text.assemble(("▌ " if line else "▸ ", "bold"), content), width)
        # One plain band: reversed colours would be a patchwork.
        band = Text(f"▸ {content.plain}", "reverse bold")
        band.truncate(width, overflow="ellipsis", pad=True)
        return to_strip(self, band, width)

    def move_to(self, index: int) -> None:
        index = max(0, min(index, self.count - 1))
        if index != self.cursor:
            for changed in (self.cursor, index):
                self.refresh_lines(changed * self._item_height, self._item_height)
            self.cursor = index
            self._at_each_move()
            self._reveal()
            self.post_message(self.Moved(self))

    def _reveal(self) -> None:
        item = Region(0, self.cursor * self._item_height, 1, self._item_height)
        self.scroll_to_region(item, animate=False, immediate=True, force=True)

    def action_move(self, items: int) -> None:
        self.move_to(self.cursor + items)

    def action_page(self, pages: int) -> None:
        self.move_to(self.cursor + pages * max(1, self.size.height // self._item_height))

    def action_jump(self, index: int) -> None:
        self.move_to(index % max(self.count, 1))

    def action_choose(self) -> None:
        if self.count:
            self.post_message(self.Chosen(self))

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is None:
            return
        index = (offset.y + self.scroll_offset.y) // self._item_height
        if index < self.count:
            self.move_to(index)
            if event.chain > 1:
                self.action_choose()

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()
