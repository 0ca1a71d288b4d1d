"""--by: how the share of texts with each topic differs across groups, a number or a date."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from tuitopic.analysis.findings.effect import Effect
from tuitopic.analysis.findings.sample import FEWEST_CLUSTERS, FEWEST_TEXTS, Sample, indicators, standardized
from tuitopic.api import Array, InputError
from tuitopic.core.wording_vectors import membership
from tuitopic.topics.results import Topic

_FEWEST_WITH_TOPIC = 5
_TOO_RARE = f"fewer than {_FEWEST_WITH_TOPIC} texts with the topic, or without it"


def against_the_others(sizes: Array, width: int) -> Array:
    """Contrasts of each of the first coefficients with the mean of the others, weighted by their sizes."""
    contrasts = -sizes[None, :] / np.maximum(sizes.sum() - sizes[:, None], 1e-300)
    np.fill_diagonal(contrasts, 1)
    return np.pad(contrasts, [(0, 0), (0, width - len(sizes))])


def _is_rare(has_topic: Array) -> bool:
    return bool(min(has_topic.sum(), len(has_topic) - has_topic.sum()) < _FEWEST_WITH_TOPIC)


def group_effects(sample: Sample, topics: Sequence[Topic]) -> list[Effect]:
    """Each group against all other texts."""
    subject, groups = sample.subject, sample.subject.values.astype(np.int64)
    members = membership(groups, len(subject.groups))
    sizes, totals, too_small = np.diff(members.indptr), members @ sample.weights, sample.why_too_small(members)
    tested = [group for group, reason in enumerate(too_small) if not reason]
    if not tested:
        in_clusters = f" in {FEWEST_CLUSTERS} clusters" if sample.clusters is not None else ""
        clusters = [f" in {count:,}" if in_clusters else "" for count in sample.units(members)[0]]
        largest = [f'"{subject.groups[n]}" has {sizes[n]:,}{clusters[n]}' for n in np.argsort(-sizes)[:3]]
        raise InputError(
            f'The groups of "{subject.name}" are too small to compare. A group needs {FEWEST_TEXTS} '
            f"texts{in_clusters}, and as many outside it: {', '.join(largest)}. Choose a column with larger groups."
        )
    # The groups that are too small share one coefficient, after the others'.
    levels = np.where(np.isin(groups, tested), np.searchsorted(tested, groups), len(tested))
    regression = sample.regression(indicators(levels), f'"{subject.name}"')
    contrasts = against_the_others(np.bincount(levels, sample.weights), regression.width)[: len(tested)]
    fits = regression.linear(sample.has_topic, [topic.id for topic in topics], contrasts)
    units, places = np.minimum(*sample.units(members)), {group: place for place, group in enumerate(tested)}
    effects = []
    for topic, fit in zip(topics, fits, strict=True):
        has_topic = sample.has_topic(topic.id)
        counts, weighted, is_rare = members @ has_topic, members @ (has_topic * sample.weights), _is_rare(has_topic)
        outside = counts.sum() - counts
        fewest = np.min([counts, sizes - counts, outside, len(sample) - sizes - outside], axis=0)
        other_shares = (weighted.sum() - weighted) / np.maximum(totals.sum() - totals, 1e-300)
        for group in [1] if subject.is_yes_no else np.flatnonzero(sizes).tolist():
            label, shares = subject.groups[group], (float(weighted[group] / totals[group]), float(other_shares[group]))
            effect = Effect(topic.id, topic.name, f"{subject.name}={label}", label, int(sizes[group]), *shares)
            if untested := too_small[group] or (_TOO_RARE if is_rare else ""):
                effects.append(replace(effect, untested=untested))
            else:
                is_sparse = bool(fewest[group] < _FEWEST_WITH_TOPIC)
                effects.append(
                    effect.estimated(fit, places[group], sample.freedom(regression), units[group], is_sparse)
                )
    return effects


def slope_effects(sample: Sample, topics: Sequence[Topic]) -> list[Effect]:
    """The change in share for each unit of a number, or each year."""
    name, values = sample.subject.name, sample.subject.values
    is_high = upper_half(values)
    if reason := sample.why_too_small(sparse.csr_array(is_high[None, :].astype(float)))[0]:
        raise InputError(
            f'"{name}" hardly varies: its upper or its lower half has {reason.removesuffix(" on one side")}. '
            "Choose another column."
        )
    predictors = sparse.hstack([standardized(values), sparse.csr_array(np.ones((len(sample), 1)))], format="csr")
    regression = sample.regression(predictors, f'"{name}"')
    contrast = np.eye(1, regression.width) / values.std()
    fits = regression.linear(sample.has_topic, [topic.id for topic in topics], contrast)
    effects = []
    for topic, fit in zip(topics, fits, strict=True):
        has_topic = sample.has_topic(topic.id)
        shares = sample.mean(has_topic, is_high), sample.mean(has_topic, ~is_high)
        effect = Effect(topic.id, topic.name, name, "", len(sample), *shares)
        if _is_rare(has_topic):
            effects.append(replace(effect, untested=_TOO_RARE))
        else:
            # The slope rests on the texts that have the topic.
            units = min(has_topic.sum(), len(sample) - has_topic.sum())
            effects.append(effect.estimated(fit, 0, sample.freedom(regression), units, is_sparse=False))
    return effects


def upper_half(values: Array) -> Array:
    """Split at the median, with the ties on the side that makes the halves more even."""
    median = np.median(values)
    return np.asarray(min(values > median, values >= median, key=lambda half: abs(half.mean() - 0.5)))
