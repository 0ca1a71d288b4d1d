"""`apply`: scores new documents with a run."""

from collections.abc import Mapping
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np

from tuitopic.analysis.document_table import document_table
from tuitopic.common.wording import counted
from tuitopic.fitting.given_embeddings import read_embeddings
from tuitopic.fitting.stage import GivenEmbeddings
from tuitopic.operations.export import Origin, table_writer
from tuitopic.operations.new_corpus import is_file_name, new_corpus
from tuitopic.operations.new_subjects import OldAndNew
from tuitopic.operations.scorer import Scorer


def apply(
    scorer: Scorer,
    origin: Origin,
    source: Any,
    output: Path | None,
    embeddings: Any,
    keys: Mapping[str, Any],
    force: bool,
) -> Any:
    """Returns the documents table as a DataFrame, unless it is written to `output`."""
    inputs: dict[str, Any] = {"corpus": {**keys, "path": fspath(source)}} if is_file_name(source) else {}
    inputs |= {"encoder": {"embeddings": fspath(embeddings)}} if is_file_name(embeddings) else {}
    write = output and table_writer(origin.runs, output, inputs, force)
    with new_corpus(scorer, source, keys) as corpus:
        how_to_give = "Add --set encoder.embeddings=FILE.npy or, in Python, embeddings=."
        new = scorer.new_rows(corpus, _given(embeddings, corpus.record.rows), how_to_give)
        scores, poor = scorer.edited(new), OldAndNew(scorer, new).poor_fits()
        table = document_table(scorer.results, corpus.record, corpus.rows, scores, poor_fit=poor)
        if not write:
            from tuitopic.analysis.data_frames import documents_frame

            return documents_frame(table, corpus.record)
        write(table)
    scorer.log.note(
        f"Scored {int(np.sum(scores.skips == 0)):,} of {counted(corpus.record.rows, 'row')}. The column poor_fit marks "
        f"the {poor.sum():,} that are unlike the run's own texts."
    )
    return None


def _given(embeddings: Any, rows: int) -> GivenEmbeddings | None:
    if isinstance(embeddings, str | PathLike):
        return partial(read_embeddings, fspath(embeddings), Path.cwd(), rows)
    if embeddings is None:
        return None
    from tuitopic.operations.python_inputs import embeddings_of

    return embeddings_of(embeddings, rows)
