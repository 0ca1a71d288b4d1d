"""The blind sample, the sheets that come back, and the figures, against scikit-learn and NLTK."""

import json
import random

import numpy as np
import pytest
from nltk.metrics.agreement import AnnotationTask
from sklearn.metrics import cohen_kappa_score, precision_recall_fscore_support

import tuitopic
from coding_helpers import NAMES, code, codes_for, coding_project, rows_about
from helpers import Bench, read_csv, write_csv, write_xlsx
from tuitopic.analysis.coding.agreement import agreement
from tuitopic.analysis.report.methods import Methods
from tuitopic.api import InputError
from tuitopic.folder_run import FolderRun

LETTERS = dict(enumerate("abcd"))


def two_coders(generator, size, right=0.7):
    first = generator.choice(5, size, p=[0.4, 0.25, 0.15, 0.1, 0.1]) - 1
    return first, np.where(generator.random(size) < right, first, generator.integers(-1, 4, size))


def as_codes(labels):
    return {row: [] if label < 0 else [int(label)] for row, label in enumerate(labels)}


@pytest.mark.parametrize("seed", range(5))
def test_the_figures_are_those_of_scikit_learn_and_nltk(seed):
    first, second = two_coders(np.random.default_rng(seed), 120)
    found = agreement(("A", "B"), as_codes(first), as_codes(second), LETTERS)
    assert found.kappa.value == pytest.approx(cohen_kappa_score(first, second))
    task = AnnotationTask(
        [(coder, row, label) for coder, labels in enumerate((first, second)) for row, label in enumerate(labels)]
    )
    assert found.alpha.value == pytest.approx(task.alpha())
    precision, recall, _, counts = precision_recall_fscore_support(first, second, labels=[0, 1, 2, 3, -1])
    assert np.array([(each.precision, each.recall, each.first) for each in found.codes]) == pytest.approx(
        np.c_[precision, recall, counts]
    )
    assert found.codes[0].kappa == pytest.approx(cohen_kappa_score(first == 0, second == 0))
    top, ids = found.confusions[0], {name: topic for topic, name in LETTERS.items()} | {"(no code)": -1}
    assert top.rows == list(np.flatnonzero((first == ids[top.first]) & (second == ids[top.second])) + 1)


def test_alpha_for_several_codes_is_nltks_with_the_number_of_differing_codes_as_the_distance():
    generator = random.Random(0)
    first = {row: generator.sample(range(4), generator.randint(1, 3)) for row in range(60)}
    second = {row: codes[:2] if row % 3 else generator.sample(range(4), 1) for row, codes in first.items()}
    data = [(coder, row, frozenset(codes)) for coder, each in enumerate((first, second)) for row, codes in each.items()]
    expected = AnnotationTask(data, distance=lambda one, other: len(one ^ other)).alpha()
    assert agreement(("A", "B"), first, second, LETTERS).alpha.value == pytest.approx(expected)


def test_intervals_cover_the_true_kappa_and_an_undefined_one_is_none():
    generator = np.random.default_rng(0)
    true = cohen_kappa_score(*two_coders(generator, 200_000))
    found = [agreement(("A", "B"), *map(as_codes, two_coders(generator, 150)), LETTERS).kappa for _ in range(150)]
    assert 0.9 <= np.mean([kappa.low <= true <= kappa.high for kappa in found]) <= 0.99
    assert agreement(("A", "B"), as_codes([1, 1]), as_codes([1, 1]), LETTERS).kappa.value is None


@pytest.fixture(scope="module")
def sampled(tmp_path_factory):
    """A run that has learned from three rows, and a sheet that is coded with five mistakes."""
    bench, rows = Bench(tmp_path_factory.mktemp("sampled")), rows_about()
    codes = [
        each | {"examples": rows[number]["text"] if number == 2 else ""} for number, each in enumerate(codes_for())
    ]
    coding_project(bench, rows, codes)
    run = code(bench.fit(), {0: [0], 1: [1]})
    assert bench.command("validate", run.path, "-o", "blank.csv", "--rows", "50").stdout.split() == NAMES
    sheet = [line | {"code": rows[int(line["row"]) - 1]["label"]} for line in read_csv(bench.folder / "blank.csv")]
    for line in [line for line in sheet if line["code"] == "space"][:5]:
        line["code"] = "banking"
    write_csv(bench.folder / "clean.csv", sheet)
    return bench, run, sheet


def test_the_sample_is_blind_seeded_and_of_all_rows_that_nobody_has_coded(sampled, tmp_path):
    bench, run, _ = sampled
    blank = read_csv(bench.folder / "blank.csv")
    assert (list(blank[0]), {line["code"] for line in blank}) == (["row", "text", "code"], {""})
    assert run.validate(output=tmp_path / "all.csv", rows=1000)["rows"] == 198
    assert read_csv(tmp_path / "all.csv")[:50] == blank
    assert {int(line["row"]) for line in read_csv(tmp_path / "all.csv")} == set(range(3, 201))
    run.validate(output=tmp_path / "other.csv", rows=50, seed=1)
    assert read_csv(tmp_path / "other.csv") != blank
    for name, message in (("clean.csv", "may hold someone's coding"), ("sheet.md", "could not read sheet.md back")):
        with pytest.raises(InputError, match=message):
            run.validate(output=bench.folder / name)


def test_a_sheet_as_people_return_it_gives_the_figures_of_a_clean_one(sampled):
    bench, run, sheet = sampled
    (clean,) = run.validate(bench.folder / "clean.csv")["with_model"]
    assert (clean["same"], clean["confusions"][0]["first"], clean["confusions"][0]["second"]) == (
        0.9,
        "banking",
        "space",
    )
    messy = [
        {"My notes": "hm", "CODE ": f" {line['code'].upper()};", "Text": line["text"].title(), "Row": int(line["row"])}
        for line in sheet
    ]
    messy.sort(key=lambda line: line["Text"])
    unused = min(set(range(4, 200)) - {line["Row"] for line in messy})
    messy += [dict.fromkeys(messy[0]), messy[0], messy[0] | {"Row": unused, "CODE ": None, "Text": None}]
    messy.append(messy[0] | {"Row": 1, "Text": None})
    write_xlsx(bench.folder / "messy.xlsx", messy, above=[["Coded in March"], []])
    found = run.validate(bench.folder / "messy.xlsx")
    assert found["with_model"] == [clean | {"first": "messy.xlsx"}]
    assert found["left_out"] == {"left blank": 1, "that the model learned from": 1}


def test_two_sheets_compare_their_coders_and_the_figures_reach_the_methods(sampled):
    bench, run, sheet = sampled
    write_csv(bench.folder / "second.csv", [line | {"code": "none"} for line in sheet[:10]] + sheet[10:], delimiter=";")
    found = json.loads(bench.command("validate", run.path, "clean.csv", "second.csv", "--json").stdout)
    assert (len(found["with_model"]), found["between_people"]["same"]) == (2, 0.8)
    assert (
        "clean.csv and second.csv agree on 80% of 50 texts"
        in bench.command("validate", run.path, "clean.csv", "second.csv").stdout
    )
    methods = Methods(FolderRun(run.path).results).text
    assert f"second.csv, on 50 texts, Cohen's kappa was {found['between_people']['kappa']['value']:.2f} (95%" in methods
    assert "drawn at random and coded without sight of the model's codes, by clean.csv (50)" in methods
    assert "texts where coders differed" in methods
    assert tuitopic.load(run.path).table("agreement")["kappa"][0] == found["with_model"][0]["kappa"]["value"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda sheet: [sheet[0] | {"code": "spase"}, *sheet[1:]], 'Did you mean "space"'),
        (lambda sheet: [line | {"code": ""} for line in sheet], "No text is coded"),
        (lambda sheet: [*sheet, sheet[0] | {"code": "none"}], "twice, with different codes"),
        (lambda sheet: [line | {"row": n + 1} for n, line in enumerate(sheet)], "sorted without the others"),
        (lambda sheet: [sheet[0] | {"row": 900}], "rows go from 1 to 200"),
        (lambda sheet: [{"text": line["text"], "code": "space"} for line in sheet], 'no column "row"'),
    ],
)
def test_a_faulty_sheet_gets_a_message(sampled, tmp_path, change, message):
    _, run, sheet = sampled
    write_csv(tmp_path / "faulty.csv", change(sheet))
    with pytest.raises(InputError, match=message):
        run.validate(tmp_path / "faulty.csv")
