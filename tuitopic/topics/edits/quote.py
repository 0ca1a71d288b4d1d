"""`pin` and `drop`."""

from tuitopic.api import InputError
from tuitopic.topics.edit import Edit, rows_text
from tuitopic.topics.outline import Outline
from tuitopic.topics.results import Results


class Quote(Edit):
    """These rows are always quoted, or never."""

    kind = "quote"
    changes_topics = False
    outlasts_model = True
    pinned: bool

    def __str__(self) -> str:
        return f"{'pinned' if self.pinned else 'dropped'} {rows_text(self.rows)} as a quote"

    def check(self, results: Results) -> None:
        results.require_scored(self.rows)
        if self.pinned and (results.assignments[self.rows] < 0).any():
            raise InputError("Only a document that has a topic can be its quote. Move it to one first.")

    def change_outline(self, outline: Outline) -> None:
        outline.quotes.update(dict.fromkeys(self.rows, self.pinned))
