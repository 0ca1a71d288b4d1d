"""Adds a wave of new rows to a fitted model and its edits, and leaves the old rows as they are."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np
from scipy import sparse

from tuitopic.api import Array, Fit
from tuitopic.coding.mentions import MENTION, appended
from tuitopic.core.wording_vectors import judge_topics
from tuitopic.corpus.rows import Corpus
from tuitopic.corpus.text.counting import count_terms
from tuitopic.fitting.vocabulary import count_known_terms, final_tokens
from tuitopic.topics.describing import count_mentions, describe_topics, strongest
from tuitopic.topics.edit import Edit, in_effect
from tuitopic.topics.edited import Fold
from tuitopic.topics.fitted import FittedModel
from tuitopic.topics.passage_scores import PassageScores
from tuitopic.topics.placement import NewRows
from tuitopic.topics.results import Results
from tuitopic.topics.word_shares import note_shares

_MOST_NEW_TERMS = 5000


def in_memory(fitted: FittedModel, **changes: Any) -> FittedModel:
    return FittedModel(**{field.name: getattr(fitted, field.name) for field in fields(FittedModel)} | changes)


def later_rows(corpus: Corpus, first: int) -> Corpus:
    """The rows from this one on, as a corpus of their own."""
    texts = slice(int(np.searchsorted(corpus.text_rows, first)), None)
    return Corpus(
        record=corpus.record.model_copy(update={"rows": len(corpus.skips) - first}),
        rows=corpus.rows[first:],
        skips=corpus.skips[first:],
        texts=corpus.texts[texts],
        text_rows=corpus.text_rows[texts] - first,
        keys=corpus.keys[texts],
        words=corpus.words[texts],
        classes=[],
    )


def with_new_terms(fitted: FittedModel, old_texts: Sequence[str], new_texts: Sequence[str]) -> FittedModel:
    """A new subject has words of its own. They come after the model's terms, and weigh nothing in its topics."""
    tokens, preprocessor = final_tokens(new_texts, fitted.preprocessing)
    words, counts = count_terms(tokens, preprocessor.is_term(tokens.words))
    uses = np.bincount(counts.indices, minlength=len(words)) * ~np.isin(words, fitted.terms)
    chosen = np.sort(strongest(uses - 1, _MOST_NEW_TERMS))
    terms = [words[number] for number in chosen.tolist()]
    in_old = count_known_terms(old_texts, terms, fitted.preprocessing).counts
    # The others were left out of the vocabulary on purpose.
    is_new = uses[chosen] / len(new_texts) > 2 * np.bincount(in_old.indices, minlength=len(terms)) / len(old_texts)
    added, positions = int(is_new.sum()), fitted.term_positions
    return in_memory(
        fitted,
        record=fitted.record.model_copy(update={"model_terms": fitted.record.model_terms or len(fitted.terms)}),
        terms=[*fitted.terms, *(term for term, is_kept in zip(terms, is_new, strict=True) if is_kept)],
        counts=sparse.hstack([fitted.counts, in_old[:, is_new]], format="csr"),
        phi=np.pad(fitted.phi, [(0, 0), (0, added)]),
        term_positions=None if positions is None else np.pad(positions, [(0, added), (0, 0)]),
    )


def with_new_rows(new: NewRows, corpus: Corpus) -> FittedModel:
    """`corpus` has all rows, old and new."""
    old, members, first = new.texts.model, new.members, len(new.texts.model.skips)
    reasons = list(dict.fromkeys([*old.topic_set.outlier_reasons, *new.outlier_reasons]))
    numbers = np.array([0, *(reasons.index(reason) + 1 for reason in new.outlier_reasons)], dtype=np.uint8)

    def joined(before: Array | None, after: Array | None, dtype: type) -> Array | None:
        parts = [
            np.zeros(size, dtype) if part is None else part for part, size in ((before, first), (after, len(members)))
        ]
        return None if before is None and after is None else np.concatenate(parts)

    fitted = in_memory(
        old,
        record=old.record.model_copy(update={"corpus": corpus.record, "vocabulary": len(old.terms)}),
        rows=corpus.rows,
        skips=np.concatenate([old.skips, new.skips]),
        dates=corpus.dates,
        labels=corpus.row_labels,
        classes=corpus.classes,
        held_out=None if old.held_out is None else np.concatenate([old.held_out, new.skips == 0]),
        text_rows=np.concatenate([old.text_rows, first + new.texts.vectors.rows]),
        text_hashes=np.concatenate([old.text_hashes, new.text_hashes]),
        counts=sparse.vstack([old.counts, new.texts.vectors.counts], format="csr"),
        theta=np.concatenate([old.theta, new.theta]),
        assignments=np.concatenate([old.assignments, members]),
        outlier_reasons=joined(
            old.outlier_reasons, None if new.reason_numbers is None else numbers[new.reason_numbers], np.uint8
        ),
        known=joined(old.known, None, np.bool_),
        spans=_appended(old.spans, new.spans, first),
        mentions=_appended(old.mentions, new.mentions, first),
    )
    fitted.record.skipped = int(np.count_nonzero(fitted.skips))
    _count_again(fitted, reasons)
    return fitted


def _appended(old: Array | None, new: Array | None, first_row: int) -> Array | None:
    return old if old is None or new is None else appended(old, new, first_row)


def _count_again(fitted: FittedModel, reasons: list[str]) -> None:
    """The topics keep their terms and names, and get the sizes and examples of all rows."""
    passages, before = PassageScores(fitted.text_rows), fitted.topic_set
    fit = Fit(fitted.theta[passages.rows], fitted.phi, {}, before.signed, assignments=fitted.assignments[passages.rows])
    counted = describe_topics(fit, fitted.terms, passages.rows, passages.total(fitted.text_hashes))
    fitted.topic_set = topics = before.model_copy(deep=True)
    topics.documents, topics.outlier_reasons = counted.documents, reasons
    for topic, now in zip(topics.topics, counted.topics, strict=True):
        topic.size = now.size
        for pole, other in ((topic.positive, now.positive), (topic.negative, now.negative)):
            pole.rows, pole.scores, pole.documents = other.rows, other.scores, other.documents
    count_mentions(topics, np.zeros(0, MENTION) if fitted.mentions is None else fitted.mentions, fitted.assignments)
    topics.passages = topics.passages and len(fitted.text_rows)
    results = Results(fitted)
    judge_topics(topics, fitted.counts, results.text_topics)
    if topics.by_words:
        note_shares(topics, results.word_shares)


def extended_edits(edits: Sequence[Edit], new: NewRows) -> list[Edit]:
    """Each with what it makes of the new rows. One that a later edit has replaced is left out."""
    model, extended = new.texts.model, []
    fold = Fold(model, new.placement())
    for edit in in_effect(edits):
        extended.append(edit.extended(fold.placement, fold.outline, len(model.skips)))
        fold.add(edit)
    return extended
