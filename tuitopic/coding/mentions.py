"""Several codes for a text: which topics its spans mention, and which words earned each."""

import numpy as np
from scipy import sparse

from tuitopic.api import Array

KEPT_SCORES = 4
TOP_SCORES = [("topics", "<i4", (KEPT_SCORES,)), ("scores", "<f4", (KEPT_SCORES,))]
TONE = "tone"
PASSAGE_FIELDS = [
    ("row", "<i8"),
    ("start", "<i4"),
    ("stop", "<i4"),
    ("hash", "<u8"),
    *TOP_SCORES,
    ("words", "<i4"),
    (TONE, "<f4"),
]
"""A span of a row's text, with its best topics. Its tone is 0 if it is unknown. They are in the order of rows."""
AXES = "axes"
"""Where scores have a sign, a further field has all of them, as any axis may be flipped."""
MENTION = np.dtype([("row", "<i8"), ("topic", "<i4"), ("score", "<f4"), ("start", "<i4"), ("stop", "<i4")])
"""A code of a row, and the span that earned it. Where no span did, `stop` is 0. A row's main code may have none."""


def confidences(theta: Array, are_confidences: bool) -> Array:
    """Any model's scores as shares from 0 to 1. The power lets a clear winner stand out among cosines or axes."""
    scores = np.maximum(np.nan_to_num(theta), 0)
    if are_confidences:
        return np.asarray(np.minimum(scores, 1))
    scores = (scores / np.maximum(scores.max(axis=1, keepdims=True), 1e-30)) ** 4
    return np.asarray(scores / np.maximum(scores.sum(axis=1, keepdims=True), 1e-30))


def set_top_scores(records: Array, scores: Array) -> None:
    """Keep each row's best few, the best first."""
    rest, rows = np.array(scores), np.arange(len(scores))
    for rank in range(KEPT_SCORES):
        best = rest.argmax(axis=1)
        records["topics"][:, rank], records["scores"][:, rank] = best, np.maximum(rest[rows, best], 0)
        rest[rows, best] = -1


def dense_scores(records: Array, width: int) -> Array:
    scores, rows = np.zeros((len(records), width), dtype=np.float32), np.arange(len(records))
    for rank in range(KEPT_SCORES):
        scores[rows, records["topics"][:, rank]] += records["scores"][:, rank]
    return scores


def first_topics(spans: Array) -> Array:
    return np.where(spans["scores"][:, 0] > 0, spans["topics"][:, 0], -1)


def passage_mentions(spans: Array) -> Array:
    """Each span earns its row its topic."""
    topics = first_topics(spans)
    mentions = mentions_of(spans["row"], topics, spans["scores"][:, 0], spans["start"], spans["stop"])
    return strongest_mentions(mentions[topics >= 0])


def passage_topics(spans: Array, members: Array, mentions: Array, is_judged: Array) -> Array:
    """Each span's topic, if its row has that one. Where a person or a rule gave the main one, the rest goes to it."""
    rows, topics = spans["row"], first_topics(spans)
    main = members[rows]
    is_kept = (topics == main) | np.isin(_pair_keys(rows, topics), _pairs(mentions))
    is_earned = np.zeros(len(members), dtype=bool)
    is_earned[rows[topics == main]] = True
    is_given = ~is_earned | is_judged
    return np.where(is_kept & (topics >= 0), topics, np.where(is_given[rows], main, -1)).astype(np.int32)


def mentions_of(
    rows: Array, topics: Array, scores: Array | float, starts: Array | int = 0, stops: Array | int = 0
) -> Array:
    mentions = np.zeros(len(rows), MENTION)
    for name, values in zip(MENTION.names or (), (rows, topics, scores, starts, stops), strict=True):
        mentions[name] = values
    return mentions


def strongest_mentions(mentions: Array) -> Array:
    """One for each row and topic, in the order of the rows. One that has its words comes before one that has none."""
    mentions = mentions[np.lexsort((-mentions["score"], mentions["stop"] == 0, mentions["topic"], mentions["row"]))]
    is_first = np.ones(len(mentions), dtype=bool)
    is_first[1:] = (np.diff(mentions["row"]) != 0) | (np.diff(mentions["topic"]) != 0)
    return np.asarray(mentions[is_first])


def with_codes(mentions: Array, codes: dict[int, list[int]]) -> Array:
    """These rows get just these codes. A code that the model gave too keeps its words."""
    rows = np.array([row for row, topics in codes.items() for _ in topics], dtype=np.int64)
    given = mentions_of(rows, np.array([topic for topics in codes.values() for topic in topics], dtype=np.int32), 1.0)
    is_coded = np.isin(mentions["row"], list(codes))
    confirmed = mentions[is_coded][np.isin(_pairs(mentions[is_coded]), _pairs(given))]
    return strongest_mentions(np.concatenate([mentions[~is_coded], confirmed, given]))


def with_moved(mentions: Array, left: Array, earned: Array) -> Array:
    """Some spans have `left` their topics. Their rows keep those only where they have still `earned` them."""
    lost = _pairs(left)
    return np.concatenate([mentions[~np.isin(_pairs(mentions), lost)], earned[np.isin(_pairs(earned), lost)]])


def _pairs(mentions: Array) -> Array:
    return _pair_keys(mentions["row"], mentions["topic"])


def _pair_keys(rows: Array, topics: Array) -> Array:
    return np.asarray((rows << 20) + topics)


def appended(old: Array, new: Array, first_row: int) -> Array:
    """The spans or mentions of some rows, and then those of later rows that were numbered from 0."""
    new = new[list(old.dtype.names or ())].astype(old.dtype)  # format 2 has fewer fields
    new["row"] += first_row
    return np.concatenate([old, new])


def further_mentions(mentions: Array, members: Array) -> Array:
    """Those besides each row's main code."""
    return np.asarray(mentions[mentions["topic"] != members[mentions["row"]]])


def coding_matrix(members: Array, mentions: Array | None, width: int) -> sparse.csc_array:
    further = np.zeros(0, MENTION) if mentions is None else further_mentions(mentions, members)
    main = np.flatnonzero(members >= 0)
    places = np.concatenate([main, further["row"]]), np.concatenate([members[main], further["topic"]])
    return sparse.coo_array((np.ones(len(places[0]), dtype=np.int32), places), shape=(len(members), width)).tocsc()
