"""Scores new documents with a stored run."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from tuitopic.analysis.document_table import document_table
from tuitopic.common.wording import counted
from tuitopic.core.context import FitLog
from tuitopic.core.events import Listener
from tuitopic.core.stages.given_embeddings import read_embeddings
from tuitopic.execution.export import table_writer
from tuitopic.execution.new_corpus import NewCorpus
from tuitopic.execution.old_and_new import OldAndNew
from tuitopic.execution.scorer import Scorer
from tuitopic.settings.layers import command_line_layer, only_tables
from tuitopic.settings.options import reject_unknown_keys
from tuitopic.store.cache import DiskCache
from tuitopic.store.run import StoredRun


@dataclass(frozen=True)
class Applied:
    message: str
    warnings: list[str]


def apply_run(
    run: StoredRun,
    source: Path,
    output: Path,
    assignments: Sequence[str] = (),
    listener: Listener = lambda event: None,
    force: bool = False,
) -> Applied:
    """Write the document table for another corpus. `assignments` are those of `--set`."""
    command = only_tables(command_line_layer(assignments), "corpus", "encoder")
    reject_unknown_keys(command.table("encoder").values, ["embeddings"])
    new_corpus = {"path": str(source), "format": command.table("corpus").values.get("format")}
    write = table_writer([run], output, {**command.values, "corpus": new_corpus}, force)
    log, results = FitLog(listener=listener), run.results
    # The new rows are kept nowhere.
    with tempfile.TemporaryDirectory() as scratch:
        scorer = Scorer.of(run, log, DiskCache(Path(scratch, "cache")))
        corpus = NewCorpus(run, scorer.registry, Path(scratch), log, command.table("corpus")).read(source)
        file = command.table("encoder").values.get("embeddings")
        embeddings = partial(read_embeddings, str(file), Path.cwd(), corpus.record.rows) if file else None
        new = scorer.new_rows(corpus, embeddings, "Add --set encoder.embeddings=FILE.npy.")
        scores, poor = scorer.edited(new), OldAndNew(scorer, corpus, new).poor_fits()
        write(document_table(results, corpus.record, corpus.rows, scores, poor_fit=poor))
    scored, rows = int(np.sum(scores.skips == 0)), counted(corpus.record.rows, "row")
    return Applied(
        f"Scored {scored:,} of {rows}. The column poor_fit marks the {poor.sum():,} that are unlike the run's own "
        "texts.",
        log.record.warnings,
    )
