"""The questions that a corpus's columns suggest, for when the user has asked none."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice

from tuitopic.analysis.trends import trend_columns
from tuitopic.api import InputError
from tuitopic.core.cells import cell_text, folded
from tuitopic.core.records import Question, Sentiment
from tuitopic.corpus.text.scales import read_scale
from tuitopic.topics.results import Results

_RATING_NAME = re.compile(r"rating|stars?\b|score|satisf|nps\b|recommend|bewertung|sterne|[ée]toiles", re.IGNORECASE)
_SAMPLED_ROWS = 1000
_MOST_GROUPS, _MOST_GROUP_COLUMNS, _MOST_ON_A_SCALE = 12, 3, 101


def _sampled_answers(results: Results) -> dict[str, Counter[str]]:
    """From rows all over the file, which is often sorted."""
    rows, names = results.fitted.rows, trend_columns(results)
    sampled = [rows[row] for row in range(0, len(rows), 1 + len(rows) // _SAMPLED_ROWS)] if names else []
    return {name: Counter(filter(None, (cell_text(row.get(name)) for row in sampled))) for name in names}


def _is_rating(name: str, answers: Mapping[str, int]) -> bool:
    with suppress(InputError):
        if 2 < len(answers) <= _MOST_ON_A_SCALE and (scale := read_scale(name, answers)):
            return bool(_RATING_NAME.search(name) or scale.unit == "star" or (scale.top and not scale.steps))
    return False


def _rating_column(sampled: Mapping[str, Mapping[str, int]]) -> str:
    """The first whose name or answers show that it is a rating. Empty if none does."""
    return next((name for name, answers in sampled.items() if _is_rating(name, answers)), "")


def tone_source(results: Results) -> Question | Sentiment | None:
    """What the user last chose, or else a column that is plainly a rating."""
    asked = results.notes.asked
    if chosen := asked.rating or asked.sentiment:
        return chosen
    rating = _rating_column(_sampled_answers(results))
    same = (question for question in asked.questions if question.outcome == rating)
    return next(same, Question(outcome=rating)) if rating else None


def usual_questions(results: Results) -> list[Question]:
    """What goes with the rating, what is rising, and whether the label or a few columns of groups matter."""
    sampled, roles = _sampled_answers(results), results.record.corpus.roles
    rating = _rating_column(sampled)
    named = [roles[role] for role in ("date", "label") if role in roles and roles[role] != rating]
    coding = results.record.settings.coding
    taken = set(map(folded, [rating, *roles.values(), (coding and coding.known) or ""]))
    groups = (
        name
        for name, answers in sampled.items()
        if folded(name) not in taken and 1 < len(set(map(folded, answers))) <= _MOST_GROUPS
    )
    by = [Question(by=name) for name in (*named, *islice(groups, _MOST_GROUP_COLUMNS))]
    return [Question(outcome=rating), *by] if rating else by
