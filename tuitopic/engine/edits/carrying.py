"""Carries the user's work from a project's earlier runs to a new one, and says what stayed behind."""

import shutil
from collections.abc import Iterator

import numpy as np

from tuitopic.api import Array, InputError
from tuitopic.engine.comparison.likeness import ALIKE, member_likeness, term_likeness
from tuitopic.engine.errors import explain
from tuitopic.engine.phrases import counted
from tuitopic.engine.store import files
from tuitopic.engine.store.recorder import Recorder
from tuitopic.engine.store.records import Notes, TopicNote, TopicRecord
from tuitopic.engine.store.run import CARRIED_FILE, EDITS_FILE, NOTES_FILE, Run

_RIVAL, _RELATED = 0.8, 0.2
_MOST_SOURCES = 10


def earlier_work(recorder: Recorder) -> list[Run]:
    """The most recently edited come first, then those that only hold what was carried to them."""
    names = (NOTES_FILE, EDITS_FILE, CARRIED_FILE)
    runs = []
    for folder in {path.parent for name in names for path in recorder.folder.parent.glob(f"[!.]*/{name}")}:
        try:
            runs.append(Run(folder))
        except (InputError, OSError) as error:
            recorder.warn(f"No names were carried over from one run. {explain(error)}")
    own = [run for run in runs if run.manifest.project == recorder.manifest.project and run.manifest.stored]
    return sorted(own, key=lambda run: (run.edited_at, run.manifest.created), reverse=True)


def carry_over(recorder: Recorder, sources: list[Run]) -> None:
    new = Run(recorder.folder)
    donors = [run for run in sources if run.has(EDITS_FILE) and run.is_whole and _is_same_fit(run, new)]
    donor = max(donors, key=lambda run: (run.path / EDITS_FILE).stat().st_mtime_ns, default=None)
    if donor and donor.edits:
        with files.replacing(new.path / EDITS_FILE) as scratch:
            shutil.copy2(donor.path / EDITS_FILE, scratch)  # with its time, as carrying is not editing
        new = Run(new.path)
    carried: dict[int, TopicNote] = {}
    for run in [*sources[:_MOST_SOURCES], *([donor] if donor else [])]:
        try:
            notes, matches = run.notes().topics, _matching_topics(run, new)
        except (InputError, OSError) as error:
            recorder.warn(f"No names were carried over from one run. {explain(error)}")
            continue
        # An empty note counts too, so that a name which the user has removed stays removed.
        for topic in notes.keys() & matches.keys():
            origin = notes[topic].carried_from or run.id
            carried.setdefault(matches[topic], notes[topic].model_copy(update={"carried_from": origin}))
        if run is sources[0] and run.has_own_work:
            left = [note for topic, note in notes.items() if topic not in matches]
            _say_what_stayed(recorder, run, 0 if run.edits == new.edits else len(run.edits), left)
    if carried := {topic: note for topic, note in carried.items() if note.name or note.note}:
        files.write_text(recorder.folder / CARRIED_FILE, Notes(topics=carried).model_dump_json(indent=1))


def _say_what_stayed(recorder: Recorder, run: Run, edits: int, notes: list[TopicNote]) -> None:
    left = [counted(edits, "edit")] if edits else []
    left += [f'the name "{note.name}"' if note.name else "a note" for note in notes if note.name or note.note]
    if left:
        recorder.warn(
            f"These topics differ from the ones that you worked on. Left behind: {', '.join(left)}. "
            f"Your work is still in the run {run.id}."
        )


def _is_same_fit(earlier: Run, new: Run) -> bool:
    if not all(np.array_equal(earlier.array(name), new.array(name)) for name in ("text_hashes", "assignments")):
        return False
    before, now = earlier.array("phi"), new.array("phi")
    return earlier.terms == new.terms and before.shape == now.shape and np.allclose(before, now, 1e-3, 1e-5)


def _matching_topics(earlier: Run, new: Run) -> dict[int, int]:
    """From an earlier topic's id to the id of the new one that is clearly the same."""
    parts = {topic.id: earlier.plan.parts(topic.id) for topic in earlier.fitted_topics.topics}
    if _is_same_fit(earlier, new):
        return {topic: topic for topic in parts if parts[topic] == new.plan.parts(topic)}
    shown, candidates = earlier.topic_set.shown, new.topic_set.shown
    likeness = _likeness(earlier, shown, earlier.assignments, new)
    matches = {}
    for position, candidate in clear_matches(likeness):
        topic = shown[position].id
        # The name of a merged topic is for all of its parts, and never for one of them.
        if len(parts[topic]) > 1:
            fitted = [earlier.fitted_topics.topics[part] for part in parts[topic]]
            by_part = _likeness(earlier, fitted, earlier.array("assignments"), new)
            if not ((by_part.argmax(axis=1) == candidate).all() and by_part[:, candidate].min() >= _RELATED):
                continue
        matches[topic] = candidates[candidate].id
    return matches


def _likeness(earlier: Run, topics: list[TopicRecord], assignments: Array, new: Run) -> Array:
    candidates = new.topic_set.shown
    likeness = term_likeness([topic.positive for topic in topics], [topic.positive for topic in candidates])
    if earlier.manifest.corpus.hash != new.manifest.corpus.hash:
        return likeness
    shared = member_likeness(assignments, new.assignments, len(earlier.topic_set.topics), len(new.topic_set.topics))
    ids = np.ix_([topic.id for topic in topics], [topic.id for topic in candidates])
    return np.asarray(np.maximum(likeness, shared[ids]))


def clear_matches(likeness: Array) -> Iterator[tuple[int, int]]:
    """Pairs that are alike, with no rival on either side. A topic that has split in two has no match."""
    for row, column in enumerate(likeness.argmax(axis=1).tolist()):
        rivals = np.concatenate([np.delete(likeness[row], column), np.delete(likeness[:, column], row)])
        if likeness[row, column] >= ALIKE and rivals.max(initial=0) < _RIVAL * likeness[row, column]:
            yield row, column
