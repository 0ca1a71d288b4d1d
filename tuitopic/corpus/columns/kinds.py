"""Tells which kind of column some cells are, where neither the user nor the file has said."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice

from tuitopic.core.cells import folded
from tuitopic.corpus import column_names as names
from tuitopic.corpus.columns.cells import Cells
from tuitopic.corpus.columns.choices import find_separator, is_tick_box
from tuitopic.corpus.columns.numbers import Numbers, missing_codes, read_numbers, without_strays
from tuitopic.corpus.columns.scales import NO_OPINION, are_degrees, known_scale
from tuitopic.corpus.roles import holds_dates
from tuitopic.settings.columns import ColumnKeys, Kind

_MOSTLY = 0.9  # of a column's rows
_EXAMINED_ANSWERS = 5000
_FEWEST_IDS = 20
_MOST_STEPS = 101
_LISTED_CODES = re.compile(r"\d(,\d)|\d\d?(,\d\d?){2,}")
_FEWEST_PAIRS = 5


def kind_of(cells: Cells, keys: ColumnKeys, rows_per_answer: int = 1) -> Kind:
    """`rows_per_answer` is above 1 where stacking has repeated each cell."""
    if keys.separator or keys.columns:
        return "choices"
    if keys.bands or keys.range or keys.best:
        return "scale" if keys.best else "number"
    counts = dict(islice(opinions(cells.counts).items(), _EXAMINED_ANSWERS))
    if keys.order:
        steps = list(map(str, keys.order))
        return "scale" if known_scale(steps) or are_degrees(steps) else "groups"
    if not cells.answers:
        return "ignore"
    is_year_of_birth = names.is_named(names.BIRTH, cells.name) and all(map(str.isdigit, counts))
    if holds_dates(cells.name, list(counts)) and not is_year_of_birth:
        return "date"
    if is_tick_box(cells):
        return "choices"
    is_distinct = len(cells.answers) > max(_FEWEST_IDS, sum(cells.counts.values()) / rows_per_answer / 2)
    if numbers := _as_numbers(counts, keys):
        return _kind_of_numbers(cells, keys, numbers, is_distinct)
    if known_scale(list(counts)):
        return "scale"
    if find_separator(counts):
        return "choices"
    return "ignore" if is_distinct else "groups"


def opinions(counts: Mapping[str, int]) -> dict[str, int]:
    """The answers from the commonest, without "Don't know" and the like."""
    answers = sorted(counts, key=lambda answer: -counts[answer])
    return {each: counts[each] for each in answers if each[0].isdigit() or not NO_OPINION.fullmatch(folded(each))}


def _as_numbers(counts: Mapping[str, int], keys: ColumnKeys) -> Numbers | None:
    numbers = read_numbers(counts, keys.decimal)
    is_mostly = sum(counts[answer] for answer in numbers.by_answer) >= _MOSTLY * sum(counts.values()) > 0
    # "3 days" and "2 weeks" are groups, as are "1A" and "1B", and the financial year 2022/23.
    are_groups = len(numbers.units) > 1 or any(numbers.by_answer.get(a, 0) > top for top, a in numbers.tops.items())
    return numbers if is_mostly and not (are_groups or _are_ticked_codes(counts)) else None


def _are_ticked_codes(answers: Iterable[str]) -> bool:
    """As "1,3,4". Pairs alone, such as "1,3", are no decimals if many occur and each is in rising order."""
    lists = [list(map(int, answer.split(","))) for answer in answers if _LISTED_CODES.fullmatch(answer)]
    are_rising = all(0 < codes[0] < codes[1] for codes in lists) and len({codes[1] for codes in lists}) > 2
    return any(len(codes) > 2 for codes in lists) or (are_rising and len(lists) >= _FEWEST_PAIRS)


def _kind_of_numbers(cells: Cells, keys: ColumnKeys, numbers: Numbers, is_distinct: bool) -> Kind:
    values = set(numbers.by_answer.values())
    values -= missing_codes(values)
    are_whole = all(value.is_integer() for value in values)
    is_row_number = len(values) == min(sum(cells.counts.values()), _EXAMINED_ANSWERS)
    is_row_number = is_row_number and max(values) - min(values) < 2 * len(values)
    has_leading_zero = any(re.fullmatch(r"0\d\d+", answer) for answer in numbers.by_answer)
    is_code = any(names.is_named(pattern, cells.name) for pattern in (names.ID, names.CODE)) or has_leading_zero
    if are_whole and (is_code or names.is_source_id(cells.name) or (is_distinct and is_row_number)):
        return "ignore" if is_distinct else "groups"
    if len(numbers.labels) > 1:
        labels = [numbers.labels[value] for value in sorted(numbers.labels) if value in values]
        if len(labels) < len(values) or known_scale(labels) or are_degrees(labels):
            return "scale"
        return "groups"
    steps = without_strays(numbers.by_answer, cells.counts) & values or values
    is_stars = names.is_named(names.STARS, cells.name) and len(values) > 1 and max(steps) <= 10
    if numbers.tops or "star" in numbers.units or is_stars:
        return "scale"
    is_rating = names.is_named(names.RATING, cells.name, keys.wording)
    if is_rating and 2 < len(values) <= _MOST_STEPS and min(steps) >= -5 and max(steps) <= (100 if are_whole else 10):
        return "scale"
    return "number" if len(values) > 2 else "groups"
