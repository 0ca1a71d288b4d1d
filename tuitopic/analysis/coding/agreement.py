"""How far two coders agree, where a text may have one code, several or none.

Kappa and alpha pool each code's yes-or-no decisions, with no code as one more. Where each text has one code at most,
these are just Cohen's kappa and Krippendorff's alpha for nominal data.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from tuitopic.api import Array
from tuitopic.core.records import Agreement, CodeAgreement, Confusion, Estimate

Codes = Mapping[int, Sequence[int]]
"""By row, its topics."""
NO_CODE_NAME = "(no code)"
_RESAMPLES, _RESAMPLED_TOGETHER = 2000, 100
_CONFUSIONS = 10


def agreement(coders: tuple[str, str], first: Codes, second: Codes, names: Mapping[int, str]) -> Agreement:
    """On the rows that both have coded."""
    rows, ids = sorted(first.keys() & second.keys()), [*names, None]
    one, other = (_decisions([codes[row] for row in rows], list(names)) for codes in (first, second))
    generator, chances = np.random.default_rng(0), np.full(len(rows), 1 / len(rows))
    draws = (
        generator.multinomial(len(rows), chances, _RESAMPLED_TOGETHER) for _ in range(_RESAMPLES // _RESAMPLED_TOGETHER)
    )
    resampled = np.hstack([kappa_and_alpha(one, other, weights) for weights in draws])
    kappa, alpha = map(_estimate, kappa_and_alpha(one, other, np.ones((1, len(rows))))[:, 0], resampled)
    titles = [*names.values(), NO_CODE_NAME]
    return Agreement(
        first=coders[0],
        second=coders[1],
        documents=len(rows),
        same=float((one == other).all(axis=1).mean()),
        kappa=kappa,
        alpha=alpha,
        codes=[
            _for_code(topic, title, one[:, column], other[:, column])
            for column, (topic, title) in enumerate(zip(ids, titles, strict=True))
            if one[:, column].any() or other[:, column].any()
        ],
        confusions=_confusions(one, other, rows, titles),
    )


def _decisions(codes: Sequence[Sequence[int]], ids: list[int]) -> Array:
    """Texts × codes, and a last column for no code."""
    has_code = np.array([np.isin(ids, topics) for topics in codes])
    return np.column_stack([has_code, ~has_code.any(axis=1)])


def kappa_and_alpha(one: Array, other: Array, weights: Array) -> Array:
    """Two rows, with a column for each row of `weights`, which says how often each text counts. NaN where undefined."""
    size = len(one)
    first, second = weights @ one / size, weights @ other / size
    observed, both = weights @ (one != other).sum(axis=1) / size, (first + second) / 2
    by_own_habits = (first * (1 - second) + second * (1 - first)).sum(axis=1)
    by_shared_habits = (2 * both * (1 - both)).sum(axis=1) * 2 * size / (2 * size - 1)
    expected = np.array([by_own_habits, by_shared_habits])
    return np.asarray(1 - observed / np.where(expected > 1e-12, expected, np.nan))


def _estimate(value: float, resampled: Array) -> Estimate:
    if np.isnan(value) or np.isnan(resampled).all():
        return Estimate()
    low, high = np.nanquantile(resampled, [0.025, 0.975]).tolist()
    return Estimate(value=float(value), low=low, high=high)


def _for_code(topic: int | None, name: str, one: Array, other: Array) -> CodeAgreement:
    both, first, second = int(np.sum(one & other)), int(one.sum()), int(other.sum())
    kappa = float(kappa_and_alpha(one[:, None], other[:, None], np.ones((1, len(one))))[0, 0])
    return CodeAgreement(
        topic=topic,
        name=name,
        first=first,
        second=second,
        precision=both / second if second else None,
        recall=both / first if first else None,
        kappa=None if np.isnan(kappa) else kappa,
    )


def _confusions(one: Array, other: Array, rows: list[int], titles: list[str]) -> list[Confusion]:
    """A code that only one coder gave, against each that only the other gave. Or against "", if there is none."""
    found: dict[tuple[str, str], list[int]] = defaultdict(list)
    for row, first, second in zip(rows, one & ~other, other & ~one, strict=True):
        if first.any() or second.any():
            firsts, seconds = ([titles[column] for column in np.flatnonzero(own)] or [""] for own in (first, second))
            for pair in ((given, instead) for given in firsts for instead in seconds):
                found[pair].append(row + 1)
    commonest = sorted(found, key=lambda pair: -len(found[pair]))[:_CONFUSIONS]
    return [Confusion(first=first, second=second, rows=found[first, second]) for first, second in commonest]


def figure_text(figure: float | None) -> str:
    return "–" if figure is None else f"{figure:.2f}"


def estimate_text(estimate: Estimate) -> str:
    if estimate.value is None:
        return "not defined, as all texts have the same code"
    return f"{estimate.value:.2f} (95% interval {estimate.low:.2f} to {estimate.high:.2f})"
