"""The answer to a question about the topics and a column."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tuitopic.analysis.findings.effect import Effect, corrected
from tuitopic.analysis.findings.outcomes import has_several_topics, outcome_effects
from tuitopic.analysis.findings.prevalence import group_effects, slope_effects
from tuitopic.analysis.findings.sample import gather
from tuitopic.analysis.findings.sentences import CAUTION, Wording, wording_for
from tuitopic.analysis.findings.variables import Column, Kind, checked, read_columns
from tuitopic.analysis.table_rows import rows_as_dicts
from tuitopic.api import Table
from tuitopic.common.wording import counted, listed
from tuitopic.core.records import Question
from tuitopic.topics.results import Results

_FIGURES = ("estimate", "low", "high", "p", "q", "error")
_MOST_OF_ONE = 2  # findings about one topic or one group, before others have had their turn
_MOST_PLOTTED, _FEW_NUMBERS = 40, 12


@dataclass(frozen=True)
class Answer:
    question: Question
    effects: list[Effect]
    documents: int
    left_out: int
    """Scored texts with a missing value."""
    notes: list[str]
    wording: Wording
    readings: list[str]
    """Those of the notes that say how a column was turned into numbers."""

    @cached_property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(effect.group for effect in self.effects if effect.group))

    @property
    def tested(self) -> list[Effect]:
        """Of two groups, each mirrors the other, so only the one where a topic is more common counts."""
        tested = [effect for effect in self.effects if not effect.untested]
        if len(self.groups) != 2:
            return tested
        return list({effect.topic: effect for effect in sorted(tested, key=lambda effect: effect.estimate)}.values())

    @cached_property
    def findings(self) -> list[Effect]:
        """Those beyond chance, the strongest first, but so that no topic or group takes all the first places."""
        found = sorted((effect for effect in self.tested if effect.is_finding), key=lambda effect: -effect.least_size)
        if len(self.groups) <= 2:
            return found
        seen, turns = Counter[object](), {}
        for effect in found:
            turns[effect] = max(seen[effect.topic], seen[effect.group]) // _MOST_OF_ONE
            seen.update([effect.topic, effect.group])
        return sorted(found, key=turns.__getitem__)

    @cached_property
    def plotted(self) -> list[Effect]:
        """Every topic in order of its estimate. With more than two groups, only the findings that come first."""
        if len(self.groups) > 2:
            return sorted(self.findings[: _MOST_PLOTTED // 2], key=lambda effect: -effect.estimate)
        one_side = [effect for effect in self.effects if not effect.untested and effect.group in ("", *self.groups[:1])]
        strongest = sorted(one_side, key=lambda effect: -effect.least_size)[:_MOST_PLOTTED]
        return sorted(strongest, key=lambda effect: -effect.estimate)

    def changes(self) -> dict[int, str]:
        """For a date, each topic's change in a few words, from the one that rises most to the one that falls most."""
        changes = {}
        for effect in sorted(self.tested, key=lambda effect: -effect.estimate):
            direction = ("rising" if effect.estimate > 0 else "falling") if effect.is_finding else "no clear change"
            changes[effect.topic] = f"{direction}: {self.wording.interval(effect)} points {self.wording.unit}"
        return changes

    def label(self, effect: Effect) -> str:
        return f"{effect.name} · {effect.group}" if len(self.groups) > 2 else effect.name

    @property
    def heading(self) -> str:
        return ", ".join(
            filter(None, [f"{self.wording.title}: {counted(self.documents, 'text')}", self.wording.adjustments])
        )

    @property
    def plot_caption(self) -> str:
        shown, tested = len(self.plotted), len(self.tested)
        some = f" It shows the strongest {shown} of {tested:,}." if shown < tested else ""
        return (
            f"{self.wording.axis}, with 95% intervals. A filled dot marks a difference that is larger than chance "
            f"would explain, after correcting for the number of tests.{some}"
        )

    @property
    def verdict(self) -> str:
        tests = counted(len(self.tested), "comparison")
        if not self.findings:
            return f"No finding: in {tests}, no difference is larger than chance would explain."
        return (
            f"Of {tests}, {len(self.findings):,} {'is' if len(self.findings) == 1 else 'are'} beyond chance (q < 0.05)."
        )

    def table(self) -> Table:
        more = ("documents", "mean", "other_mean")
        rows = [
            [
                *(effect.topic, effect.name, effect.term),
                *(None if effect.untested else getattr(effect, figure) for figure in _FIGURES),
                *(getattr(effect, name) for name in more),
                effect.untested or None,
            ]
            for effect in self.effects
        ]
        return Table(["topic", "name", "term", *_FIGURES, *more, "untested"], rows)

    def summary(self) -> dict[str, Any]:
        """As --json prints it."""
        table = self.table()
        rows = rows_as_dicts(table)
        return {
            "effects": [{key: row[key] for key in table.columns[:-1]} for row in rows if not row["untested"]],
            "documents": self.documents,
            "left_out": self.left_out,
            "untested": [{key: row[key] for key in row if key not in _FIGURES} for row in rows if row["untested"]],
            "findings": [self.wording.sentence(effect) for effect in self.findings],
            "notes": [*self.notes, CAUTION],
        }


def find_effects(results: Results, question: Question, columns: Mapping[str, Column] | None = None) -> Answer:
    """`columns` saves a pass over the rows, if those of the question have been read already."""
    question, topics = checked(results, question), results.topics
    sample = gather(results, question, columns or read_columns(results, question.columns))
    if question.outcome:
        effects = outcome_effects(sample, topics)
    else:
        effects = (group_effects if sample.subject.kind is Kind.GROUPS else slope_effects)(sample, topics)
    notes = [*sample.notes, *_about_untested(effects)]
    subject = sample.subject
    is_plain_number = subject.kind is Kind.NUMBER and subject.scale and not (subject.scale.unit or subject.scale.top)
    if question.by and is_plain_number and len(set(subject.values[:10_000].tolist())) <= _FEW_NUMBERS:
        notes.append(f'"{subject.name}" was taken as a number. If its values are codes for groups, add --groups.')
    wordings = results.record.corpus.questions
    notes[:0] = [f"{name} is “{wordings[name]}”" for name in question.columns if name in wordings]
    if unscored := results.record.corpus.rows - len(sample) - sample.left_out:
        notes.append(f"This does not count {counted(unscored, 'row')} that the fit left out.")
    wording = wording_for(question, sample.subject, has_several_topics(sample, topics))
    readings = [note for variable in (subject, *sample.controls) for note in variable.notes]
    return Answer(question, corrected(effects), len(sample), sample.left_out, notes, wording, readings)


def _about_untested(effects: list[Effect]) -> list[str]:
    notes = []
    for reason in dict.fromkeys(effect.untested for effect in effects if effect.untested):
        own = [effect for effect in effects if effect.untested == reason]
        groups = dict.fromkeys(effect.group for effect in own)
        is_about_groups = "" not in groups and not any(e.group in groups and not e.untested for e in effects)
        names = [f"“{name}”" for name in (groups if is_about_groups else dict.fromkeys(e.name for e in own))]
        shown = listed(names if len(names) <= 4 else [*names[:3], f"{len(names) - 3:,} more"])
        among = " Their texts still count in the comparisons for the other groups." if is_about_groups else ""
        notes.append(f"Not tested: {shown}. The reason: {reason}.{among}")
    return notes
