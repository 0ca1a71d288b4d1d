"""Several coders: what each has said, how far any two agree, and the rows on which they differ."""

from collections import Counter
from itertools import combinations

from tuitopic.analysis.coding.agreement import agreement
from tuitopic.common.wording import counted, listed
from tuitopic.core.records import USER, Agreement, CoderTrial
from tuitopic.topics.edits.judgement import Judgement
from tuitopic.topics.results import Results, distinct_names

_FEWEST_SHARED = 2


def verdicts(results: Results, since_settled: bool = False) -> dict[int, dict[str, list[int]]]:
    """By row and coder, the latest codes. A decision between coders is nobody's own verdict."""
    by_row: dict[int, dict[str, list[int]]] = {}
    for edit in (edit for edit in results.edits if isinstance(edit, Judgement) and edit.kind == Judgement.kind):
        topics = list(dict.fromkeys(results.outline.successor[topic] for topic in edit.topics))
        for row in edit.rows:
            if not edit.settles:
                by_row.setdefault(row, {}).pop(edit.formerly, None)
                by_row[row][edit.coder] = topics
            elif since_settled:
                by_row.pop(row, None)
    return by_row


def disagreements(results: Results) -> dict[int, dict[str, list[int]]]:
    """Those that are not settled. Meanwhile the latest verdict counts."""
    rows = verdicts(results, since_settled=True).items()
    return {row: codes for row, codes in rows if len(set(map(frozenset, codes.values()))) > 1}


def between_coders(results: Results) -> list[Agreement]:
    """For each two who have coded some of the same rows."""
    by_coder: dict[str, dict[int, list[int]]] = {}
    for row, codes in verdicts(results).items():
        for coder, topics in codes.items():
            by_coder.setdefault(coder, {})[row] = topics
    # A code that was split since is still what its coders chose.
    names = distinct_names([*results.topics, *map(results.topic, sorted(set(results.outline.parents.values())))])
    return [
        agreement((first, second), by_coder[first], by_coder[second], names)
        for first, second in combinations(by_coder, 2)
        if len(by_coder[first].keys() & by_coder[second].keys()) >= _FEWEST_SHARED
    ]


def trial_sentence(results: Results) -> str:
    """How a language model did, and what came of it. Empty if none has labelled any row."""
    outline = results.outline
    return verdict(outline.trial, len(outline.labelled - outline.coders.keys())) if outline.trial else ""


def verdict(trial: CoderTrial, labelled: int) -> str:
    rows = f"{counted(trial.rows, 'row')} of the random sample"
    if trial.rows < trial.FEWEST_ROWS:
        return f"{trial.coder} gave a valid answer for {rows}. That is too few to measure it by, so it was not used."
    figures = (
        f"On {rows}, {trial.coder} had an F1 of {trial.f1:.2f}, against {trial.learner_f1:.2f} for the learner alone."
    )
    if not trial.is_passed:
        return f"{figures} So it was not used."
    used = counted(labelled, "other row")
    return f"{figures} It coded {used} (model-labelled). They taught the learner, and are no part of the sample."


def coder_title(coder: str) -> str:
    return "an unnamed coder" if coder == USER else coder


def _sole_coder(results: Results, row: int) -> str:
    return results.outline.coders.get(row) or f"whoever filled in “{results.coder(row)}”"


def coders_text(results: Results, rows: set[int]) -> str:
    """Who has coded these rows, and how many each."""
    every = verdicts(results)
    counts = Counter(coder for row in sorted(rows) for coder in every.get(row) or [_sole_coder(results, row)])
    if len(counts) == 1:
        return coder_title(next(iter(counts)))
    return listed([f"{coder_title(coder)} ({count:,})" for coder, count in counts.most_common()])
