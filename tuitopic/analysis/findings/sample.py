"""The texts that a question can use, with their variables, weights and clusters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from tuitopic.analysis.findings.regression import Regression
from tuitopic.analysis.findings.variables import (
    Column,
    Kind,
    Variable,
    as_groups,
    read_variable,
    require_no_id,
    require_rating,
    scored_rows,
)
from tuitopic.api import Array, InputError
from tuitopic.common.wording import counted, listed
from tuitopic.core.records import Question
from tuitopic.core.wording_vectors import membership
from tuitopic.corpus.text.scales import commonest
from tuitopic.topics.results import Results

FEWEST_TEXTS, FEWEST_CLUSTERS = 10, 5
"""For a group, or a topic's texts, to be compared with the others."""
_ENOUGH_CLUSTERS = 30


@dataclass(frozen=True)
class Sample:
    """Arrays go by text, and have no missing value."""

    subject: Variable
    """The column of --by or --outcome."""
    controls: list[Variable]
    weights: Array
    clusters: Array | None
    coding: sparse.csc_array
    """Texts × topics, by id."""
    left_out: int
    notes: list[str]

    def __len__(self) -> int:
        return len(self.weights)

    def only(self, kept: Array) -> "Sample":
        subject, *controls = (replace(each, values=each.values[kept]) for each in (self.subject, *self.controls))
        clusters = None if self.clusters is None else np.unique(self.clusters[kept], return_inverse=True)[1]
        return Sample(subject, controls, self.weights[kept], clusters, self.coding[kept], self.left_out, self.notes)

    def has_topic(self, topic: int) -> Array:
        return np.asarray(self.coding[:, [topic]].toarray()[:, 0], dtype=float)

    def mean(self, values: Array, among: Array) -> float | None:
        return float(np.average(values[among], weights=self.weights[among])) if among.any() else None

    def units(self, sets: sparse.csr_array) -> tuple[Array, Array]:
        """For each row of a matrix of sets × texts, the independent units in it and outside it: clusters, or texts."""
        sizes = np.diff(sets.indptr)
        if self.clusters is None:
            return sizes, len(self) - sizes
        totals = np.bincount(self.clusters)
        shared = sparse.coo_array(sets @ membership(self.clusters, len(totals)).T)
        whole = np.bincount(shared.row, shared.data == totals[shared.col], len(sizes)).astype(np.int64)
        return np.bincount(shared.row, minlength=len(sizes)), len(totals) - whole

    def why_too_small(self, sets: sparse.csr_array) -> list[str]:
        """For each set of texts, why it cannot be compared with the others. Empty where it can."""
        sizes, (inside, outside) = np.diff(sets.indptr), self.units(sets)
        reasons = {
            f"fewer than {FEWEST_TEXTS} texts": sizes < FEWEST_TEXTS,
            f"fewer than {FEWEST_TEXTS} other texts to compare with": len(self) - sizes < FEWEST_TEXTS,
            f"fewer than {FEWEST_CLUSTERS} clusters on one side": np.minimum(inside, outside) < FEWEST_CLUSTERS,
        }
        return [str(reason) for reason in np.select(list(reasons.values()), list(reasons), "")]

    def regression(self, predictors: sparse.csr_array, called: str) -> Regression:
        """On these predictors and then the controls. `called` names the predictors in a message."""
        blocks = [predictors, *map(_control_columns, self.controls)]
        regression = Regression(sparse.hstack(blocks, format="csr"), self.weights, self.clusters)
        if len(self) < 2 * regression.width:
            raise InputError(
                f"{counted(len(self), 'text')} are too few for {regression.width:,} predictors. "
                "Use fewer controls or topics."
            )
        block = regression.first_dependent([block.shape[1] for block in blocks])
        if block == 0:
            raise InputError("Some topics always occur together, so that they cannot be told apart. Merge them.")
        if block:
            earlier = listed([called, *(f'"{control.name}"' for control in self.controls[: block - 1])])
            raise InputError(
                f'The control "{self.controls[block - 1].name}" is collinear with {earlier}: one can be worked out '
                "from the other, so that they cannot be told apart. Leave that control out."
            )
        return regression

    def freedom(self, regression: Regression) -> int:
        return int(regression.texts - regression.width if self.clusters is None else self.clusters.max())


def indicators(groups: Array) -> sparse.csr_array:
    """Texts × the groups that occur."""
    present, places = np.unique(groups, return_inverse=True)
    return sparse.csr_array(membership(places, len(present)).T)


def standardized(values: Array) -> sparse.csr_array:
    return sparse.csr_array(((values - values.mean()) / (values.std() or 1))[:, None])


def _control_columns(control: Variable) -> sparse.csr_array:
    return indicators(control.values)[:, 1:] if control.kind is Kind.GROUPS else standardized(control.values)


def gather(results: Results, question: Question, columns: Mapping[str, Column]) -> Sample:
    column = columns[question.column]
    subject = as_groups(column) if question.groups else read_variable(results, column, question.order)
    controls = [read_variable(results, columns[name]) for name in question.controls]
    clusters = as_groups(columns[question.cluster]) if question.cluster else None
    weights = _weights(results, columns[question.weight]) if question.weight else None
    variables = [each for each in (subject, *controls, clusters, weights) if each]
    for variable in variables:
        if np.isnan(variable.values).all():
            raise InputError(f'No scored text has a value in "{variable.name}". Choose another column.')
    require_no_id(results, subject, "--by" if question.by else "--outcome")
    for control in controls:
        require_no_id(results, control, "--control")
    if question.outcome:
        require_rating(subject, column)
    gaps = {each.name: np.isnan(each.values) for each in variables}
    kept = ~np.any(list(gaps.values()), axis=0)
    notes = [note for each in variables for note in each.notes]
    if not kept.all():
        each_gap = ", ".join(f'{gap.sum():,} in "{name}"' for name, gap in gaps.items() if gap.any())
        notes.append(f"Left out {counted(int(np.sum(~kept)), 'text')} with a missing value ({each_gap}).")
    if kept.sum() < 2 * FEWEST_TEXTS:
        raise InputError(
            f"Only {counted(int(kept.sum()), 'text')} can be used, and a comparison needs {2 * FEWEST_TEXTS}. "
            + " ".join(notes)
        )
    sample = Sample(
        subject,
        controls,
        weights.values if weights else np.ones(len(kept)),
        clusters.values if clusters else None,
        sparse.csc_array(results.coding[scored_rows(results)]),
        int(np.sum(~kept)),
        notes,
    ).only(kept)
    _require_variation([sample.subject, *sample.controls])
    if sample.clusters is not None:
        notes += _about_clusters(question.cluster, int(sample.clusters.max()) + 1)
    return sample


def _weights(results: Results, column: Column) -> Variable:
    variable = read_variable(results, column)
    scale = variable.scale
    if scale is None or scale.steps or min(scale.numbers.values()) < 0:
        raise InputError(f'--weight needs numbers of 0 or more, but "{column.name}" has {commonest(column.counts, 3)}.')
    values = column.spread(scale.numbers.get(answer) or np.nan for answer in column.answers)
    zeros = (f'A weight of 0 in "{column.name}" counts as missing.',) if 0 in scale.numbers.values() else ()
    return Variable(column.name, Kind.NUMBER, values, notes=variable.notes + zeros)


def _require_variation(variables: Sequence[Variable]) -> None:
    for variable in variables:
        if np.ptp(variable.values) == 0:
            raise InputError(
                f'"{variable.name}" is the same for every text that can be used, so there is nothing to compare. '
                "Choose another column, or leave it out."
            )


def _about_clusters(name: str, count: int) -> list[str]:
    if count < 2 * FEWEST_CLUSTERS:
        raise InputError(
            f'"{name}" makes only {counted(count, "cluster")}, and clustered errors need at least '
            f"{2 * FEWEST_CLUSTERS}. Use it with --control instead, or cluster by a finer column."
        )
    return [f"With only {count} clusters, the intervals may be too narrow."] if count < _ENOUGH_CLUSTERS else []
