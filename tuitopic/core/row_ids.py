"""An id for each row that stays the same when other rows are added, removed or reordered."""

import numpy as np

from tuitopic.api import Array, Row
from tuitopic.core.hashing import hash_text
from tuitopic.core.records import CorpusRecord
from tuitopic.core.text.cells import cell_text


def row_identity(row: Row, text: str, corpus: CorpusRecord) -> int:
    """The hash of its cell in `corpus.id` or, where it has none, of its text."""
    own_id = cell_text(row.get(corpus.roles["id"])) if "id" in corpus.roles else ""
    return hash_text(f"id {own_id}" if own_id else text)


def distinct_ids(identities: Array) -> Array:
    """Rows of the same identity are told apart by their order: the second gets that hash plus one, and so on."""
    order = np.argsort(identities, kind="stable")
    in_order = identities[order]
    earlier_twins = np.arange(len(order)) - np.searchsorted(in_order, in_order)
    ids = np.empty(len(order), dtype=np.uint64)
    ids[order] = in_order + earlier_twins.astype(np.uint64)
    return ids
