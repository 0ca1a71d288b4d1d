"""Coding by a codebook: agreement with people, corrected shares, several codes for a text, and the Coding screen.

Every figure is on rows that the model was not given the answer for. A text with no code counts as wrong.
"""

import argparse
import gzip
import json
import shutil
import statistics
import sys
from pathlib import Path

import numpy as np

import tuitopic
from coded_surveys import SURVEYS, Survey, agreement_with_people, intervals, simulated_coder
from common import TUITOPIC, fit, report, work_folder
from themes import at_least
from tui import DOWN, Terminal
from tuitopic.analysis.coding.review import review_order
from tuitopic.operations.scorer import Scorer
from tuitopic.topics.edit import Log
from tuitopic.topics.edits.judgement import Judgement
from tuitopic.topics.edits.learn import Learn
from tuitopic.topics.results import Results

ASPECTS = {
    "food": "The food and drinks: dishes, taste, portions and the menu",
    "service": "The staff and service: waiters, friendliness, speed and waiting",
    "price": "Prices, cost and value for money",
    "ambience": "The atmosphere, decor, music and noise",
}
ACCURACY = {"bbc-news": (0.948, 0.948), "banking77": (0.694, 0.801)}
UNTUNED = ("bills", "stackoverflow")
SEEDS = (0, 1)
JOINED, BATCH = 200, 20


class Study:
    """A corpus's texts and labels, and a folder in which to code them."""

    def __init__(self, data: Path, name: str, folder: Path) -> None:
        self.name, self.path, self.folder = name, data / f"{name}.jsonl.gz", folder / name
        self.folder.mkdir(parents=True, exist_ok=True)
        with gzip.open(self.path, "rt", encoding="utf-8") as file:
            rows = list(map(json.loads, file))
        self.texts, self.labels = [row["text"] for row in rows], np.array([row["label"] for row in rows])
        self.classes, self.truth = np.unique(self.labels, return_inverse=True)
        self.project = self.folder / "project.toml"

    def write(self, name: str, rows: list[dict]) -> Path:
        (self.folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return self.folder / name

    def forget_work(self) -> None:
        """Or else the next fit would take up earlier corrections and waves. The cache stays."""
        for part in ("runs", "waves"):
            shutil.rmtree(self.folder / ".tuitopic" / part, ignore_errors=True)

    def fit(self, codes: list[dict], texts: list[str] | None = None, known: dict | None = None, multiple=False):
        rows = [{"text": text, "known": (known or {}).get(row)} for row, text in enumerate(texts or self.texts)]
        self.forget_work()
        self.write("texts.jsonl", rows)
        self.write("codes.jsonl", codes)
        model = 'name = "codebook"\npath = "codes.jsonl"'
        coding = ("multiple = true" if multiple else "") + ('\nknown = "known"' if known else "")
        corpus = '[corpus]\npath = "texts.jsonl"\ntext = "text"\nlanguage = "en"\n[clean]'
        self.project.write_text(f"metrics = []\n{corpus}\n[[model]]\n{model}\n[coding]\n{coding}\n")
        return tuitopic.load(fit(self.project).output["path"])

    @property
    def names(self) -> list[dict]:
        return [{"name": name} for name in self.classes]


def accuracy(study: Study) -> None:
    from_names, with_examples = ACCURACY[study.name]
    found = np.mean(study.fit(study.names).assignments == study.truth)
    at_least(f"{study.name}: from names", found, from_names, f"{found:.3f}")
    shares: dict[str, list[float]] = {"in the codebook": [], "as known rows": []}
    for seed in SEEDS:
        order = np.random.default_rng(seed).permutation(len(study.texts))
        shown = [order[study.truth[order] == code][:5] for code in range(len(study.classes))]
        codes = [
            code | {"examples": [study.texts[row] for row in rows]}
            for code, rows in zip(study.names, shown, strict=True)
        ]
        known = {int(row): study.labels[row] for rows in shown for row in rows}
        for found, book, given in zip(shares.values(), (codes, study.names), (None, known), strict=True):
            found.append(np.delete(study.fit(book, known=given).assignments == study.truth, list(known)).mean())
    for way, found in shares.items():
        at_least(f"{study.name}: five examples {way}", statistics.fmean(found), with_examples, spread(found))


def spread(values: list[float]) -> str:
    return f"{statistics.fmean(values):.3f} ({min(values):.3f} to {max(values):.3f})"


def aspects(study: Study) -> None:
    truth = np.array([[name in label.split("; ") for name in ASPECTS] for label in study.labels])
    codes = [{"name": name, "description": description} for name, description in ASPECTS.items()]

    def micro_f1(known: dict) -> float:
        given = study.fit(codes, known=known, multiple=True).results.coding.toarray() > 0
        given, right = (np.delete(matrix, list(known), axis=0) for matrix in (given, truth))
        return 2 * (given & right).sum() / (given.sum() + right.sum())

    at_least("Aspects from descriptions, micro-F1", found := micro_f1({}), 0.70, f"{found:.3f}")
    coded = [np.random.default_rng(seed).permutation(len(truth))[:300].tolist() for seed in range(3)]
    found = [
        micro_f1({row: "; ".join(np.array(list(ASPECTS))[truth[row]]) or "none" for row in rows}) for rows in coded
    ]
    at_least("Aspects with 300 rows coded, micro-F1", statistics.fmean(found), 0.82, spread(found))


def untuned(study: Study) -> None:
    order = np.random.default_rng(0).permutation(len(study.texts))
    figures = [
        np.mean((study.fit(study.names, known=known).assignments == study.truth)[order[300:]])
        for known in ({int(row): study.labels[row] for row in order[:count]} for count in (0, 50, 300))
    ]
    report(f"{study.name}: accuracy with 0, 50 and 300 rows coded", ", ".join(f"{each:.3f}" for each in figures))


def joined(study: Study, codes: list[dict]) -> None:
    """Some texts are taken out of the corpus, and put back in pairs."""
    names = np.array([code["name"] for code in codes])
    plain = np.random.default_rng(0).permutation(np.flatnonzero(np.isin(study.labels, names)))
    pairs = [pair for pair in plain[: 4 * JOINED].reshape(-1, 2) if len(set(study.labels[pair])) == 2][:JOINED]
    kept = np.setdiff1d(np.arange(len(study.texts)), pairs)
    texts = [study.texts[row] for row in kept] + [" ".join(study.texts[row] for row in pair) for pair in pairs]
    given = study.fit(codes, texts, multiple=True).results.coding.toarray() > 0
    both = [set(study.labels[pair]) <= set(names[has]) for pair, has in zip(pairs, given[len(kept) :], strict=True)]
    one = given[: len(kept)][np.isin(kept, plain)].sum(axis=1) == 1
    report(
        f"{study.name}: joined texts with both codes, and plain ones with one", f"{np.mean(both):.0%}, {one.mean():.0%}"
    )


def review(study: Study) -> None:
    """Corrections come from one half of the rows, with learning after every 20. Accuracy is on the other half."""
    run = study.fit(study.names)
    fitted, texts = run.results.fitted, Scorer.of(run).own_texts()

    def learned(rows: list[int]) -> Results:
        """In memory, so that each trial starts from the bare fit."""
        log = Log()
        for row in rows:
            log = log.plus(Judgement(rows=[row], topics=[int(study.truth[row])]))
        return Results(fitted, log.plus(Learn.plan(Results(fitted, log), texts, is_derived=True)))

    by_chance, in_order = [], []
    for seed in SEEDS:
        generator = np.random.default_rng(seed)
        tested, pool = np.array_split(generator.permutation(np.flatnonzero(fitted.skips == 0)), 2)
        draws = (generator.permutation(pool)[:300].tolist() for _ in range(3))
        by_chance += [np.mean((learned(rows).assignments == study.truth)[tested]) for rows in draws]
        results, rows, curve = run.results, [], []
        while len(rows) < 300:
            rows += review_order(results, BATCH, texts.vectors, passed_over=tested)
            results = learned(rows)
            curve.append(np.mean((results.assignments == study.truth)[tested]))
        in_order.append(curve)
    curve, goal = np.mean(in_order, axis=0), statistics.fmean(by_chance)
    needed = BATCH * (1 + int(np.argmax(curve >= goal))) if (curve >= goal).any() else None
    result = f"{needed or 'over 300'}, for {goal:.3f}. 200 give {curve[200 // BATCH - 1]:.3f}, and 300 {curve[-1]:.3f}"
    report(f"{study.name}: corrections that match 300 random ones", result, "≤ 200", bool(needed and needed <= 200))


def key_to_next_text(study: Study) -> None:
    """Against the repaint for an arrow key on Topics. The model learns in the background meanwhile."""
    halves = (" ".join(words[: len(words) // 2 + 1]) for words in map(str.split, study.texts))
    study.fit(study.names, [*study.texts, *halves][:20_000])

    def median_time(key: str) -> float:
        times = []
        for _ in range(60):
            terminal.settle(0.2)
            sent = terminal.send(key)
            assert terminal.receive(30), "the screen did not change"
            terminal.settle(0.1)
            times.append(terminal.last_output - sent)
        return statistics.median(times)

    with Terminal([TUITOPIC, study.project], study.folder) as terminal:
        terminal.wait_for("Quotes")
        terminal.settle(3)
        repaint = median_time(DOWN)
        terminal.send("v")
        terminal.wait_for("─ Row ")
        cursor, ours = median_time(DOWN), median_time("1")
    result = f"{1000 * ours:.0f} ms against {1000 * repaint:.0f} ms, and {1000 * cursor:.0f} ms to move the cursor"
    report("From a key to the next text, at 20,000 rows", result, "≤ a repaint", ours <= repaint)


def main() -> None:
    parts = ["surveys", "intervals", "coder", "accuracy", "untuned", "aspects", "joined", "review", "speed"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with NAME.jsonl.gz, and NAME.codebook.csv for each survey")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--surveys", nargs="+", choices=SURVEYS, default=list(SURVEYS))
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has the peers of requirements.txt")
    parser.add_argument("--folder", type=Path, help="keep the projects here; a warm folder saves the encoding")
    arguments = parser.parse_args()
    data, folder = arguments.data.resolve(), work_folder(arguments)
    bbc, banking, restaurants = (Study(data, name, folder) for name in (*ACCURACY, "semeval-restaurants"))
    for name in arguments.surveys:
        if "surveys" in arguments.parts:
            agreement_with_people(Survey(data, name, folder, rows=2500))
        if "coder" in arguments.parts:
            simulated_coder(Survey(data, name, folder, rows=2500))
        if "intervals" in arguments.parts:
            intervals(Survey(data, name, folder), arguments.peer_python)
    for study in (bbc, banking) if "accuracy" in arguments.parts else ():
        accuracy(study)
    for name in UNTUNED if "untuned" in arguments.parts else ():
        untuned(Study(data, name, folder))
    if "aspects" in arguments.parts:
        aspects(restaurants)
    if "joined" in arguments.parts:
        joined(restaurants, [{"name": name, "description": description} for name, description in ASPECTS.items()])
        for study in (bbc, banking):
            joined(study, study.names)
    for study in (banking, bbc) if "review" in arguments.parts else ():
        review(study)
    if "speed" in arguments.parts:
        key_to_next_text(banking)


if __name__ == "__main__":
    main()
