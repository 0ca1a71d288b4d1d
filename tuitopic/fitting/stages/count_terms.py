"""The terms stage: counts each text's terms, and sets aside the texts that give a model nothing to go on."""

from dataclasses import replace

import numpy as np

from tuitopic import api
from tuitopic.api import Array, Documents
from tuitopic.common.wording import counted, rows_have
from tuitopic.core.records import NO_TERM, FitRecord
from tuitopic.corpus.row_filters import random_mask
from tuitopic.corpus.rows import NO_TOPIC
from tuitopic.corpus.text.preprocess import Preprocessor
from tuitopic.fitting.inputs import Inputs, find_stock_phrases
from tuitopic.fitting.stage import Batch, Stage
from tuitopic.fitting.topic_count import require_answers
from tuitopic.fitting.vocabulary import Vocabulary, count_known_terms, select_vocabulary
from tuitopic.topics.fitted import FittedModel


class CountTerms(Stage):
    def fit(self, batch: Batch, record: FitRecord) -> None:
        settings, corpus = self.settings, batch.corpus
        training = random_mask("train", settings.corpus.train, corpus.record.summary.documents, settings.seed)
        training = training[np.unique(corpus.text_rows, return_inverse=True)[1]]  # a document's passages stay together
        with self.log.stage("terms") as stage:
            selector = self.kit.plugin(api.SelectorPlugin, settings.vocabulary)
            language, *others = settings.corpus.languages
            preprocessor = Preprocessor(settings.preprocess, language, self.kit.workspace.folder, others)
            context = self.kit.context("vocabulary", selector)
            vocabulary = select_vocabulary(corpus, training, preprocessor, selector, context)
            source = "" if training.all() else f", from {counted(int(training.sum()), 'training document')}"
            stage.summary = counted(len(vocabulary.terms), "term") + source
        record.vocabulary, record.tokens = len(vocabulary.terms), vocabulary.tokens_hash
        self.kit.workspace.cache.free_memory()
        batch.inputs = self._inputs(batch, vocabulary, training, len(vocabulary.terms))
        if len(batch.inputs.non_answers):
            require_answers(batch.inputs.keys)

    def transform(self, batch: Batch, fitted: FittedModel) -> None:
        vocabulary = count_known_terms(batch.corpus.texts, fitted.terms, fitted.preprocessing)
        every_text = np.ones(len(batch.corpus.keys), dtype=bool)
        batch.inputs = self._inputs(batch, vocabulary, every_text, fitted.record.model_terms or len(fitted.terms))

    def _inputs(self, batch: Batch, vocabulary: Vocabulary, training: Array, model_terms: int) -> Inputs:
        """The model knows the first `model_terms`. Any others came with later waves."""
        corpus, settings, needs = batch.corpus, self.settings, self.kit.needs
        counts = vocabulary.counts if model_terms == len(vocabulary.terms) else vocabulary.counts[:, :model_terms]
        # A text with no term can still be embedded.
        usable = (np.diff(counts.indptr) > 0) | ("embeddings" in needs)
        non_answers = np.array([], dtype=np.int64)
        if settings.preprocess.skip_non_answers and not batch.book.takes_non_answers:
            non_answers = find_stock_phrases(corpus, settings.corpus.languages, self.kit.context("preprocess"))
            non_answers = non_answers[~np.isin(corpus.text_rows[non_answers], list(batch.judged))]
            usable[non_answers] = False
        texts = np.flatnonzero(usable)
        documents = Documents(vocabulary.terms[:model_terms], is_multilingual=len(settings.corpus.languages) > 1)
        if "counts" in needs:
            documents = replace(documents, counts=counts if usable.all() else counts[texts])
        inputs = Inputs(corpus, vocabulary, texts, training[texts], documents, non_answers)
        if lost := int(np.sum(inputs.skips == NO_TERM)):
            self.log.warn(f"{rows_have(lost)} no term in the vocabulary. {NO_TOPIC}")
        return inputs
