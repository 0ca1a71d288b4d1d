"""A survey's design: how much each row weighs, and which rows are not independent of each other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from tuitopic.api import Array, InputError
from tuitopic.corpus import column_names as names
from tuitopic.corpus.columns.cells import commonest

if TYPE_CHECKING:
    from tuitopic.corpus.columns.table import Columns

_NEARLY_ALL = 0.8
_FEWEST_SOURCES = 30  # with fewer values, a "respondent" may be a parent or a teacher, and not one person


@dataclass(frozen=True)
class Design:
    weights: Array
    """For each row. 0 where it has none, so that it does not count."""
    clusters: Array | None = None
    """For each row, numbered from 0. None if every row stands alone."""
    weight: str = ""
    cluster: str = ""
    """The names of the columns."""

    def __len__(self) -> int:
        return len(self.weights)

    def only(self, rows: Array) -> Design:
        weights = self.weights[rows]
        if self.clusters is not None:
            distinct, clusters = np.unique(self.clusters[rows], return_inverse=True)
            if len(distinct) < len(weights):
                return replace(self, weights=weights, clusters=clusters)
        return replace(self, weights=weights, clusters=None, cluster="")

    @cached_property
    def units(self) -> int:
        """How many independent ones there are: clusters, or rows."""
        return len(self) if self.clusters is None else int(self.clusters.max()) + 1

    @property
    def text(self) -> str:
        parts = {f"weighted by {self.weight}": self.weight, f"with errors clustered by {self.cluster}": self.cluster}
        return ", ".join(part for part, is_used in parts.items() if is_used)


def design_of(columns: Columns, weight: str, cluster: str) -> Design:
    record, keys = columns.record, [_sources(columns, cluster)] if cluster else []
    if columns.respondent:
        # Each wave's file numbers its respondents anew.
        waves = columns.cells(record.wave_column).places if record.wave_column else 0
        respondents = columns.cells(columns.respondent).places.astype(np.int64)
        keys.append(np.where(respondents < 0, -1, respondents + np.int64(record.rows) * waves))
    weights = _weights(columns, weight) if weight else np.ones(record.rows)
    return Design(weights, _joined_clusters(keys), weight, cluster or columns.respondent)


def possible_columns(columns: Columns) -> list[str]:
    """Those that the design may come from."""
    record, stated = columns.record, columns.description
    named = stated.weight, stated.cluster, record.roles.get("id"), columns.respondent
    return [*filter(None, named), *names.possible_weights(record), *names.possible_sources(record.columns)]


def _weights(columns: Columns, name: str) -> Array:
    cells, stated = columns.cells(name), columns.description.columns.get(name, {}).get("missing", [])
    column = columns.read_as(name, kind="number", missing=stated, bands=[])
    weights, unread = np.nan_to_num(column.values), column.left_out.keys() - set(cells.matching(stated))
    if not weights.any() or weights.min() < 0 or 2 * len(unread) > len(cells.answers):
        raise InputError(f'A weight needs numbers of 0 or more, but "{name}" has {commonest(cells.counts, 3)}.')
    return weights


def possible_weights(columns: Columns) -> list[str]:
    """Numbers that vary, under the name of a weight."""
    named = (name for name in names.possible_weights(columns.record) if name not in columns.record.text_columns)
    read = (columns.read_as(name, kind="number", missing=[], bands=[]) for name in named)
    return [column.name for column in read if len(column.groups) > 1]


def plain_weight(columns: Columns) -> str:
    """The weight, if there can be no doubt. One in kilograms has a mean far from 1."""
    if len(possible := possible_weights(columns)) != 1:
        return ""
    name, wording = possible[0], columns.record.questions.get(possible[0])
    try:
        weights = _weights(columns, name)
    except InputError:
        return ""
    is_near_one = names.is_plain_weight(name, wording) and 0.5 < weights[weights > 0].mean() < 2
    return (
        name if np.mean(weights > 0) >= _NEARLY_ALL and (is_near_one or names.is_surely_weight(name, wording)) else ""
    )


def _sources(columns: Columns, name: str) -> Array:
    return columns.read_as(name, kind="ignore", order=None).places


def repeating_id(columns: Columns) -> str:
    record, role = columns.record, columns.record.roles.get("id")
    possible = dict.fromkeys(filter(None, (role, *names.possible_sources(record.columns))))
    candidates = [name for name in possible if name not in (columns.respondent, *record.text_columns)]
    columns.load(candidates)
    for name in candidates:
        sources = _sources(columns, name)
        distinct = len(np.unique(sources[sources >= 0]))
        are_ids = all(any(map(str.isdigit, answer)) for answer in columns.cells(name).answers[:_FEWEST_SOURCES])
        is_transcript = "speaker" in record.columns and name == "file"
        is_sure = name == role or is_transcript or (are_ids and names.is_source_id(name)) or distinct >= _FEWEST_SOURCES
        if is_sure and 1 < distinct < np.sum(sources >= 0) / max(1, len(record.stacked)):
            return name
    return ""


def _joined_clusters(keys: Sequence[Array]) -> Array | None:
    """Rows that share any of these keys are one cluster. A key of -1 is shared with no other row."""
    from scipy.sparse.csgraph import connected_components

    if not keys:
        return None
    rows, links = np.arange(len(keys[0])), []
    for key in keys:
        _, firsts, places = np.unique(key, return_index=True, return_inverse=True)
        links.append(np.where(key < 0, rows, firsts[places]))
    graph = sparse.coo_array((np.ones(len(rows) * len(keys)), (np.tile(rows, len(keys)), np.concatenate(links))))
    graph.resize(len(rows), len(rows))
    return np.asarray(connected_components(graph, directed=False)[1])
