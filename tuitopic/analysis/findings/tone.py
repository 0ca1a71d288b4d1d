"""Praise or complaint: how each topic's texts divide, by a rating or by a sentiment model's scores."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

import numpy as np

from tuitopic.analysis.documents import read_document
from tuitopic.analysis.estimates.shares import estimate_shares
from tuitopic.analysis.findings.asking import checked
from tuitopic.analysis.findings.mention_tones import CLEAR, MentionTones
from tuitopic.analysis.findings.sample import require_rating
from tuitopic.analysis.findings.suggestions import rating_column, tone_source
from tuitopic.analysis.quotes import Dropped, Quote, QuoteKind, TermWeights, quote_of
from tuitopic.analysis.table_rows import rows_as_dicts
from tuitopic.api import Array, InputError, Table
from tuitopic.common.wording import counted
from tuitopic.core.conditions import conditions_text
from tuitopic.core.records import Question, Sentiment
from tuitopic.core.wording_vectors import membership
from tuitopic.corpus import column_names as names
from tuitopic.corpus.columns.column import Column
from tuitopic.corpus.columns.design import Design
from tuitopic.corpus.columns.scales import known_scale
from tuitopic.corpus.text.passages import word_count
from tuitopic.topics.results import Results, Topic
from tuitopic.topics.tree import topic_tree

Passage = tuple[int, int, int]
"""A row, and where in its text the words are that earned a topic. 0 and 0 stand for the whole text."""

_OUTER_SHARE = 0.35  # of a rating's scale, at each end
_MOST_NAMED_STEPS = 100
_SURE = 0.9
_MOST_PASSAGES, _FEWEST_FOR_A_TOPIC = 3000, 30
_QUOTES, _READ_FOR_QUOTES, _ENOUGH_WORDS = 2, 12, 6
_CLEAREST_FOR_QUOTES, _QUOTABLE = 4, 3.5 * CLEAR


class Side(IntEnum):
    COMPLAINT = 0
    MIXED = 1
    PRAISE = 2


@dataclass(frozen=True)
class TopicTone:
    topic: Topic
    counts: list[int]
    shares: list[float]
    """Both are by side. The shares are weighted."""
    complaints: list[Quote]
    praise: list[Quote]

    @property
    def total(self) -> int:
        return sum(self.counts)


@dataclass(frozen=True)
class Tone:
    topics: list[TopicTone]
    """The most complained of first."""
    method: str
    notes: Sequence[str] = ()
    checks: Sequence[str] = ()
    """For the analyst, and not for a report."""

    def table(self) -> Table:
        rows = [
            [
                *(each.topic.id, each.topic.name, each.total, *each.counts),
                *(round(each.shares[side], 6) if each.total else None for side in (Side.COMPLAINT, Side.PRAISE)),
                *(quotes[0].text if quotes else None for quotes in (each.complaints, each.praise)),
            ]
            for each in self.topics
        ]
        counts = ["documents", "complaint", "mixed", "praise"]
        return Table(
            ["topic", "name", *counts, "complaint_share", "praise_share", "complaint_quote", "praise_quote"], rows
        )

    def summary(self) -> dict[str, Any]:
        return {"tone": rows_as_dicts(self.table()), "method": self.method, "notes": [*self.checks, *self.notes]}


def usual_tone(results: Results) -> Tone:
    if (source := tone_source(results)) is None:
        if rating := rating_column(results):
            raise InputError(_unknown_direction(rating))
        raise InputError(
            "No column looks like a rating. Name one with: tuitopic tone RUN --rating COLUMN. Or let a sentiment "
            "model read the texts on this machine, with --sentiment (a 270 MB download)."
        )
    return find_tone(results, source)


def find_tone(results: Results, source: Question | Sentiment) -> Tone:
    return tone_from_rating(results, source) if isinstance(source, Question) else tone_from_sentiment(results, source)


def _unknown_direction(rating: Column) -> str:
    return (
        f'Nothing shows which end of "{rating.name}" is the good one, so no tone is told from it. In the project '
        f'file, set best = "high" or "low" for it under [columns], or list its answers from worst to best with --order.'
    )


def tone_from_rating(results: Results, question: Question) -> Tone:
    """By the question's outcome. The worst third or so of its scale is complaint, and the best praise."""
    columns = results.columns
    question = checked(columns, question, outcome_flag="--rating")
    name = question.outcome
    rating = (columns.asked_as(name, question.order) if question.order else columns.as_rating(name)).checked()
    require_rating(rating)
    design, asked = columns.design(question.weight), results.is_scored & columns.meeting(question.where)
    is_rated = asked & rating.has_value & (design.weights > 0)
    if len(np.unique(rating.values[is_rated])) < 2:
        raise InputError(f'"{name}" needs at least two different ratings. Choose another column.')
    if rating.keys.best == "unknown" and not _runs_from_less_to_more(rating):
        raise InputError(_unknown_direction(rating))
    places, sides = _places_and_sides(rating, rating.values)
    tones, topics = MentionTones.going_with(results, np.flatnonzero(is_rated), places[is_rated]), []
    leaves = {node.topic.id: [leaf.id for leaf in node.leaves] for node in topic_tree(results.topic_set)}
    for topic in results.topics_and_headings:
        rows = _rows_of(results, topic)
        rows = rows[is_rated[rows]]
        own = sides[rows] if tones is None else _mention_sides(tones, leaves[topic.id], rows, sides)
        topics.append(_divided(results, topic, rows, own, np.abs(places[rows] - 0.5), design, tones))
    complaint, praise = (_stretch(rating, side) for side in (Side.COMPLAINT, Side.PRAISE))
    unrated = int(np.sum(asked & ~is_rated))
    method = [
        f"A text counts as a complaint where {rating.title} is {complaint}, and as praise where it is {praise}.",
        "In a text of several passages, a topic takes the tone of its own words, and the rating counts where those "
        "are unclear."
        if tones
        else "",
        f"This is only where {conditions_text(question.where)}." if question.where else "",
        f"The shares are weighted by {design.weight}." if design.weight else "",
    ]
    notes = [
        *rating.notes,
        f"{counted(unrated, 'text')} had no rating{' or no weight' if design.weight else ''}." if unrated else "",
        "A high answer is taken to be the good one. If it is the bad one, list the answers from worst to best with "
        '--order, or set best = "low" under [columns].'
        if rating.keys.best == "unknown"
        else "",
        "A rating applies to the whole text, so it counts equally for each of that text's topics."
        if results.topic_set.further_codes and not tones
        else "",
    ]
    return replace(_ranked(topics, " ".join(filter(None, method)), list(filter(None, notes))), checks=rating.checks)


def _mention_sides(tones: MentionTones, topics: list[int], rows: Array, sides: Array) -> Array:
    """The middle one of three verdicts: of the words, of the words for this topic, and of the rating."""
    verdicts = [sides[rows]]
    for own in (tones.plain, tones.relative):
        # The best rating makes praise of words with no tone, and leaves a clear complaint a complaint.
        leaning = tones.by_row(own + CLEAR * tones.leanings, topics)[rows]
        by_words = np.select([leaning <= -CLEAR, leaning >= CLEAR], [Side.COMPLAINT, Side.PRAISE], Side.MIXED)
        verdicts.append(np.where(tones.has_several[rows] & ~np.isnan(leaning), by_words, sides[rows]))
    return np.asarray(np.sort(verdicts, axis=0)[1])


def _runs_from_less_to_more(rating: Column) -> bool:
    """Bare numbers and words that we know do. Any other labels are only in the order of their codes."""
    if rating.is_yes_no or known_scale(rating.groups):
        return True
    return not (rating.keys.order or rating.has_unknown_labels)


def _places_and_sides(rating: Column, values: Array) -> tuple[Array, Array]:
    """A place runs from 0 for the worst to 1 for the best on the whole scale, which may go beyond anybody's answer."""
    lowest, highest = _ends(rating)
    places = (highest - values if rating.keys.best == "low" else values - lowest) / (highest - lowest)
    low, high = _OUTER_SHARE, 1 - _OUTER_SHARE
    if (lowest, highest) == (0, 10) and names.is_named(names.NET_PROMOTER, rating.name, rating.keys.wording):
        low, high = 0.6, 0.9
    return places, np.select([places <= low, places >= high], [Side.COMPLAINT, Side.PRAISE], Side.MIXED)


def _ends(rating: Column) -> tuple[float, float]:
    return rating.ends if rating.ends and rating.numbers is not None else (0, 1)


def _stretch(rating: Column, side: Side) -> str:
    """The answers on one side, as "1 to 2"."""
    lowest, highest = _ends(rating)
    possible = np.linspace(lowest, highest, int(min(highest - lowest, _MOST_NAMED_STEPS)) + 1)
    if rating.numbers is not None:
        possible = np.union1d(possible, rating.numbers[rating.has_value])
    own = possible[_places_and_sides(rating, possible)[1] == side]
    if rating.numbers is None:
        return f"“{rating.groups[int(own[0])]}”"
    return " to ".join(dict.fromkeys(map(rating.name_of, (own.min(), own.max()))))


def _rows_of(results: Results, topic: Topic) -> Array:
    return np.sort(results.membership[:, [topic.id]].indices)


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
    own = results.row_scores.mention_of(row, topic)
    return (row, own.start, own.stop) if len(results.row_scores.mentions_of(row)) > 1 else (row, 0, 0)


def passages_to_score(results: Results) -> list[Passage]:
    sampled = _sampled_rows(results)
    return sorted({_passage(results, row, topic.id) for topic, rows in sampled for row in rows.tolist()})


def passage_text(results: Results, passage: Passage) -> str:
    row, start, stop = passage
    return read_document(results, row).cleaned[start : stop or None]


def sentiment_sides(chances: Array) -> Array:
    return np.select([chances <= 1 - _SURE, chances >= _SURE], [Side.COMPLAINT, Side.PRAISE], Side.MIXED)


def tone_from_sentiment(results: Results, sentiment: Sentiment) -> Tone:
    scores, design, topics = sentiment.by_passage, results.columns.design(), []
    chances: dict[int, dict[int, float]] = {}
    for topic, rows in _sampled_rows(results):
        passages = [_passage(results, row, topic.id) for row in rows[design.weights[rows] > 0].tolist()]
        if not all(passage in scores for passage in passages):
            raise InputError("The topics were edited after their tone was scored. Run: tuitopic tone RUN --sentiment")
        chances[topic.id] = {passage[0]: scores[passage] for passage in passages}
    weights = design.weights.copy()
    for node in topic_tree(results.topic_set):
        # Under a heading, a text has the mean of its mentions, and stands for as many as its topic's sample makes it.
        mentions = defaultdict(list)
        for leaf in node.leaves:
            for row, chance in chances[leaf.id].items():
                mentions[row].append(chance)
                weights[row] = design.weights[row] * leaf.size / len(chances[leaf.id])
        rows, own = np.array(list(mentions), np.int64), np.array([np.mean(each) for each in mentions.values()])
        strengths, topic = np.abs(own - 0.5).round(2), results.topic(node.topic.id)
        topics.append(_divided(results, topic, rows, sentiment_sides(own), strengths, replace(design, weights=weights)))
    method = (
        f"Tone was scored by the model {sentiment.model}, and counts as mixed where it was less than {_SURE:.0%} sure."
    )
    notes = ["A sentiment model often takes a neutral text for praise or complaint. Read the quotes."]
    notes += [f"The shares are weighted by {design.weight}."] if design.weight else []
    if (counted_texts := sum(map(len, chances.values()))) < sum(topic.size for topic in results.topics):
        notes.append(f"The shares are from a random sample of each topic's texts, {counted_texts:,} in all.")
    return _ranked(topics, method, notes)


def _ranked(topics: list[TopicTone], method: str, notes: list[str]) -> Tone:
    return Tone(sorted(topics, key=lambda each: each.shares[Side.PRAISE] - each.shares[Side.COMPLAINT]), method, notes)


def _divided(
    results: Results,
    topic: Topic,
    rows: Array,
    sides: Array,
    strengths: Array,
    design: Design,
    tones: MentionTones | None = None,
) -> TopicTone:
    record = results.topic_set.topics[topic.id]
    counts = np.bincount(sides.astype(np.int64), minlength=len(Side)).tolist()
    if not len(rows):
        return TopicTone(topic, counts, [0.0] * len(Side), [], [])
    shares = estimate_shares(membership(sides, len(Side)).T, design.only(rows)).share[0].tolist()
    if record.is_heading:  # its topics have the quotes
        return TopicTone(topic, counts, shares, [], [])
    terms, dropped = TermWeights(results, record), Dropped(results)

    def quotes(side: Side) -> list[Quote]:
        own = rows[sides == side]
        if tones:
            passages = _clearest_passages(results, tones, topic.id, own, side)
        else:
            best = _clearest(results.theta[own, topic.id], strengths[sides == side])
            passages = [_passage(results, row, topic.id) for row in own[best].tolist()]
        found = (
            quote_of(results, row, QuoteKind.TYPICAL, terms, (start, stop), alone=True)
            for row, start, stop in passages
            if not dropped.bars(row)
        )
        distinct = {quote.text: quote for quote in found}.values()
        return sorted(distinct, key=lambda each: (word_count(each.text) < _ENOUGH_WORDS, not terms.mass(each.text)))[
            :_QUOTES
        ]

    return TopicTone(topic, counts, shares, quotes(Side.COMPLAINT), quotes(Side.PRAISE))


def _clearest(typicality: Array, strengths: Array) -> Array:
    """The places of the clearest in tone, among those that are typical of the topic."""
    typical = np.argsort(-typicality, kind="stable")[: max(_READ_FOR_QUOTES, len(typicality) // 2)]
    return typical[np.argsort(-strengths[typical], kind="stable")][:_READ_FOR_QUOTES]


def _clearest_passages(results: Results, tones: MentionTones, topic: int, rows: Array, side: Side) -> list[Passage]:
    """Only those whose own words have the tone that they are shown for. Against their rating, they must be clearer."""
    assert results.passages is not None
    sign = 1 if side is Side.PRAISE else -1
    strengths = sign * (tones.sure + CLEAR * tones.leanings)
    own = np.flatnonzero((tones.topics == topic) & (strengths >= _QUOTABLE) & np.isin(tones.rows, rows))
    best = own[np.argsort(-strengths[own], kind="stable")[:_CLEAREST_FOR_QUOTES]]
    return list(results.passages[["row", "start", "stop"]][best].tolist())
