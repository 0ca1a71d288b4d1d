"""Themes: groups of documents on a neighbour graph, in a tree from coarse to fine.

A fit takes the cached tree (theme_tree.py), cuts it at one level (theme_levels.py), weighs the terms (theme_terms.py)
and scores the documents.
"""

import numpy as np

from tuitopic.api import Array, Context, Cost, Documents, Fit, Model, Size, State
from tuitopic_builtin.models import ThemesOptions
from tuitopic_builtin.models.theme_levels import auto_level, cut_tree, headings_and_stability, levels_table, why_chosen
from tuitopic_builtin.models.theme_terms import term_weights
from tuitopic_builtin.models.theme_tree import SAMPLE, SCORED_LEAVES, cached_tree, place_documents

_SOFTNESS = 0.04  # a theme that is farther than the nearest by this much of a cosine scores 1/e as much
_MIN_SCORE = 0.01

_NEEDED_FOR_SCORING = (
    "embedding_mean feature_mean idf leaf_embeddings leaf_points lsa_directions lsa_mean lsa_terms min_closeness "
    "no_term_penalty projection usual_closeness"
)


class Themes(Model[ThemesOptions]):
    def cost(self, size: Size) -> Cost:
        memory = size.documents * (4 * size.topics + 6 * SCORED_LEAVES)
        seconds = 3e-8 * min(size.documents, SAMPLE) ** 2 + 3e-5 * size.documents
        return Cost(memory, seconds, "Fewer model.topics need less memory.")

    def describe(self, chose_topics: bool) -> str:
        method = (
            "It joins each text's embedding to a latent semantic analysis of its words, smooths them over a graph of "
            "nearest neighbours, and merges them along that graph into a tree by Ward's method. Each text goes to its "
            "nearest leaf of the tree, and any headings are a coarser level of it. A theme's stability is its mean "
            "Jaccard index with its best match in trees grown on random 80% of the texts."
        )
        return method + (" The tree was cut at a level of high modularity on that graph." if chose_topics else "")

    def choose_topics(self, documents: Documents, context: Context) -> int:
        tree = cached_tree(documents, 1, context)
        topics = auto_level(tree)
        context.note(why_chosen(tree, topics))
        return topics

    def fit(self, documents: Documents, topics: int, context: Context) -> Fit:
        tree = cached_tree(documents, topics, context)
        if (leaves := len(tree["leaf_points"])) < topics:
            context.warn(f"Of the {topics:,} themes asked for, the texts differ enough for only {leaves:,}.")
            topics = leaves
        state = {name: tree[name] for name in _NEEDED_FOR_SCORING.split()} | cut_tree(tree, topics)
        theta, nearest = self._scores(tree, state), state.pop("nearest_themes")
        headings, stability = headings_and_stability(tree, state["theme_of_leaf"])
        return Fit(
            theta,
            term_weights(documents.terms, tree, state["theme_of_leaf"], nearest),
            state,
            assignments=np.where(theta.max(axis=1) >= _MIN_SCORE, theta.argmax(axis=1), -1),
            tables={"levels": levels_table(tree, topics)},
            min_score=_MIN_SCORE,
            scores_are_confidence=True,
            nearest=nearest,
            headings=headings,
            stability=stability,
        )

    def transform(self, documents: Documents, state: State) -> Array:
        return self._scores(place_documents(documents.embeddings, documents.counts, state), state)

    def why_no_topic(self, documents: Documents, state: State) -> list[str]:
        is_far = place_documents(documents.embeddings, documents.counts, state)["closeness"] < state["min_closeness"]
        return ["far from every theme" if far else "a repeated text that is like no theme" for far in is_far]

    def _scores(self, places: State, state: State) -> Array:
        """Confidence. The themes share it by how near they are, and an unusual text has less to share."""
        theme_of_leaf, leaves, cosines = state["theme_of_leaf"], places["nearest_leaves"], places["leaf_cosines"]
        theta = np.zeros((len(leaves), theme_of_leaf.max() + 1), dtype=np.float32)
        # From the farthest leaf to the nearest, so that a theme keeps the score of its nearest.
        for rank in reversed(range(leaves.shape[1])):
            themes = theme_of_leaf[leaves[:, rank]]
            rows = np.flatnonzero(themes >= 0)
            theta[rows, themes[rows]] = np.exp((cosines[rows, rank] - cosines[rows, 0]) / _SOFTNESS)
        lowest, usual = state["min_closeness"], state["usual_closeness"]
        at_home = 0.2 + 0.8 * np.tanh(1.5 * np.maximum(places["closeness"] - lowest, 0) / max(usual - lowest, 1e-6))
        # The cosine puts a theme's most typical documents first among those that are sure.
        total = at_home * (0.9 + 0.1 * np.clip(cosines[:, 0] * state["leaf_typicality"][leaves[:, 0]], 0, 1))
        if not self.options.assign_outliers:
            total[(places["closeness"] < lowest) | (theme_of_leaf[leaves[:, 0]] < 0)] = _MIN_SCORE / 2
        theta *= (total / np.maximum(theta.sum(axis=1), 1e-30)).astype(np.float32)[:, None]
        return theta


def auto_count(documents: Documents, context: Context) -> int:
    return auto_level(cached_tree(documents, 1, context))
