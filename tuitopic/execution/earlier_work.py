"""Carries the user's work from a project's earlier runs to a new one, and says what stayed behind."""

import contextlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from tuitopic.api import InputError
from tuitopic.common.errors import explain
from tuitopic.common.wording import counted
from tuitopic.core.carry_over import corrections_for, edits_for_same_fit, is_same_fit, matching_topics
from tuitopic.core.fitted import FittedModel
from tuitopic.core.records import Edit, Notes, TopicNote
from tuitopic.core.results import Results
from tuitopic.store.annotations import annotated_runs, carry_edits, stamp_of_edits, write_notes
from tuitopic.store.catalog import project_runs
from tuitopic.store.layout import folder_above_store
from tuitopic.store.recorder import Recorder
from tuitopic.store.run import StoredRun

_MOST_SOURCES = 10


def carry_over(recorder: Recorder, fitted: FittedModel) -> list[Edit]:
    """Returns the edits that hold for the new fit."""
    _warn_of_waves_left_out(recorder, fitted)
    sources, new = _sources(recorder), Results(fitted)
    if donor := _same_fit_edited_last(sources, fitted):
        new = Results(fitted, edits_for_same_fit(donor.results, fitted))
        if new.edits:
            carry_edits(donor.path, recorder.folder, new.edits)
    carried: dict[int, TopicNote] = {}
    corrections: list[Edit] = []
    for run in [*sources[:_MOST_SOURCES], *([donor] if donor in sources[_MOST_SOURCES:] else [])]:
        with _passing_over_damage(recorder):
            notes, matches = run.results.notes().topics, matching_topics(run.results, new)
            # An empty note counts too, so that a name which the user has removed stays removed.
            for topic in notes.keys() & matches.keys():
                origin = notes[topic].carried_from or run.id
                note = notes[topic].model_copy(update={"carried_from": origin})
                if code := new.topic_set.topics[matches[topic]].code:  # the book may have taken these over
                    note.name = "" if note.name == code.name else note.name
                    note.note = "" if note.note == code.description else note.note
                carried.setdefault(matches[topic], note)
            if run is sources[0]:
                edits = [] if (run is donor and new.edits) or run.results.edits == new.edits else run.results.edits
                if edits and not new.edits:
                    corrections, edits = _carry_corrections(recorder, run, new, matches)
                if run.edited_at:
                    _say_what_stayed(recorder, run, edits, [note for id, note in notes.items() if id not in matches])
    if carried := {topic: note for topic, note in carried.items() if note.name or note.note}:
        write_notes(recorder.folder, Notes(topics=carried), carried=True)
    return new.edits or corrections


def _warn_of_waves_left_out(recorder: Recorder, fitted: FittedModel) -> None:
    project_file = folder_above_store(recorder.folder) / recorder.manifest.project
    last = _last_run_before(project_file, recorder.manifest.fit)
    if last and last.manifest.waves and last.manifest.corpus.rows > fitted.record.corpus.rows:
        files = ", ".join(wave.source for wave in last.manifest.waves)
        recorder.log.warn(
            f"This fit does not include the waves that you added with update ({files}). They are still in the run "
            f"{last.id}. To add one again, run: tuitopic update RUN FILE"
        )


@lru_cache(maxsize=1)
def _last_run_before(project_file: Path, fit: str) -> StoredRun | None:
    """Remembered, or else each run of a large sweep would open all the others."""
    runs = reversed(project_runs(project_file).runs)
    return next((run for run in runs if run.has_results and run.manifest.fit != fit), None)


def _carry_corrections(
    recorder: Recorder, run: StoredRun, new: Results, matches: dict[int, int]
) -> tuple[list[Edit], list[Edit]]:
    """Those that were carried, and the edits that stay behind."""
    corrections, lost = corrections_for(run.results, new, matches)
    if corrections:
        carry_edits(run.path, recorder.folder, corrections)
        recorder.log.note(
            f"Kept the codes that you gave {counted(len(corrections), 'row')}. To code the other rows from them, "
            "press v and then L in the workbench, or run: tuitopic edit RUN learn"
        )
    if lost:
        recorder.log.warn(
            f"The codes that you gave {counted(lost, 'row')} could not be carried over, because this fit does not "
            f"have those rows or topics. They are still in the run {run.id}."
        )
    return corrections, [edit for edit in run.results.edits if edit.action not in ("code", "learn")]


def _sources(recorder: Recorder) -> list[StoredRun]:
    """The most recently edited come first, then those that only hold names which were carried to them."""
    runs = []
    for folder in annotated_runs(recorder.folder.parent):
        with _passing_over_damage(recorder):
            runs.append(StoredRun(folder))
    own = [run for run in runs if run.manifest.project == recorder.manifest.project and run.manifest.stored]
    return sorted(own, key=lambda run: (run.edited_at, run.manifest.created), reverse=True)


def _same_fit_edited_last(sources: Sequence[StoredRun], fitted: FittedModel) -> StoredRun | None:
    """One whose edits were all undone counts too, so that they stay undone."""
    times = {run: time for run in sources if (time := stamp_of_edits(run.path).nanoseconds)}
    for run in sorted(times, key=times.__getitem__, reverse=True):
        with contextlib.suppress(InputError, OSError):  # its damage is named when its names are carried
            if is_same_fit(run.results.fitted, fitted):
                return run
    return None


@contextmanager
def _passing_over_damage(recorder: Recorder) -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        recorder.log.warn(
            "Your names and edits in one earlier run could not be read, so they were not carried over. "
            f"{explain(error)}"
        )


def _say_what_stayed(recorder: Recorder, run: StoredRun, edits: Sequence[Edit], notes: Sequence[TopicNote]) -> None:
    left = [counted(len(edits), "edit")] if edits else []
    left += [f'the name "{note.name}"' if note.name else "a note" for note in notes if note.name or note.note]
    if left:
        recorder.log.warn(
            "The new topics differ from the ones that you worked on, so this could not be carried over: "
            f"{', '.join(left)}. Your work is still in the run {run.id}."
        )
