"""Sentences about the planted themes, and a codebook for them."""

import random

from helpers import FILLER, THEMES, write_csv
from tuitopic.folder_run import FolderRun

NAMES = list(THEMES)
CODEBOOK = 'name = "codebook"\npath = "codes.csv"'
ENCODER = 'name = "toy"\ndimensions = 256'
MULTIPLE = "[coding]\nmultiple = true"


def sentence(theme, generator):
    return " ".join([*generator.choices(THEMES[theme], k=7), generator.choice(FILLER[:11])])


def rows_about(themes=NAMES, count=200, seed=0):
    generator = random.Random(seed)
    labels = [themes[number % len(themes)] for number in range(count)]
    return [{"id": f"{seed}-{n}", "text": sentence(label, generator), "label": label} for n, label in enumerate(labels)]


def joined(first, second, seed=0):
    generator = random.Random(seed)
    text = f"{sentence(first, generator)} . {sentence(second, generator)}"
    return {"id": f"{first}+{second}", "text": text, "label": ""}


def codes_for(themes=NAMES):
    return [{"name": theme, "description": " ".join(THEMES[theme][:5])} for theme in themes]


def coding_project(bench, rows=None, codes=None, model=CODEBOOK, more=""):
    rows = bench.corpus(rows_about() if rows is None else rows)
    write_csv(bench.folder / "codes.csv", codes or codes_for())
    bench.project(model, 'path = "corpus.jsonl"\ntext = "text"\nid = "id"', ENCODER, metrics=["diversity"], more=more)
    return rows


def names_given(run):
    return [None if name != name else name for name in run.table("documents")["topic_name"]]


def code(run, codes):
    """From rows to their topics."""
    run = FolderRun(run.path)
    for row, topics in codes.items():
        run.code(row, *topics)
    return run


def learned(run):
    (run := FolderRun(run.path)).learn()
    return run
