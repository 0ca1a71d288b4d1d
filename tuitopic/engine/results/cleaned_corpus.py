"""A run's documents as its preprocessing leaves them."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import Any

import numpy as np

from tuitopic.api import Table, Tokens
from tuitopic.engine.results.document_table import Counted
from tuitopic.engine.store.damage import reading
from tuitopic.engine.store.run import Run
from tuitopic.engine.text.cells import row_text
from tuitopic.engine.text.preprocess import Preprocessor

_BATCH = 5000


class StoredSteps:
    def __init__(self, run: Run) -> None:
        with reading(run.path / "preprocess.json") as path:
            stored = json.loads(path.read_bytes())
            table, self._forms = stored["table"], stored["forms"]
            # A string here would be a path, and a run may not name the user's files.
            table |= {key: list(table[key]) for key in ("stop_words", "keep_words")}
        self.preprocessor = Preprocessor(table, run.manifest.settings.corpus["language"], run.path)

    def tokens(self, texts: Sequence[str]) -> Tokens:
        return self.preprocessor.normalize(self.preprocessor.tokenizer.tokenize(texts), texts, self._forms)[0]


def cleaned_table(run: Run) -> Table:
    """The input's columns, then each text as those of its words that are in the vocabulary."""
    corpus, steps, terms, skips = run.manifest.corpus, StoredSteps(run), set(run.terms), run.array("skips")
    name = "cleaned"
    while name in map(str.casefold, corpus.columns):
        name = f"tuitopic_{name}"

    def lines() -> Iterator[list[Any]]:
        rows = zip(run.documents(), skips.tolist(), strict=True)
        while batch := list(islice(rows, _BATCH)):
            tokens = steps.tokens(["" if skip else row_text(row, corpus.text_columns) for row, skip in batch])
            words = np.array([word if word in terms else "" for word in tokens.words], dtype=object)
            for (row, _), (start, stop) in zip(batch, pairwise(tokens.offsets.tolist()), strict=True):
                yield [*map(row.get, corpus.columns), " ".join(filter(None, words[tokens.ids[start:stop]]))]

    return Table([*corpus.columns, name], Counted(lines(), len(skips)))
