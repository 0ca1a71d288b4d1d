"""What the learner made of the judgements before it: the other rows, coded again."""

from collections.abc import Sequence
from functools import partial
from types import UnionType

import numpy as np
from pydantic import Field

from tuitopic.api import Array, State
from tuitopic.coding import format_2
from tuitopic.coding.coded import Coded
from tuitopic.coding.mentions import appended, coding_matrix, dense_scores
from tuitopic.common.wording import counted
from tuitopic.core.hashing import hash_values
from tuitopic.core.records import CoderTrial
from tuitopic.topics.carrying import Translation
from tuitopic.topics.edit import Arrays, Edit, Log, Outdated
from tuitopic.topics.edits.by_rule import ByRule
from tuitopic.topics.edits.judgement import Judgement, NewTopic
from tuitopic.topics.outline import Outline
from tuitopic.topics.placement import NewTexts, Placement
from tuitopic.topics.results import Results


class Learn(Edit):
    """Its arrays are the learner's state, for new texts, and what that made of the run's own rows."""

    kind = "learn"
    arrays: Arrays
    examples: int
    changed: int
    up_to: str = ""
    """By `Edit.made`, the last edit that it learned from. Empty in format 2."""
    trial: CoderTrial | None = None
    labelled: list[int] = Field(default=[])
    """The rows that have the codes of the language model in `trial`."""
    planned_on: list[str] = Field(default=[], exclude=True)

    @classmethod
    def plan(cls, results: Results, texts: NewTexts, is_derived: bool) -> "Learn":
        """`texts` are the run's own."""
        from tuitopic.topics.teaching import taught

        before = results.with_edits(_without_last_learning(results.edits, ByRule))
        coded = (learned := taught(before, texts)).coded
        differences = coding_matrix(coded.members, coded.mentions, coded.theta.shape[1]) != before.coding
        changed = int(np.sum((differences.sum(axis=1) > 0) & ~results.edited.placement.is_judged))
        seen = [edit.made for edit in results.decisions]
        return cls(
            arrays=_kept(learned.state | _row_arrays(coded)),
            up_to=seen[-1],
            planned_on=seen,
            is_derived=is_derived,
            examples=learned.examples,
            trial=learned.trial,
            labelled=learned.labelled,
            changed=changed,
        )

    def __str__(self) -> str:
        examples, changed = counted(self.examples, "coded row"), counted(self.changed, "other")
        return f"learned from {examples}, which changed the codes of {changed}"

    def check(self, results: Results) -> None:
        """A coder need not wait for it. The next learning takes in what they have coded meanwhile."""
        seen, later = results.decisions[: len(self.planned_on)], results.decisions[len(self.planned_on) :]
        if [edit.made for edit in seen] != self.planned_on or any(type(edit) is not Judgement for edit in later):
            raise Outdated("The run was edited elsewhere in the meantime, so nothing was changed. Try again.")

    def added_to(self, log: Log) -> Log:
        """A derived one that it replaces is of no more use, as no undo returns to it."""
        kept = {edit.made for edit in self.without_replaced(log.listed)}
        return log.minus([edit for edit in log.edits if edit.is_derived and edit.made not in kept]).plus(self)

    def without_replaced(self, earlier: list[Edit]) -> list[Edit]:
        return _without_last_learning(earlier, ByRule if self.up_to else ByRule | NewTopic)

    def change_outline(self, outline: Outline) -> None:
        outline.has_learned, outline.trial, outline.labelled = True, self.trial, set(self.labelled)
        outline.unlearned = [made for made in outline.unlearned if made > self.up_to]

    def change_rows(self, placement: Placement, outline: Outline) -> None:
        coded, is_free = self._coded(placement, outline), placement.is_free
        theta, cells = placement.scores_to_change(), np.ix_(placement.is_scored, np.array(outline.holding))
        theta[:] = np.nan
        theta[cells] = coded.theta[cells]
        placement.are_confidences = True
        placement.members[is_free] = coded.members[is_free]
        placement.spans = None if coded.spans is None else np.array(coded.spans)
        learned = [] if coded.mentions is None else [coded.mentions[is_free[coded.mentions["row"]]]]
        placement.mentions = np.concatenate([placement.mentions[~is_free[placement.mentions["row"]]], *learned])

    def _coded(self, placement: Placement, outline: Outline) -> Coded:
        arrays, fitted = self.arrays.load(), outline.fitted
        if not (texts := placement.new_texts):
            return Coded(_theta(arrays, placement), arrays["members"], arrays.get("spans"), arrays.get("mentions"))
        draft = placement.as_draft(fitted.scores_are_confidence, bool(fitted.passages) or not self.up_to)
        if format_2.is_of_format_2(arrays):
            return format_2.recode(arrays, draft, texts.vectors, fitted.by_words)
        from tuitopic.coding.learner import recode

        return recode(arrays, draft, texts.vectors)

    def extended(self, wave: Placement, outline: Outline, first_row: int) -> "Learn":
        arrays, coded = self.arrays.load(), self._coded(wave, outline)
        arrays["theta"] = _theta(arrays, wave)
        for name, array in _row_arrays(coded).items():
            has_rows = name in ("spans", "mentions")
            arrays[name] = (
                appended(arrays[name], array, first_row) if has_rows else np.concatenate([arrays[name], array])
            )
        return self.but(arrays=_kept(arrays))

    def carried(self, to: Translation) -> Edit | None:
        """The new fit learns for itself, from the judgements that have followed."""
        later = to.source.edits[to.source.edits.index(self) + 1 :]
        following = next((edit for edit in later if isinstance(edit, Learn | ByRule)), None)
        if isinstance(following, Learn) or (self.is_derived and following is None) or not to.outline.coders:
            return None
        return Learn.plan(to.results(), to.texts(), self.is_derived).but(made=self.made)


def _without_last_learning(edits: Sequence[Edit], building_on_it: type | UnionType) -> list[Edit]:
    """A further learning replaces earlier ones, unless topics were made from their result."""
    last = max((place for place, edit in enumerate(edits) if isinstance(edit, building_on_it)), default=-1)
    return [edit for place, edit in enumerate(edits) if place <= last or not isinstance(edit, Learn)]


def _theta(arrays: State, placement: Placement) -> Array:
    """Format 2 kept each row's best few."""
    return arrays["theta"] if "theta" in arrays else dense_scores(arrays["row_scores"], placement.theta.shape[1])


def _row_arrays(coded: Coded) -> dict[str, Array]:
    theta = np.nan_to_num(coded.theta)
    arrays = {"theta": theta, "members": coded.members, "spans": coded.spans, "mentions": coded.mentions}
    return {name: array for name, array in arrays.items() if array is not None}


def _kept(arrays: State) -> Arrays:
    return Arrays(key=hash_values(arrays), load=partial(dict, arrays))
