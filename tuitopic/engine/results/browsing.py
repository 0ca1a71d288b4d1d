"""A run's documents, one at a time and in a topic's order."""

import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from tuitopic.api import Array, Row
from tuitopic.engine.live.monitor import LiveRun
from tuitopic.engine.store.records import HIDDEN, SKIP_REASONS
from tuitopic.engine.store.rows import Rows
from tuitopic.engine.store.run import Run
from tuitopic.engine.text.cells import row_text

Selection = Literal["members", "negative", "unassigned"]


@dataclass(frozen=True)
class Document:
    row: int
    text: str
    columns: Row
    """All but the text."""


@lru_cache(maxsize=4)
def _rows(live: LiveRun) -> Rows:
    return Rows(live.run.path)


def read_document(live: LiveRun, row: int) -> Document:
    try:
        cells = dict(_rows(live)[row])
    except (OSError, ValueError, EOFError, IndexError, zlib.error):
        return Document(row, "(The run's copy of this document is missing or damaged.)", {})
    columns = live.corpus.text_columns
    return Document(row, row_text(cells, columns), {name: cell for name, cell in cells.items() if name not in columns})


def ranked_rows(run: Run, topic: int, selection: Selection) -> tuple[Array, Array]:
    """Rows and their scores on the topic, strongest first."""
    scores = run.theta[:, topic]
    match selection:
        case "members":
            rows = np.flatnonzero((run.effects.members if run.edits else run.assignments) == topic)
            rows = rows[np.argsort(-scores[rows], kind="stable")]
        case "negative":
            rows = np.flatnonzero(scores < 0)
            rows = rows[np.argsort(scores[rows], kind="stable")]
        case "unassigned":
            rows = np.flatnonzero(run.assignments < 0)
    return rows, scores[rows]


def topic_mix(run: Run, row: int, count: int) -> list[tuple[int, float]]:
    """The topics on which a document scores furthest from zero, highest first."""
    scores = np.nan_to_num(run.theta[row])
    scores[list(run.plan.hidden)] = 0
    furthest = np.argsort(-np.abs(scores), kind="stable")[:count]
    return sorted(((int(t), float(scores[t])) for t in furthest if scores[t]), key=lambda pair: -pair[1])


def why_no_topic(run: Run, row: int) -> str:
    if run.assignments[row] >= 0:
        return ""
    return SKIP_REASONS[run.array("skips")[row]] or (
        HIDDEN if run.edits and run.effects.members[row] >= 0 else "an outlier"
    )


def compass_terms(run: Run, across: int, up: int, count: int) -> list[tuple[str, float, float]]:
    """The terms that matter most to two topics, each pole and each corner in turn, with their positions."""
    x, y = (run.phi[topic] / max(np.abs(run.phi[topic]).max(), 1e-30) for topic in (across, up))
    corners = [np.minimum(a * x, b * y) for a in (1, -1) for b in (1, -1)]
    rankings = [[t for t in np.argsort(-w, kind="stable")[:count] if w[t] > 0] for w in (x, y, -x, -y, *corners)]
    in_turn = (ranking[rank] for rank in range(count) for ranking in rankings if rank < len(ranking))
    positions = run.term_positions
    chosen = list(dict.fromkeys(in_turn))[:count]
    return [(run.terms[term], float(positions[term, across]), float(positions[term, up])) for term in chosen]
