"""Searches a run's documents, and places a phrase among its terms."""

from pathlib import Path
from typing import Any

import numpy as np

from tuitopic.api import Array, InputError
from tuitopic.engine.context import QuietContext
from tuitopic.engine.describing import strongest
from tuitopic.engine.results.stored_model import StoredModel
from tuitopic.engine.stages.encoding import CachedEncoder
from tuitopic.engine.stages.given_embeddings import read_embeddings
from tuitopic.engine.store.run import Run
from tuitopic.engine.text.cells import row_text
from tuitopic.engine.text.marking import word_pattern
from tuitopic.engine.workspace import Workspace

_NEAREST = 500
_BLOCK = 50_000


class Queries:
    def __init__(self, project_file: Path | None) -> None:
        self._project_file = project_file
        self._workspace = Workspace(project_file) if project_file else None

    def by_words(self, run: Run, query: str) -> dict[str, list[Any]]:
        """The rows that hold every word, those with most mentions first. `tax*` also finds "taxes"."""
        words = query.lower().split()
        patterns = [word_pattern([word]) for word in words]
        columns, found = run.manifest.corpus.text_columns, {}
        for number, row in enumerate(run.documents()):
            text = row_text(row, columns).lower()
            if all(word.rstrip("*") in text for word in words):
                mentions = [len(pattern.findall(text)) for pattern in patterns]
                if all(mentions):
                    found[number] = sum(mentions)
        rows = sorted(found, key=lambda number: -found[number])
        return {"rows": rows, "scores": [found[number] for number in rows]}

    def by_meaning(self, run: Run, query: str) -> dict[str, list[Any]]:
        """The rows whose embeddings are nearest to the query's, with their cosines."""
        encoder = self._encoder(run)
        rows, keys = run.text_rows, run.array("text_hashes")
        spans = [slice(start, start + _BLOCK) for start in range(0, len(rows), _BLOCK)]
        if self._workspace and (name := run.settings["encoder"]["embeddings"]):
            given = read_embeddings(name, self._workspace.folder, run.manifest.corpus.rows)
            blocks = (given[rows[span]] for span in spans)
        elif encoder.store.has(keys).all():
            blocks = (encoder.gather(keys[span]).vectors for span in spans)
        else:
            raise InputError("This run's embeddings are no longer in the cache. Fit again to search by meaning.")
        direction = _unit(encoder.encode([query]).vectors)[0]
        cosines = np.concatenate([_unit(block) @ direction for block in blocks])
        nearest = strongest(cosines, _NEAREST)
        nearest = nearest[np.sort(np.unique(rows[nearest], return_index=True)[1])]  # a document's best passage
        return {"rows": rows[nearest].tolist(), "scores": cosines[nearest].tolist()}

    def place(self, run: Run, phrase: str) -> list[float]:
        """The phrase's position on each topic, in the space of `Run.term_positions`."""
        stored = self._stored(run)
        counts = stored.counts([phrase])
        if run.embeds_terms:
            position = run.effects.scores(stored.scores(counts, self._encoder(run).encode([phrase]).vectors))
        elif counts.nnz:
            position = counts @ run.term_positions / counts.sum()
        else:
            raise InputError("None of these words is in the run's vocabulary.")
        return list(map(float, np.nan_to_num(position[0])))

    def _stored(self, run: Run) -> StoredModel:
        workspace = self._workspace or Workspace(run.path / "project.toml")
        return StoredModel(run, self._project_file, workspace, QuietContext(workspace.folder))

    def _encoder(self, run: Run) -> CachedEncoder:
        if run.manifest.settings.encoder is None:
            raise InputError(f"The model {run.model} uses no embeddings. Search by words instead.")
        if not run.has("encoder"):
            raise InputError("This run's embeddings came from a file, so it has no encoder. Search by words instead.")
        if self._workspace is None:
            raise InputError("This needs the run's project, for its encoder. Open the project file.")
        return self._stored(run).encoder


def _unit(vectors: Array) -> Array:
    unit: Array = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return unit
