"""Columns are understood once, as a person would read them, and the user can correct that with no refit."""

import json

import numpy as np
import pandas
import pyreadstat
import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

import tuitopic
from coding_helpers import rows_about
from driving import driving
from findings_helpers import ask, planted_results, typed
from helpers import topic_about, write_csv, write_xlsx
from tuitopic.analysis.findings.suggestions import tone_source
from tuitopic.analysis.report.page import Report
from tuitopic.api import InputError
from tuitopic.operations.proposal import propose
from tuitopic.settings.columns import Description


def repeated(*answers, times=12):
    return list(answers) * times


KINDS = [
    ("x", repeated("North", "South", "north "), "groups"),
    ("x", repeated("Leeds, UK", "York, UK", "Lyon, France"), "groups"),
    ("x", repeated("Yes, always", "Yes, sometimes", "No"), "groups"),
    ("x", repeated("18-24", "25-34", "65+"), "groups"),
    ("x", repeated("3 days", "2 weeks"), "groups"),
    ("shop_id", repeated(11, 12, 13), "groups"),
    ("zip", repeated("02134", "10001", "94105"), "groups"),
    ("x", repeated("Bus", "Car", "Bus;Car", "Car;Bike", "Bike"), "choices"),
    ("x", repeated("1", "1,3", "1,2,3", "2", "2,3"), "choices"),
    ("x", repeated("1", "1,3", "2", "4,5", "2,3", "1,4", "3,5", "2,4", "1,5"), "choices"),
    ("x", repeated("1", "1,5", "2", "2,5", "3,5", "4,5"), "number"),
    ("x", repeated("['Bus', 'Car']", "['Bus']", "['Car']"), "choices"),
    ("birth_year", list(range(1950, 2000)) * 2, "number"),
    ("fiscal_year", repeated("2010/11", "2011/12"), "groups"),
    ("x", repeated("Low", "Medium", "High", "Critical"), "groups"),
    ("x", repeated(["red"], ["red", "blue"], ["blue"]), "choices"),
    ("x", repeated("Checked", "Unchecked"), "choices"),
    ("x", repeated("Bus", ""), "choices"),
    ("x", repeated("Agree", "Strongly agree", "Don't know", "Disagree"), "scale"),
    ("x", repeated("4/5", "2/5", "5/5"), "scale"),
    ("Overall rating", repeated(1, 2, 5), "scale"),
    ("x", repeated(1, 2, 5), "number"),
    ("income", [f"${20_000 + 971 * n:,}" for n in range(60)], "number"),
    ("wait_time", [1200 + 37 * n for n in range(60)], "number"),
    ("x", repeated("2024-03-01", "2024-04-15"), "date"),
    ("Year", repeated(2019, 2020, 2021), "date"),
    ("x", [f"R_{n}" for n in range(60)], "ignore"),
    ("x", list(range(100, 160)), "ignore"),
    ("x", ["", None], "ignore"),
]


@pytest.mark.parametrize(("name", "cells", "kind"), KINDS, ids=[f"{name} {cells[0]}" for name, cells, _ in KINDS])
def test_a_kind_is_told_from_the_values_and_the_name(name, cells, kind):
    assert typed(cells, name).kind == kind


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,55", "1,125", "2"], [1.55, 1.125, 2]),
        (["0,875", "1,125", "1"], [0.875, 1.125, 1]),
        (["1,125", "900", "1,250.5"], [1125, 900, 1250.5]),
        (["1.125", "900", "1.250,5"], [1125, 900, 1250.5]),
        (["85+", "89 or older", "20"], [85, 89, 20]),
        (["9", "19", "29", "99"], [9, 19, 29, 99]),
        (["1.125", "1.5", "2"], [1.125, 1.5, 2]),
        (["1.000.000", "2.500", "7"], [1e6, 2500, 7]),
        (["1 200,5", "−3", "５", "12%", "1e-3"], [1200.5, -3, 5, 12, 0.001]),
    ],
)
def test_a_column_has_one_decimal_mark(cells, numbers):
    column = typed(cells, kind="number")
    assert (column.numbers.tolist(), column.doubts) == (numbers, ())


def test_a_comma_that_could_be_either_is_shown_and_can_be_set():
    cells = ["1,125", "2,250", "3"]
    assert '"1,125" is read as 1125' in typed(cells, kind="number").doubts[0]
    assert '"3.112" is read as 3112' in typed(["959", "3.112", "4.821"], kind="number").doubts[0]
    assert typed(cells, kind="number", decimal=",").numbers.tolist() == [1.125, 2.25, 3]


def test_na_is_a_group_among_codes_and_otherwise_missing():
    assert typed(repeated("NA", "EMEA", "APAC")).counts == {"APAC": 12, "EMEA": 12, "NA": 12}
    assert typed(repeated("NA", "North", "South")).counts == {"North": 12, "South": 12}
    assert typed(repeated("NA", "North"), recode={"NA": "North America"}).groups == ["North", "North America"]
    assert typed(repeated("NA", "US", "UK"), missing=["NA"]).groups == ["UK", "US"]


@pytest.mark.parametrize(
    ("answers", "steps", "best"),
    [
        (["Good", "Very good", "Excellent"], [3, 4, 5], "high"),
        (["Poor", "Fair", "Good"], [2, 3, 4], "high"),
        (["Satisfied", "Very satisfied", "Neutral"], [4, 5, 3], "high"),
        (["Somewhat agree", "Agree", "Strongly disagree"], [5, 6, 1], "unknown"),
        (["Sehr unzufrieden", "Weder noch", "Zufrieden"], [1, 3, 4], "high"),
        (["Très satisfait", "Insatisfait", "Satisfait"], [5, 2, 4], "high"),
        (["1 - Completely satisfied", "2", "5 - Not at all satisfied"], [5, 4, 1], "high"),
        (["Terrible", "Average", "Very good", "Poor", "Excellent"], [1, 3, 4], "high"),
        (["Disagree", "Agree", "Strongly agree", "Strongly disagree"], [2, 3, 4], "unknown"),
        (["Very poor", "Good", "Very good", "Poor", "Fair", "Did not use"], [1, 4, 5], "high"),
        (["Pas du tout satisfait(e)", "Assez satisfait(e)", "Très satisfait(e)"], [1, 3, 4], "high"),
        (["Unzufrieden", "Zufrieden", "Sehr zufrieden", "Weiß nicht"], [2, 4, 5], "high"),
        (["Very dissatisfied (1)", "2", "Very satisfied (5)"], [1, 2, 5], "high"),
        (["Never", "Often", "Always"], [1, 4, 5], "unknown"),
    ],
)
def test_each_answer_has_its_place_on_the_whole_scale(answers, steps, best):
    column = typed(repeated(*answers))
    assert (column.numbers[:3].tolist(), column.keys.best) == (steps, best)


@pytest.mark.parametrize(
    ("name", "ratings", "ends", "missing"),
    [
        ("rating", [1, 2, 3], [1, 3], 0),
        ("stars", [1, 2, 3], [1, 5], 0),
        ("rating", [3, 4, 5], [1, 5], 0),
        ("rating", [3, 5, 6, 8, 9], [1, 10], 0),
        ("nps", [3, 5, 6, 8, 9], [0, 10], 0),
        ("rating", [1, 2, 3, 4, 5, 8, 9], [1, 5], 2),
        ("rating", [0, 3, 7, 10, 99], [0, 10], 1),
        ("bubble_rating", [10, 20, 30, 40, 50], [10, 50], 0),
        ("rating", [1, 2, 3, 4, 5, 7, 8], [1, 5], 2),
        ("nps", list(range(12)), [0, 10], 1),
        ("score", [-2, -1, 0, 1], [-2, 2], 0),
    ],
)
def test_a_rating_has_its_whole_range(name, ratings, ends, missing):
    column = typed(repeated(*ratings), name)
    assert (column.keys.range, len(column.left_out)) == (ends, missing)


def test_the_texts_show_which_end_is_good_and_otherwise_nothing_is_claimed():
    texts = repeated("Very good, thank you", "It was fine", "Not good at all, and rude", times=20)
    assert typed(repeated(1, 2, 3, times=20), "rating", texts).keys.best == "low"
    assert typed(repeated(3, 2, 1, times=20), "rating", texts).keys.best == "high"
    unknown = typed(repeated(1, 2, 3, 4, times=15), "rating", texts)
    assert (unknown.keys.best, "which end" in unknown.doubts[0]) == ("unknown", True)


@pytest.mark.parametrize(("codes", "ends"), [([6, 7], [1, 5]), ([0], [1, 5]), ([], [1, 7])])
def test_the_texts_show_codes_that_lie_right_beside_a_scale(codes, ends):
    generator, steps = np.random.default_rng(0), list(range(1, ends[1] + 1))
    ratings = generator.choice(steps + codes, 1500)
    praise = np.where(np.isin(ratings, codes), 0.5, 1 - ratings / (ends[1] + 1))
    column = typed(ratings.tolist(), "rating", np.where(generator.random(1500) < praise, "good", "poor").tolist())
    assert (column.keys.range, column.keys.missing or [], column.keys.best) == (ends, codes, "low")


def test_groups_that_look_alike_are_shown_and_joined_only_by_the_user():
    cells = [*repeated("Male", "Female", "Non-binary", times=20), "m", "man", "F", "Lady", "Femle", "non binary"]
    column = typed(cells)
    assert len(column.groups) == 9
    suggested = tomlkit.parse(column.doubts[0].partition("them: ")[2].partition(". To keep")[0])["recode"]
    assert suggested == {"F": "Female", "m": "Male", "man": "Male", "Femle": "Female", "non binary": "Non-binary"}
    joined = typed(cells, recode={**suggested.unwrap(), "lady": "Female"})
    assert (joined.counts, joined.doubts) == ({"Female": 23, "Male": 22, "Non-binary": 21}, ())
    assert not typed([*repeated("Ward A", "Ward A", "A+", "A-", "North"), "Ward B", "North East"]).doubts


def test_impossible_numbers_are_not_used_in_silence():
    ages = typed([*range(18, 78), *range(18, 78), 323, 999, -99], "age")
    assert (np.nanmax(ages.numbers), np.nanmin(ages.numbers), sum(ages.left_out.values())) == (77, 18, 3)
    assert ("323" in " ".join(ages.doubts), "-99 and 999" in " ".join(ages.doubts)) == (True, True)
    assert "Far from all other numbers: 1750" in typed([*range(150, 200), *range(150, 200), 1750], "height").doubts[0]


def test_recoding_missing_codes_and_bands():
    assert typed(repeated(1, 2, "3.0"), recode={"1": "North", "2": "South", "3": "South"}).counts == {
        "South": 24,
        "North": 12,
    }
    assert typed(repeated("a", "b", "Refused"), missing=["refused"]).left_out == {"Refused": 12}
    assert typed(list(range(20, 70)), bands=[30, 65]).counts == {"under 30": 10, "30 to 64": 35, "65 or more": 5}
    assert typed(repeated("Bus, Car", "Bus", "car"), recode={"bus": "Coach"}).counts == {"Coach": 24, "Car": 24}


def test_an_option_with_a_comma_of_its_own_stays_whole():
    cells = repeated("Price", "Food, drink or snacks", "Price, Food, drink or snacks", "Staff, Price", "Staff")
    assert typed(cells).counts == {"Price": 36, "Food, drink or snacks": 24, "Staff": 24}


CELLS = st.lists(
    st.sampled_from(
        [
            "",
            "NA",
            0,
            1,
            2,
            5,
            9,
            99,
            -1,
            "1,5",
            "1,125",
            "2.0",
            "a",
            "A",
            "a;b",
            "b",
            "Yes",
            "y",
            "No",
            "4/5",
            "Good",
            "Excellent",
            "ok",
            "Fair",
            "1 - Very satisfied",
            "5 - Very dissatisfied",
            "2024-01-05",
            "Don't know",
            "x",
        ]
    ),
    min_size=1,
    max_size=6,
)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(
    CELLS,
    st.sampled_from(["x", "rating", "age", "stars"]),
    st.sampled_from([None, "groups", "scale", "number", "choices", "date"]),
)
def test_what_init_writes_reads_the_same_again_and_loses_no_row_in_silence(answers, name, kind):
    first = typed(cells := repeated(*answers), name, kind=kind)
    again = typed(cells, name, **first.keys.table)
    assert (again.counts, again.values.tobytes()) == (first.counts, first.values.tobytes())
    is_filled = np.array([cell not in ("", "NA") for cell in cells])
    assert first.problem or np.sum(is_filled & ~first.has_value) <= sum(first.left_out.values())


@pytest.mark.parametrize(
    ("name", "steps", "stray"), [("stars", range(1, 6), 44), ("rating", range(1, 6), 717), ("nps", range(11), -1)]
)
def test_a_stray_number_does_not_stretch_a_scale(name, steps, stray):
    column = typed([*repeated(*steps), stray], name)
    assert (column.keys.range, column.left_out) == ([steps[0], steps[-1]], {str(stray): 1})
    assert "cannot be right" in column.doubts[0]


def test_an_order_makes_a_rating_only_of_what_is_one():
    regions, words = ["North", "South", "East"], ["mies", "naja", "toll"]
    assert typed(repeated(*regions), order=regions).kind == "groups"
    assert typed(repeated(*regions), kind="scale", order=regions).keys.best == "unknown"
    assert typed(repeated(*words), "rating", kind="scale", order=words).keys.best == "high"
    assert typed(repeated("Good", "Poor"), kind="scale", order=["Good", "Fair", "Poor"]).keys.best == "low"
    steps = list("abcdefghijklmnopqr")
    assert typed(repeated(*steps), kind="scale", order=steps).counts == dict.fromkeys(steps, 12)


def test_a_blank_among_yes_and_no_is_no_answer():
    grid = planted_results([0] * 36, Q1_1=repeated("Yes", "No", ""), Q1_2=repeated("No", "No", "Yes")).columns
    assert (grid["Q1"].has_value.sum(), grid["Q1"].counts["Q1_1"]) == (24, 12)
    with pytest.raises(InputError, match="several columns"):
        grid.design(cluster="Q1")


# Findings


def test_results_with_equal_figures_are_each_stated():
    findings = ask(planted_results(np.arange(90) % 3, x=repeated("a", "b", "c", times=30)), by="x").findings
    assert {(effect.topic, effect.group) for effect in findings} == {(0, "a"), (1, "b"), (2, "c")}


def test_a_filter_on_a_reversed_scale_goes_by_the_numbers_in_the_file():
    columns = planted_results([0] * 5, x=["1 - Excellent", "2", "3", "4", "5 - Very poor"]).columns
    conditions = [1, "2", {"max": 2}, "5 - very poor"]
    assert [np.flatnonzero(columns.meeting({"x": each})).tolist() for each in conditions] == [[0], [1], [0, 1], [4]]


def test_of_two_ratings_tone_takes_the_one_that_the_texts_bear_out():
    texts, verdicts = repeated("Great, thanks", "Awful and rude", times=30), repeated(5, 1, times=30)
    results = planted_results([0] * 60, text=texts, hotel_stars=repeated(2, 4, 5, times=20), stars=verdicts)
    assert tone_source(results).outcome == "stars"


def test_dont_know_is_no_third_side_of_a_yes_or_no():
    column = typed(repeated("Yes", "no", "Don't know"))
    assert (column.is_yes_no, column.left_out) == (True, {"Don't know": 12})


def test_a_bound_goes_by_the_numbers_even_if_there_are_only_two():
    assert planted_results([0] * 24, stars=repeated(1, 5)).columns.meeting({"stars": {"min": 4}}).sum() == 12


def riders(count=120):
    generator = np.random.default_rng(0)
    ticks = generator.random((count, 3)) < 0.5
    ticks[~ticks.any(axis=1), 2] = True
    return ticks, np.where(ticks[:, 0] & (generator.random(count) < 0.8), 0, generator.integers(1, 3, count))


OPTIONS = np.array(["Bus", "Car", "Walking"])
LAYOUTS = {
    "one cell": lambda ticks: {"travel": [", ".join(OPTIONS[own]) for own in ticks]},
    "SurveyMonkey": lambda ticks: {
        f"travel - {name}": np.where(own, name, "") for name, own in zip(OPTIONS, ticks.T, strict=True)
    },
    "Kobo": lambda ticks: {f"travel/{name}": own.astype(int) for name, own in zip(OPTIONS, ticks.T, strict=True)},
    "REDCap": lambda ticks: {
        f"travel (choice={name})": np.where(own, "Checked", "Unchecked")
        for name, own in zip(OPTIONS, ticks.T, strict=True)
    },
    "Qualtrics": lambda ticks: {f"travel_{n}": np.where(own, OPTIONS[n], "") for n, own in enumerate(ticks.T)},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_tick_boxes_give_the_same_however_they_are_laid_out(layout):
    ticks, topics = riders()
    answer = ask(planted_results(topics, **LAYOUTS[layout](ticks)), by="travel")
    assert {effect.term: effect.documents for effect in answer.effects} == dict(
        zip(np.char.add("travel=", OPTIONS), ticks.sum(axis=0), strict=True)
    )
    best = answer.findings[0]
    assert (best.topic, best.mean, best.other_mean) == (0, pytest.approx(np.mean(topics[ticks[:, 0]] == 0)), 0)
    assert answer.wording.sentence(best).startswith("“T0” is more common among those who ticked “Bus” for travel: ")


@pytest.mark.parametrize("spellings", [("", "Bus"), ("Unchecked", "Checked")])
def test_one_tick_box_is_a_yes_or_no(spellings):
    ticks, topics = riders()
    results = planted_results(topics, x=[spellings[int(tick)] for tick in ticks[:, 1]], y=ticks[:, 1])
    for flag in ("by", "outcome"):
        assert [each.estimate for each in ask(results, **{flag: "x"}).effects] == [
            each.estimate for each in ask(results, **{flag: "y"}).effects
        ]


def test_all_in_one_group_and_none_in_the_other_is_one_finding():
    answer = ask(planted_results(np.arange(60) % 2, x=repeated("a", "b", times=30)), by="x")
    (finding,) = answer.findings
    assert (finding.estimate, finding.high) == pytest.approx((1, 1))
    assert 0.85 < finding.low < 1
    assert "100% of texts, against 0% of the rest" in answer.wording.sentence(finding)


@pytest.mark.parametrize("groups", [["a", "b"], ["a", "b", "c"]])
def test_a_result_is_not_stated_again_as_its_mirror_image(groups):
    generator, column = np.random.default_rng(0), np.array([*np.resize(groups, 900), "solo"])
    topics = np.where((column == "a") & (generator.random(901) < 0.5), 0, generator.integers(12, size=901))
    findings = ask(planted_results(topics, x=column), by="x").findings
    assert [(effect.group, effect.estimate > 0) for effect in findings if effect.topic == 0] == [("a", True)]


def test_a_finding_has_the_questions_wording_and_the_values_labels():
    ticks, topics = riders()
    described = Description({"Q4": {"wording": "Do you take the bus?"}, "Q5": {"recode": {"1": "Leeds", "2": "York"}}})
    results = planted_results(topics, described=described, Q4=ticks[:, 0].astype(int), Q5=2 - ticks[:, 0])
    for name, words in (
        ("Q4", "among those who answered yes to “Do you take the bus?”"),
        ("Q5", "where Q5 is “Leeds”"),
    ):
        answer = ask(results, by=name)
        assert answer.wording.sentence(answer.findings[0]).startswith(f"“T0” is more common {words}: ")


def test_a_question_or_a_column_can_be_filtered_to_some_rows():
    ticks, topics = riders(240)
    columns = LAYOUTS["one cell"](ticks) | {"age": np.resize(np.arange(20, 60), 240), "x": np.resize(list("abc"), 240)}
    kept = ticks[:, 1] & (columns["age"] >= 30)
    expected = ask(planted_results(topics[kept], x=columns["x"][kept]), by="x")
    where = {"travel": "car", "age": {"min": 30}}
    for answer in (
        ask(planted_results(topics, **columns), by="x", where=where),
        ask(planted_results(topics, described=Description({"x": {"where": where}}), **columns), by="x"),
    ):
        assert {(e.topic, e.term): e.p for e in answer.effects} == pytest.approx(
            {(e.topic, e.term): e.p for e in expected.effects}
        )
    with pytest.raises(InputError, match='Did you mean "Car"'):
        ask(planted_results(topics, **columns), by="x", where={"travel": "cars"})


def test_a_heading_counts_each_text_once_in_every_table(bench):
    from coding_helpers import MULTIPLE, NAMES, coding_project

    rows = rows_about(NAMES, 160)
    both = [
        {"id": f"both {n}", "text": f"{rows[4 * n]['text']}. {rows[4 * n + 1]['text']}", "label": ""} for n in range(20)
    ]
    coding_project(
        bench,
        [row | {"team": "ab"[n % 7 < 3], "stars": 1 + n % 5} for n, row in enumerate([*rows, *both])],
        more=MULTIPLE,
    )
    run = bench.fit()
    run.group("Both", 0, 1)
    coding = run.table("coding")
    texts = int(coding[[run.topic(0).name, run.topic(1).name]].any(axis=1).sum())
    assert texts < run.topic(0).size + run.topic(1).size
    tables = {
        "size": run.table("tree"),
        "in_topic": run.table("trends", by="team"),
        "documents": pandas.concat([run.table("shares"), run.effects(outcome="stars"), run.tone()]),
    }
    counts = [table.query("name == 'Both'")[column].sum() for column, table in tables.items()]
    assert [coding["Both"].sum(), *counts] == [texts, texts, texts, 3 * texts]
    assert len(run.effects("team").query("name == 'Both'")) == 2
    assert f"{texts / 180:.0%}   ▾ Both" in bench.command("show", "project.toml").stdout


# From a file to a report


def answers():
    rows = rows_about(["banking", "cooking"], 120)
    return [
        {"text": row["text"], "stars": 1 + n % 4 // 2 + 3 * (row["label"] == "cooking"), "team": "ab"[n % 3 == 0]}
        for n, row in enumerate(rows)
    ]


def fitted(bench, name):
    bench.path.write_text(propose(bench.folder / name, bench.folder).project_text)
    return bench.fit("model.name=nmf", "model.topics=2", "metrics=[]")


def sides(run, theme, *arguments):
    return (
        run.tone(*arguments).set_index("topic").loc[topic_about(run, theme), ["complaint", "mixed", "praise"]].tolist()
    )


ENDINGS = {
    "a total with a text": ([["Total for all comments", 360, None]], ["a totals row"]),
    "a total with no label": ([[None, 360, None]], ["a totals row"]),
    "a sum, a mean and a note": (
        [["Sum", 360, None], ["Average", 3, None], ["Source: our survey, 2024", None, None]],
        ["a totals row", "a totals row", "a footer"],
    ),
    "subtotals of unsorted rows": (
        [[None, 240, "a Total"], [None, 120, "b Total"], [None, 360, "Grand Total"]],
        ["a totals row"] * 3,
    ),
    "the header again": ([["text", "stars", "team"]], ["a repeated header"]),
    "an answer that starts like a total": (
        [["Total waste of a loan", 1, "a"], ["Average garlic sauce", 3, None]],
        [None, None],
    ),
    "an answer with no other cell": ([["The mortgage interest is too high", None, None]], [None]),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_rows_that_are_not_answers_are_set_aside_counted_and_named(bench, ending):
    last, reasons = ENDINGS[ending]
    write_xlsx(
        bench.folder / "a.xlsx", [*answers(), *(dict(zip(["text", "stars", "team"], row, strict=True)) for row in last)]
    )
    run = fitted(bench, "a.xlsx")
    assert [
        reason if isinstance(reason, str) else None for reason in run.table("documents")["skip_reason"][120:]
    ] == reasons
    assert all(f"as {reason}" in " ".join(run.warnings) for reason in reasons if reason)
    assert run.results.columns["stars"].keys.range == [1, 5]


def test_subtotals_are_set_aside_in_python_too_and_can_be_kept():
    frame = pandas.DataFrame(answers()).sort_values("team")[["team", "stars", "text"]]
    parts = [
        pandas.concat(
            [part, pandas.DataFrame({"team": [f"{team} Total"], "stars": [part["stars"].sum()], "text": ["loan"]})]
        )
        for team, part in frame.groupby("team")
    ]
    frame = pandas.concat(parts, ignore_index=True)
    with pytest.warns(UserWarning, match=r"2 rows \(81 and 122\) as a totals row"):
        model = tuitopic.TopicModel("nmf", 2, metrics=[]).fit("text", data=frame)
    assert model.effects(outcome="stars").attrs["documents"] == 120
    kept = tuitopic.TopicModel("nmf", 2, metrics=[], corpus={"set_aside": False}).fit("text", data=frame)
    assert (kept.labels_ >= 0).all()


@pytest.mark.parametrize("statuses", [("IP Address", "Survey Preview", "Spam"), ("0", "1", "8")])
def test_qualtrics_previews_are_left_out_and_its_bookkeeping_is_never_tested(bench, statuses):
    scale = ["Extremely dissatisfied", "Somewhat dissatisfied", "", "Somewhat satisfied", "Extremely satisfied"]
    wordings = {
        "StartDate": "Start Date",
        "Status": "Response Type",
        "Progress": "Progress",
        "ResponseId": "Response ID",
    }
    rows = [wordings | {"Q1": "How satisfied were you?", "Q2": "Why?", "Q3": "Which clinic?"}]
    for n, row in enumerate(answers()):
        cells = [f"2026-03-{1 + n % 28:02}", statuses[(n < 10) + (n < 4)], 100 - 40 * (n % 2), f"R_{n}"]
        rows.append(dict(zip(rows[0], [*cells, scale[row["stars"] - 1], row["text"], row["team"]], strict=True)))
    write_csv(bench.folder / "a.csv", rows)
    run = fitted(bench, "a.csv")
    assert run.manifest.corpus.summary.left_out == {"a preview": 6, "spam": 4}
    report = Report(run.results)
    assert {answer.question.column for answer in report.findings.answers} == {"Q1", "Q3", "StartDate"}
    assert "higher on “How satisfied were you?”" in report.page("t", "r")
    with pytest.raises(InputError, match="bookkeeping"):
        run.effects("Progress")


def test_a_report_has_no_odd_cell_of_a_column(bench):
    rows = [row | {"income": 900 + n**3} for n, row in enumerate(answers())]
    rows[0] |= {"stars": "3, but Dr Smith was rude", "income": 987_654_321}
    write_csv(bench.folder / "a.csv", rows)
    run = fitted(bench, "a.csv")
    assert "Dr Smith" in " ".join(run.effects(outcome="stars").attrs["notes"])
    run.effects("income")
    run.export(bench.folder / "report.html", quotes=False, by="income")
    page = (bench.folder / "report.html").read_text()
    assert ("Dr Smith" in page, "987654321" in page.replace(",", "")) == (False, False)


def test_a_status_of_the_users_own_sets_nothing_aside(bench):
    write_csv(
        bench.folder / "a.csv",
        [row | {"Status": ["Spam", 1, 2][n % 3], "name": "x", "response_id": n} for n, row in enumerate(answers())],
    )
    assert fitted(bench, "a.csv").effects("Status").attrs["documents"] == 120


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_what_a_statistics_file_declares_is_used(bench, suffix):
    frame = pandas.DataFrame(answers()).assign(sat=lambda frame: 6 - frame["stars"], trust=lambda frame: frame["stars"])
    frame = frame.assign(dk8=frame["stars"], odd=frame["stars"], region=1 + frame.index % 3).drop(columns="stars")
    frame.loc[:5, ["trust", "dk8"]], frame.loc[6:11, ["trust", "dk8"]] = [-1, 8], [-2, 9]
    labels = {
        "sat": {1: "Completely satisfied", 5: "Not at all satisfied"},
        "trust": {
            -2: "Filtered",
            -1: "Don't know",
            1: "None at all",
            2: "Hardly any",
            3: "Only some",
            4: "Quite a lot",
            5: "A great deal",
        },
        "dk8": {1: "Dissatisfied", 5: "Satisfied", 8: "Can't choose", 9: "Not asked"},
        "odd": {1: "Rolls-Royce", 5: "Wheelbarrow"},
        "region": {1: "West", 2: "North", 3: "East"},
    }
    getattr(pyreadstat, f"write_{suffix}")(frame, bench.folder / f"a.{suffix}", variable_value_labels=labels)
    run = fitted(bench, f"a.{suffix}")
    assert sides(run, "cooking") == [0, 0, 60]
    assert [run.effects(outcome=name).attrs["documents"] for name in ("trust", "dk8")] == [108, 108]
    assert run.table("trends", by="region")["group"][:3].tolist() == ["West", "North", "East"]
    with pytest.raises(InputError, match="not a number, a rating"):
        run.effects(outcome="region")
    with pytest.raises(InputError, match="which end"):
        run.tone("odd")


@pytest.mark.parametrize(
    ("words", "banking", "cooking"),
    [
        (["Good", "Good", None, "Very good", "Excellent"], [0, 60, 0], [0, 0, 60]),
        ([1, 2, None, 3, 3], [30, 30, 0], [0, 0, 60]),
        ([3, 5, None, 8, 9], [30, 30, 0], [0, 0, 60]),
    ],
)
def test_tone_goes_by_the_whole_scale(bench, words, banking, cooking):
    write_csv(bench.folder / "a.csv", [{"text": row["text"], "x": words[row["stars"] - 1]} for row in answers()])
    run = fitted(bench, "a.csv")
    assert [sides(run, theme, "x") for theme in ("banking", "cooking")] == [banking, cooking]


def test_a_rating_of_unknown_direction_gives_no_tone_until_the_project_says(bench):
    write_csv(bench.folder / "a.csv", [{"text": row["text"], "rating": 6 - row["stars"]} for row in answers()])
    run = fitted(bench, "a.csv")
    assert Report(run.results).tone is None
    with pytest.raises(InputError, match='set best = "high" or "low"'):
        run.tone()
    bench.path.write_text(bench.path.read_text().replace('best = "unknown"', 'best = "low"'))
    assert sides(run, "cooking") == [0, 0, 60]
    assert "3.0 points worse in rating" in (finding := run.effects(outcome="rating").attrs["findings"][0])
    assert finding.endswith("a mean of 4.5, against 1.5, where 1 is best.")


@pytest.mark.slow
def test_init_shows_and_writes_what_it_understood_and_a_bare_file_understands_the_same(bench):
    name = 'Which "team"?\x7f [/b]'
    rows = [
        {"text": row["text"], "stars": row["stars"], name: row["team"], "wt": 0.5 + n % 2, "user_id": n // 2}
        for n, row in enumerate(answers())
    ]
    write_csv(bench.folder / "a.csv", rows)
    shown = bench.command("init", "a.csv").stdout
    assert all(words in shown for words in ("1 to 5; high is best", "a (80), b (40)", "weight", "cluster"))
    file = tomlkit.parse(bench.path.read_text())
    assert (file["corpus"]["weight"], file["corpus"]["cluster"]) == ("wt", "user_id")
    assert file["columns"]["stars"] == {"kind": "scale", "range": [1, 5], "best": "high"}
    written = bench.fit("model.name=nmf", "model.topics=2").table("columns")
    bench.project('name = "nmf"\ntopics = 2', 'path = "a.csv"', metrics=[])
    assert bench.fit().table("columns").equals(written)


@pytest.mark.slow
def test_two_columns_are_both_answered(bench):
    write_csv(bench.folder / "a.csv", answers())
    run, both = fitted(bench, "a.csv"), ["--by", "team", "--by", "stars", "--where", "stars>=1"]
    answer = json.loads(bench.command("effects", "project.toml", *both, "--json").stdout)
    assert {effect["term"] for effect in answer["effects"]} == {"team=a", "team=b", "stars"}
    assert bench.command("show", "project.toml", *both).stdout.count("Share of documents by") == 2
    assert set(run.table("trends", by=["team", "stars"])["column"]) == {"team", "stars"}
    assert [each.by for each in tuitopic.load(bench.path).results.notes.asked.questions] == ["team", "stars"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('kind = "group"', 'columns.team.kind.*Did you mean "groups"'),
        ("rang = [1, 5]", 'Did you mean "range"'),
        ("range = [5, 1]", "lowest number and then the highest"),
        ('kind = "scale"\norder = ["a", "A"]', "names an answer twice"),
        ('kind = "number"', "has no number"),
        ('kind = "date"', "No scored text has a value"),
        ('where = {teem = "a"}', 'Did you mean "team"'),
    ],
)
def test_a_mistake_under_columns_names_its_cause(bench, table, message):
    write_csv(bench.folder / "a.csv", answers())
    bench.project('name = "nmf"\ntopics = 2', 'path = "a.csv"', metrics=[])
    run = bench.fit()
    bench.path.write_text(f"{bench.path.read_text()}\n[columns.team]\n{table}\n")
    with pytest.raises(InputError, match=message):
        run.effects("team")


def test_a_model_in_python_takes_corrections_and_saves_them(tmp_path):
    frame = pandas.DataFrame(answers())
    model = tuitopic.TopicModel("nmf", 2, metrics=[], columns={"stars": {"best": "low"}}).fit("text", data=frame)
    with pytest.raises(InputError, match='no row has "aa"'):
        model.set_column("stars", where={"team": "aa"})
    model.set_column("TEAM", recode={"a": "Alpha"})
    model.save(tmp_path / "run")
    run = tuitopic.load(tmp_path / "run")
    assert (sides(run, "cooking"), set(run.show("team")["group"])) == ([60, 0, 0], {"Alpha", "b"})
    with pytest.raises(InputError, match="this run has none"):
        run.set_column("team", kind="ignore")


@pytest.mark.anyio
async def test_the_workbench_plots_a_heading_like_a_topic(bench):
    write_csv(bench.folder / "a.csv", answers())
    fitted(bench, "a.csv").group("Everything", 0, 1)
    async with driving(bench.path) as tui:
        await tui.press("3", "3")
        await tui.until("Share of documents by")
        await tui.press("down", "down")
        await tui.until("2 · Everything")
        assert "100%" in tui.text


@pytest.mark.anyio
@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
@pytest.mark.slow
async def test_the_workbench_corrects_a_column_with_no_refit(bench, size):
    genders = ["Male", "Female"] * 58 + ["m", "F", "man", "woman"]
    write_csv(
        bench.folder / "a.csv",
        [
            {"text": row["text"], "gender": gender, "w": 1 + 2 * (n % 2), "age": 20 + n % 40}
            for n, (row, gender) in enumerate(zip(answers(), genders, strict=True))
        ],
    )
    fitted(bench, "a.csv")
    async with driving(bench.path, size) as tui:
        await tui.press("K")
        await tui.until("Some groups look alike")
        await tui.press("J")
        await tui.until("Female (60), Male (60)")
        await tui.press("down", "down", "enter", *["down"] * 7, *"[30", "enter")
        await tui.until("is not allowed")
        await tui.press("]", "enter")
        await tui.until("compared in 2 bands")
        await tui.press("shift+tab", "shift+tab", "enter", "down", "down", "enter")
        await tui.until("for every share and test")
        await tui.press("1")
        await tui.until("75%")
        await tui.press("3", "3", "W", *"age>=30", "enter")
        await tui.until("where age is at least 30: 90 texts, weighted by w")
    file = tomlkit.parse(bench.path.read_text())
    assert (file["columns"]["age"]["bands"], file["corpus"]["weight"]) == ([30], "w")
    assert len(list((bench.folder / ".tuitopic" / "runs").iterdir())) == 1
