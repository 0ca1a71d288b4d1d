"""A model's documents, one at a time and in a topic's order."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from tuitopic.api import Array, InputError, Row
from tuitopic.core.cells import CLEANED, cleaned_text, row_text
from tuitopic.topics.results import Results

_LEAST_SHOWN_SHARE = 0.005  # of a document's highest score
Selection = Literal["members", "negative", "unassigned"]


@dataclass(frozen=True)
class Document:
    row: int
    text: str
    columns: Row
    """All but the text."""
    cleaned: str = ""
    """The text as the model saw it."""


def read_document(results: Results, row: int, text_columns: Sequence[str] | None = None) -> Document:
    """`text_columns` are for a fit that is still running, whose record does not have them yet."""
    if text_columns is None:
        text_columns = results.record.corpus.text_columns
    try:
        cells = results.fitted.rows[row]
    except (InputError, OSError, IndexError):
        message = "(The run's copy of this document is missing or damaged.)"
        return Document(row, message, {}, message)
    others = {name: cell for name, cell in cells.items() if name not in (*text_columns, CLEANED)}
    return Document(row, row_text(cells, text_columns), others, cleaned_text(cells, text_columns))


def ranked_rows(results: Results, topic: int, selection: Selection) -> tuple[Array, Array]:
    """Rows and their scores on the topic, strongest first."""
    scores = results.theta[:, topic]
    match selection:
        case "members":
            rows, mentions = results.rows_with(topic), results.row_scores.mentions
            if mentions is not None and results.has_mentions and not results.topic_set.signed:
                # The score of the words that earned it, however much else the text says.
                scores, own = scores.copy(), mentions[mentions["topic"] == topic]
                scores[own["row"]] = own["score"]
            rows = rows[np.argsort(-scores[rows], kind="stable")]
        case "negative":
            rows = np.flatnonzero(scores < 0)
            rows = rows[np.argsort(scores[rows], kind="stable")]
        case "unassigned":
            rows = np.flatnonzero(results.assignments < 0)
    return rows, scores[rows]


def topic_mix(results: Results, row: int, count: int) -> list[tuple[int, float]]:
    """The topics on which a document scores furthest from zero, highest first."""
    scores = np.nan_to_num(results.theta[row])
    scores[list(results.outline.hidden)] = 0
    least = _LEAST_SHOWN_SHARE * max(np.abs(scores).max(), 1e-30)
    furthest = np.argsort(-np.abs(scores), kind="stable")[:count]
    return sorted(((int(t), float(scores[t])) for t in furthest if abs(scores[t]) >= least), key=lambda pair: -pair[1])


def why_no_topic(results: Results, row: int) -> str:
    if results.assignments[row] >= 0:
        return ""
    return results.row_scores.why_no_topic(row) or "an outlier"


def compass_terms(results: Results, across: int, up: int, count: int) -> list[tuple[str, float, float]]:
    """The terms that matter most to two topics, each pole and each corner in turn, with their positions."""
    x, y = (results.phi[topic] / max(np.abs(results.phi[topic]).max(), 1e-30) for topic in (across, up))
    corners = [np.minimum(a * x, b * y) for a in (1, -1) for b in (1, -1)]
    rankings = [[t for t in np.argsort(-w, kind="stable")[:count] if w[t] > 0] for w in (x, y, -x, -y, *corners)]
    in_turn = (ranking[rank] for rank in range(count) for ranking in rankings if rank < len(ranking))
    positions = results.term_positions
    chosen = list(dict.fromkeys(in_turn))[:count]
    return [(results.fitted.terms[term], float(positions[term, across]), float(positions[term, up])) for term in chosen]
