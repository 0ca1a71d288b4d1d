"""Estimates in words, and in units that a reader can picture."""

import math
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from tuitopic.analysis.findings.effect import Effect
from tuitopic.analysis.findings.variables import DAYS_IN_YEAR, Kind, Variable
from tuitopic.common.wording import listed
from tuitopic.core.cells import folded
from tuitopic.core.records import Question

CAUTION = "These are associations, not causes. The intervals do not allow for errors in the topics themselves."
_PERIODS = {"decade": 10, "year": 1, "month": 1 / 12, "week": 7 / DAYS_IN_YEAR, "day": 1 / DAYS_IN_YEAR}


class Measure(Enum):
    DIFFERENCE = auto()
    """In a topic's share, between a group and the others."""
    SLOPE = auto()
    TREND = auto()
    RATING = auto()
    ODDS = auto()


@dataclass(frozen=True)
class Wording:
    question: Question
    measure: Measure
    factor: float = 1.0
    """From an estimate to the figure that is shown."""
    unit: str = ""
    """Of a rating, or the step of a slope or trend."""
    yes: str = ""
    """The answer whose odds are given, or the group that a plot of two groups is about."""
    is_additive: bool = False
    """An outcome's estimates are what each topic adds to a text's other topics."""

    @property
    def title(self) -> str:
        question = self.question
        asked = {Measure.TREND: f"What is rising, by {question.by}", Measure.DIFFERENCE: f"Topics by {question.by}"}
        asked[Measure.SLOPE] = asked[Measure.DIFFERENCE]
        return asked.get(self.measure, f"What goes with {question.outcome}")

    @property
    def adjustments(self) -> str:
        question = self.question
        parts = {
            f"allowing for {listed(question.controls)}": question.controls,
            f"weighted by {question.weight}": question.weight,
            f"with errors clustered by {question.cluster}": question.cluster,
        }
        return ", ".join(part for part, is_used in parts.items() if is_used)

    @property
    def axis(self) -> str:
        """What a plot's figures are."""
        question = self.question
        others = "given their other topics" if self.is_additive else "against the other texts"
        match self.measure:
            case Measure.DIFFERENCE:
                group = f"where {question.by} is {self.yes}" if self.yes else "in the group"
                return f"Share of texts {group} minus that among the others, in percentage points"
            case Measure.SLOPE | Measure.TREND:
                return f"Change in the share of texts {self.unit}, in percentage points"
            case Measure.RATING:
                return f"Difference in {question.outcome} for a topic's texts, {others}"
        return f"Odds that {question.outcome} is {self.yes} for a topic's texts, as a ratio {others}"

    def figures(self, effect: Effect, signed: bool = True) -> tuple[str, str, str]:
        """The estimate and its interval. Without a sign, they are sizes, and the smaller end comes first."""
        values = [self.factor * value for value in (effect.estimate, effect.low, effect.high)]
        if self.measure is Measure.ODDS:
            ratios = [math.exp(min(value, 50)) for value in values]
            digits = 1 if ratios[1] >= 1.5 else 2 if ratios[1] >= 0.01 else 4
            estimate, low, high = (f"{ratio:,.{digits}f}" for ratio in ratios)
            return estimate, low, high
        if not signed and effect.estimate < 0:
            values = [-values[0], -values[2], -values[1]]
        digits = _digits(values[2] - values[1])
        estimate, low, high = (
            f"{round(value, digits) or 0:{'+' if signed else ''},.{digits}f}".replace("-", "−") for value in values
        )
        return estimate, low, high

    def interval(self, effect: Effect) -> str:
        return "{} ({} to {})".format(*self.figures(effect))

    def mean(self, value: float | None) -> str:
        if value is None:
            return "–"
        if self.measure is Measure.RATING:
            return f"{value:,.{1 if abs(value) >= 1 else 2}f}".replace("-", "−")
        return f"{value:.{1 if 0 < value < 0.0995 else 0}%}"

    def means(self, effect: Effect) -> str:
        if self.measure in (Measure.TREND, Measure.SLOPE):
            return f"{self.mean(effect.other_mean)} → {self.mean(effect.mean)}"
        return f"{self.mean(effect.mean)} against {self.mean(effect.other_mean)}"

    def sentence(self, effect: Effect) -> str:
        size, low, high = self.figures(effect, signed=False)
        topic, interval, is_up, column = (
            f"“{effect.name}”",
            f"({low} to {high})",
            effect.estimate > 0,
            self.question.column,
        )
        given = [*(["their other topics"] if self.is_additive else []), *self.question.controls]
        allowing = f", allowing for {listed(given)}" if given else ""
        allowing += ", weighted" if self.question.weight else ""
        upper, lower = self.mean(effect.mean), self.mean(effect.other_mean)
        common = f"{topic} is {size} points {'more' if is_up else 'less'} common {interval}"
        match self.measure:
            case Measure.DIFFERENCE:
                return f"{common} where {column} is {effect.group}{allowing}: {upper} of texts, against {lower}."
            case Measure.SLOPE:
                return f"{common} {self.unit}{allowing}: {upper} of the upper half, against {lower} of the lower."
            case Measure.TREND:
                return (
                    f"{topic} is {'rising' if is_up else 'falling'} by {size} points {self.unit} {interval}{allowing}: "
                    f"{lower} of the earlier half of the texts, and {upper} of the later."
                )
            case Measure.RATING:
                amount = f"{size} {self.unit}s" if self.unit else size
                rated = "" if self.unit == "star" and "star" in column.lower() else f" in {column}"
                return (
                    f"Texts about {topic} are {amount} {'higher' if is_up else 'lower'}{rated} {interval}"
                    f"{allowing}: a mean of {upper}, against {lower}."
                )
        return (
            f"Texts about {topic} have {size} times the odds {interval} that {column} is {self.yes}{allowing}: "
            f"{upper} of them, against {lower}."
        )


def wording_for(question: Question, subject: Variable, has_several_topics: bool) -> Wording:
    unit = subject.scale.unit if subject.scale else ""
    if not unit and folded(subject.name) in ("star", "stars", "star rating", "star_rating"):
        unit = "star"
    elif not unit and subject.scale and subject.scale.top:
        unit = "point"
    if question.outcome and subject.is_yes_no:
        return Wording(question, Measure.ODDS, yes=subject.groups[1], is_additive=has_several_topics)
    if question.outcome:
        return Wording(question, Measure.RATING, unit=unit, is_additive=has_several_topics)
    if subject.kind is Kind.GROUPS:
        present = np.unique(subject.values).astype(int)
        plotted = subject.groups[present[1 if subject.is_yes_no else 0]] if len(present) == 2 else ""
        return Wording(question, Measure.DIFFERENCE, 100, yes=plotted)
    span = float(np.ptp(np.quantile(subject.values, [0.05, 0.95])) or np.ptp(subject.values))
    if subject.kind is Kind.DATE:
        period = next((name for name, years in _PERIODS.items() if span >= 1.5 * years), "day")
        return Wording(question, Measure.TREND, 100 * _PERIODS[period], f"a {period}")
    step = 1 if unit else 10.0 ** math.floor(math.log10(span / 2))
    step = max(step, 1) if (subject.values % 1 == 0).all() else step
    return Wording(question, Measure.SLOPE, 100 * step, f"for each {unit or f'{step:,.10g}'} more in {subject.name}")


def _digits(width: float) -> int:
    """Enough to tell the ends of an interval of this width apart."""
    return 0 if width >= 30 else max(1, min(6, -math.floor(math.log10(max(width, 1e-9) / 2))))
