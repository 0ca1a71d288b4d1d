"""Results whose topics and columns are planted, with no fit behind them."""

import csv
import random
import sys
from itertools import repeat
from types import SimpleNamespace

import numpy as np

from tuitopic.analysis.findings.answer import find_effects
from tuitopic.coding.mentions import MENTION
from tuitopic.core.records import CorpusRecord, FitRecord, Pole, Question, TopicRecord, TopicSet
from tuitopic.corpus.columns.table import Columns
from tuitopic.operations.python_settings import settings_of
from tuitopic.settings.columns import Description
from tuitopic.topics.results import Results

SETTINGS = settings_of({"model": "nmf"}, "text", False)[0]


def planted_results(topics, further=None, described=None, headings=(), **columns):
    """`topics` has each row's topic or -1, and `further` perhaps a second one. Each heading lists its topics."""
    topics, further = np.asarray(topics), np.asarray([-1] * len(topics) if further is None else further)
    rows = [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]
    records = [
        TopicRecord(id=id, name=f"T{id}", size=int(np.sum(topics == id)), positive=Pole(), negative=Pole())
        for id in range(topics.max() + 1)
    ]
    mentions = np.array([(row, further[row], 1, 0, 0) for row in np.flatnonzero(further >= 0)], MENTION)
    for under in headings:
        for topic in under:
            records[topic].group = len(records)
        records.append(
            records[0].model_copy(
                update={"id": len(records), "name": "H", "size": 0, "group": None, "is_heading": True}
            )
        )
    corpus = CorpusRecord(columns=list(columns), rows=len(rows), text_columns=["text"])
    described = described or Description(weight="")
    fitted = SimpleNamespace(
        record=FitRecord(settings=SETTINGS, corpus=corpus),
        description=described,
        columns=Columns(rows, corpus, described),
        topic_set=TopicSet(signed=False, documents=len(rows), topics=records, further_codes=len(mentions)),
        rows=rows,
        skips=np.zeros(len(rows), np.uint8),
        assignments=topics,
        mentions=mentions,
        **dict.fromkeys(["theta", "dates", "known", "learned", "outlier_reasons"]),
    )
    return Results(fitted)


def typed(cells, name="x", texts=None, **keys):
    """The column that these cells come to."""
    rows = [{name: cell, "text": text} for cell, text in zip(cells, texts or repeat(""), strict=False)]
    record = CorpusRecord(columns=[name, "text"], text_columns=["text"], rows=len(rows))
    return Columns(rows, record, Description({name: keys}))[name]


def ask(results, **keys):
    return find_effects(results, Question(**keys))


def survey(count=900):
    """By column. Python's own generator gives the same numbers in every version."""
    generator, rows = random.Random(1), []
    for _ in range(count):
        site = int(40 * generator.random())
        team, age = "abc"[int(3 * generator.random())], 20 + int(45 * generator.random())
        topic = int(5 * generator.random() ** (1.5 if team == "a" or site % 3 == 0 else 1)) - 1
        further = int(4 * generator.random()) if topic >= 0 and generator.random() < 0.4 else -1
        mood = 3.5 - 1.2 * (topic == 0) - 0.5 * (further == 1) + age / 100 + site % 4 / 5 + 2 * generator.random() - 1
        rows.append(
            {
                "topic": topic,
                "further": -1 if further == topic else further,
                "team": team,
                "treated": int(generator.random() < 0.4),
                "age": age,
                "site": f"s{site}",
                "weight": round(0.3 + 2 * generator.random(), 2),
                "rating": round(mood, 1),
                "stays": int(generator.random() < mood / 6),
            }
        )
    return {name: [row[name] for row in rows] for name in rows[0]}


if __name__ == "__main__":
    csv.writer(sys.stdout).writerows([list(columns := survey()), *zip(*columns.values(), strict=True)])
