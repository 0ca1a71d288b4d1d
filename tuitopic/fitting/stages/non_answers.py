"""Sets aside the short texts that mean no more than "n/a", once they are embedded."""

import numpy as np

from tuitopic.api import Array, State
from tuitopic.common.printable import one_line
from tuitopic.common.wording import counted
from tuitopic.core.hashing import hash_values
from tuitopic.core.records import NON_ANSWER, FitRecord
from tuitopic.corpus.rows import NO_TOPIC
from tuitopic.corpus.text.non_answers import MOST_WORDS, VERSION, NonAnswerMeaning
from tuitopic.fitting.encoder import CachedEncoder
from tuitopic.fitting.inputs import Inputs
from tuitopic.fitting.stage import Batch, Stage
from tuitopic.fitting.topic_count import require_answers
from tuitopic.topics.fitted import FittedModel


class SetAsideNonAnswers(Stage):
    def fit(self, batch: Batch, record: FitRecord) -> None:
        self._set_aside(batch)
        record.skipped = batch.corpus.record.rows - len(batch.inputs.passages.rows)
        if len(batch.inputs.non_answers):
            require_answers(batch.inputs.keys)

    def transform(self, batch: Batch, fitted: FittedModel) -> None:
        self._set_aside(batch)

    def _set_aside(self, batch: Batch) -> None:
        inputs, corpus = batch.inputs, batch.corpus
        # The user's own embeddings may come from any encoder, so the examples cannot be placed among them.
        is_embedded = batch.given is None and inputs.documents.embeddings is not None
        are_skipped = self.settings.preprocess.skip_non_answers and not batch.book.takes_non_answers
        if are_skipped and batch.encoder and is_embedded:
            found = self._found(inputs, batch.encoder) & ~np.isin(corpus.text_rows[inputs.texts], list(batch.judged))
            if found.any():
                inputs = batch.inputs = inputs.without_non_answers(found, self.kit.workspace.cache.scratch_folder)
        if count := int(np.sum(inputs.skips == NON_ANSWER)):
            _, firsts, copies = np.unique(corpus.keys[inputs.non_answers], return_index=True, return_counts=True)
            commonest = one_line(corpus.texts[inputs.non_answers[firsts[copies == copies.max()].min()]])[:40]
            self.log.note(f'Set aside {counted(count, "non-answer")}, such as "{commonest}". {NO_TOPIC}')

    def _found(self, inputs: Inputs, encoder: CachedEncoder) -> Array:
        """For each document."""
        found = np.zeros(len(inputs.texts), bool)
        short = np.flatnonzero(inputs.corpus.words[inputs.texts] <= MOST_WORDS)

        def find() -> State:
            meaning = NonAnswerMeaning(encoder.embed)
            return {
                "found": np.concatenate([meaning.are_non_answers(some.embeddings) for some in inputs.blocks_at(short)])
            }

        if len(short):
            key = hash_values(VERSION, encoder.key, inputs.keys[short])
            found[short] = self.kit.context("preprocess").cached_under("non-answers", key, find)["found"]
        return found
