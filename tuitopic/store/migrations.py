"""Opens runs of earlier formats. Their files are never rewritten, so a read-only run opens too."""

from __future__ import annotations

from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING

from tuitopic.api import Array
from tuitopic.store import layout
from tuitopic.store.manifest import Manifest
from tuitopic.store.model_files import StoredModel, on_first_use

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def open_model(folder: Path, manifest: Manifest) -> StoredModel:
    return Format1Model(folder, manifest) if manifest.format == 1 else StoredModel(folder, manifest)


class Format1Model(StoredModel):
    """It lacks row ids, and counts where the model used embeddings. Both follow from its copy of the rows."""

    @on_first_use
    def row_ids(self) -> Array:
        import numpy as np

        from tuitopic.core.row_ids import distinct_ids, row_identity
        from tuitopic.core.text.cells import row_text

        corpus = self.record.corpus
        identities = (row_identity(row, row_text(row, corpus.text_columns), corpus) for row in self.rows)
        return distinct_ids(np.fromiter(identities, dtype=np.uint64))

    @on_first_use
    def counts(self) -> csr_array:
        from tuitopic.core.stages.terms import count_known_terms
        from tuitopic.core.text.cells import row_text
        from tuitopic.core.text.passages import split_passages

        if self.has(layout.COUNTS):
            return super().counts
        columns, passage_words = self.record.corpus.text_columns, self.record.settings.corpus.passage_words
        documents = (row_text(row, columns) for row in compress(self.rows, self.skips == 0))
        texts = [passage for document in documents for passage in split_passages(document, passage_words)]
        return count_known_terms(texts, self.terms, self.preprocessing).counts
