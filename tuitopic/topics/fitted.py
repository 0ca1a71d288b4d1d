"""A fitted model in memory. It never changes: the user's names and edits lie on top of it, in `Results`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from tuitopic.api import Array, Row, State, Table
from tuitopic.core.records import FitRecord, TopicSet
from tuitopic.settings.columns import Description
from tuitopic.settings.schema import PreprocessSettings

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from tuitopic.corpus.columns.table import Columns


@dataclass(frozen=True)
class Preprocessing:
    """All that is needed to turn new texts into terms as the fit did."""

    settings: PreprocessSettings
    """With the words of any file in place of the file."""
    language: str
    forms: dict[str, str]
    """From a word as written to its final form, where that is another."""
    other_languages: Sequence[str] = ()


@dataclass(eq=False, repr=False)
class FittedModel:
    """Arrays go by row of the input, unless they say otherwise. A text is a document or a passage that was scored."""

    record: FitRecord

    rows: Sequence[Row]
    skips: Array
    """An index into SKIP_REASONS: 0 for a row that was scored."""
    dates: Array | None
    labels: Array | None
    """An index into `classes`, or -1."""
    classes: list[str]
    held_out: Array | None

    text_rows: Array
    """For each text, its row."""
    text_hashes: Array
    terms: list[str]
    counts: csr_array
    """Texts × terms."""

    topic_set: TopicSet
    theta: Array
    """Rows × topics, NaN for a skipped row."""
    phi: Array
    """Topics × terms."""
    assignments: Array
    """Each row's topic, or -1."""
    outlier_reasons: Array | None
    """Why the model gave a row no topic: a number from 1 in `topic_set.outlier_reasons`, or 0."""
    tables: dict[str, Table]
    """The model's own diagnostics."""

    preprocessing: Preprocessing
    encoder_state: State | None
    """None if no encoder was used."""
    model_state: State
    term_positions: Array | None
    """Terms × topics, where the model can score a term as a document."""

    known: Array | None = None
    """True for a row whose codes came with the corpus."""
    spans: Array | None = None
    """Where the texts are passages: each one's place and scores. See `coding/mentions.py`."""
    mentions: Array | None = None
    tone_direction: Array | None = None
    """Among the embeddings, from complaint to praise."""
    wording: State | None = None
    """What a text is matched with, for each code of a codebook."""
    learned: State | None = None
    """What was learned from known rows. It is part of `theta` and `assignments` already."""

    @property
    def description(self) -> Description:
        """What the user says of the columns. Unlike all else here, it may be corrected after the fit."""
        return self.record.settings.description

    @property
    def columns(self) -> Columns:
        from tuitopic.corpus.columns.table import Columns  # which loads numpy

        description, latest = self.description, vars(self).get("_columns")
        if isinstance(latest, Columns):
            if latest.description != description:
                latest = vars(self)["_columns"] = latest.described(description)
        else:
            day_first = self.record.settings.corpus.day_first
            latest = vars(self)["_columns"] = Columns(self.rows, self.record.corpus, description, day_first, self.dates)
        return latest

    @cached_property
    def changed_words(self) -> dict[str, str]:
        """From a word as written to the term that it became."""
        terms = set(self.terms)
        return {word: form for word, form in self.preprocessing.forms.items() if form in terms}
