"""Tick boxes: several options in one cell, or a column for each option."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from tuitopic.api import Array
from tuitopic.core.cells import folded, spelling_groups
from tuitopic.corpus.columns.cells import Cells, commonest, new_names_of, same_answer
from tuitopic.corpus.columns.column import Column
from tuitopic.settings.columns import ColumnKeys

_SEPARATORS = (";", "|", "\n", ",")
_MOST_OPTIONS, _RECURRING = 100, 0.8
_TICKED = {"checked", "selected", "ticked", "mentioned", "quoted", "x", "✓", "✔"}
_UNTICKED = {"unchecked", "not selected", "unselected", "unticked", "not mentioned", "not quoted"}
_YES, _NO = {"1", "yes", "y", "true", "ja", "oui"}, {"0", "no", "n", "false", "nein", "non"}
# As in "Uses - Bus", "travel___1", "Q5_1", "Travel [Bus]", "travel/bus" and "Travel (choice=Bus)".
_OPTION_COLUMN = re.compile(r"(.+?)(?: - |___| ?\[|/| \(choice=|_(?=\d+$))(.+?)[\])]?")


def split_choices(answer: str, separator: str) -> list[str]:
    """A table that Python saved may have them as "['Bus', 'Car']"."""
    around = " []'\"" if answer.startswith("[") else None
    return [part for part in (part.strip(around) for part in answer.split(separator)) if part]


def find_separator(counts: Mapping[str, int]) -> str | None:
    """Ticked options come in different numbers, and in many combinations. "Leeds, UK" and "Yes, always" do not."""
    for separator in (each for each in _SEPARATORS if any(each in answer for answer in counts)):
        parts = {answer: split_choices(folded(answer.replace(separator, "\0")), "\0") for answer in counts}
        combinations = Counter(part for own in parts.values() for part in set(own))
        recurring = {part for part, count in combinations.items() if count > 1}
        ticks = [(part in recurring, counts[answer]) for answer, own in parts.items() for part in own]
        is_mostly = sum(count for recurs, count in ticks if recurs) >= _RECURRING * sum(count for _, count in ticks)
        if is_mostly and len(recurring) <= _MOST_OPTIONS and len(set(map(len, parts.values()))) > 1:
            return separator
    return None


def is_tick_box(cells: Cells) -> bool:
    """One option's column: it says Checked, or it has one value and is otherwise blank."""
    answers = set(map(same_answer, cells.answers))
    return bool(answers) and (answers <= _TICKED | _UNTICKED or (len(answers) == 1 and -1 in cells.places))


def possible_questions(names: Sequence[str]) -> dict[str, list[str]]:
    """By what their names share, the columns that may be the options of one question."""
    options = defaultdict(list)
    for name in names:
        if (found := _OPTION_COLUMN.fullmatch(name)) and not name.endswith("_TEXT"):
            options[found[1].strip()].append(name)
    return {stem: own for stem, own in options.items() if len(own) > 1 and stem not in names}


def are_options(columns: Sequence[Cells]) -> bool:
    """All but one, which may have what people wrote under "Other"."""
    return sum(map(is_option, columns)) >= max(2, len(columns) - 1)


def is_option(cells: Cells) -> bool:
    return is_tick_box(cells) or set(map(same_answer, cells.answers)) <= _YES | _NO


def _is_ticked(cells: Cells) -> Array:
    return cells.spread((same_answer(answer) not in _UNTICKED | _NO for answer in cells.answers), False)


def tick_box(cells: Cells, keys: ColumnKeys) -> Column:
    """A blank is unticked, unless the column says "Unchecked" for that."""
    is_ticked = _is_ticked(cells)
    tick = cells.answers[cells.places[is_ticked.argmax()]] if is_ticked.any() else "ticked"
    has_unticked = (~is_ticked & (cells.places >= 0)).any()
    places = np.where(has_unticked & (cells.places < 0), -1, is_ticked)
    return Column(cells.name, keys, ["unticked", tick], places)


def choices_in_cells(cells: Cells, keys: ColumnKeys, separator: str) -> Column:
    """A blank cell is no answer."""
    new_names = new_names_of(keys.recode)
    missing = set(map(same_answer, keys.missing or ())) | {""}
    parts = [
        [new_names.get(same_answer(part), part) for part in split_choices(answer, separator)]
        for answer in cells.answers
    ]
    counts = Counter[str]()
    for own, count in zip(parts, cells.counts.values(), strict=True):
        counts.update({part: count for part in own if same_answer(part) not in missing})
    options = spelling_groups(counts)[:_MOST_OPTIONS]
    places = {spelling: place for place, spellings in enumerate(options) for spelling in spellings}
    ticks = np.zeros((len(parts), len(options)), bool)
    for answer, own in enumerate(parts):
        ticks[answer, [places[part] for part in own if part in places]] = True
    names = [spellings[0] for spellings in options]
    if separator == ",":
        names, ticks = _rejoined(names, ticks)
    return Column(cells.name, keys.but(separator=separator), names, cells.places, ticks=ticks)


def _rejoined(options: list[str], ticks: Array) -> tuple[list[str], Array]:
    """An option with a comma of its own has fallen into parts, which are always ticked together."""
    together = defaultdict(list)
    for place, ticked in enumerate(ticks.T):
        together[ticked.tobytes()].append(place)
    names = [", ".join(options[place] for place in places) for places in together.values()]
    return names, ticks[:, [places[0] for places in together.values()]]


def choices_in_columns(name: str, keys: ColumnKeys, columns: Sequence[Cells], wordings: Mapping[str, str]) -> Column:
    """A row has no answer if all of them are blank, or if one is that says "No" or "Unchecked" in other rows."""
    ticks, places = np.unique(np.column_stack(list(map(_is_ticked, columns))), axis=0, return_inverse=True)
    is_answered = np.any([cells.places >= 0 for cells in columns], axis=0)
    is_answered &= np.all([tick_box(cells, keys).has_value for cells in columns], axis=0)
    options = [_option_name(cells, wordings.get(cells.name, cells.name)) for cells in columns]
    if len(set(options)) < len(options):
        options = [cells.name for cells in columns]
    new_names = new_names_of(keys.recode)
    options = [new_names.get(same_answer(option), option) for option in options]
    asked = {found[1] for cells in columns if (found := _OPTION_COLUMN.fullmatch(wordings.get(cells.name, "")))}
    keys = keys.but(wording=keys.wording or (asked.pop().strip() if len(asked) == 1 else None))
    unclear = next((cells for cells in columns if not is_option(cells)), None)
    problem = (
        f'"{unclear.name}" holds no ticks, but {commonest(unclear.counts, 3)}. Recode them to 1 and 0.'
        if unclear
        else ""
    )
    places = np.where(is_answered, places.ravel(), -1)
    return Column(name, keys, options, places, ticks=ticks, doubts=(problem,) if problem else (), problem=problem)


def _option_name(cells: Cells, wording: str) -> str:
    if len(cells.answers) == 1 and same_answer(cells.answers[0]) not in _TICKED | _UNTICKED | _YES | _NO:
        return cells.answers[0]
    found = _OPTION_COLUMN.fullmatch(wording.replace(" - Selected Choice", ""))
    return found[2] if found and not found[2].isdigit() else wording
