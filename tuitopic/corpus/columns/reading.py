"""Reads a column's cells as its kind, and fills in the keys that the user and the file have left open."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from tuitopic.api import Array, InputError
from tuitopic.common.wording import counted, listed
from tuitopic.core.cells import NA, folded, spelling_groups
from tuitopic.corpus import column_names as names
from tuitopic.corpus.columns import choices
from tuitopic.corpus.columns.cells import Cells, commonest, same_answer
from tuitopic.corpus.columns.column import Column
from tuitopic.corpus.columns.kinds import kind_of, opinions
from tuitopic.corpus.columns.look_alikes import look_alikes
from tuitopic.corpus.columns.numbers import (
    USUAL_TOPS,
    Numbers,
    banded,
    even_cuts,
    far_out,
    missing_codes,
    number_name,
    plain,
    read_numbers,
    without_strays,
)
from tuitopic.corpus.columns.scales import NO_OPINION, known_scale, yes_and_no
from tuitopic.corpus.text.dates import AmbiguousDates, read_dates
from tuitopic.settings.columns import ColumnKeys
from tuitopic.settings.options import as_toml

_REGIONS = {"emea", "apac", "latam", "europe", "asia"}
_POSSIBLE_AGES = [0, 120]
_MOST_SPELLINGS = 30
_MOST_SKEW = 2  # that of an exponential distribution
_SKEWED_BANDS = 4


def read_column(cells: Cells, keys: ColumnKeys, rows_per_answer: int = 1) -> Column:
    """With the keys that it comes to, the same cells give the same column again."""
    is_na_missing = (
        NA in cells.answers and "na" not in map(folded, keys.recode or ()) and not _is_na_a_group(cells.answers)
    )
    if keys.recode and not keys.kind and (separator := choices.find_separator(cells.counts)):
        keys = keys.but(separator=keys.separator or separator)
    unmatched: tuple[str, ...] = ()
    if not keys.separator:  # choices are recoded one by one, once they are split
        if strangers := [f'"{old}"' for old in keys.recode or () if not cells.matching([old])]:
            unmatched = (f"Its recode has {listed(strangers)}, but no row does.",)
        cells = cells.recoded(keys.recode)
    cells = cells.renamed({NA: ""} if is_na_missing else {})
    missing = {answer: cells.counts[answer] for answer in cells.matching(keys.missing or ())}
    present = cells.renamed(dict.fromkeys(missing, ""))
    keys = keys.but(kind=keys.kind or kind_of(present, keys, rows_per_answer))
    column = _READERS[str(keys.kind)](present, keys)
    column = column.missing_in((present.places < 0) & (cells.places >= 0))
    return replace(column, left_out={**missing, **column.left_out}, doubts=column.doubts + unmatched)


def _is_na_a_group(answers: Sequence[str]) -> bool:
    """R writes NA for a missing value. Among EMEA and APAC, or US and UK, it is a place."""
    others = [answer for answer in answers if answer != NA]
    are_codes = all(re.fullmatch(r"[A-Z]{2,5}", answer) for answer in others) and not yes_and_no(others)
    return are_codes or any(folded(answer) in _REGIONS for answer in others)


def _groups(cells: Cells, keys: ColumnKeys) -> Column:
    """Answers that differ only in letter case or spacing are one group."""
    cells = cells.renamed({each: same_answer(each) for each in cells.answers if each[-1] == "0" and each[0].isdigit()})
    answers, left_out = list(opinions(cells.counts)) if len(cells.answers) <= _MOST_SPELLINGS else [], dict[str, int]()
    if keys.order is None and len(answers) > 1 and (both := yes_and_no(answers)):
        if keys.missing is None:
            left_out = {answer: count for answer, count in cells.counts.items() if answer not in answers}
        cells = cells.renamed(both.other_wordings | dict.fromkeys(left_out, ""))
        recode = {**(keys.recode or {}), **both.other_wordings} or keys.recode
        keys = keys.but(order=both.steps, recode=recode, missing=list(left_out) or keys.missing)
    groups = spelling_groups(cells.counts)
    numbers = [re.search(r"-?\d+(\.\d+)?", spellings[0]) for spellings in groups]
    if keys.order:
        places = {same_answer(answer): place for place, answer in enumerate(keys.order)}
        groups.sort(key=lambda spellings: places.get(same_answer(spellings[0]), len(places)))
    elif all(numbers):
        # "Under 18" comes before "18 to 24".
        firsts = [(float(found[0]), found.start() == 0) for found in numbers if found]
        groups = [spellings for _, spellings in sorted(zip(firsts, groups, strict=True))]
        if len(groups) == 2 and all(found and found[0] == found.string for found in numbers):
            keys = keys.but(order=[plain(float(spellings[0])) for spellings in groups])
    place_of = {answer: place for place, spellings in enumerate(groups) for answer in spellings}
    in_group = cells.spread(map(place_of.get, cells.answers), -1)
    column = Column(cells.name, keys, [spellings[0] for spellings in groups], in_group, left_out=left_out)
    if keys.kind == "groups" and keys.recode is None and (alike := look_alikes(column.counts)):
        doubt = f"Some groups look alike. To join them: recode = {as_toml(alike)}. To keep them apart: recode = {{}}."
        return replace(column, doubts=(doubt,))
    return column


def _choices(cells: Cells, keys: ColumnKeys) -> Column:
    if not keys.separator and choices.is_option(cells):
        return choices.tick_box(cells, keys)
    return choices.choices_in_cells(cells, keys, keys.separator or choices.find_separator(cells.counts) or ";")


def _dates(cells: Cells, keys: ColumnKeys) -> Column:
    try:
        days = read_dates(cells.answers, keys.day_first)
    except AmbiguousDates as error:
        return _unusable(cells, keys, str(error).replace("corpus.day_first", "day_first"))
    unread = {answer: cells.counts[answer] for answer, day in zip(cells.answers, days, strict=True) if np.isnat(day)}
    return replace(dated(cells.name, keys, cells.spread(days, np.datetime64("NaT"))), left_out=unread)


def dated(name: str, keys: ColumnKeys, days: Array) -> Column:
    is_missing = np.isnat(days)
    return Column(
        name, keys, ["dated"], -is_missing.astype(np.int64), np.where(is_missing, np.nan, days.astype(np.int64))
    )


def _unusable(cells: Cells, keys: ColumnKeys, problem: str) -> Column:
    nothing = np.full(len(cells.places), np.nan)
    return Column(cells.name, keys, [], np.full(len(nothing), -1), nothing, doubts=(problem,), problem=problem)


def _numbers_of(cells: Cells, keys: ColumnKeys) -> tuple[Numbers, ColumnKeys, list[str]]:
    """Without any codes for a missing value. With the keys that they come to, and what is in doubt."""
    numbers, doubts = read_numbers(cells.answers, keys.decimal), list[str]()
    if keys.missing is None:
        codes = missing_codes(set(numbers.by_answer.values()))
        codes -= {code for code in codes if keys.range and keys.range[0] <= code <= keys.range[1]}
        if codes:
            are = "is taken as a code" if len(codes) == 1 else "are taken as codes"
            doubts.append(f"{listed(list(map(number_name, sorted(codes))))} {are} for no answer. If not: missing = [].")
        codes |= {number for number, label in numbers.labels.items() if NO_OPINION.fullmatch(label)}
        missing = [answer for answer, number in numbers.by_answer.items() if number in codes]
        numbers.by_answer = {answer: number for answer, number in numbers.by_answer.items() if number not in codes}
        numbers.labels = {number: label for number, label in numbers.labels.items() if number not in codes}
        keys = keys.but(missing=missing or None)
    if numbers.doubtful:
        value, other = number_name(numbers.by_answer.get(numbers.doubtful, 0)), "," if numbers.decimal == "." else "."
        doubts.append(f'"{numbers.doubtful}" is read as {value}. If that is wrong: decimal = "{other}".')
    return numbers, keys.but(decimal=numbers.decimal), doubts


def _numbered(cells: Cells, keys: ColumnKeys, by_answer: Mapping[str, float], doubts: list[str], unit: str) -> Column:
    if keys.range:
        low, high = keys.range
        if outside := {answer: cells.counts[answer] for answer, n in by_answer.items() if not low <= n <= high}:
            rows, by_answer = sum(outside.values()), {a: n for a, n in by_answer.items() if a not in outside}
            doubts.append(
                f"{commonest(outside, 3)} cannot be right, being outside range = {as_toml(keys.range)}, and "
                f"{'counts' if len(outside) == 1 else 'count'} as missing ({counted(rows, 'row')})."
            )
    if not by_answer and cells.answers:
        return _unusable(cells, keys, f"It has no number, but {commonest(cells.counts, 3)}. Set its kind or its order.")
    left_out = {answer: count for answer, count in cells.counts.items() if answer not in by_answer}
    numbers = cells.spread(by_answer.get(answer, np.nan) for answer in cells.answers)
    groups, places = banded(numbers, keys.bands)
    return Column(cells.name, keys, groups, places, numbers, unit=unit, left_out=left_out, doubts=tuple(doubts))


def _number(cells: Cells, keys: ColumnKeys) -> Column:
    numbers, keys, doubts = _numbers_of(cells, keys)
    if keys.range is None and names.is_named(names.AGE, cells.name, keys.wording):
        usual = np.median(list(numbers.by_answer.values()) or [0])  # it may be in months or days
        keys = keys.but(range=_POSSIBLE_AGES if usual < _POSSIBLE_AGES[1] else None)
    column = _numbered(cells, keys, numbers.by_answer, doubts, "")
    values = column.values[column.has_value]
    if keys.range is None and (far := far_out(values)):
        shown = listed([number_name(number) for number in far[:3]])
        column = replace(
            column, doubts=(*column.doubts, f"Far from all other numbers: {shown}. To leave such out, set range.")
        )
    # A line through a number with a long tail rests on its few largest values.
    if keys.bands is None and len(column.groups) > 2 and abs(np.mean(_standardized(values) ** 3)) > _MOST_SKEW:
        cuts = even_cuts(values, _SKEWED_BANDS)
        groups, places = banded(np.where(column.has_value, column.values, np.nan), cuts)
        return replace(column, keys=keys.but(bands=cuts), groups=groups, places=places)
    return column


def _standardized(values: Array) -> Array:
    return np.asarray((values - values.mean()) / values.std())


def _scale(cells: Cells, keys: ColumnKeys) -> Column:
    answers = list(opinions(cells.counts))
    given = [str(step) for step in keys.order or ()]
    # A file gives the answers in the order of their codes, which is as often from the best as from the worst.
    if keys.best is None and (known := known_scale(given or answers)):
        if given:
            order = sorted((step for step in given if step not in known.others), key=known.place)
        else:
            order, cells = known.steps, cells.renamed(known.other_wordings)
            keys = keys.but(recode={**(keys.recode or {}), **known.other_wordings} or None)
        return _steps(cells, keys.but(order=order, best="high" if known.is_rating else None))
    if given:
        return _steps(cells, keys)
    if known := known_scale(answers):
        return _steps(cells.renamed(known.other_wordings), keys.but(order=known.steps))
    return _rating(cells, keys)


def _steps(cells: Cells, keys: ColumnKeys) -> Column:
    """Its answers count as equal steps from 1, or from the start of its range."""
    order = [str(step) for step in keys.order or ()]
    first = keys.range[0] if keys.range else 1
    step_of = {same_answer(step): first + place for place, step in enumerate(order)}
    if len(step_of) < len(order):
        raise InputError(f'The order of "{cells.name}" names an answer twice. List each once, from lowest to highest.')
    # "1 - Very poor" may be listed as 1, or be typed as 1 in some rows.
    numbers = read_numbers([*order, *cells.answers], keys.decimal).by_answer
    by_number = {numbers[step]: step_of[same_answer(step)] for step in order if step in numbers}
    steps = {a: step_of.get(same_answer(a), by_number.get(numbers.get(a, np.nan))) for a in cells.answers}
    by_answer = {answer: float(step) for answer, step in steps.items() if step is not None}
    if len(order) < 2 or (len(cells.answers) > 1 and len(set(by_answer.values())) < 2):
        problem = (
            "Its order must list at least two of its answers, from lowest to highest. "
            f"Its answers are {commonest(cells.counts)}."
        )
        return _unusable(cells, keys, problem)
    unlisted = opinions({answer: count for answer, count in cells.counts.items() if answer not in by_answer})
    doubts = [f"Its order lacks {commonest(unlisted, 3)}, which counts as missing."] if unlisted else []
    chosen = sorted(set(by_answer.values()))
    column = _numbered(cells, keys.but(bands=None), by_answer, doubts, "point")
    places = np.where(column.has_value, np.searchsorted(chosen, column.values), -1)
    return replace(column, groups=[order[round(step - first)] for step in chosen], places=places)


def _rating(cells: Cells, keys: ColumnKeys) -> Column:
    """A scale of numbers, perhaps with words beside them."""
    numbers, keys, doubts = _numbers_of(cells, keys)
    if len(numbers.tops) > 1:
        first, second, *_ = numbers.tops.values()
        problem = f'It has ratings on different scales, such as "{first}" and "{second}". Put them on one scale.'
        return _unusable(cells, keys, problem)
    is_stars = "star" in numbers.units or names.is_named(names.STARS, cells.name)
    is_net_promoter = names.is_named(names.NET_PROMOTER, cells.name, keys.wording)
    if keys.range is None:
        keys = keys.but(range=_full_range(cells, numbers, is_stars, is_net_promoter))
        if keys.range == [0, 5] and 0 not in numbers.labels:
            doubts.append("0 is taken as the lowest rating. If it means unrated, set range = [1, 5].")
    labels = [numbers.labels[number] for number in sorted(numbers.labels)]
    known = known_scale(labels)
    if keys.best is None and known and not known.others:
        keys = keys.but(best="high" if known.is_rating else None)
        if known.place(labels[0]) > known.place(labels[-1]) and keys.range:
            spelled = {number: answer for answer, number in numbers.by_answer.items() if not answer.isdigit()}
            low, high = map(int, keys.range)
            return _steps(cells, keys.but(order=[spelled.get(step, step) for step in range(high, low - 1, -1)]))
    elif keys.best is None and (is_stars or numbers.tops or (is_net_promoter and keys.range == [0, 10])):
        keys = keys.but(best="high")
    column = _numbered(cells, keys, numbers.by_answer, doubts, "star" if is_stars else "point")
    return replace(column, has_unknown_labels=len(labels) > 1 and not known)


def _full_range(cells: Cells, numbers: Numbers, is_stars: bool, is_net_promoter: bool) -> list[float] | None:
    """It may go further than anybody's answer."""
    values = without_strays(numbers.by_answer, cells.counts)
    if len(values) < 2:
        return None
    lowest, highest = min(values), max(values)
    if lowest < 0:
        return [plain(-max(highest, -lowest)), plain(max(highest, -lowest))]
    if values == set(range(10, 60, 10)):  # as some sites export their five stars
        return [10, 50]
    is_whole = values == set(range(int(lowest > 0), int(highest) + 1)) and not is_stars
    usual = next((top for top in USUAL_TOPS if highest <= top), highest)
    is_labelled = highest in numbers.labels and len(numbers.labels) < len(values)
    top = next(iter(numbers.tops), highest if is_whole or is_labelled or highest <= 1 else usual)
    return [0 if lowest < 1 or top == 100 or (top == 10 and is_net_promoter) else 1, plain(top)]


_READERS: dict[str, Callable[[Cells, ColumnKeys], Column]] = {
    "groups": _groups,
    "choices": _choices,
    "scale": _scale,
    "number": _number,
    "date": _dates,
    "ignore": _groups,
}
