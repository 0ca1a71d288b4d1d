"""Grows the tree of themes. It does not depend on their number, so it is cached.

1. Sample the documents, and count the copies of a text once.
2. Make each a point: its embedding, beside the latent semantic analysis (LSA) of its words.
3. Link each point with its nearest neighbours, and smooth the points over that graph.
4. Cut the points into a few hundred small clusters, the leaves.
5. Merge the leaves, two groups at a time, into a tree. Each level of it is a set of themes.
6. Give every document, sampled or new, to its nearest leaf, unless it is far from all of them.
7. Repeat steps 3 to 5 on some random parts of the points, which shows how firm the themes are.
"""

import math

import numpy as np
from scipy import sparse

from tuitopic.api import Array, Context, Documents, State, in_blocks
from tuitopic_builtin.models.matrices import membership
from tuitopic_builtin.models.neighbours import (
    MANY_COPIES,
    find_originals,
    group_sums,
    neighbour_graph,
    renumbered,
    small_clusters,
)
from tuitopic_builtin.models.points import closeness_limits, features_of, fit_lsa, mean_cosine
from tuitopic_builtin.models.theme_terms import leaf_terms
from tuitopic_builtin.vectors import chosen_rows, unit

SAMPLE = 20_000
_BLOCK = 2048

_DIMENSIONS = 320

_NEIGHBOURS = 15
_FEWEST_ROUNDS, _MOST_ROUNDS = 3, 15
_TEXTS_FOR_A_ROUND, _TERMS_FOR_A_ROUND = 150, 5
_LINK_POWER = 0.2  # how much the links between two groups count, beside Ward's cost
_COARSEST_PULL = 4  # themes

_RESAMPLED_SHARE = 0.8
_FEWEST_RESAMPLES, _MOST_RESAMPLES = 2, 8
_RESAMPLED_POINTS = 24_000  # in all. A small corpus needs more resamples, and they cost it little

SCORED_LEAVES = 12


def cached_tree(documents: Documents, topics: int, context: Context) -> State:
    leaves = max(32, round(2 * math.sqrt(min(len(documents.embeddings), SAMPLE))))
    # A count near that of the leaves needs a finer tree, whose levels need not nest in those of the usual one.
    while leaves < 1.25 * topics:
        leaves *= 2
    terms = "\n".join(documents.terms)  # one string is far quicker to hash than many
    return context.cached(
        theme_tree,
        documents.embeddings,
        documents.counts,
        terms,
        documents.is_multilingual,
        leaves,
        context.seed,
        context,
    )


def theme_tree(
    embeddings: Array,
    counts: sparse.csr_array,
    term_lines: str,
    is_multilingual: bool,
    leaf_count: int,
    seed: int,
    context: Context,
) -> State:
    """All steps: the tree, what scoring needs, each document's place among the leaves, and each leaf's terms."""
    context.progress(0, None, "looking for copies")
    terms, sampled = term_lines.split("\n"), np.random.default_rng(seed).permutation(len(embeddings)) < SAMPLE
    vectors = unit(chosen_rows(embeddings, sampled).astype(np.float32))
    originals, copies = np.unique(find_originals(vectors), return_counts=True)
    vectors, rows = vectors[originals], np.flatnonzero(sampled)[originals]
    words = counts[rows]

    context.progress(0, None, "linking neighbours")
    state = {"embedding_mean": vectors.mean(axis=0), **fit_lsa(words, terms, is_multilingual)}
    features = features_of(vectors, words, state).astype(np.float32, copy=False)
    state["feature_mean"] = features.mean(axis=0, dtype=np.float64)
    features -= state["feature_mean"]
    directions = np.linalg.eigh((features.T @ features).astype(np.float64))[1][:, -_DIMENSIONS:]
    points = unit(features @ directions).astype(np.float32)
    del features
    # In a small corpus, so many neighbours would reach across a whole theme.
    graph = neighbour_graph(points, min(_NEIGHBOURS, max(2, round(math.sqrt(len(points)) / 2))))

    context.progress(0, None, "growing the tree of themes")
    rounds = _smoothing_rounds(words)
    smoothed = _smoothed(points, graph, rounds)
    leaf_of = small_clusters(smoothed, graph, leaf_count)

    # A text that is like no other is in no leaf. If it has many copies, it is a leaf by itself: an island.
    closeness = _closeness_to_others(vectors, leaf_of)
    state["usual_closeness"] = float(np.median(closeness))
    state["min_closeness"], min_closeness_if_doubtful = closeness_limits(closeness, vectors)
    state["no_term_penalty"] = min_closeness_if_doubtful - state["min_closeness"]
    islands = _islands(copies, closeness, vectors, min_closeness_if_doubtful)
    leaf_of[closeness < state["min_closeness"]] = -1
    leaf_of[islands] = len(points) + np.arange(islands.sum())
    smoothed[islands] = points[islands]
    leaf_of = renumbered(leaf_of)

    # A new document is not on the graph. A linear map imitates the smoothing, and serves old and new alike.
    # Adding the point as it was keeps close leaves apart.
    imitation = _ridge_regression(points, smoothed) + np.eye(points.shape[1])
    state["projection"] = directions @ imitation
    mapped = unit(points @ imitation)
    while True:
        state |= _merge_leaves(leaf_of, smoothed, graph, islands, copies)
        state["leaf_points"] = _pulled_to_ancestors(unit(group_sums(leaf_of, mapped)), state)
        # A leaf that is nearest to none of the points could become an empty theme, so it goes.
        nearest = (mapped @ state["leaf_points"].T).argmax(axis=1)
        kept = np.unique(nearest[leaf_of >= 0])
        if len(kept) == len(state["leaf_points"]):
            break
        leaf_of = renumbered(np.where((leaf_of < 0) | np.isin(leaf_of, kept), leaf_of, nearest))
    state["leaf_embeddings"] = unit(group_sums(leaf_of, vectors))

    del vectors, smoothed, mapped
    state["resamples"] = min(max(_RESAMPLED_POINTS // len(points), _FEWEST_RESAMPLES), _MOST_RESAMPLES)
    for number in range(state["resamples"]):
        context.progress(number, state["resamples"], "resamples")
        part = np.sort(
            np.random.default_rng(number).permutation(len(points))[: math.ceil(_RESAMPLED_SHARE * len(points))]
        )
        links = graph[part][:, part]
        smoothed = _smoothed(points[part], links, rounds)
        leaves = small_clusters(smoothed, links, leaf_count + int(np.sum(np.diff(links.indptr) == 0)))
        state[f"merges_{number}"] = _merge_leaves(leaves, smoothed, links, islands[part], copies[part])["merges"]
        state[f"shared_{number}"] = (
            membership(leaf_of[part], len(kept)) * copies[part] @ membership(leaves).T
        ).toarray()

    del points, smoothed
    context.progress(0, None, "placing the documents")
    state |= place_documents(embeddings, counts, state)
    placed = np.where(state["closeness"] >= state["min_closeness"], state["nearest_leaves"][:, 0], -1)
    state["leaf_documents"] = np.bincount(placed[placed >= 0], minlength=len(kept))
    return {**state, "distinct_texts": len(rows), **leaf_terms(words, terms, placed[rows], len(kept))}


# Points


def _smoothing_rounds(counts: sparse.csr_array) -> int:
    """Many rounds bring out the broad subjects of long texts, but would blur short texts and a small corpus."""
    by_length = np.median(np.diff(counts.indptr)) / _TERMS_FOR_A_ROUND
    return math.ceil(min(max(by_length, _FEWEST_ROUNDS), _MOST_ROUNDS, counts.shape[0] / _TEXTS_FOR_A_ROUND))


def _smoothed(points: Array, graph: sparse.csr_array, rounds: int) -> Array:
    for _ in range(rounds):
        points = unit(points + graph @ points)
    return points


def _ridge_regression(inputs: Array, targets: Array) -> Array:
    return np.linalg.solve(inputs.T @ inputs + np.eye(inputs.shape[1]), inputs.T @ targets)


# Texts that fit nothing


def _closeness_to_others(vectors: Array, leaf_of: Array) -> Array:
    """Each embedding's cosine to the nearest leaf, as if it were a new text and not a part of its own leaf."""
    sums = group_sums(leaf_of, vectors)
    cosines = vectors @ unit(sums).T
    cosines[np.arange(len(vectors)), leaf_of] = np.sum(vectors * unit(sums[leaf_of] - vectors), axis=1)
    return np.asarray(cosines.max(axis=1))


def _islands(copies: Array, closeness: Array, vectors: Array, min_closeness: float) -> Array:
    """True for a text with many copies that is unlike the rest. The more copies, the less benefit of the doubt."""
    repeated = copies >= MANY_COPIES * np.median(copies)
    dominant = copies >= max(MANY_COPIES, 0.05 * copies.sum())
    very_close = (1 + mean_cosine(vectors)) / 2
    return np.asarray((repeated & (closeness < min_closeness)) | (dominant & (closeness < very_close)))


def place_documents(embeddings: Array, counts: sparse.csr_array, state: State) -> State:
    """Step 6: each document's nearest leaves, the nearest first, and how close its embedding is to any."""
    size, ranks = len(embeddings), min(SCORED_LEAVES, len(state["leaf_points"]))
    leaves, cosines = np.empty((size, ranks), dtype=np.int16), np.empty((size, ranks), dtype=np.float32)
    closeness = np.empty(size, dtype=np.float32)
    for number, block in enumerate(in_blocks(embeddings, _BLOCK)):
        rows = slice(number * _BLOCK, number * _BLOCK + len(block))
        # In float64, so that rounding to float32 hides the order in which a library sums.
        vectors = unit(block.astype(np.float64))
        points = unit((features_of(vectors, counts[rows], state) - state["feature_mean"]) @ state["projection"])
        to_leaves = (points @ state["leaf_points"].T).astype(np.float32)
        for rank in range(ranks):
            best = to_leaves.argmax(axis=1)
            leaves[rows, rank], cosines[rows, rank] = best, to_leaves[np.arange(len(block)), best]
            to_leaves[np.arange(len(block)), best] = -np.inf
        closeness[rows] = (vectors @ state["leaf_embeddings"].T).max(axis=1)
    closeness[np.diff(counts.indptr) == 0] -= state["no_term_penalty"]
    return {"nearest_leaves": leaves, "leaf_cosines": cosines, "closeness": closeness}


# The tree


def _merge_leaves(leaf_of: Array, points: Array, graph: sparse.csr_array, islands: Array, copies: Array) -> State:
    """Step 5: Ward's method, with a merge made cheaper by the links between the two groups.

    An island is never merged, as it would spoil the other group. When its turn comes, it leaves the tree.
    Each merge is the pair (group that stays, group that joins it), with -1 as the first for an island.
    """
    count = leaf_of.max() + 1
    members = membership(leaf_of, count)
    centres = (members @ points).astype(np.float64) / members.sum(axis=1)[:, None]
    sizes = members @ np.where(islands, copies, 1.0)
    leaf_sizes = sizes.copy()
    is_island = members @ islands == members.sum(axis=1)
    linked = membership(np.where(islands, -1, leaf_of), count)
    links = (linked @ (graph > 0) @ linked.T).toarray().astype(np.float64)
    links /= max(links.sum(), 1e-12)
    volumes = links.sum(axis=1)
    active = np.ones(count, dtype=bool)

    def merge_costs(group: int) -> Array:
        ward = np.sum((centres - centres[group]) ** 2, axis=1) * sizes * sizes[group] / (sizes + sizes[group])
        shared_links = links[group] / np.maximum(np.minimum(volumes, volumes[group]), 1e-12)
        costs = np.where(active, ward / (shared_links + 1e-3) ** _LINK_POWER, np.inf)
        costs[group] = np.inf
        return costs

    costs = np.array([merge_costs(group) for group in range(count)])
    merges = []
    # The two parts of modularity, for each level: the share of links inside themes, and that share by chance.
    inside, by_chance = [np.trace(links)], [np.sum(volumes**2)]
    for _ in range(count - 1):
        pair = divmod(int(costs.argmin()), count)
        goes, stays = sorted(pair, key=lambda group: (not is_island[group], sizes[group]))
        active[goes] = False
        costs[goes] = costs[:, goes] = np.inf
        inside.append(inside[-1] + 2 * links[stays, goes])
        by_chance.append(by_chance[-1] + 2 * volumes[stays] * volumes[goes])
        if is_island[goes]:
            merges.append((-1, goes))
            continue
        merges.append((stays, goes))
        centres[stays] = np.average(centres[[stays, goes]], axis=0, weights=sizes[[stays, goes]])
        sizes[stays] += sizes[goes]
        volumes[stays] += volumes[goes]
        links[stays] += links[goes]
        links[:, stays] += links[:, goes]
        costs[stays] = costs[:, stays] = merge_costs(stays)
    return {
        "merges": np.array(merges, dtype=np.int32).reshape(-1, 2),
        "leaf_sizes": leaf_sizes,
        "links_inside": np.array(inside[::-1]),  # the level with n themes is at n - 1
        "links_by_chance": np.array(by_chance[::-1]),
    }


def groups_at(tree: State, level: int) -> Array:
    """Each leaf's group where there are this many, or -1 for an island that has left the tree."""
    group = np.arange(len(tree["leaf_sizes"]))
    for stays, goes in tree["merges"][: len(group) - level]:
        group[group == goes] = stays
    return renumbered(group)


def _pulled_to_ancestors(centres: Array, tree: State) -> Array:
    """Each leaf's centre, halfway to those of its coarser groups. So a text between two leaves follows its subject."""
    weighted, ancestors, level = centres * tree["leaf_sizes"][:, None], [], len(centres) // 2
    while level >= _COARSEST_PULL:
        group = groups_at(tree, level)
        ancestors.append(np.where(group[:, None] < 0, centres, unit(group_sums(group, weighted))[group]))
        level //= 2
    return (centres + np.mean(ancestors, axis=0)) / 2 if ancestors else centres
