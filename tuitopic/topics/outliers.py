"""The documents that a model leaves in no topic: why, and what they have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from tuitopic.api import Array
from tuitopic.common.wording import share_text
from tuitopic.core.records import TOP_TERMS, TopicSet
from tuitopic.topics.describing import strongest

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_LARGE_SHARE, _FEWEST = 0.05, 5
_LEAST_CORRELATION = 0.2


def outlier_terms(counts: csr_array, is_outlier: Array, terms: list[str]) -> list[str]:
    """If the outliers are many, the terms that go with being one. Those of a mixed heap have none."""
    share = float(is_outlier.mean())
    if not _LARGE_SHARE <= share < 1 or is_outlier.sum() < _FEWEST:
        return []
    overall = np.bincount(counts.indices, minlength=len(terms)) / len(is_outlier)
    together = np.bincount(counts[is_outlier].indices, minlength=len(terms)) / len(is_outlier)
    correlation = (together - share * overall) / np.sqrt(
        np.maximum(share * (1 - share) * overall * (1 - overall), 1e-12)
    )
    correlation[together * len(is_outlier) < _FEWEST] = 0
    return [terms[term] for term in strongest(correlation - _LEAST_CORRELATION, TOP_TERMS)]


def outlier_note(topics: TopicSet, reasons: Array) -> str:
    counts = np.bincount(reasons, minlength=len(topics.outlier_reasons) + 1)[1:]
    listed = "; ".join(f"{reason} ({count:,})" for reason, count in zip(topics.outlier_reasons, counts, strict=True))
    listed = topics.outlier_reasons[0] if len(counts) == 1 else listed
    share = share_text(topics.outliers, topics.documents)
    note = f"{topics.outliers:,} of {topics.documents:,} documents ({share}) have no topic. The reason: {listed}."
    if topics.outlier_terms:
        note += f" They share these terms: {', '.join(topics.outlier_terms[:5])}."
    return note
