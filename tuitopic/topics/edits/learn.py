"""`learn`: the other rows coded again, from those that were judged."""

from functools import partial

import numpy as np
from pydantic import Field

from tuitopic.api import Array, InputError, State
from tuitopic.coding.learner import Recoded, most_telling, recode, targets_of, teach, with_no_code
from tuitopic.coding.mentions import (
    TOP_SCORES,
    appended,
    coding_matrix,
    confidences,
    counted_mentions,
    dense_scores,
    set_top_scores,
)
from tuitopic.common.wording import counted
from tuitopic.core.hashing import hash_values
from tuitopic.topics.carrying import Translation
from tuitopic.topics.edit import Arrays, Edit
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
    planned_on: str = Field(default="", exclude=True)

    @classmethod
    def plan(cls, results: Results, texts: NewTexts) -> "Learn":
        """`texts` are the run's own."""
        outline, now = results.outline, results.row_scores
        before = results.with_edits(_without_last_learning(results.edits))
        # A row that was judged has the right topic already. The learner needs to know what the model gave it.
        unjudged = results.with_edits([edit for edit in before.edits if type(edit) is not Judgement]).edited.placement
        scores, members = confidences(unjudged.theta, before.scores_are_confidence), unjudged.members.copy()
        made = np.isin(members, list(outline.created - outline.found)) & unjudged.is_judged
        scores[made, members[made]] = 0
        members[made] = scores[made].argmax(axis=1)

        is_judged = results.edited.placement.is_judged
        codes = {row: [each.topic for each in now.mentions_of(row)] for row in np.flatnonzero(is_judged).tolist()}
        rows, space = most_telling(codes), texts.vectors.space()
        targets = targets_of([codes[row] for row in rows.tolist()], scores.shape[1])
        prior, points = with_no_code(scores[rows], members[rows]), texts.vectors.points(rows, space)
        state = teach(points, prior, targets, space, outline.holding, not before.has_learned)
        recoded = recode(state, scores, members, texts.vectors, unjudged.spans, texts.span_vectors)

        differences = coding_matrix(recoded.members, recoded.mentions, scores.shape[1]) != results.coding
        changed = int(np.sum((differences.sum(axis=1) > 0) & ~is_judged))
        arrays = _kept(state | _row_arrays(recoded))
        return cls(arrays=arrays, examples=len(codes), changed=changed, planned_on=results.version)

    def __str__(self) -> str:
        examples, changed = counted(self.examples, "coded row"), counted(self.changed, "other")
        return f"learned from {examples}, which changed the codes of {changed}"

    def check(self, results: Results) -> None:
        if results.version != self.planned_on:
            raise InputError("The run was edited elsewhere in the meantime, so nothing was changed. Try again.")

    def without_replaced(self, earlier: list[Edit]) -> list[Edit]:
        return _without_last_learning(earlier)

    def change_outline(self, outline: Outline) -> None:
        outline.has_learned, outline.codes_to_learn = True, 0

    def change_rows(self, placement: Placement, outline: Outline) -> None:
        recoded, is_free = self._recoded(placement, outline), placement.is_free
        theta, cells = placement.scores_to_change(), np.ix_(placement.is_scored, np.array(outline.holding))
        theta[:] = np.nan
        theta[cells] = recoded.theta[cells]
        placement.are_confidences = True
        placement.members[is_free] = recoded.members[is_free]
        placement.spans = None if recoded.spans is None else np.array(recoded.spans)
        mentions = counted_mentions(recoded.mentions, recoded.spans, outline.fitted.by_words)
        learned = [] if mentions is None else [mentions[is_free[mentions["row"]]]]
        placement.mentions = np.concatenate([placement.mentions[~is_free[placement.mentions["row"]]], *learned])

    def _recoded(self, placement: Placement, outline: Outline) -> Recoded:
        arrays = self.arrays.load()
        if not (texts := placement.new_texts):
            theta = dense_scores(arrays["row_scores"], placement.theta.shape[1])
            return Recoded(theta, arrays["members"], arrays.get("spans"), arrays.get("mentions"))
        scores = confidences(placement.theta, outline.fitted.scores_are_confidence or placement.are_confidences)
        return recode(arrays, scores, placement.members, texts.vectors, placement.spans, texts.span_vectors)

    def extended(self, wave: Placement, outline: Outline, first_row: int) -> "Learn":
        arrays = self.arrays.load()
        for name, array in _row_arrays(self._recoded(wave, outline)).items():
            has_rows = name in ("spans", "mentions")
            arrays[name] = appended(arrays[name], array, first_row) if has_rows else np.append(arrays[name], array)
        return self.but(arrays=_kept(arrays))

    def carried(self, to: Translation) -> Edit | None:
        """The new fit learns for itself, from the judgements that have followed."""
        later = to.source.edits[to.source.edits.index(self) + 1 :]
        replacing = next((edit for edit in later if isinstance(edit, Learn | ByRule | NewTopic)), None)
        if isinstance(replacing, Learn) or not to.outline.codes_to_learn:
            return None
        return Learn.plan(to.results(), to.texts()).but(made=self.made)


def _without_last_learning(edits: list[Edit]) -> list[Edit]:
    """A further `learn` replaces earlier ones, unless topics were made from their result."""
    last = max((place for place, edit in enumerate(edits) if isinstance(edit, ByRule | NewTopic)), default=-1)
    return [edit for place, edit in enumerate(edits) if place <= last or not isinstance(edit, Learn)]


def _row_arrays(recoded: Recoded) -> dict[str, Array]:
    best = np.zeros(len(recoded.theta), TOP_SCORES)
    set_top_scores(best, np.nan_to_num(recoded.theta))
    arrays = {"row_scores": best, "members": recoded.members, "spans": recoded.spans, "mentions": recoded.mentions}
    return {name: array for name, array in arrays.items() if array is not None}


def _kept(arrays: State) -> Arrays:
    return Arrays(key=hash_values(arrays), load=partial(dict, arrays))
