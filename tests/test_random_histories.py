"""Random sequences of edits, refits, re-sorts, waves and copies lose no decision, and put none on another text.

Each step does the same to a project and to a plain record of what the user has decided, by each row's true identity.
"""

import contextlib
import os
import random
import shutil

import pytest

import tuitopic
from coding_helpers import CODEBOOK, ENCODER, NAMES, codes_for, rows_about
from helpers import write_csv
from tuitopic.api import InputError
from tuitopic.project import Project

MODELS = {"codebook": CODEBOOK, "themes": 'name = "themes"\ntopics = 4', "nmf": 'name = "nmf"\ntopics = 4'}


class History:
    def __init__(self, bench, model, generator):
        self.bench, self.generator, self.made = bench, generator, 0
        self.rows = self.new_rows(120)
        self.all_rows = {row["who"] for row in self.rows}
        self.codes, self.dropped, self.notes, self.questions = {}, set(), {}, set()
        self.before_last_edit = None
        write_csv(bench.folder / "codes.csv", codes_for())
        bench.corpus(self.rows)
        bench.project(MODELS[model], 'path = "corpus.jsonl"\ntext = "text"\nid = "id"', ENCODER, metrics=[])
        self.run = bench.fit()

    def new_rows(self, count):
        """Three rows share an id, and each tenth text is there twice. `who` is for the test to tell rows by."""
        rows, first = rows_about(count=count, seed=self.made), self.made
        rows = [rows[number - 4] if number % 10 == 9 else row for number, row in enumerate(rows)]
        self.made += count
        return [
            row | {"id": (first + number) // 3, "who": f"row {first + number}", "shift": number // 4 % 2}
            for number, row in enumerate(rows)
        ]

    @staticmethod
    def topics_of(run):
        """From each planted theme to the topic that the model, with any merges, gives most of its rows."""
        documents = run.table("documents")
        fitted = documents.assign(fitted=run.results.fitted.assignments).groupby("label")["fitted"]
        return {theme: run.results.outline.successor[topics.mode()[0]] for theme, topics in fitted}

    def some_rows(self):
        who = self.run.table("documents")["who"]
        rows = self.generator.sample(range(len(who)), self.generator.choice([1, 1, 5]))
        return rows, who[rows].tolist()

    def remember(self):
        self.before_last_edit = dict(self.codes), set(self.dropped)

    def code(self):
        (rows, who), themes = self.some_rows(), self.generator.sample(NAMES, self.generator.choice([0, 1, 1, 2]))
        self.remember()
        self.run.code(rows, *map(self.topics_of(self.run).get, themes))
        self.codes |= dict.fromkeys(who, themes)

    def drop(self):
        rows, who = self.some_rows()
        self.remember()
        self.run.drop(rows)
        self.dropped.update(who)

    def note(self):
        theme, topics = self.generator.choice(NAMES), self.topics_of(self.run)
        if list(topics.values()).count(topics[theme]) == 1:
            self.notes[theme] = f"Note {self.generator.random()}"
            self.run.note(topics[theme], self.notes[theme])

    def merge(self):
        topics = self.topics_of(self.run)
        if topics["space"] != topics["banking"]:
            self.remember()
            self.run.merge(topics["space"], topics["banking"])

    def learn(self):
        with contextlib.suppress(InputError):  # there may be nothing new to learn from
            self.run.learn()
            self.remember()

    def undo(self):
        if self.before_last_edit:
            self.run.undo()
            (self.codes, self.dropped), self.before_last_edit = self.before_last_edit, None

    def ask(self):
        self.run.effects(by="shift", groups=True)
        self.questions.add("shift")

    def refit(self):
        self.run, self.before_last_edit = self.bench.fit(f"seed={self.generator.randrange(3)}"), None
        assert not [warning for warning in self.run.warnings if "carried over" in warning]

    def resort(self):
        self.generator.shuffle(self.rows)
        if self.generator.random() < 0.5:
            self.rows = [row | {"id": 10_000 + number} for number, row in enumerate(self.rows)]
        self.bench.corpus(self.rows)
        self.refit()

    def wave(self):
        rows, file = self.new_rows(24), self.bench.folder / f"wave-{self.made}.csv"
        write_csv(file, [*rows, *(self.rows if self.generator.random() < 0.5 else [])])
        self.run, self.before_last_edit = self.run.update(file), None
        self.all_rows.update(row["who"] for row in rows)

    def copy(self):
        bench = self.bench
        bench.folder = shutil.copytree(bench.folder, bench.folder.with_name(f"{bench.folder.name}c"))
        bench.path = (bench.folder / bench.path.name).rename(bench.folder / f"{bench.path.stem}c.toml")
        for path in bench.folder.rglob("*"):
            os.utime(path, (0, self.generator.randrange(10**9)))
        self.run = tuitopic.load(bench.path)

    def clean(self):
        (project := Project(self.bench.path)).delete_old_runs(project.disk_usage())

    def check(self):
        run = tuitopic.load(self.bench.path)
        who, topics, results = run.table("documents")["who"], self.topics_of(run), run.results
        assert sorted(who) == sorted(self.all_rows)
        given = {
            who[row]: [each.topic for each in results.row_scores.mentions_of(row)] for row in results.outline.coders
        }
        assert given == {row: list(dict.fromkeys(map(topics.get, themes))) for row, themes in self.codes.items()}
        assert {who[row] for row in results.outline.quotes} == self.dropped
        assert {question.column for question in results.notes.asked.questions} == self.questions
        for theme, note in self.notes.items():
            assert run.topic(topics[theme]).note == note or (theme == "banking" and topics[theme] == topics["space"])


STEPS = ["code"] * 5 + ["drop", "note", "note", "merge", "learn", "undo", "undo", "ask"]
STEPS += ["refit", "resort", "resort", "wave", "copy", "clean"]


@pytest.mark.parametrize("seed", range(int(os.getenv("HISTORIES", "3"))))
@pytest.mark.parametrize("model", MODELS)
def test_no_decision_is_lost_and_none_lands_on_another_text(bench, model, seed):
    generator = random.Random(f"{model} {seed}")
    history = History(bench, model, generator)
    for step in [*generator.choices(STEPS, k=24), "resort"]:
        getattr(history, step)()
        history.check()
