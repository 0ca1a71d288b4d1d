"""A survey's design: how much each row weighs, and which rows are not independent of each other."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from tuitopic.api import Array, InputError
from tuitopic.corpus import column_names as names
from tuitopic.corpus.columns.cells import commonest

if TYPE_CHECKING:
    from tuitopic.corpus.columns.table import Columns

_NEARLY_ALL = 0.8
_FEWEST_SOURCES = 30  # with fewer values, a "user" or a "file" may be a kind of row and not its source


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

    @property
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
    return [*filter(None, named), *names.possible_weights(record.columns), *names.possible_sources(record.columns)]


def _weights(columns: Columns, name: str) -> Array:
    cells, stated = columns.cells(name), columns.description.columns.get(name, {}).get("missing", [])
    column = columns.read_as(name, kind="number", missing=stated, bands=[])
    weights, unread = np.nan_to_num(column.values), column.left_out.keys() - set(cells.matching(stated))
    if not weights.any() or weights.min() < 0 or 2 * len(unread) > len(cells.answers):
        raise InputError(f'A weight needs numbers of 0 or more, but "{name}" has {commonest(cells.counts, 3)}.')
    return weights


def possible_weights(columns: Columns) -> list[str]:
    """By their names and their numbers. A weight in kilograms has a mean far from 1."""
    found = []
    for name in names.possible_weights(columns.record.columns):
        with contextlib.suppress(InputError):
            weights = _weights(columns, name)
            if np.ptp(weights) and (names.is_surely_weight(name) or 0.5 < weights[weights > 0].mean() < 2):
                found.append(name)
    return found


def plain_weight(columns: Columns) -> str:
    """The weight, if there can be no doubt: no other could be meant, and nearly every row has it."""
    possible = possible_weights(columns)
    if len(possible) != 1 or not names.is_plain_weight(possible[0]):
        return ""
    return possible[0] if np.mean(_weights(columns, possible[0]) > 0) >= _NEARLY_ALL else ""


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
        is_sure = name == role or names.is_source_id(name) or distinct >= _FEWEST_SOURCES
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
