"""A survey's design: how much each row weighs, and which rows are not independent of each other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from tuitopic.api import Array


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

    def only(self, rows: Array) -> "Design":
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


def joined_clusters(keys: Sequence[Array]) -> Array | None:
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
