"""The code stage: learns from the texts that came coded, and keeps the codes that a passage is sure of."""

from dataclasses import dataclass, replace

import numpy as np

from tuitopic.api import Array, Documents, State
from tuitopic.coding.codebook import Codebook
from tuitopic.coding.learner import Vectors, most_telling, recode, targets_of, teach, with_no_code
from tuitopic.coding.mentions import confidences, counted_mentions, find_mentions
from tuitopic.common.wording import counted
from tuitopic.core.records import FitRecord
from tuitopic.fitting.checked_model import CheckedModel
from tuitopic.fitting.encoder import CachedEncoder
from tuitopic.fitting.stage import Batch, Stage
from tuitopic.fitting.vocabulary import count_known_terms
from tuitopic.topics.describing import assignments_of
from tuitopic.topics.fitted import FittedModel, Preprocessing
from tuitopic.topics.placement import Placement


class FindCodes(Stage):
    def fit(self, batch: Batch, record: FitRecord) -> None:
        book = batch.book
        if len(batch.fit.phi) < len(book.codes):
            found = counted(len(batch.fit.phi), "topic")
            raise self.kit.model.plugin.fault(f"returned {found} for {len(book.codes):,} codes.")
        if book.codes:
            with self.log.stage("code"):
                batch.learned = learn_codebook(book, batch.judged, *_scores(batch), batch.vectors, self._scorer(batch))
                self._code(batch)

    def transform(self, batch: Batch, fitted: FittedModel) -> None:
        batch.learned = fitted.learned
        if fitted.topic_set.has_codes:
            self._code(batch)

    def _scorer(self, batch: Batch) -> "TextScorer":
        fit, inputs = batch.fit, batch.inputs
        model = self.kit.model, fit.state, len(fit.phi), fit.scores_are_confidence
        return TextScorer(
            *model, inputs.documents, inputs.vocabulary.terms, inputs.vocabulary.preprocessing, batch.encoder
        )

    def _code(self, batch: Batch) -> None:
        (scores, members), inputs, spans = _scores(batch), batch.inputs, batch.spans
        if batch.learned is None:
            sure = None if spans is None else find_mentions(members, spans)
            batch.mentions = counted_mentions(sure, spans, batch.by_words)
            return
        coded = recode(batch.learned, scores, members, batch.vectors, spans, batch.vectors.by_passage)
        members, batch.spans = coded.members, coded.spans
        batch.mentions = counted_mentions(coded.mentions, coded.spans, batch.by_words)
        if batch.judgements:
            placement = Placement(coded.theta, members, inputs.skips == 0, mentions=batch.mentions)
            for judgement in batch.judgements:
                placement.judge(judgement.rows, judgement.topics)
            members, batch.mentions = placement.members, placement.mentions
        rows, batch.is_clustered = inputs.passages.rows, True
        batch.fit = replace(batch.fit, theta=coded.theta[rows], assignments=members[rows], scores_are_confidence=True)


def _scores(batch: Batch) -> tuple[Array, Array]:
    """By row: the model's confidences, and the topic that it gives."""
    fit, inputs = batch.fit, batch.inputs
    return inputs.by_row(confidences(fit.theta, fit.scores_are_confidence), 0), inputs.by_row(assignments_of(fit), -1)


@dataclass(frozen=True)
class TextScorer:
    """Scores texts that are no rows of a corpus, such as a codebook's examples."""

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
