"""The levels of a tree of themes: how to cut it at one, and which ones are good."""

import math

import numpy as np

from tuitopic.api import Array, State, Table
from tuitopic_builtin.models.neighbours import group_sums
from tuitopic_builtin.models.theme_stability import stability_at
from tuitopic_builtin.models.theme_tree import groups_at
from tuitopic_builtin.vectors import unit

_BROAD, _NARROW = 0.5, 2.0  # resolutions of modularity
_RESOLUTIONS = (_BROAD, 1.0, _NARROW, 4.0)
_SMALLEST_MEAN_SIZE = 5  # distinct texts in a theme, at a level that is called good
_HANDFUL = 8
_MOST_THEMES = 45  # that a reader can take in. A theme can be split
_BEYOND_DOUBT = 0.95  # a stability, at which there may be more
_MOST_HEADINGS, _THEMES_FOR_A_HEADING = 10, 3
_CLEAR_CUT = 0.1  # the links between themes, as a share of those that chance would give


def cut_tree(tree: State, topics: int) -> State:
    """Each leaf's theme at one level, the largest theme first, and its cosine to that theme's centre."""
    points, group = tree["leaf_points"], groups_at(tree, topics)
    largest_first = np.argsort(-group_sums(group, tree["leaf_documents"]), kind="stable")
    theme_of_leaf = np.where(group < 0, -1, np.argsort(largest_first)[group])
    centres = unit(group_sums(theme_of_leaf, points * tree["leaf_sizes"][:, None]))
    likeness = centres @ centres.T - 2 * np.eye(topics)
    return {
        "theme_of_leaf": theme_of_leaf,
        "leaf_typicality": np.sum(points * centres[theme_of_leaf], axis=1),
        "nearest_themes": likeness.argmax(axis=1) if topics > 1 else np.array([-1]),
    }


def _best_level(tree: State, resolution: float, most: int | None = None) -> int:
    """The number of themes, from two, with the highest modularity. A higher resolution favours smaller themes."""
    modularity = (tree["links_inside"] - resolution * tree["links_by_chance"])[1:most]
    if not len(modularity):
        return 1
    # An island has no links, so the levels with and without it tie. The finer one shows it.
    return 2 + int(np.flatnonzero(modularity == modularity.max())[-1])


def _is_clear_cut(tree: State, level: int) -> bool:
    """Stock answers alone have no links at all, and are clear-cut too."""
    all_links, inside, by_chance = (
        tree["links_inside"][0],
        tree["links_inside"][level - 1],
        tree["links_by_chance"][level - 1],
    )
    return bool(all_links - inside <= _CLEAR_CUT * (1 - by_chance))


def auto_level(tree: State) -> int:
    """A handful of broad themes, if they are clear-cut. If not, they are mixed bags, and narrower ones serve better."""
    broad, narrow = _best_level(tree, _BROAD), _best_level(tree, _NARROW)
    if broad <= _HANDFUL and _is_clear_cut(tree, broad):
        return broad
    if _is_clear_cut(tree, narrow):
        return (
            narrow if stability_at(tree, narrow).mean() >= _BEYOND_DOUBT else _best_level(tree, _NARROW, _MOST_THEMES)
        )
    # In a small corpus, three or four texts resemble each other by chance.
    return _best_level(tree, _NARROW, most=min(max(2, round(math.sqrt(tree["distinct_texts"] / 2))), _MOST_THEMES))


def headings_and_stability(tree: State, theme_of_leaf: Array) -> tuple[Array, Array]:
    """Each theme's heading, from a coarser level of the tree, and the stability of each theme and then each heading.

    A handful of themes need no headings, and nor does a theme that would be alone under one.
    """
    topics = int(theme_of_leaf.max()) + 1
    a_leaf = np.array([np.argmax(theme_of_leaf == theme) for theme in range(topics)])
    stability = stability_at(tree, topics)[groups_at(tree, topics)[a_leaf]]
    if topics <= _HANDFUL:
        return np.full(topics, -1), stability
    level = _best_level(tree, 1.0, most=min(_MOST_HEADINGS, math.ceil(topics / _THEMES_FOR_A_HEADING)))
    groups = groups_at(tree, level)[a_leaf]
    sizes = group_sums(groups, group_sums(theme_of_leaf, tree["leaf_documents"]))
    kept = [group for group in np.argsort(-sizes, kind="stable").tolist() if np.sum(groups == group) > 1]
    headings = np.array([kept.index(group) if group in kept else -1 for group in groups.tolist()])
    return headings, np.append(stability, stability_at(tree, level)[kept])


def _good_levels(tree: State) -> list[int]:
    levels = {_best_level(tree, resolution) for resolution in _RESOLUTIONS}
    most = tree["distinct_texts"] / _SMALLEST_MEAN_SIZE
    return sorted({level for level in levels if level <= most} | {auto_level(tree)})


def why_chosen(tree: State, topics: int) -> str:
    if topics == 1:
        return "The texts are so alike that they form one theme."
    if not tree["links_inside"][topics - 1]:
        return f"Chose {topics} themes, as the texts have too little in common to be grouped further."
    why = f"Chose {topics} themes, the level that best keeps similar texts together."
    if others := [str(level) for level in _good_levels(tree) if level != topics]:
        why += f" Other good values of model.topics: {', '.join(others)}."
    return why


def levels_table(tree: State, fitted: int) -> Table:
    good, auto = _good_levels(tree), auto_level(tree)
    rows = []
    for level in sorted({*good, fitted}):
        inside, by_chance = float(tree["links_inside"][level - 1]), float(tree["links_by_chance"][level - 1])
        notes = {"good": level in good, "auto": level == auto, "this run": level == fitted}
        note = ", ".join(name for name, applies in notes.items() if applies)
        rows.append([level, inside, by_chance, inside - by_chance, float(stability_at(tree, level).mean()), note])
    return Table(["topics", "links_inside", "by_chance", "modularity", "stability", "note"], rows)
