"""Praise or complaint: how each topic's texts divide, by a rating or by a sentiment model's scores."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from tuitopic.analysis.documents import read_document
from tuitopic.analysis.findings.suggestions import tone_source
from tuitopic.analysis.findings.variables import (
    Variable,
    checked,
    read_columns,
    read_variable,
    require_rating,
    scored_rows,
)
from tuitopic.analysis.quotes import Dropped, Quote, QuoteKind, TermWeights, excerpt
from tuitopic.analysis.table_rows import rows_as_dicts
from tuitopic.api import Array, InputError, Table
from tuitopic.common.wording import counted
from tuitopic.core.records import Question, Sentiment
from tuitopic.corpus.text.passages import word_count
from tuitopic.topics.results import Results, Topic

Passage = tuple[int, int, int]
"""A row, and where in its text the words are that earned a topic. 0 and 0 stand for the whole text."""

_OUTER_SHARE = 0.35  # of a rating's scale, at each end
_NET_PROMOTER = re.compile(r"nps|promoter|recommend", re.IGNORECASE)
_SURE = 0.9
_MOST_PASSAGES, _FEWEST_FOR_A_TOPIC = 3000, 30
_QUOTES, _READ_FOR_QUOTES, _ENOUGH_WORDS = 2, 12, 6


class Side(IntEnum):
    COMPLAINT = 0
    MIXED = 1
    PRAISE = 2


@dataclass(frozen=True)
class TopicTone:
    topic: Topic
    counts: list[int]
    """By side."""
    complaints: list[Quote]
    praise: list[Quote]

    @property
    def total(self) -> int:
        return sum(self.counts)

    def share(self, side: Side) -> float:
        return self.counts[side] / max(self.total, 1)


@dataclass(frozen=True)
class Tone:
    topics: list[TopicTone]
    """The most complained of first."""
    method: str
    notes: Sequence[str] = ()

    def table(self) -> Table:
        rows = [
            [
                *(each.topic.id, each.topic.name, each.total, *each.counts),
                *(quotes[0].text if quotes else None for quotes in (each.complaints, each.praise)),
            ]
            for each in self.topics
        ]
        return Table(
            ["topic", "name", "documents", "complaint", "mixed", "praise", "complaint_quote", "praise_quote"], rows
        )

    def summary(self) -> dict[str, Any]:
        return {"tone": rows_as_dicts(self.table()), "method": self.method, "notes": list(self.notes)}


def usual_tone(results: Results) -> Tone:
    if (source := tone_source(results)) is None:
        raise InputError(
            "No column looks like a rating. Name one with: tuitopic tone RUN --rating COLUMN. Or let a sentiment "
            "model read the texts on this machine, with --sentiment (a 270 MB download)."
        )
    return find_tone(results, source)


def find_tone(results: Results, source: Question | Sentiment) -> Tone:
    return tone_from_rating(results, source) if isinstance(source, Question) else tone_from_sentiment(results, source)


def tone_from_rating(results: Results, question: Question) -> Tone:
    """By the question's outcome. The lowest third or so of its scale is complaint, and the highest praise."""
    question = checked(results, question, outcome_flag="--rating")
    column = read_columns(results, [question.outcome])[question.outcome]
    rating = read_variable(results, column, question.order)
    require_rating(rating, column)
    is_rated = ~np.isnan(rating.values)
    if len(np.unique(rating.values[is_rated])) < 2:
        raise InputError(f'"{column.name}" needs at least two different ratings. Choose another column.')
    lowest, highest = _ends(rating)
    places = np.full(len(results.fitted.skips), np.nan)
    places[scored_rows(results)] = (rating.values - lowest) / (highest - lowest)
    is_net_promoter = highest == 10 and _NET_PROMOTER.search(
        f"{column.name} {results.record.corpus.questions.get(column.name)}"
    )
    low, high = (
        ((end - lowest) / (highest - lowest) for end in (6, 9)) if is_net_promoter else (_OUTER_SHARE, 1 - _OUTER_SHARE)
    )
    sides = np.select([places <= low, places >= high], [Side.COMPLAINT, Side.PRAISE], Side.MIXED)
    topics = []
    for topic in results.topics:
        rows = results.rows_with(topic.id)
        rows = rows[~np.isnan(places[rows])]
        topics.append(_divided(results, topic, rows, sides[rows], np.abs(places[rows] - 0.5)))
    complaint, praise = (_range(rating, sides[scored_rows(results)] == side) for side in (Side.COMPLAINT, Side.PRAISE))
    notes = [*rating.notes, *([] if is_rated.all() else [f"{counted(int(np.sum(~is_rated)), 'text')} had no rating."])]
    if results.topic_set.further_codes:
        notes.append("A rating applies to the whole text, so it counts equally for each of that text's topics.")
    return _ranked(
        topics,
        f"A text counts as a complaint where {column.name} is {complaint}, and as praise where it is {praise}.",
        notes,
    )


def _ends(rating: Variable) -> tuple[float, float]:
    """Of the scale, which may go further than anybody's answer."""
    lowest, highest = float(np.nanmin(rating.values)), float(np.nanmax(rating.values))
    if rating.is_yes_no or rating.scale is None or lowest < 0 or highest <= 1:
        return lowest, highest
    return min(lowest, 1), max(
        highest, rating.scale.top or next((top for top in (5, 7, 10, 100) if top / 2 < highest <= top), 0)
    )


def _range(rating: Variable, is_on_side: Array) -> str:
    values = np.unique(rating.values[is_on_side])
    if not len(values):
        return "at an end of the scale that nobody chose"
    steps = rating.groups or ("", *(rating.scale.steps if rating.scale else ()))
    ends = (steps[int(value)] if len(steps) > 1 else f"{value:g}" for value in (values[0], values[-1]))
    return " to ".join(dict.fromkeys(ends))


def _sampled_rows(results: Results) -> Iterator[tuple[Topic, Array]]:
    """All of each topic's rows in a small corpus, and otherwise a seeded sample."""
    topics = results.topics
    is_small = sum(topic.size for topic in topics) <= _MOST_PASSAGES
    most = None if is_small else max(_FEWEST_FOR_A_TOPIC, _MOST_PASSAGES // len(topics))
    turns = np.random.default_rng(results.record.settings.seed).permutation(len(results.fitted.skips))
    for topic in topics:
        rows = results.rows_with(topic.id)
        yield topic, rows[np.argsort(turns[rows])[:most]]


def _passage(results: Results, row: int, topic: int) -> Passage:
    mentions = results.row_scores.mentions_of(row)
    own = next(mention for mention in mentions if mention.topic == topic)
    return (row, own.start, own.stop) if len(mentions) > 1 else (row, 0, 0)


def passages_to_score(results: Results) -> list[Passage]:
    sampled = _sampled_rows(results)
    return sorted({_passage(results, row, topic.id) for topic, rows in sampled for row in rows.tolist()})


def passage_text(results: Results, passage: Passage) -> str:
    row, start, stop = passage
    return read_document(results, row).cleaned[start : stop or None]


def sentiment_sides(chances: Array) -> Array:
    return np.select([chances <= 1 - _SURE, chances >= _SURE], [Side.COMPLAINT, Side.PRAISE], Side.MIXED)


def tone_from_sentiment(results: Results, sentiment: Sentiment) -> Tone:
    scores, topics = sentiment.by_passage, []
    for topic, rows in _sampled_rows(results):
        passages = [_passage(results, row, topic.id) for row in rows.tolist()]
        if not all(passage in scores for passage in passages):
            raise InputError("The topics were edited after their tone was scored. Run: tuitopic tone RUN --sentiment")
        chances = np.array([scores[passage] for passage in passages])
        topics.append(_divided(results, topic, rows, sentiment_sides(chances), np.abs(chances - 0.5).round(2)))
    method = (
        f"Tone was scored by the model {sentiment.model}, and counts as mixed where it was less than {_SURE:.0%} sure."
    )
    notes = ["A sentiment model often takes a neutral text for praise or complaint. Read the quotes."]
    if (counted_texts := sum(each.total for each in topics)) < sum(each.topic.size for each in topics):
        notes.append(f"The shares are from a random sample of each topic's texts, {counted_texts:,} in all.")
    return _ranked(topics, method, notes)


def _ranked(topics: list[TopicTone], method: str, notes: list[str]) -> Tone:
    return Tone(sorted(topics, key=lambda each: each.share(Side.PRAISE) - each.share(Side.COMPLAINT)), method, notes)


def _divided(results: Results, topic: Topic, rows: Array, sides: Array, strengths: Array) -> TopicTone:
    terms, dropped = TermWeights(results, results.topic_set.topics[topic.id]), Dropped(results)

    def quotes(side: Side) -> list[Quote]:
        """The clearest in tone among those that are typical of the topic."""
        own, strength = rows[sides == side], strengths[sides == side]
        typical = np.argsort(-results.theta[own, topic.id], kind="stable")[: max(_READ_FOR_QUOTES, len(own) // 2)]
        best = own[typical[np.argsort(-strength[typical], kind="stable")]][:_READ_FOR_QUOTES].tolist()
        texts = {
            excerpt(passage_text(results, _passage(results, row, topic.id)), terms): row
            for row in best
            if not dropped.bars(row)
        }
        fullest = sorted(texts, key=lambda text: (word_count(text) < _ENOUGH_WORDS, not terms.mass(text)))
        return [Quote(texts[text], QuoteKind.TYPICAL, text) for text in fullest[:_QUOTES]]

    counts = np.bincount(sides.astype(np.int64), minlength=len(Side)).tolist()
    return TopicTone(topic, counts, quotes(Side.COMPLAINT), quotes(Side.PRAISE))
