"""Carries a project's work into a new fit: the edits of all its runs, in the order in which they were made."""

import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from tuitopic.api import Array, InputError
from tuitopic.core.cells import folded
from tuitopic.core.records import Part
from tuitopic.corpus.row_matching import same_rows
from tuitopic.settings.schema import as_table
from tuitopic.topics.edit import Edit, Log
from tuitopic.topics.fitted import FittedModel
from tuitopic.topics.matching import TopicMatches
from tuitopic.topics.outline import Outline
from tuitopic.topics.placement import NewTexts
from tuitopic.topics.results import Results


class StaysBehind(Exception):
    """The new fit lacks a topic, a row or a column that an edit is about."""


@dataclass(frozen=True)
class Left:
    """An edit that could not follow, with only those of its rows that could not."""

    run: str
    edit: Edit
    breaks_sample: bool = False
    """Its rows were drawn at random and are still there, so the others of that sample are now a selection."""


class Carrier:
    """Builds the log of a new fit."""

    def __init__(self, fitted: FittedModel, texts: Callable[[], NewTexts]) -> None:
        """`texts` gives the fit's own, for the edits that have to work something out again."""
        self.fitted, self.texts = fitted, cache(texts)
        self.outline = Outline(fitted.topic_set, fitted.record.corpus.rows)
        self.edits: list[Edit] = []
        self.left: list[Left] = []
        self.origins: dict[str, Left] = {}
        """By `Edit.made`, each carried edit as its run has it."""

    def carry(self, sources: Sequence["Translation"], passed_over: Iterable[str] = ()) -> Log:
        """`sources` are the project's runs, latest first. Of those that hold an edit, the first that can passes it."""
        undone = {made for source in sources for made in source.source.log.undone} | set(passed_over)
        holders: dict[str, list[tuple[Translation, Edit]]] = {}
        for source in sources:
            for edit in source.source.log.edits:
                holders.setdefault(edit.made, []).append((source, edit))

        def turn(made: str) -> tuple[bool, bool, str]:
            """Names come last, as they are for the topics that the other edits leave. Borrowed ones fill the gaps."""
            _, edit = holders[made][0]
            is_borrowed = all(source.is_of_sibling for source, _ in holders[made])
            return not edit.is_listed, is_borrowed and not edit.is_listed, made

        for made in sorted(holders.keys() - undone, key=turn):
            own = [holder for holder in holders[made] if not holder[0].is_of_sibling]
            if own:
                self._carry(own)
            else:
                self._borrow(*holders[made][0])
        followed = {edit.made for edit in self.edits}
        broken = {
            left.edit.carried_from or left.run
            for left in self.left
            if left.breaks_sample and left.edit.made not in followed
        }
        edits = [edit.as_remnant() if edit.carried_from in broken else edit for edit in self.edits]
        edits.sort(key=lambda edit: edit.made)
        return Log(edits, sorted(undone), [left.edit.made for left in self.left])

    def _carry(self, holders: Sequence[tuple["Translation", Edit]]) -> None:
        # The run that an edit was made in has all of its rows, where a later one may have lost some.
        holders = sorted(holders, key=lambda holder: (-len(holder[1].rows), -len(holder[1].topics)))
        for source, edit in holders:
            if not (edit.outlasts_model or source.is_same_model):
                if source.is_into_codebook:  # which the user has written to take the place of those topics
                    return
                continue
            with contextlib.suppress(StaysBehind, InputError):
                self._add(source, edit, edit.carried(source))
                if edit.is_missed and (lost := source.lost_rows(edit.rows)):
                    self.left.append(Left(source.run, edit.but(rows=lost)))
                return
        source, edit = holders[0]
        if edit.is_missed and not edit.is_derived:
            has_rows = len(source.lost_rows(edit.rows)) < len(edit.rows)
            self.left.append(Left(source.run, edit, has_rows and getattr(edit, "is_random", False)))

    def _borrow(self, source: "Translation", edit: Edit) -> None:
        """The edit is kept by another model of this fit. This one takes it only where it has no work of its own."""
        if edit.outlasts_model and not (edit.is_listed and edit.changes_topics):
            with contextlib.suppress(StaysBehind, InputError):
                self._add(source, edit, edit.carried(source))

    def _add(self, source: "Translation", edit: Edit, carried: Edit | None) -> None:
        if carried is None:
            return
        if carried.is_listed:
            self.outline.add(carried)
        self.edits.append(carried.but(carried_from=edit.carried_from or source.run))
        self.origins[edit.made] = Left(source.run, edit)


class Translation:
    """From the topics and rows of one earlier run to those of the new fit. It is what `Edit.carried` works with."""

    def __init__(self, run: str, source: Results, carrier: Carrier, is_of_sibling: bool) -> None:
        self.run, self.source, self._carrier = run, source, carrier
        self.is_of_sibling = is_of_sibling
        """Whether the earlier run is of another model, which is being fitted again beside this one."""
        self.carried: Sequence[Edit] = carrier.edits
        self._new, self.outline, self.texts = carrier.fitted, carrier.outline, carrier.texts
        self.is_into_codebook = self._new.topic_set.has_codes and not source.fitted.topic_set.has_codes

    @cached_property
    def is_same_model(self) -> bool:
        """Whether the new fit was asked for the same topics, or has come to them anyway."""
        old, new = self.source.fitted, self._new
        before, now = (as_table(fit.record.settings.model) | {"id": None} for fit in (old, new))
        if len(old.phi) == len(new.phi):  # "auto" and the number that it came to are one request
            before["topics"] = now["topics"]
        return before == now or (old.phi.shape == new.phi.shape and np.allclose(old.phi, new.phi, 1e-3, 1e-5))

    def prepare(self) -> None:
        """Match its rows and topics. If the run is damaged, this is where that shows."""
        _ = self._matches

    def results(self) -> Results:
        """The new fit, with the edits that have followed so far."""
        return Results(self._new, Log(self._carrier.edits))

    @cached_property
    def _partners(self) -> Array:
        """For each earlier row, its new one or -1."""
        old, new = self.source.record.corpus, self._new.record.corpus
        if (old.source, old.hash) == (new.source, new.hash):
            return np.arange(old.rows)
        return same_rows(self.source.fitted.rows, old, self._new.rows, new)

    @cached_property
    def _scored_partners(self) -> Array:
        return np.where(np.append(self._new.skips, 1)[self._partners] == 0, self._partners, -1)

    @cached_property
    def _matches(self) -> TopicMatches:
        return TopicMatches(self.source, self._new, self._partners)

    @property
    def is_same_corpus(self) -> bool:
        return bool(np.mean(self._partners >= 0) >= 0.5)

    @property
    def shared_rows(self) -> Array:
        """Those of the new fit that the earlier run has scored too."""
        rows = self._scored_partners[self.source.fitted.skips == 0]
        return np.asarray(rows[rows >= 0])

    def rows(self, rows: Sequence[int], in_order: bool = False) -> list[int]:
        """Those that the new fit has scored, rising or `in_order` as given. Any others are reported."""
        found = self._found(rows)
        if rows and not found:
            raise StaysBehind
        return found if in_order else sorted(found)

    def _found(self, rows: Sequence[int]) -> list[int]:
        return [row for row in self._scored_partners[list(rows)].tolist() if row >= 0] if rows else []

    def newcomers(self, besides: Sequence[int]) -> list[int]:
        """The new fit's scored rows that the earlier run had not scored, or had among `besides`."""
        old = np.setdiff1d(self.shared_rows, self._found(besides))
        return list(np.setdiff1d(np.flatnonzero(self._new.skips == 0), old).tolist())

    def lost_rows(self, rows: Sequence[int]) -> list[int]:
        return [row for row in rows if self._scored_partners[row] < 0]

    @cached_property
    def _makers(self) -> Mapping[int, tuple[str, int]]:
        """For a topic that an edit made: that edit, and which of its topics it is."""
        made_by = self.source.outline.made_by
        return {topic: (made, place) for made, topics in made_by.items() for place, topic in enumerate(topics)}

    def _counterpart(self, topic: int) -> int | None:
        made, place = self._makers.get(topic, ("", 0))
        if made in self.outline.made_by:
            return self.outline.made_by[made][place]
        return self._matches.as_fitted.get(topic, self._matches.as_edited.get(topic))

    @cached_property
    def _successors(self) -> Mapping[str, list[int]]:
        """By `Edit.made`, what had been merged into what by then."""
        outline, successors = Outline(self.source.fitted.topic_set, self.source.record.corpus.rows), {}
        for edit in self.source.edits:
            successors[edit.made] = outline.successor
            outline.add(edit)
        return successors

    def topics_of(self, edit: Edit) -> list[int]:
        """The counterparts of an edit's topics. They are fewer if the new fit has some of them as one."""
        return list(dict.fromkeys(self.topic(topic, self._successors[edit.made]) for topic in edit.topics))

    def topic(self, topic: int, successors: Sequence[int] = ()) -> int:
        """A merged topic has a counterpart only if all of its parts are in that one."""
        parts = [part for part, successor in enumerate(successors) if successor == topic] or [topic]
        found = {None if each is None else self.outline.successor[each] for each in map(self._counterpart, parts)}
        if len(found) > 1 or (target := found.pop()) is None:
            raise StaysBehind
        return target

    def remaining_topics(self, edit: Edit) -> list[int]:
        """Those of `topics_of` that the new fit has. The others are reported."""
        remaining = []
        for topic in edit.topics:
            with contextlib.suppress(StaysBehind):
                remaining.append(self.topic(topic, self._successors[edit.made]))
        if len(remaining) < len(edit.topics):
            self._carrier.left.append(Left(self.run, edit))
        return list(dict.fromkeys(remaining))

    def ids_at(self, edit: Edit) -> int:
        """How many the earlier run had by then."""
        return len(self._successors[edit.made])

    def unasked(self, ids: int, besides: Sequence[int]) -> list[int]:
        """The new fit's topics that are none of the earlier run's first `ids`, or only among `besides`."""
        earlier = (self._counterpart(topic) for topic in range(ids) if topic not in besides)
        offered = {self.outline.successor[topic] for topic in earlier if topic is not None}
        return [topic for topic in self.outline.holding if topic not in offered]

    def named_topic(self, topic: int) -> int | None:
        """Where the name of a topic belongs. None if it was merged away, and no undo could bring it back."""
        outline = self.source.outline
        if len(outline.parts(topic)) > 1:
            return self.topic(topic, outline.successor)
        if outline.parts(topic):
            self.topic(topic)
        elif self.is_found_as_edited(topic):
            return None
        return self._counterpart(topic)

    def is_found_as_edited(self, topic: int) -> bool:
        return topic in self._matches.as_edited

    def has_topics_of(self, edit: Edit) -> bool:
        """Whether the new model has itself found all the topics that this edit made."""
        return all(map(self.is_found_as_edited, self.source.outline.made_by[edit.made]))

    def part(self, part: Part) -> Part:
        """With the new fit's rows and terms. A direction means something only to the encoder that it came from."""
        old, places = self.source.fitted, self._term_places
        weights = {
            places[old.terms[term]]: weight
            for term, weight in zip(part.terms, part.weights, strict=True)
            if old.terms[term] in places
        }
        rows = sorted(self._found(part.rows))
        is_same_encoder = _encoder_of(old) == _encoder_of(self._new)
        changes = {
            "rows": rows,
            "size": min(part.size, len(rows)),
            "terms": list(weights),
            "weights": list(weights.values()),
            "direction": part.direction if is_same_encoder else [],
        }
        return part.model_copy(update=changes)

    @cached_property
    def _term_places(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self._new.terms)}

    def require_columns(self, names: Iterable[str]) -> None:
        if not set(map(folded, names)) <= set(map(folded, self._new.record.corpus.columns)):
            raise StaysBehind

    def withdraw(self, rows: Sequence[int], kind: type[Edit]) -> None:
        """Take these rows out of the edits of a kind that have followed from this run."""
        taken, own, edits = set(self._found(rows)), self.source.log.known, self._carrier.edits
        for place, edit in enumerate(edits):
            if isinstance(edit, kind) and edit.made in own and not taken.isdisjoint(edit.rows):
                edits[place] = edit.but(rows=[row for row in edit.rows if row not in taken])
        edits[:] = [edit for edit in edits if edit.rows or type(edit) is not kind]

    def displace(self, names: Iterable[Edit]) -> None:
        """Leave these behind after all."""
        for name in names:
            self._carrier.left.append(self._carrier.origins[name.made])
            self._carrier.edits.remove(name)


def _encoder_of(model: FittedModel) -> object:
    """Estimated embeddings lie in the same space as exact ones."""
    return model.record.dimensions, model.record.settings.without_budget().encoder
