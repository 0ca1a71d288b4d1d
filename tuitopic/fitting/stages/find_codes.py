"""The code stage: learns from the texts that came coded, and finds several codes for a text."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy import sparse

from tuitopic.api import Array, Context, Documents, State
from tuitopic.coding.codebook import Codebook
from tuitopic.coding.learner import Recoded, Vectors, most_telling, recode, targets_of, teach, with_no_code
from tuitopic.coding.mentions import SPAN, confidences, find_mentions, set_top_scores
from tuitopic.coding.spans import SpanCutter
from tuitopic.common.wording import counted
from tuitopic.core.cells import cleaned_text
from tuitopic.core.hashing import hash_texts
from tuitopic.core.records import FitRecord
from tuitopic.corpus.rows import Corpus
from tuitopic.fitting.checked_model import CheckedModel
from tuitopic.fitting.encoder import CachedEncoder
from tuitopic.fitting.stage import Batch, Stage
from tuitopic.fitting.vocabulary import count_known_terms
from tuitopic.topics.describing import assignments_of
from tuitopic.topics.fitted import FittedModel, Preprocessing
from tuitopic.topics.placement import Placement

_SCORED_TOGETHER = 20_000


class FindCodes(Stage):
    def fit(self, batch: Batch, record: FitRecord) -> None:
        book = batch.book
        if len(batch.fit.phi) < len(book.codes):
            found = counted(len(batch.fit.phi), "topic")
            raise self.kit.model.plugin.fault(f"returned {found} for {len(book.codes):,} codes.")
        if book.codes or self.settings.multiple_codes:
            with self.log.stage("code"):
                batch.learned = learn_codebook(book, batch.judged, *_scores(batch), batch.vectors, self._scorer(batch))
                self._code(batch)

    def transform(self, batch: Batch, fitted: FittedModel) -> None:
        batch.learned = fitted.learned
        if batch.learned is not None or self.settings.multiple_codes:
            self._code(batch)

    def _scorer(self, batch: Batch) -> "TextScorer":
        fit, inputs = batch.fit, batch.inputs
        model = self.kit.model, fit.state, len(fit.phi), fit.scores_are_confidence
        return TextScorer(
            *model, inputs.documents, inputs.vocabulary.terms, inputs.vocabulary.preprocessing, batch.encoder
        )

    def _code(self, batch: Batch) -> None:
        (scores, members), inputs, spans = _scores(batch), batch.inputs, None
        if self.settings.multiple_codes:
            context = self.kit.context("coding")
            spans, batch.span_vectors = self._scorer(batch).spans(inputs.corpus, inputs.skips == 0, context)
        if batch.learned is None:
            batch.coded = Recoded(scores, members, spans, None if spans is None else find_mentions(members, spans))
            return
        coded = recode(batch.learned, scores, members, batch.vectors, spans, batch.span_vectors)
        if batch.judgements:
            placement = Placement(coded.theta, coded.members, inputs.skips == 0, mentions=coded.mentions)
            for judgement in batch.judgements:
                placement.judge(judgement.rows, judgement.topics)
            coded = replace(coded, members=placement.members, mentions=placement.mentions)
        batch.coded = coded
        rows = inputs.passages.rows
        batch.fit = replace(
            batch.fit, theta=coded.theta[rows], assignments=coded.members[rows], scores_are_confidence=True
        )


def _scores(batch: Batch) -> tuple[Array, Array]:
    """By row: the model's confidences, and the topic that it gives."""
    fit, inputs = batch.fit, batch.inputs
    return inputs.by_row(confidences(fit.theta, fit.scores_are_confidence), 0), inputs.by_row(assignments_of(fit), -1)


@dataclass(frozen=True)
class TextScorer:
    """Scores texts that are no rows of a corpus, such as spans and a codebook's examples."""

    model: CheckedModel
    state: State
    topics: int
    are_confidences: bool
    documents: Documents
    """Some that the model has scored, for what all documents share."""
    terms: list[str]
    preprocessing: Preprocessing
    encoder: CachedEncoder | None

    def score(self, texts: list[str]) -> tuple[Array, Vectors]:
        """Their confidences, which are all 0 for a text with no topic."""
        counts = count_known_terms(texts, self.terms, self.preprocessing).counts
        own_counts, documents = counts[:, : len(self.documents.terms)], self.documents
        embeddings = None
        if self.encoder and documents.embeddings is not None:
            documents = replace(documents, embeddings=(embeddings := self.encoder.embed(texts)))
        if documents.counts is not None:
            documents = replace(documents, counts=own_counts)
        theta = self.model.transform(documents, self.state, (len(texts), self.topics))
        has_evidence = (np.diff(own_counts.indptr) > 0)[:, None]
        return confidences(theta, self.are_confidences) * has_evidence, Vectors(
            np.arange(len(texts)), counts, embeddings
        )

    def spans(self, corpus: Corpus, is_scored: Array, context: Context) -> tuple[Array, Vectors]:
        cutter, columns = SpanCutter(self.preprocessing.language), corpus.record.text_columns
        documents = ((row, cleaned_text(cells, columns)) for row, cells in enumerate(corpus.rows) if is_scored[row])
        parts = ((row, start, stop, text[start:stop]) for row, text in documents for start, stop in cutter.spans(text))
        blocks, counts = [np.zeros(0, SPAN)], [sparse.csr_array((0, len(self.terms)), dtype=np.int32)]
        context.progress(0, len(is_scored), "documents")
        while some := list(islice(parts, _SCORED_TOGETHER if self.encoder is None else _SCORED_TOGETHER // 10)):
            block = np.zeros(len(some), SPAN)
            block["row"], block["start"], block["stop"], texts = zip(*some, strict=True)
            scores, vectors = self.score(list(texts))
            block["hash"] = hash_texts(texts)
            set_top_scores(block, scores)
            blocks.append(block)
            counts.append(vectors.counts)
            context.progress(some[-1][0], len(is_scored), "documents")
        spans, embeddings = np.concatenate(blocks), None
        if self.encoder and self.documents.embeddings is not None and len(spans):
            embeddings = self.encoder.gather(spans["hash"]).vectors
        return spans, Vectors(np.arange(len(spans)), sparse.vstack(counts, format="csr"), embeddings)


def learn_codebook(
    book: Codebook, judged: dict[int, list[int]], scores: Array, members: Array, texts: Vectors, scorer: TextScorer
) -> State | None:
    """From the known rows and the book's examples. None if there are neither."""
    examples = [(text, [topic]) for topic, code in enumerate(book.codes) for text in code.examples]
    if not (judged or examples):
        return None
    rows, space = most_telling(judged), texts.space()
    points, codes = [texts.points(rows, space)], [judged[row] for row in rows.tolist()]
    priors = [with_no_code(scores[rows], members[rows])]
    if examples:
        chosen = most_telling(dict(enumerate(topics for _, topics in examples))).tolist()
        own_scores, vectors = scorer.score([examples[number][0] for number in chosen])
        points.append(vectors.points(vectors.rows, space))
        priors.append(with_no_code(own_scores, np.where(own_scores.max(axis=1) > 0.01, own_scores.argmax(axis=1), -1)))
        codes += [examples[number][1] for number in chosen]
    targets, topics = targets_of(codes, scores.shape[1]), list(range(scorer.topics))
    return teach(np.vstack(points), np.vstack(priors), targets, space, topics, is_first=True)
