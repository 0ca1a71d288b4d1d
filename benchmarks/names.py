"""Writes the namers' names on a sheet for a judge who cannot tell which wrote each, and scores the judge's verdicts.

The judge writes verdicts.csv beside sheet.txt, with the columns id and verdict. A verdict is keep, edit or false.
"""

import argparse
import csv
import gzip
import json
import random
from collections import Counter
from pathlib import Path

import tuitopic
from common import fit, report, work_folder
from tuitopic.fitting.naming import naming_task

CORPORA = {
    "nhs-fft": 2500,
    "anes-problems": 2000,
    "immigration-survey": 999,
    "semeval-restaurants": 1500,
    "banking77": 1500,
    "bbc-news": 500,
    "stackoverflow": 1200,
    "arxiv-ml": 300,  # kept out of the tuning
}
NAMERS = ("phrases", "local")
TEXTS, CHARACTERS = 14, 130


def fitted(data: Path, name: str, folder: Path):
    with gzip.open(data / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        rows = [{"text": json.loads(line)["text"]} for line in file]
    random.Random(0).shuffle(rows)
    (folder / name).mkdir(exist_ok=True)
    (folder / name / "texts.jsonl").write_text("\n".join(map(json.dumps, rows[: CORPORA[name]])))
    (project := folder / name / "project.toml").write_text('metrics = []\n[corpus]\npath = "texts.jsonl"\n')
    return tuitopic.load(fit(project).output["path"])


def names_by_namer(run) -> dict[str, list[str]]:
    names = {}
    for namer in NAMERS:
        run.name(name=namer)
        names[namer] = [topic.name for topic in run.topics]
    return names


def write_sheet(runs: dict, folder: Path) -> None:
    """Each theme has a random sample of its texts, and its distinct names in random order."""
    lines, key, generator = [], {}, random.Random(0)
    for corpus, run in runs.items():
        names = names_by_namer(run)
        lines.append(f"\n# Corpus: {corpus}")
        for place, sample in enumerate(naming_task(run.results, [topic.id for topic in run.topics], None).topics):
            lines += ["\n## Theme", *(f"- {' '.join(text.split())[:CHARACTERS]}" for text in sample.texts[:TEXTS])]
            distinct = sorted({own[place].capitalize(): own[place] for own in names.values()}.values())
            for name in generator.sample(distinct, len(distinct)):
                namers = [namer for namer, own in names.items() if own[place].capitalize() == name.capitalize()]
                key[str(len(key) + 1)] = {"corpus": corpus, "name": name, "namers": namers}
                lines.append(f"NAME {len(key)}: {name[0].upper()}{name[1:]}")
    (folder / "sheet.txt").write_text("\n".join(lines))
    (folder / "key.json").write_text(json.dumps(key))


def score(folder: Path) -> None:
    key, counts = json.loads((folder / "key.json").read_text()), {}
    with (folder / "verdicts.csv").open() as file:
        for row in csv.DictReader(file):
            for namer in key[row["id"]]["namers"]:
                for corpus in (key[row["id"]]["corpus"], "all"):
                    counts.setdefault((namer, corpus), Counter())[row["verdict"]] += 1
    for (namer, corpus), own in sorted(counts.items()):
        result = f"{own['keep']} of {own.total()} kept ({own['keep'] / own.total():.0%}), {own['false']} false"
        is_met = own["keep"] >= 0.7 * own.total() and not own["false"]
        report(f"{namer}, {corpus}", result, *(("70%, and none false", is_met) if corpus == "all" else ()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with NAME.jsonl.gz for each corpus")
    parser.add_argument("--folder", type=Path, required=True, help="for the projects, the sheet and the verdicts")
    arguments = parser.parse_args()
    folder = work_folder(arguments)
    if (folder / "verdicts.csv").exists():
        score(folder)
    else:
        write_sheet({name: fitted(arguments.data, name, folder) for name in CORPORA}, folder)


if __name__ == "__main__":
    main()
