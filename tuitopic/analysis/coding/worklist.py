"""The next texts to put before a coder, ready to show: random ones measure, and doubtful ones teach."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum

import numpy as np

from tuitopic.analysis.coding.review import review_order, row_confidences
from tuitopic.analysis.coding.team import disagreements, verdicts
from tuitopic.analysis.documents import read_document
from tuitopic.analysis.estimates.quality import CodeQuality, code_qualities, margin_texts
from tuitopic.analysis.estimates.sampling import blind_sample
from tuitopic.analysis.passages import Passage, written_passages
from tuitopic.coding.vectors import Vectors
from tuitopic.core.records import USER
from tuitopic.topics.results import Mention, Results

_EACH, _ROWS_TO_CALIBRATE = 40, 50
_CODED_TWICE = 5  # one in so many of a coder's random rows is one that a colleague has coded


class Kind(Enum):
    RANDOM = "drawn at random, so the model's codes are hidden"
    DOUBTFUL = "the model is in doubt"
    DISPUTED = "coders differ"


@dataclass(frozen=True)
class Item:
    """A random one has nothing of the model's, and nothing of another coder's."""

    row: int
    kind: Kind
    text: str
    cleaned: str
    """What the mentions' places refer to."""
    mentions: list[Mention] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    chances: dict[int, float] = field(default_factory=dict)
    verdicts: dict[str, list[int]] = field(default_factory=dict)


@dataclass(frozen=True)
class Worklist:
    items: dict[Kind, list[Item]]
    names: dict[int, str]
    definitions: dict[int, str]
    sizes: dict[int, int]
    qualities: list[CodeQuality]
    margins: list[str]
    sampled: int
    disputed: int
    allows_several: bool
    is_calibrated: bool
    """Whether enough rows are coded for the chances to be probabilities."""


def worklist(results: Results, texts: Vectors, coder: str, passed_over: Sequence[int]) -> Worklist:
    skipped, topics, disputed = set(passed_over), results.topics, disagreements(results)
    # Not in the order of a sheet, which someone else may be coding just now.
    random = blind_sample(results, _EACH + len(skipped), [results.record.settings.seed, 1])
    every = verdicts(results)
    # One who had no name may be this very coder.
    others = [
        row for row in results.outline.sampled if len(every[row]) == 1 and every[row].keys().isdisjoint([coder, USER])
    ]
    done = sum(coder in codes for codes in every.values())
    for place, row in zip(range(-done % _CODED_TWICE, _EACH, _CODED_TWICE), others, strict=False):
        random.insert(place, row)
    rows = {
        Kind.RANDOM: random,
        Kind.DOUBTFUL: review_order(results, _EACH, texts, [*passed_over, *random]),
        Kind.DISPUTED: list(disputed),
    }
    qualities = code_qualities(results)
    return Worklist(
        {
            kind: [
                _item(results, row, kind, disputed.get(row, {})) for row in [r for r in own if r not in skipped][:_EACH]
            ]
            for kind, own in rows.items()
        },
        {topic.id: topic.name for topic in topics},
        {topic.id: results.definition(topic.id) or ", ".join(topic.terms) for topic in topics},
        {topic.id: topic.size for topic in topics},
        qualities,
        margin_texts(results, qualities),
        len(results.outline.sampled),
        len(disputed),
        results.record.settings.allows_several_topics,
        int(results.edited.placement.is_judged.sum()) >= _ROWS_TO_CALIBRATE,
    )


def _item(results: Results, row: int, kind: Kind, by_coder: dict[str, list[int]]) -> Item:
    document, shown = read_document(results, row), results.outline.shown
    if kind is not Kind.DOUBTFUL:
        return Item(row, kind, document.text, document.cleaned, verdicts=by_coder if kind is Kind.DISPUTED else {})
    mentions = [mention for mention in results.row_scores.mentions_of(row) if mention.topic in shown]
    scores = row_confidences(results, np.array([row]))[0]
    chances = {topic: float(scores[topic]) for topic in shown}
    chances |= {mention.topic: max(mention.score, chances[mention.topic]) for mention in mentions}
    return Item(
        row, kind, document.text, document.cleaned, mentions, list(written_passages(results, document)), chances
    )
