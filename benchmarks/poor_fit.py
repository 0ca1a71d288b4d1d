"""The share of new texts that `apply` flags as a poor fit: texts of the run's own kind, and of quite other kinds."""

import argparse
import csv
import subprocess
from pathlib import Path

import numpy as np

from coding import Study
from common import TUITOPIC, as_measured, fit, report, work_folder

MODELS = {"themes": '"auto"', "s3": 20, "nmf": 20, "lda": 20}
NEW_TEXTS = 300


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with the corpora, as NAME.jsonl.gz with text and label")
    parser.add_argument("--own", default="bbc-news", help="the corpus to fit")
    parser.add_argument("--others", nargs="+", default=["banking77", "semeval-restaurants", "arxiv-ml"])
    parser.add_argument("--folder", type=Path, help="keep the project here; a warm folder saves the encoding")
    arguments = parser.parse_args()
    folder = work_folder(arguments)
    own, *others = (Study(arguments.data.resolve(), name, folder) for name in (arguments.own, *arguments.others))
    shuffled = [np.random.default_rng(0).permutation(study.texts).tolist() for study in (own, *others)]
    own.write("fitted.jsonl", [{"text": text} for text in shuffled[0][NEW_TEXTS:]])
    for model, topics in MODELS.items():
        tables = f'{as_measured(model)}[[model]]\nname = "{model}"\ntopics = {topics}\n'
        own.project.write_text(f'metrics = []\n[corpus]\npath = "fitted.jsonl"\n{tables}')
        run, shares = fit(own.project).output["path"], []
        for name, texts in zip((arguments.own, *arguments.others), shuffled, strict=True):
            new, scored = own.write("new.jsonl", [{"text": text} for text in texts[:NEW_TEXTS]]), folder / "scored.csv"
            subprocess.run([TUITOPIC, "apply", run, new, "-o", scored], check=True, capture_output=True)
            with scored.open(encoding="utf-8-sig", newline="") as file:
                flags = [row["poor_fit"].lower() == "true" for row in csv.DictReader(file)]
            shares.append(f"{name} {np.mean(flags):.0%}")
        report(f"{model}: flagged", ", ".join(shares))


if __name__ == "__main__":
    main()
