"""The terms of the themes model: those that describe a theme, and those that set it apart from its nearest."""

import numpy as np
from scipy import sparse

from tuitopic.api import Array, State
from tuitopic_builtin.models.matrices import membership

_CANDIDATES, _LEADING_TERMS = 40, 10
_NEARBY_TERMS = 25  # two terms of a text with up to so many are taken to stand near each other
_COMPANY_WEIGHT = 30  # beside the logarithm of a term's weight
_SAME_TEXTS, _FEWEST_SAME_TEXTS = 0.7, 10  # two terms that share this much of their texts say the same
_CONTRAST = 3  # a negative term is at least this many times as frequent in the nearest theme


def leaf_terms(counts: sparse.csr_array, terms: list[str], leaf_of: Array, leaves: int) -> State:
    """How much each leaf uses each term, and which texts have it. A use within a phrase counts for the phrase alone."""
    column = {term: number for number, term in enumerate(terms)}
    ends = [(column[term], column.get(term.split(" ")[end])) for term in terms if " " in term for end in (0, -1)]
    phrases, words = np.array([pair for pair in ends if pair[1] is not None], dtype=int).reshape(-1, 2).T
    parts = sparse.csr_array((np.ones(len(phrases), dtype=np.int32), (phrases, words)), shape=(len(terms),) * 2)
    own = (counts - counts @ parts).maximum(0)
    own.eliminate_zeros()
    # A word's repeats within a text count less and less, and so do the words of a long text.
    by_length = sparse.diags_array(1 / np.sqrt(np.maximum(np.diff(own.indptr), 1) / max(own.nnz / own.shape[0], 1)))
    damped = sparse.csr_array((1 + np.log(own.data), own.indices, own.indptr), shape=own.shape)
    uses = (membership(leaf_of, leaves) @ by_length @ damped).astype(np.float32)
    texts = own.tocsc()
    return {
        "uses": uses.data,
        "used_terms": uses.indices,
        "leaf_starts": uses.indptr,
        "texts_of_terms": texts.indices,
        "term_starts": texts.indptr,
    }


def term_weights(terms: list[str], tree: State, theme_of_leaf: Array, nearest: Array) -> Array:
    """Themes × terms. A good term is frequent throughout its theme, rarer elsewhere, and used with the other terms."""
    shape = len(theme_of_leaf), len(terms)
    in_leaf = sparse.csr_array((tree["uses"], tree["used_terms"], tree["leaf_starts"]), shape=shape, copy=True)
    leaf_lengths = np.maximum(in_leaf.sum(axis=1), 1e-12)
    leaves = membership(theme_of_leaf, len(nearest))
    in_theme, lengths = (leaves @ in_leaf).toarray(), (leaves @ leaf_lengths)[:, None]

    # The mean of roots over the leaves sinks a term of one corner of the theme, such as a writer's signature.
    np.sqrt(in_leaf.data, out=in_leaf.data)
    weights = ((leaves @ sparse.diags_array(np.sqrt(leaf_lengths)) @ in_leaf).toarray() / lengths) ** 2
    rates = in_theme / lengths
    if len(weights) > 1:
        # Half a use is added, so that a rare term's absence elsewhere is not taken as proof.
        elsewhere = (in_theme.sum(axis=0) - in_theme + 0.5) / (lengths.sum() - lengths + 1)
        weights *= np.log(np.maximum(rates / elsewhere, 1))
        # A term belongs most to the theme that uses it most.
        weights *= rates / np.maximum(rates.max(axis=0), 1e-12)

    ones, shape = np.ones(len(tree["texts_of_terms"]), dtype=np.float32), (tree["distinct_texts"], len(terms))
    present = sparse.csc_array((ones, tree["texts_of_terms"], tree["term_starts"]), shape=shape)
    nearness = np.minimum(1, _NEARBY_TERMS / np.maximum(np.bincount(present.indices, minlength=shape[0]), 1))
    nearness = nearness.astype(np.float32)
    leading = [_choose_leading_terms(theme_weights, terms, present, nearness) for theme_weights in weights]

    contrasts = np.zeros_like(weights)
    for theme, other in enumerate(nearest.tolist() if len(weights) > 1 else []):
        theirs = leading[other][rates[other, leading[other]] > _CONTRAST * rates[theme, leading[other]]]
        theirs = np.setdiff1d(theirs, leading[theme])
        contrasts[theme, theirs] = weights[other, theirs] * (1 - rates[theme, theirs] / rates[other, theirs])
        # On the theme's own scale, and no louder than its own terms.
        contrasts[theme] *= 0.5 * weights[theme].max() / max(weights[other].max(), 1e-12)
    return np.asarray(np.where(contrasts > 0, -contrasts, weights))


def _choose_leading_terms(weights: Array, terms: list[str], present: sparse.csc_array, nearness: Array) -> Array:
    """Those of a theme's best terms that are used near each other. The others' `weights` are lowered below theirs."""
    count = min(_CANDIDATES, len(terms))
    best = np.sort(np.argpartition(-weights, count - 1)[:count])
    best = best[np.argsort(-weights[best], kind="stable")]
    # Only the texts that have one of them.
    columns = present[:, best]
    has_any = np.zeros(len(nearness), dtype=bool)
    has_any[columns.indices] = True
    places = (np.cumsum(has_any) - 1).astype(columns.indices.dtype)[columns.indices]
    columns = sparse.csc_array((columns.data, places, columns.indptr), (has_any.sum(), count)).toarray(order="F")
    shared = columns.T @ columns
    is_new = _add_something([terms[term] for term in best], shared) & (weights[best] > 0)
    columns *= np.sqrt(nearness[has_any])[:, None]
    near, candidates = (columns.T @ columns)[np.ix_(is_new, is_new)], best[is_new]
    company = _company(near, np.diag(shared)[is_new], float(np.sum(1 / nearness)))

    chosen = np.arange(len(candidates))[:_LEADING_TERMS]
    for _ in range(3):
        others = np.maximum(len(chosen) - np.isin(np.arange(len(candidates)), chosen), 1)
        merit = np.log(weights[candidates]) + _COMPANY_WEIGHT * company[:, chosen].sum(axis=1) / others
        chosen = np.sort(np.argsort(-merit, kind="stable")[:_LEADING_TERMS])
    leading = candidates[chosen]
    if len(leading):
        passed_over = np.setdiff1d(best, leading)
        weights[passed_over] = np.minimum(weights[passed_over], 0.99 * weights[leading].min())
    return np.asarray(leading)


def _add_something(terms: list[str], shared: Array) -> Array:
    """False for the plural of a better term, and for one that nearly always comes with it, as in a signature."""
    alone = np.diag(shared)
    same = (shared >= _FEWEST_SAME_TEXTS) & (shared >= _SAME_TEXTS * np.maximum.outer(alone, alone))
    places = {term: place for place, term in enumerate(terms)}
    for place, term in enumerate(terms):
        for plural in {f"{term}s", f"{term}es"} & places.keys():
            same[place, places[plural]] = same[places[plural], place] = True
    return np.asarray(~np.tril(same, -1).any(axis=1))


def _company(together: Array, alone: Array, spans: float) -> Array:
    """For each two terms, their normalised pointwise mutual information, less a penalty if they may never meet."""
    npmi = np.log((together + 0.3) * spans / np.outer(alone, alone)) / np.log((spans + 1) / (together + 0.3))
    never = np.exp(-together / 1.5)
    company = npmi * (1 - never) - 0.5 * never
    np.fill_diagonal(company, 0)
    return np.asarray(company)
