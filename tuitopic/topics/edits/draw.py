"""The record that rows were drawn at random, which is what lets their judgements correct an estimate."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pydantic import Field

from tuitopic.common.wording import counted
from tuitopic.topics.edit import Edit

if TYPE_CHECKING:
    from tuitopic.topics.carrying import Translation


class Draw(Edit):
    """`rows` are those of a sheet, in its order. The workbench draws one row at a time, and lists none."""

    kind = "draw"
    is_listed = False
    outlasts_model = True
    outside: list[int] = Field(default=[])
    """Rows that came with a later fit, and so had no chance of being drawn."""
    ids: int = 0
    unasked: list[int] = Field(default=[])
    """A sheet's coder knows the topics with the first `ids`, apart from these."""

    def __str__(self) -> str:
        return f"drew {counted(len(self.rows), 'row') if self.rows else 'rows'} at random"

    @property
    def is_missed(self) -> bool:
        return False

    def carried(self, to: Translation) -> Edit | None:
        rows, outside = to.rows(self.rows, in_order=True), to.newcomers(self.outside)
        return self.but(
            rows=rows, outside=outside, ids=len(to.outline.successor), unasked=to.unasked(self.ids, self.unasked)
        )
