"""A corpus's typed columns. Each is read when it is first used, as the user, the file and its values describe it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from tuitopic.api import Array, InputError, Row
from tuitopic.common.wording import listed, suggest
from tuitopic.core.cells import cell_number, cleaned_text, folded
from tuitopic.core.records import CorpusRecord
from tuitopic.corpus import column_names as names
from tuitopic.corpus.columns import choices
from tuitopic.corpus.columns.cells import Cells, commonest, read_cells, same_answer
from tuitopic.corpus.columns.column import Column
from tuitopic.corpus.columns.design import Design, joined_clusters
from tuitopic.corpus.columns.direction import best_end, leanings, off_the_scale
from tuitopic.corpus.columns.numbers import plain
from tuitopic.corpus.columns.reading import dated, read_column
from tuitopic.corpus.roles import find_column
from tuitopic.corpus.row_filters import day_bounds
from tuitopic.corpus.stacking import added_columns
from tuitopic.settings.columns import ColumnKeys, Description

_READ_FOR_DIRECTION = 4000
_UNKNOWN_END = 'Nothing shows which end is the good one, so it gives no tone. Set best = "high" or "low".'
_USUAL_MEAN_WEIGHT = 0.5, 2
_FEWEST_SOURCES = 30  # with fewer values, a "user" or a "file" may be a kind of row and not its source


class Columns:
    """Arrays go by row of the corpus."""

    def __init__(
        self,
        rows: Sequence[Row],
        record: CorpusRecord,
        description: Description,
        day_first: bool | None = None,
        dates: Array | None = None,
    ) -> None:
        """`dates` are those of the column that `corpus.date` names, if they have been read."""
        self._rows, self._record, self.description = rows, record, description
        self._day_first, self._dates = day_first, dates
        self._own = [name for name in record.columns if name not in record.text_columns]
        spellings = {folded(name): name for name in record.columns}
        self._stated = {
            name if name in record.columns else spellings.get(folded(name), name): ColumnKeys(**keys)
            for name, keys in description.columns.items()
        }
        self._cells: dict[str, Cells] = {}
        self._columns: dict[str, Column] = {}
        self.respondent, self.question, _ = added_columns(record.columns) if record.stacked else ("", "", "")
        """The columns that stacking has added."""

    # Which there are

    @cached_property
    def _tick_box_questions(self) -> dict[str, list[str]]:
        """By the name of a question, the columns of its options."""
        stated = {
            name: [find_column(option, self._own, f"columns.{name}.columns") for option in keys.columns]
            for name in {**self._record.declared, **self._stated}
            if (keys := self._given(name)).columns
        }
        taken = {option for options in stated.values() for option in options}
        possible = choices.possible_questions([name for name in self._own if name not in taken | self._stated.keys()])
        self.load(option for options in possible.values() for option in options)
        found = {name: [self._cells[option] for option in options] for name, options in possible.items()}
        options = {name: [each.name for each in own if choices.is_option(each)] for name, own in found.items()}
        return {name: own for name, own in options.items() if choices.are_options(found[name])} | stated

    @cached_property
    def names(self) -> list[str]:
        """In the file's order, with a tick-box question in place of its options' columns."""
        questions = {option: name for name, options in self._tick_box_questions.items() for option in options}
        return list(dict.fromkeys(questions.get(name, name) for name in self._own))

    def find(self, name: str, key: str) -> str:
        """As the corpus spells it. `key` is the flag or setting that named it."""
        if name in self._record.text_columns or folded(name) in map(folded, self._record.text_columns):
            raise InputError(f'{key}: "{name}" holds the texts themselves. Choose another column.')
        return name if name in self._own else find_column(name, list(dict.fromkeys([*self._own, *self.names])), key)

    def load(self, wanted: Iterable[str]) -> None:
        """Saves passes over the rows, for several columns that are about to be used."""
        self._cells |= read_cells(
            self._rows, [name for name in wanted if name in self._own and name not in self._cells]
        )

    def all(self) -> list[Column]:
        self.load(self._own)
        return [self[name] for name in self.names]

    def usable(self) -> list[Column]:
        """Those to compare topics by: the date and the label first, and no bookkeeping, weight or respondent."""
        first = [self.date, self._record.roles.get("label"), self.question]
        usable = [each for each in self.all() if each.kind != "ignore" and each.name != self.weight]
        return sorted(usable, key=lambda each: first.index(each.name) if each.name in first else len(first))

    @cached_property
    def date(self) -> str:
        """The column that says when each text was written, or ""."""
        role = self._record.roles.get("date")
        candidates = (
            [self[role]] if role else (each for each in self.all() if not names.is_named(names.BIRTH, each.name))
        )
        return next((each.name for each in candidates if each.kind == "date"), "")

    # Reading one

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = self._read(name, self._given(name))
        return self._columns[name]

    def asked_as(self, name: str, order: Sequence[str] = (), groups: bool = False) -> Column:
        """For one question: as a scale in this order, or as groups."""
        column = self[name]
        kept = {key: getattr(column.keys, key) for key in ("wording", "missing", "recode", "where")}
        if order:
            return self._read(name, ColumnKeys(**kept, kind="scale", order=list(order), best="high"))
        if groups and column.kind == "scale":
            return replace(column, keys=column.keys.but(kind="groups", order=column.groups), numbers=None)
        if groups and column.kind not in ("groups", "choices"):
            return self._read(name, ColumnKeys(**kept, kind="groups"))
        return column

    def as_rating(self, name: str) -> Column:
        """A column that the user calls a rating, with its range and, if anything shows it, its good end."""
        column = self[name]
        if column.kind == "number":
            column = self._read(name, self._given(name).but(kind="scale", bands=None))
        if column.is_ordered and column.keys.best in (None, "unknown"):
            return replace(column, keys=column.keys.but(best=best_end(*self._beside_texts(column))))
        return column

    def _given(self, name: str) -> ColumnKeys:
        """What the user says goes before what the file says, and that before what the column's name does."""
        record, stated = self._record, self._stated.get(name, ColumnKeys())
        keys: dict[str, Any] = {"wording": record.questions.get(name)}
        if name == record.roles.get("date"):
            keys["kind"] = "date"
        elif name in (record.wave_column, self.question):
            keys["kind"] = "groups"
        elif name in self._bookkeeping or name in (self.respondent, record.roles.get("id")):
            keys["kind"] = "ignore"
        else:
            keys |= record.declared.get(name, {})
        if stated.order and stated.kind in (None, "scale"):
            keys |= {"kind": "scale", "best": "high", "range": None}
        return ColumnKeys(**keys | stated.table)

    @cached_property
    def _bookkeeping(self) -> list[str]:
        """Of a platform's dates, the first is still of use for trends."""
        found = names.bookkeeping(self._own)
        dates = [] if "date" in self._record.roles else [name for name in found if "date" in name.lower()]
        return [name for name in found if name not in dates[:1]]

    def _cells_of(self, name: str) -> Cells:
        self.load([name])
        return self._cells[name]

    def _read(self, name: str, keys: ColumnKeys) -> Column:
        column = self._read_whole(name, keys)
        if keys.where:
            column = column.missing_in(~self._meeting(keys.where, f"columns.{name}.where", is_filtered=False))
        if column.kind != "scale" or not column.has_value.any():
            return column
        is_called_scale = keys.kind == "scale" and self._record.declared.get(name, {}).get("kind") != "scale"
        if is_called_scale or names.is_named(names.RATING, name, keys.wording):
            return self._as_texts_show(column, keys)
        return replace(column, keys=column.keys.but(best=column.keys.best or "unknown"))

    def _as_texts_show(self, column: Column, keys: ColumnKeys) -> Column:
        """For a rating. `keys` are those that were given."""
        is_open = keys.range is None and keys.missing is None and not column.keys.order
        if is_open and (codes := list(map(plain, off_the_scale(*self._beside_texts(column))))):
            doubt = (
                f"The texts beside {listed(list(map(str, codes)))} do not go with that end of the scale, so those are "
                "taken as codes for no answer. If not, set missing = [] and the range."
            )
            column = self._read(column.name, keys.but(missing=[*(column.keys.missing or ()), *codes]))
            return replace(column, doubts=(*column.doubts, doubt))
        if column.keys.best:
            return column
        best = best_end(*self._beside_texts(column))
        doubts = () if best != "unknown" else (_UNKNOWN_END,)
        return replace(column, keys=column.keys.but(best=best), doubts=column.doubts + doubts)

    def _read_whole(self, name: str, keys: ColumnKeys) -> Column:
        if name not in self._own or keys.columns:
            options = self._tick_box_questions[name]
            self.load(options)
            keys = keys.but(kind=keys.kind or "choices", columns=options)
            cells = [self._cells_of(option).recoded(self._given(option).recode) for option in options]
            return choices.choices_in_columns(name, keys, cells, self._record.questions)
        is_read = self._dates is not None and name == self._record.roles.get("date")
        if is_read and keys.table.keys() <= {"kind", "wording", "where"} and keys.kind == "date":
            return dated(name, keys, np.asarray(self._dates))
        completed = keys.but(day_first=self._day_first) if keys.day_first is None else keys
        column = read_column(self._cells_of(name), completed, max(1, len(self._record.stacked)))
        return replace(column, keys=column.keys.but(day_first=keys.day_first))

    def _beside_texts(self, column: Column) -> tuple[Array, Array]:
        """Some of a rating's numbers, as many of each step, with how their texts lean."""
        members, most = column.members, max(1, _READ_FOR_DIRECTION // max(len(column.groups), 1))
        steps = np.split(members.indices, members.indptr[1:-1])
        rows = np.sort(np.concatenate([own[:: 1 + len(own) // most] for own in steps]))
        texts = (cleaned_text(self._rows[row], self._record.text_columns) for row in rows.tolist())
        return column.values[rows], leanings(texts)

    @cached_property
    def text_lengths(self) -> Array:
        """In characters."""
        return np.array([len(cleaned_text(row, self._record.text_columns)) for row in self._rows])

    # Filters

    def meeting(self, where: Mapping[str, Any]) -> Array:
        """For each row, whether it meets these conditions."""
        return self._meeting(where, "--where", is_filtered=True)

    def _meeting(self, where: Mapping[str, Any], key: str, is_filtered: bool) -> Array:
        """A column's own filter looks at the other columns whole, so that two filters cannot wait for each other."""
        kept = np.ones(len(self._rows), bool)
        for name, condition in where.items():
            name = self.find(name, key)
            column = self[name] if is_filtered else self._read_whole(name, self._given(name))
            for test, value in (condition if isinstance(condition, Mapping) else {"": condition}).items():
                if test in ("min", "max"):
                    bound = _bound(column, test, value, key)
                    kept &= column.has_value & (column.values >= bound if test == "min" else column.values <= bound)
                else:
                    kept &= _is_one_of(column, value if isinstance(value, list) else [value], key) ^ (test == "not")
        return kept

    # The design

    @cached_property
    def _possible_weights(self) -> list[str]:
        def is_weight(name: str) -> bool:
            try:
                weights = self._weights(name)
            except InputError:
                return False
            mean, (low, high) = weights[weights > 0].mean(), _USUAL_MEAN_WEIGHT
            return np.ptp(weights) > 0 and (names.is_surely_weight(name) or low < mean < high)

        return list(filter(is_weight, names.possible_weights(self._own)))

    @cached_property
    def weight(self) -> str:
        """Its column, or ""."""
        if (stated := self.description.weight) is not None:
            return stated and self.find(stated, "corpus.weight")
        return (
            self._possible_weights[0]
            if len(self._possible_weights) == 1 == len(names.possible_weights(self._own))
            else ""
        )

    def _weights(self, name: str) -> Array:
        given = self._given(name)
        column = self._read_whole(name, given.but(kind="number", missing=given.missing or [], bands=[], columns=None))
        unread = column.left_out.keys() - set(self._cells_of(name).matching(given.missing or ()))
        weights = np.nan_to_num(column.numbers if column.numbers is not None else [])
        if not weights.any() or weights.min() < 0 or 2 * len(unread) > len(self._cells_of(name).answers):
            raise InputError(
                f'A weight needs numbers of 0 or more, but "{name}" has {commonest(self._cells_of(name).counts, 3)}.'
            )
        return weights

    @cached_property
    def cluster(self) -> str:
        """The column that says whose answer or which document a row is, if rows share one besides by stacking."""
        if (stated := self.description.cluster) is not None:
            return stated and self.find(stated, "corpus.cluster")
        role = self._record.roles.get("id")
        candidates = [name for name in (role, *names.possible_sources(self._own)) if name and name != self.respondent]
        self.load(candidates)
        for name in candidates:
            sources = self._sources(name)
            distinct = len(np.unique(sources[sources >= 0]))
            is_sure = name == role or names.is_source_id(name) or distinct >= _FEWEST_SOURCES
            if is_sure and 1 < distinct < np.sum(sources >= 0) / max(1, len(self._record.stacked)):
                return name
        return ""

    def _sources(self, name: str) -> Array:
        return read_column(self._cells_of(name), self._given(name).but(kind="ignore", order=None)).places

    @property
    def design_columns(self) -> list[str]:
        """Those that the design may come from."""
        named = self.description.weight, self.description.cluster, self._record.roles.get("id"), self.respondent
        return [*filter(None, named), *names.possible_weights(self._own), *names.possible_sources(self._own)]

    def design(self, weight: str = "", cluster: str = "", compared: str = "") -> Design:
        """A question may name its own weight and cluster. Rows are not clustered by the groups that are `compared`."""
        self.load(self.design_columns)
        is_compared = bool(compared) and self.cluster == compared and self[compared].kind != "date"
        weight, cluster = weight or self.weight, cluster or ("" if is_compared else self.cluster)
        keys = [self._sources(cluster)] if cluster else []
        if self.respondent:
            # Each wave's file numbers its respondents anew.
            waves = self._cells_of(self._record.wave_column).places if self._record.wave_column else 0
            respondents = self._cells_of(self.respondent).places.astype(np.int64)
            keys.append(np.where(respondents < 0, -1, respondents + np.int64(len(self._rows)) * waves))
        weights = self._weights(weight) if weight else np.ones(len(self._rows))
        return Design(weights, joined_clusters(keys), weight, cluster or self.respondent)

    @property
    def doubts(self) -> list[str]:
        """Besides those of each column."""
        known = [*self._record.columns, *self._record.stacked, *self._tick_box_questions]
        doubts = [
            f'[columns] describes "{name}", but the corpus has no such column.{suggest(name, known)}'
            for name in self._stated
            if name not in known
        ]
        if self.description.weight is None and not self.weight and self._possible_weights:
            columns = listed([f'"{name}"' for name in self._possible_weights])
            doubts.append(f'No weight is used, though {columns} could be one. Set corpus.weight to one, or to "".')
        return doubts


def _is_one_of(column: Column, values: Sequence[object], key: str) -> Array:
    """ "" stands for a missing value."""
    places = {same_answer(group): place for place, group in enumerate(column.groups)}
    found = np.zeros(len(column.places), bool)
    for value in values:
        if same_answer(value) in places:
            found[column.members[[places[same_answer(value)]]].indices] = True
        elif value == "":
            found |= ~column.has_value
        elif column.numbers is not None:
            low, high = (_bound(column, test, value, key) for test in ("min", "max"))
            found |= (low <= column.numbers) & (column.numbers <= high)
        else:
            raise InputError(
                f'{key}: no row has "{value}" in "{column.name}".{suggest(str(value), column.groups[:200])} '
                f"Its values are {commonest(column.counts)}."
            )
    return found


def _bound(column: Column, test: str, value: object, key: str) -> float:
    if column.kind == "date":
        return float(day_bounds(column.name, {test: value}, key)[test].astype(np.int64))
    steps = [same_answer(step) for step in column.keys.order or ()]
    if column.numbers is not None and same_answer(value) in steps:
        return steps.index(same_answer(value)) + column.first_step
    if column.numbers is None or (number := cell_number(value)) is None:
        raise InputError(
            f'{key}: "{column.name}" cannot be compared with "{value}". A bound needs a column of numbers or dates, '
            "or a scale."
        )
    return number
