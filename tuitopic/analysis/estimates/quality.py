"""How well the model codes, as measured on the rows that were drawn at random, and how many more are needed."""

from dataclasses import dataclass

import numpy as np

from tuitopic.analysis.estimates.sampling import FEWEST_SAMPLED, Strata, shortfalls_of
from tuitopic.api import Table
from tuitopic.common.wording import counted
from tuitopic.topics.results import Results, distinct_names
from tuitopic.topics.teaching import sample_of

_Z = 1.96
_MARGINS = (3, 2, 1, 5)  # in percentage points
_FEWEST_FOUND, _FAIR_F1 = 5, 0.6


@dataclass(frozen=True)
class CodeQuality:
    topic: int
    name: str
    sampled: int
    """The random rows whose coders could have given it."""
    by_people: int
    by_model: int
    by_both: int
    error: float
    """The mean square of the model's probability less the people's code."""

    @property
    def precision(self) -> float | None:
        return self.by_both / self.by_model if self.by_model else None

    @property
    def recall(self) -> float | None:
        return self.by_both / self.by_people if self.by_people else None

    @property
    def is_judged(self) -> bool:
        return max(self.by_people, self.by_model) >= _FEWEST_FOUND

    @property
    def is_fair(self) -> bool:
        """Whether the texts that the model gives this code can stand for those that people would."""
        return self.is_judged and 2 * self.by_both >= _FAIR_F1 * (self.by_people + self.by_model)


def code_qualities(results: Results) -> list[CodeQuality]:
    """The model's code for a row is what it would give without that row's own judgement. Empty with no random row."""
    if not results.outline.sampled:
        return []
    sample, model = sample_of(results), results.by_model
    rows, people, was_asked = sample.rows, sample.has_code, sample.was_asked
    given = model.coding[rows].toarray() > 0
    errors = (np.nan_to_num(model.theta[rows]).clip(0, 1) if model.has_learned else given * 1.0) - people
    qualities = []
    for topic, name in distinct_names(results.topics).items():
        own, theirs, asked = given[:, topic], people[:, topic], was_asked[:, topic]
        counts = (int(np.sum(asked & each)) for each in (asked, theirs, own, own & theirs))
        error = float(np.sum(errors[asked, topic] ** 2) / max(asked.sum(), 1))
        qualities.append(CodeQuality(topic, name, *counts, error))  # type: ignore[call-arg]
    return qualities


def overall_f1(qualities: list[CodeQuality]) -> float:
    return 2 * sum(each.by_both for each in qualities) / max(sum(q.by_people + q.by_model for q in qualities), 1)


def rows_needed(qualities: list[CodeQuality], texts: int, margin: float) -> int | None:
    """How many more random rows would bring every share's interval within this margin.

    None if the corpus itself is too small a sample for that. It takes the model to stay as it is, and no weights.
    """
    needed = 0.0
    for each in qualities:
        share = each.by_people / max(each.sampled, 1)
        if (room := (margin / _Z) ** 2 - share * (1 - share) / texts) <= 0:
            return None
        error = each.error + 0.5 / each.sampled if each.sampled >= FEWEST_SAMPLED else 0
        needed = max(needed, max(FEWEST_SAMPLED, error / (room + error / texts)) - each.sampled)
    return int(np.ceil(needed))


def margin_texts(results: Results, qualities: list[CodeQuality]) -> list[str]:
    """What it would take to know every share to within each of some margins, the usual one first."""
    if results.topic_set.by_words:
        return ["Shares of the words cannot be corrected. To count documents instead, set coding.multiple = true."]
    if short := int(shortfalls_of(results, Strata.of(results)).sum()):
        return [f"The shares are a draft until you have coded {counted(short, 'more random row')}."]
    texts, sentences = results.topic_set.documents, []
    for points in _MARGINS:
        within, needed = f"every share within {counted(points, 'point')}", rows_needed(qualities, texts, points / 100)
        if needed is None:
            sentences.append(f"{counted(texts, 'text')} are too few to have {within}, even if all were coded.")
        elif needed:
            sentences.append(f"About {counted(needed, 'more random row')} would bring {within}.")
        else:
            sentences.append(f"The sample is large enough to have {within}.")
    return sentences


def quality_table(results: Results) -> Table:
    rows = [
        [each.topic, each.name, each.sampled, each.by_people, each.by_model, each.precision, each.recall]
        for each in code_qualities(results)
    ]
    return Table(["topic", "name", "sampled", "by_people", "by_model", "precision", "recall"], rows)
