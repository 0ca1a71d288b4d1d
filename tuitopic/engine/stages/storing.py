"""The store stage: writes a fit into its run folder, with one row for each row of the input."""

import contextlib
import importlib.metadata
import platform
import re
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse

from tuitopic.api import Array, Documents, Fit
from tuitopic.engine.describing import assignments_of
from tuitopic.engine.jobs.liveness import LOG_FILE, STOP_MARK
from tuitopic.engine.stages.corpus import Corpus
from tuitopic.engine.stages.fitting import CheckedModel
from tuitopic.engine.stages.inputs import Inputs
from tuitopic.engine.store import files
from tuitopic.engine.store.events import EVENTS_FILE
from tuitopic.engine.store.records import NO_TERM, TopicSet
from tuitopic.engine.store.rows import INDEX_FILE, ROWS_FILE
from tuitopic.engine.store.run import CARRIED_FILE, EDITS_FILE, MANIFEST_FILE, NOTES_FILE


def copy_documents(corpus: Corpus, folder: Path) -> None:
    """A copy and not a link, so that harm to the cache or to one run reaches no other run."""
    for name in (ROWS_FILE, INDEX_FILE):
        shutil.copyfile(corpus.folder / name, folder / name)


def store_results(folder: Path, inputs: Inputs, fit: Fit, topics: TopicSet) -> None:
    corpus, scored = inputs.corpus, inputs.roll_up.rows

    def by_row(values: Array, rows: Array, otherwise: float) -> Array:
        spread = np.full((len(corpus.skips), *values.shape[1:]), otherwise, dtype=values.dtype)
        spread[rows] = values
        return spread

    skips = np.where(corpus.skips == 0, NO_TERM, corpus.skips).astype(np.uint8)
    skips[scored] = 0
    arrays = {
        "theta": by_row(fit.theta, scored, np.nan),
        "phi": fit.phi,
        "assignments": by_row(assignments_of(fit), scored, -1),
        "skips": skips,
        "text_hashes": inputs.keys,
    }
    if inputs.roll_up.has_passages:
        arrays["passage_rows"] = corpus.rows[inputs.texts]
    if corpus.dates is not None:
        arrays["dates"] = corpus.dates
    if inputs.held_out is not None:
        arrays["held_out"] = by_row(inputs.held_out, scored, False)
    if corpus.labels is not None:
        arrays["labels"] = by_row(corpus.labels, corpus.rows, -1)
        files.write_json(folder / "classes.json", corpus.classes)
    if inputs.documents.embeddings is None:
        # The model saw nothing else, so this is what a check in other software starts from.
        counts = inputs.vocabulary.counts[inputs.texts]
        files.save_state(folder / "counts", {"data": counts.data, "indices": counts.indices, "starts": counts.indptr})
    for name, array in arrays.items():
        files.save_array(folder / f"{name}.npy", array)
    files.write_json(folder / "terms.json", inputs.vocabulary.terms)
    terms, forms = set(inputs.vocabulary.terms), inputs.vocabulary.forms
    files.write_json(folder / "changed_words.json", {word: form for word, form in forms.items() if form in terms})
    files.write_json(folder / "preprocess.json", {"table": inputs.vocabulary.preprocess, "forms": forms})
    files.write_text(folder / "topics.json", topics.model_dump_json())
    for name in (ROWS_FILE, INDEX_FILE):
        files.sync(folder / name)


def store_model(folder: Path, model: CheckedModel, documents: Documents, fit: Fit) -> None:
    """The part that a model gives in a form of its own."""
    with model.entry.blamed():
        files.save_state(folder / "model", fit.state)
        tables = {
            name: {"columns": list(table.columns), "rows": table.rows, "plot": table.plot}
            for name, table in fit.tables.items()
        }
        files.write_json(folder / "tables.json", tables)
    if documents.embeddings is not None and documents.term_embeddings is not None:
        # Each term scored as a document, which puts terms and any new phrase on one scale.
        counts = sparse.eye_array(len(documents.terms), dtype=np.int32, format="csr")
        as_documents = replace(documents, counts=counts, embeddings=documents.term_embeddings)
        files.save_array(folder / "term_positions.npy", model.transform(as_documents, fit.state, fit.phi.T.shape))


def stored_sizes(folder: Path) -> dict[str, int]:
    changing = MANIFEST_FILE, EVENTS_FILE, LOG_FILE, STOP_MARK, NOTES_FILE, CARRIED_FILE, EDITS_FILE
    paths = (path for path in sorted(folder.rglob("[!.]*")) if path.name not in changing and path.is_file())
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in paths}


@cache
def package_versions(*providers: str) -> dict[str, str]:
    """Python, the packages that the run's plugins came from, and what they require."""
    versions = {"python": platform.python_version()}
    names = set(providers)
    for provider in providers:
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            required = importlib.metadata.requires(provider) or []
            names.update(re.split(r"[^\w.-]", line)[0] for line in required if "extra ==" not in line)
    for name in sorted(names):
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            versions[name] = importlib.metadata.version(name)
    return versions
