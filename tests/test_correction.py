"""Shares and differences that a random sample has corrected, on a planted survey whose model codes badly."""

import random
import shutil

import numpy as np
import pytest
from scipy import sparse

import tuitopic
from coding_helpers import CODEBOOK, ENCODER, NAMES, codes_for, rows_about
from helpers import Bench, read_csv, write_csv
from tuitopic.analysis.coding.team import disagreements
from tuitopic.analysis.estimates.correction import correction_of
from tuitopic.analysis.estimates.quality import code_qualities, rows_needed
from tuitopic.analysis.estimates.shares import estimate_shares
from tuitopic.analysis.estimates.sizes import shares_table
from tuitopic.analysis.findings.answer import find_effects
from tuitopic.analysis.report.page import Report
from tuitopic.api import InputError
from tuitopic.core.records import Question
from tuitopic.corpus.columns.design import Design
from tuitopic.operations.scorer import Scorer
from tuitopic.topics.edit import Log
from tuitopic.topics.edits.judgement import Judgement
from tuitopic.topics.edits.learn import Learn
from tuitopic.topics.results import Results

COLUMNS = 'path = "corpus.jsonl"\ntext = "text"\nid = "id"'


def survey(count=800, seed=0):
    """People code most of the north's banking texts as space, for reasons that the words do not show."""
    generator, rows = random.Random(seed), rows_about(count=count, seed=seed)
    for number, row in enumerate(rows):
        row |= {"region": "north" if number % 8 < 4 else "south", "size": 3 if number % 8 < 4 else 1}
        row["person"] = f"p{seed}-{number // 2}"
        if row["label"] == "banking" and row["region"] == "north" and generator.random() < 0.8:
            row["label"] = "space"
    return rows


def project(bench, rows, model=CODEBOOK, corpus="", codes=None):
    bench.corpus(rows)
    write_csv(bench.folder / "codes.csv", codes or codes_for())
    bench.project(model, f"{COLUMNS}\n{corpus}", ENCODER, metrics=[])
    return bench.fit()


def code_a_sheet(run, folder, rows, size=200, name="sheet.csv", coder="Ana"):
    run.validate(output=folder / name, rows=size)
    write_csv(folder / name, [line | {"code": rows[int(line["row"]) - 1]["label"]} for line in read_csv(folder / name)])
    return run.validate(folder / name, coders=coder)


def true_shares(rows):
    return np.array([np.mean([row["label"] == name for row in rows]) for name in NAMES])


def covers(table, shares):
    return bool(((table["low"] <= shares) & (shares <= table["high"])).all())


def first_page(run):
    return Report(run.learned).page("t", run.id).split("</section>")[0].split("<body>")[1]


def test_a_returned_sheet_corrects_shares_differences_and_the_report_and_one_undo_takes_it_back(bench):
    run = project(bench, rows := survey())
    draft = run.table("shares")
    assert (set(draft["basis"]), covers(draft, true_shares(rows))) == ({"model"}, False)
    assert "model&#39;s draft" in first_page(run)
    assert not run.effects("region").attrs["findings"]

    found = code_a_sheet(run, bench.folder, rows)
    assert (found["sampled"], found["with_model"][0]["first"]) == (200, "Ana")
    shares = run.table("shares")
    assert (set(shares["basis"]), covers(shares, true_shares(rows))) == ({"corrected"}, True)
    north, south = (true_shares([row for row in rows if row["region"] == region]) for region in ("north", "south"))
    assert covers(run.effects("region").query("term == 'region=north'"), north - south)
    assert covers(run.show(by="region").query("group == 'north'"), north)
    assert "“space” is more common" in first_page(run)
    assert "corrected by 200 random texts" in first_page(run)
    assert f"1 {shares['share'][1]:.0%} space" in " ".join(bench.command("show", "project.toml").stdout.split())
    documents = run.table("documents")
    assert (documents["coder"] == "Ana").sum() == (documents["coded_by"] == "person").sum() == 200

    run.validate(bench.folder / "sheet.csv", coders="Ana")
    assert run.table("shares").equals(shares)
    run.undo()
    assert run.table("shares").equals(draft)


def test_a_code_makes_no_headline_on_its_name_alone(bench):
    rows = [row | {"region": "north" if row["label"] in NAMES[:2] else "south"} for row in rows_about()]
    run = project(bench, rows)
    assert run.effects("region").attrs["findings"]
    assert "none that we can stand behind yet" in first_page(run)


def test_rows_that_were_not_drawn_at_random_teach_and_never_correct(bench):
    run = project(bench, rows := survey())
    chosen = [number for number, row in enumerate(rows) if row["label"] == "space"][:100]
    write_csv(bench.folder / "picked.csv", [{"row": number + 1, "code": "space"} for number in chosen])
    assert run.validate(bench.folder / "picked.csv")["sampled"] == 0
    assert (set(run.table("shares")["basis"]), run.results.has_learned) == ({"model"}, True)
    code_a_sheet(run, bench.folder, rows)
    assert covers(run.table("shares"), true_shares(rows))


def test_themes_are_corrected_too(bench):
    run = project(bench, rows := survey(), 'name = "themes"\ntopics = 4')
    for name, row in zip(NAMES, range(4), strict=True):
        run.rename(int(run.assignments[row]), name)
    code_a_sheet(run, bench.folder, rows)
    shares = run.table("shares").set_index("name").loc[NAMES]
    assert (set(shares["basis"]), covers(shares, true_shares(rows))) == ({"corrected"}, True)


def test_the_sample_follows_a_refit_and_says_nothing_of_a_code_or_of_rows_that_came_later(bench):
    run = project(bench, rows := survey())
    code_a_sheet(run, bench.folder, rows)
    again = project(bench, rows[::-1])
    assert again.table("shares")["share"].to_list() == pytest.approx(run.table("shares")["share"].to_list(), abs=0.005)

    wider = project(bench, rows, codes=[*codes_for(), {"name": "Rockets", "description": "contains 'rocket'"}])
    assert list(wider.table("shares")["basis"]) == ["corrected"] * 4 + ["model"]
    assert "apart from “Rockets”" in first_page(wider)

    more = [*rows, *survey(400, seed=1)]
    grown = project(bench, more)
    assert set(grown.table("shares")["basis"]) == {"model"}
    assert "texts that came later need 30 random ones too" in first_page(grown)
    code_a_sheet(grown, bench.folder, more, name="second.csv")
    assert covers(grown.table("shares"), true_shares(more))


def test_a_wave_needs_random_rows_of_its_own(bench):
    run = project(bench, rows := survey())
    code_a_sheet(run, bench.folder, rows)
    write_csv(bench.folder / "wave.csv", wave := [row | {"label": "cooking"} for row in survey(400, seed=1)])
    run = run.update(bench.folder / "wave.csv")
    assert set(run.table("shares")["basis"]) == {"model"}
    code_a_sheet(run, bench.folder, [*rows, *wave], name="second.csv")
    by_wave = run.show(by="wave")
    assert covers(by_wave[by_wave["group"] == "1"], true_shares(rows))
    assert by_wave[by_wave["group"] == "2"]["high"].iloc[0] > 0.9


@pytest.fixture(scope="module", params=["", 'weight = "size"\ncluster = "person"'])
def draws(request, tmp_path_factory):
    """A fit with each of many random samples, and the weights of its rows."""
    run = project(Bench(tmp_path_factory.mktemp("draws")), rows := survey(2400), corpus=request.param)
    fitted, texts, results = run.results.fitted, Scorer.of(run).own_texts(), []
    for seed in range(60):
        sample, log = np.random.default_rng(seed).permutation(len(rows))[:150], Log()
        for topic, name in enumerate(NAMES):
            own = [row for row in sample.tolist() if rows[row]["label"] == name]
            log = log.plus(Judgement(rows=own, topics=[topic], is_random=True, teaches=True))
        results.append(Results(fitted, log.plus(Learn.plan(Results(fitted, log), texts, is_derived=True))))
    return rows, np.array([row["size"] if request.param else 1 for row in rows]), results


@pytest.mark.slow
def test_intervals_cover_the_peoples_shares_and_differences(draws):
    rows, weights, results = draws
    labels, is_north = np.array([row["label"] for row in rows]), np.array([row["region"] == "north" for row in rows])
    share = np.average(labels == "space", weights=weights)
    gap = np.mean(labels[is_north] == "space") - np.mean(labels[~is_north] == "space")
    figures = np.array([list(shares_table(each).rows)[1][3:6] for each in results])
    assert abs(figures[:, 0].mean() - share) < 0.01
    assert np.mean((figures[:, 1] <= share) & (share <= figures[:, 2])) >= 0.9
    assert np.mean(figures[:, 2] - figures[:, 1]) < 2 * 1.96 * np.sqrt(share * (1 - share) / 150)
    effects = [find_effects(each, Question(by="region")).effects[2] for each in results]
    assert {(effect.name, effect.group) for effect in effects} == {("space", "north")}
    assert np.mean([effect.low <= gap <= effect.high for effect in effects]) >= 0.88


@pytest.mark.slow
def test_the_estimate_and_its_error_are_those_of_the_classical_formula(draws):
    """Angelopoulos et al.'s: the mean prediction, plus the mean error on the sample."""
    rows, _, (results, *_) = draws
    sample, people = sorted(results.outline.sampled), np.array([row["label"] == "space" for row in rows])
    correction, rest = correction_of(results), np.setdiff1d(np.arange(len(rows)), sample)
    guesses = np.array(results.by_model.theta[:, 1], dtype=float)
    errors = people[sample] - guesses[sample]
    ours = estimate_shares(sparse.csr_array(results.membership), Design(np.ones(len(rows))), correction=correction)
    assert ours.share[0, 1] == pytest.approx(guesses.mean() + errors.mean(), abs=0.005)
    assert ours.error[0, 1] == pytest.approx(np.sqrt(errors.var() / 150 + guesses[rest].var() / len(rest)), rel=0.1)


@pytest.mark.slow
def test_probabilities_are_calibrated_and_the_rows_needed_shrink_with_the_margin(draws):
    rows, _, results = draws
    people = np.array([[row["label"] == name for name in NAMES] for row in rows]).ravel()
    chances = [each.by_model.theta.ravel() for each in results[:10]]
    errors = [np.abs(np.bincount((10 * own).astype(int), own - people)).sum() / len(own) for own in chances]
    assert np.mean(errors) < 0.05
    qualities = code_qualities(results[0])
    assert (qualities[0].precision, qualities[0].recall) == (1, 1)
    needed = [rows_needed(qualities, len(rows), margin) for margin in (0.1, 0.04, 0.03, 0.01)]
    assert (needed[0], needed[3]) == (0, None)
    assert needed[1] < needed[2] < len(rows)


def test_any_two_coders_are_compared_and_a_settled_row_stays_in_the_sample(bench):
    run = project(bench, rows := survey(200))
    code_a_sheet(run, bench.folder, rows, 40)
    sheet = read_csv(bench.folder / "sheet.csv")
    write_csv(bench.folder / "ben.csv", [line | {"code": "none"} for line in sheet[:4]] + sheet[4:])
    shutil.copy(bench.folder / "sheet.csv", bench.folder / "cy.csv")
    with pytest.raises(InputError, match="once for each sheet"):
        run.validate(bench.folder / "ben.csv", bench.folder / "cy.csv", coders="Ben")
    bench.command("validate", "project.toml", "ben.csv", "cy.csv", "--coder", "Ben", "--coder", "Cy")
    found = (run := tuitopic.load(bench.path)).validate()
    same = {(pair["first"], pair["second"]): pair["same"] for pair in found["between_coders"]}
    assert (same, found["disagreements"]) == ({("Ana", "Ben"): 0.9, ("Ana", "Cy"): 1, ("Ben", "Cy"): 0.9}, 4)
    run.edit(Judgement(rows=[min(disagreements(run.results))], topics=[0], settles=True))
    assert run.validate() | {"quality": None} == found | {"quality": None, "disagreements": 3}


def test_a_sheet_that_leaves_some_rows_blank_is_no_sample_until_they_are_filled_in(bench):
    run = project(bench, rows := survey())
    run.validate(output=(path := bench.folder / "sheet.csv"))
    sheet = [line | {"code": rows[int(line["row"]) - 1]["label"]} for line in read_csv(path)]
    write_csv(path, [line | {"code": ""} if line["code"] == "cooking" else line for line in sheet])
    with pytest.warns(UserWarning, match="Fill in the blanks"):
        assert run.validate(path)["sampled"] == 0
    write_csv(path, sheet[:120])
    assert run.validate(path)["sampled"] == 120
    write_csv(path, sheet)
    found = run.validate(path, coders="Ana")
    assert (found["sampled"], found["between_coders"]) == (200, [])
    assert covers(run.table("shares"), true_shares(rows))


def test_a_code_that_came_after_a_sheet_was_drawn_is_not_corrected_by_it(bench):
    run = project(bench, rows := survey())
    run.validate(output=(path := bench.folder / "sheet.csv"))
    sheet = [line | {"code": rows[int(line["row"]) - 1]["label"]} for line in read_csv(path)]
    write_csv(path, sheet)
    run = project(bench, rows, codes=[*codes_for(), {"name": "Rockets", "description": "contains 'rocket'"}])
    run.validate(path)
    assert list(run.table("shares")["basis"]) == ["corrected"] * 4 + ["model"]
    write_csv(path, [line | {"code": "Rockets"} if "orbit" in line["text"] else line for line in sheet])
    run.validate(path)
    assert list(run.table("shares")["basis"]) == ["corrected"] * 4 + ["model"]


def test_a_sample_outlasts_the_loss_of_a_code_but_not_that_of_a_theme(bench):
    code_a_sheet(project(bench, rows := survey()), bench.folder, rows)
    shares = project(bench, rows, codes=codes_for(NAMES[:3])).table("shares")
    assert (set(shares["basis"]), covers(shares, true_shares(rows)[:3])) == ({"corrected"}, True)
    assert covers(project(bench, rows).table("shares"), true_shares(rows))
    assert set(project(bench, rows, 'name = "themes"\ntopics = 3').table("shares")["basis"]) == {"model"}


@pytest.mark.parametrize("model", [CODEBOOK, 'name = "lda"\ntopics = 4'])
def test_topics_that_are_made_after_much_coding_outlast_further_coding(bench, model):
    run = project(bench, rows := survey(), model)
    for name, row in zip(NAMES, range(4), strict=True):
        run.rename(int(run.assignments[row]), name)
    code_a_sheet(run, bench.folder, rows)
    run.split(int(run.assignments[0]), 2)
    if model == CODEBOOK:
        run.gather("goal keeper", 0.5)
    before = np.array([topic.size for topic in run.topics])
    run.code(1, "space")
    assert np.array([topic.size for topic in run.topics])[3:] == pytest.approx(before[3:], rel=0.25)


def test_a_code_that_is_made_for_a_random_row_is_not_measured_on_that_row(bench):
    run = project(bench, survey(200))
    topic = run.add_code(5, "Odd", "wool yarn")
    run.edit(Judgement(rows=[5], topics=[topic], is_random=True, teaches=True))
    assert list(run.table("quality")["sampled"]) == [1, 1, 1, 1, 0]
