"""The next wave: whether `update` finds a class that the first wave lacked, and nothing in a wave with nothing new."""

import argparse
import statistics
from pathlib import Path

import numpy as np

import tuitopic
from coding import Study
from common import TUITOPIC, as_measured, fit, measure, report, work_folder
from themes import at_least


def waves(study: Study, model: str, left_out: int, assignments: list[str]) -> dict[str, float]:
    """The other classes are halved between the waves. Half of the class that is left out comes with the second."""
    first, second = np.array_split(np.random.default_rng(left_out).permutation(len(study.texts)), 2)
    is_new = study.truth == left_out

    def file(name: str, rows: np.ndarray) -> Path:
        return study.write(name, [{"id": int(row), "text": study.texts[row]} for row in rows])

    def called_new(rows: np.ndarray) -> np.ndarray:
        run = tuitopic.load(
            measure(TUITOPIC, "update", old, file("second.jsonl", rows), "--json").output["runs"][0]["path"]
        )
        return np.isin(run.assignments[-len(rows) :], [topic.id for topic in run.topics if topic.new])

    study.forget_work()
    file("first.jsonl", first[~is_new[first]])
    study.project.write_text(
        f'metrics = []\n[corpus]\npath = "first.jsonl"\nid = "id"\n{as_measured(model)}[[model]]\nname = "{model}"\n'
    )
    old = fit(study.project, *assignments).output["path"]
    found = called_new(second)
    right = np.sum(found & is_new[second])
    false_alarms = called_new(second[~is_new[second]]).mean()
    return {"recall": right / is_new[second].sum(), "precision": right / max(found.sum(), 1), "false": false_alarms}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="gzipped JSON Lines, with text and label")
    parser.add_argument("--model", default="themes")
    parser.add_argument("--set", action="append", default=[], help="a setting for the first wave's fit")
    parser.add_argument("--classes", type=int, default=5, help="how many to leave out in turn")
    parser.add_argument("--folder", type=Path, help="keep the project here; a warm folder saves the encoding")
    arguments = parser.parse_args()
    folder = work_folder(arguments)
    study = Study(arguments.corpus.resolve().parent, arguments.corpus.name.partition(".")[0], folder)
    classes = np.unique(np.linspace(0, len(study.classes) - 1, arguments.classes).astype(int)).tolist()
    outcomes = [waves(study, arguments.model, left_out, arguments.set) for left_out in classes]
    for name, target in (("recall", 0.75), ("precision", 0.85)):
        values = [outcome[name] for outcome in outcomes]
        each = ", ".join(f"{value:.2f}" for value in values)
        at_least(
            f"{study.name}, {arguments.model}: {name}", mean := statistics.fmean(values), target, f"{mean:.2f} ({each})"
        )
    worst = max(outcome["false"] for outcome in outcomes)
    report("Called new in a wave without it, at worst", f"{worst:.1%}", "≤ 3%", worst <= 0.03)


if __name__ == "__main__":
    main()
