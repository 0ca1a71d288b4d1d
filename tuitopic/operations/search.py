"""Searches a run's documents, and places a phrase among its terms."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from tuitopic.api import Array, InputError, Table, in_blocks
from tuitopic.core.cells import row_text
from tuitopic.core.context import QuietContext
from tuitopic.core.lazy_texts import LazyTexts
from tuitopic.core.records import CorpusRecord
from tuitopic.core.wording_vectors import unit
from tuitopic.corpus.rows import corpus_of_rows
from tuitopic.corpus.text.word_patterns import word_pattern
from tuitopic.fitting.given_embeddings import read_embeddings
from tuitopic.fitting.naming import stored_text
from tuitopic.fitting.vocabulary import count_known_terms
from tuitopic.operations.scorer import Scorer
from tuitopic.settings.schema import CorpusSettings
from tuitopic.topics.describing import strongest
from tuitopic.topics.results import Results

_NEAREST = 5000
_BLOCK = 50_000


def by_words(results: Results, query: str) -> tuple[list[int], list[float]]:
    """The rows that hold every word, those with most mentions first. `tax*` also finds "taxes"."""
    words = query.lower().split()
    patterns = [word_pattern([word]) for word in words]
    columns, found = results.record.corpus.text_columns, {}
    for number, row in enumerate(results.fitted.rows):
        text = row_text(row, columns).lower()
        if all(word.rstrip("*") in text for word in words):
            mentions = [len(pattern.findall(text)) for pattern in patterns]
            if all(mentions):
                found[number] = sum(mentions)
    rows = sorted(found, key=lambda number: -found[number])
    return rows, [found[number] for number in rows]


@dataclass(frozen=True)
class QueryCosines:
    query: str
    direction: Array
    """The query's embedding, at length one."""
    text_rows: Array
    cosines: Array
    """For each text."""

    def nearest_rows(self) -> tuple[list[int], list[float]]:
        """Best first, with their cosines. A document counts by its best passage."""
        nearest = strongest(self.cosines, _NEAREST)
        nearest = nearest[np.sort(np.unique(self.text_rows[nearest], return_index=True)[1])]
        return self.text_rows[nearest].tolist(), self.cosines[nearest].tolist()

    def table(self, results: Results) -> Table:
        rows, columns = results.fitted.rows, results.record.corpus.text_columns
        lines = ([row, cosine, row_text(rows[row], columns)] for row, cosine in zip(*self.nearest_rows(), strict=True))
        return Table(["row", "cosine", "text"], lines)


def query_cosines(scorer: Scorer, query: str, may_encode: bool) -> QueryCosines:
    fitted, settings = scorer.results.fitted, scorer.results.record.settings
    encoder = scorer.encoder("So it cannot search by meaning. Search by words, and move the documents that you find.")
    rows, keys = fitted.text_rows, fitted.text_hashes
    spans = [slice(start, start + _BLOCK) for start in range(0, len(rows), _BLOCK)]
    blocks: Iterable[Array]
    if settings.encoder and settings.encoder.embeddings and settings.corpus.format and not fitted.record.cutting:
        given = read_embeddings(settings.encoder.embeddings, scorer.workspace.folder, fitted.record.corpus.rows)
        blocks = (given[rows[span]] for span in spans)
    elif encoder.cache.has(keys).all():
        blocks = (encoder.gather(keys[span]) for span in spans)
    elif may_encode:
        blocks = in_blocks(
            encoder.embed_hashed(LazyTexts(partial(stored_text, fitted), len(keys)), keys, "documents"), _BLOCK
        )
    else:
        raise InputError(
            "This run's embeddings are not in a project's cache. To search by meaning, fit it from a project file."
        )
    direction = unit(encoder.encode([query]))[0]
    return QueryCosines(query, direction, rows, np.concatenate([unit(block) @ direction for block in blocks]))


def phrase_position(scorer: Scorer, phrase: str) -> list[float]:
    """Its position on each topic, in the space of `Results.term_positions`."""
    results, fitted = scorer.results, scorer.results.fitted
    if fitted.term_positions is not None:
        settings = CorpusSettings(text="phrase", language=fitted.preprocessing.language)
        record, context = CorpusRecord(text_columns=["phrase"], rows=1), QuietContext(scorer.workspace.folder)
        corpus = corpus_of_rows([{"phrase": phrase}], record, settings, context, may_be_empty=True)
        position = scorer.edited(scorer.new_rows(corpus, None)).theta
    else:
        counts = count_known_terms([phrase], fitted.terms, fitted.preprocessing).counts
        if not counts.nnz:
            raise InputError("None of these words is in the run's vocabulary.")
        position = counts @ results.term_positions / counts.sum()
    return list(map(float, np.nan_to_num(position[0])))
