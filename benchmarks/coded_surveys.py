"""For coding.py: surveys that people coded with their own codebooks, against our coding and our corrected shares."""

import gzip
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np

import tuitopic
from common import PEERS, fit, measure, report
from themes import at_least
from tuitopic.analysis.estimates.sizes import shares_table
from tuitopic.analysis.findings.answer import find_effects
from tuitopic.core.records import Question
from tuitopic.operations.scorer import Scorer
from tuitopic.topics.edit import Log
from tuitopic.topics.edits.judgement import Judgement
from tuitopic.topics.edits.labels import Labels
from tuitopic.topics.edits.learn import Learn
from tuitopic.topics.results import Results

SURVEYS = {"nhs-fft": (0.32, 0.56, 0.68), "anes-terrorists": (0.48, 0.62, 0.75), "anes-problems": (0.70, 0.76, 0.83)}
DRAWS, SAMPLE = 200, 300
RARE = 0.02
LABELLED, MISSED = 500, 0.2


class Survey:
    """Fitted with its codebook and the defaults. Its two groups are the longer and the shorter answers."""

    def __init__(self, data: Path, name: str, folder: Path, rows: int | None = None) -> None:
        with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
            answers = list(map(json.loads, file))[:rows]
        self.name, self.folder = name, folder / name
        self.folder.mkdir(parents=True, exist_ok=True)
        shutil.rmtree(self.folder / ".tuitopic" / "runs", ignore_errors=True)
        lengths = np.array([len(answer["text"]) for answer in answers])
        self.is_long = lengths > np.median(lengths)
        lines = (
            json.dumps({"text": answer["text"], "length": "long" if is_long else "short"})
            for answer, is_long in zip(answers, self.is_long, strict=True)
        )
        (self.folder / "texts.jsonl").write_text("\n".join(lines))
        model = f'name = "codebook"\npath = {json.dumps(str(data / f"{name}.codebook.csv"))}'
        (project := self.folder / "project.toml").write_text(f'[corpus]\npath = "texts.jsonl"\n[[model]]\n{model}\n')
        run = tuitopic.load(fit(project).output["path"])
        self.people = np.array([[topic.name in answer["labels"] for topic in run.topics] for answer in answers])
        self.fitted, texts = run.results.fitted, Scorer.of(run).own_texts()
        self._texts = replace(texts, vectors=replace(texts.vectors, texts=list(texts.vectors.texts)))

    def coded(self, rows: np.ndarray, labels: Labels | None = None) -> Results:
        """In memory, so that each trial starts from the bare fit."""
        log = Log()
        for row in rows[self.fitted.skips[rows] == 0].tolist():
            log = log.plus(Judgement(rows=[row], topics=np.flatnonzero(self.people[row]).tolist(), is_random=True))
        log = log.plus(labels) if labels else log
        if log.edits:
            log = log.plus(Learn.plan(Results(self.fitted, log), self._texts, is_derived=True))
        return Results(self.fitted, log)


def calibration_error(chances: np.ndarray, are_right: np.ndarray) -> float:
    return np.abs(np.bincount(np.minimum(10 * chances, 9).astype(int), chances - are_right)).sum() / len(chances)


def micro_f1(results: Results, people: np.ndarray, first_row: int) -> float:
    given, people = results.coding.toarray()[first_row:] > 0, people[first_row:]
    return 2 * (given & people).sum() / (given.sum() + people.sum())


def agreement_with_people(survey: Survey) -> None:
    """The first rows are the coded ones, and those after the 300th are scored."""
    for count, target in zip((0, 50, 300), SURVEYS[survey.name], strict=True):
        results, people = survey.coded(np.arange(count)), survey.people[300:]
        given, chances = results.coding.toarray()[300:] > 0, np.nan_to_num(results.theta[300:])
        f1 = micro_f1(results, survey.people, 300)
        at_least(f"{survey.name}: micro-F1 with {count} rows coded", f1, target, f"{f1:.3f}")
        of_all, of_given = (
            calibration_error(chances.ravel(), people.ravel()),
            calibration_error(chances[given], people[given]),
        )
        result = f"{of_all:.3f} over all codes, and {of_given:.3f} over those given"
        report(f"{survey.name}: its calibration error", result, "≤ 0.05", max(of_all, of_given) <= 0.05)


def simulated_coder(survey: Survey) -> None:
    """It misses a fifth of people's codes, and gives the likeliest wrong one for each, so its F1 is about 0.80."""
    generator, people = np.random.default_rng(0), survey.people
    chances, given = np.nan_to_num(survey.coded(np.arange(300)).theta), people.copy()
    for row, code in np.argwhere(people & (generator.random(people.shape) < MISSED)):
        given[row, np.where(people[row] | given[row], -1, chances[row]).argmax()], given[row, code] = True, False
    scored = np.flatnonzero(survey.fitted.skips == 0)
    for count in (50, 300):
        measured = scored[scored < count][: LABELLED // 4]
        rows = [*measured.tolist(), *scored[scored >= 300][: LABELLED - len(measured)].tolist()]
        codes = [np.flatnonzero(given[row]).tolist() for row in rows]
        labels = Labels(coder="a simulation", topics=list(range(people.shape[1])), rows=rows, codes=codes)
        alone, helped = survey.coded(np.arange(count)), survey.coded(np.arange(count), labels)
        figures = [
            f"{micro_f1(alone, people, first):.3f} to {micro_f1(helped, people, first):.3f}"
            for first in (300, rows[-1] + 1)
        ]
        verdict = "used" if helped.outline.trial.is_passed else "not used"
        result = f"{figures[0]}, and {figures[1]} on rows that it did not see ({verdict})"
        report(f"{survey.name}: micro-F1 with {count} rows coded, once a simulated coder adds {LABELLED}", result)


def intervals(survey: Survey, peer_python: str) -> None:
    """The truth is the people's share of all scored rows. Codes that people never gave are left out."""
    rows = np.flatnonzero(survey.fitted.skips == 0)
    people, is_long = survey.people[rows], survey.is_long[rows]
    truth, gaps = people.mean(axis=0), people[is_long].mean(axis=0) - people[~is_long].mean(axis=0)
    shares, differences = np.zeros((DRAWS, len(truth), 3)), np.full((DRAWS, len(truth), 2), np.nan)
    for draw in range(DRAWS):
        results = survey.coded(sample := np.random.default_rng(draw).permutation(rows)[:SAMPLE])
        shares[draw] = [row[3:6] for row in shares_table(results).rows]
        for effect in find_effects(results, Question(by="length")).effects:
            if effect.group == "long" and not effect.untested:
                differences[draw, effect.topic] = effect.low, effect.high
    covered = ((shares[..., 1] <= truth) & (truth <= shares[..., 2])).mean(axis=0)
    gap_covered, is_tested = (
        (differences[..., 0] <= gaps) & (gaps <= differences[..., 1]),
        ~np.isnan(differences[..., 0]),
    )
    # How many times as many rows a sample with no model would need for the same mean squared error.
    by_sample_alone = truth * (1 - truth) * (1 / SAMPLE - 1 / len(rows))
    gains = by_sample_alone / ((shares[..., 0] - truth) ** 2).mean(axis=0).clip(1e-12)
    for kind, own in (("common", truth >= RARE), ("rare", (truth > 0) & (truth < RARE))):
        title = f"{survey.name}, {own.sum()} {kind} codes"
        for what, coverage in (
            ("shares", covered[own].mean()),
            ("differences", gap_covered[:, own][is_tested[:, own]].mean()),
        ):
            report(f"{title}: coverage of {what}", f"{coverage:.1%}", "93% to 97%", 0.93 <= coverage <= 0.97)
        report(f"{title}: least coverage of a share", f"{covered[own].min():.1%}")
        report(f"{title}: gain", f"median {np.median(gains[own]):.2f}, least {gains[own].min():.2f}")
    at_least(f"{survey.name}: gain for the median code", np.median(gains[truth > 0]), 1.5)

    chances, common = np.nan_to_num(results.by_model.theta), truth >= RARE
    path, rest = survey.folder / "sample.npz", np.setdiff1d(rows, sample)
    np.savez(
        path, people=survey.people[sample][:, common], sampled=chances[sample][:, common], rest=chances[rest][:, common]
    )
    theirs, ours = np.array(measure(peer_python, PEERS, "ppi", path).output["intervals"]), shares[-1, common]
    apart, wider = (
        np.abs(ours[:, 0] - theirs.mean(axis=1)).max(),
        np.median(np.ptp(ours[:, 1:], axis=1) / np.ptp(theirs, axis=1)),
    )
    report(
        f"{survey.name}: against ppi_py, on the last draw",
        f"at most {100 * apart:.2f} points apart, and {wider:.2f} times as wide",
    )
