"""Exports of Qualtrics and SurveyMonkey, several open questions, and the columns that `init` proposes."""

import csv

import openpyxl
import pytest

from coding_helpers import rows_about
from helpers import apply_to, read_csv, theme_of, write_csv
from tuitopic.analysis.report.page import Report
from tuitopic.operations.proposal import propose

LIKED, DISLIKED = ([row["text"] for row in rows_about(themes, 60)] for themes in (["cooking", "space"], ["banking"]))
ANSWERS = [
    [f"2026-03-{1 + n % 28:02}", f"R_{n}", "True", "Yes" if n % 3 else "No", liked, disliked if n else ""]
    for n, (liked, disliked) in enumerate(zip(LIKED, DISLIKED, strict=True))
]
NAMES = ["StartDate", "ResponseId", "Finished", "Q1", "Q2", "Q3"]
WORDINGS = ["Start Date", "Response ID", "Finished", "Are you self-employed?", "What did you\nlike?", "And dislike?"]
IMPORT_IDS = [f'{{"ImportId":"{name}"}}' for name in NAMES]


def write(path, lines, **dialect):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for line in lines:
            book.active.append(line)
        return book.save(path)
    with path.open("w", encoding="utf-16" if path.suffix == ".tsv" else "utf-8", newline="") as file:
        csv.writer(file, **dialect).writerows(lines)


def fitted(bench, name, **given):
    proposal = propose(bench.folder / name, bench.folder, given)
    bench.path.write_text(proposal.project_text)
    return proposal, bench.fit("model.name=nmf", "model.topics=3")


@pytest.mark.parametrize(
    ("name", "header", "dialect"),
    [
        ("a.csv", [NAMES, WORDINGS, IMPORT_IDS], {}),
        ("a.csv", [NAMES, [""] * 6, WORDINGS, [], IMPORT_IDS], {"delimiter": ";"}),
        ("a.tsv", [NAMES, WORDINGS, IMPORT_IDS], {"delimiter": "\t"}),
        ("a.xlsx", [NAMES, WORDINGS], {}),
    ],
)
def test_qualtrics_has_only_its_answers_as_rows_and_keeps_the_wording(bench, name, header, dialect):
    write(bench.folder / name, [*header, *ANSWERS], **dialect)
    proposal, run = fitted(bench, name, text="Q2")
    assert (len(run.assignments), "label" in proposal.table, proposal.groupings) == (60, False, ["Q1"])
    assert (proposal.table["id"], proposal.table["date"]) == ("ResponseId", "StartDate")
    assert "60 answers to “What did you like?”" in Report(run.results).page("t", "r")
    assert "Q1 is “Are you self-employed?”" in run.effects("Q1").attrs["notes"]


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_surveymonkey_has_its_second_row_in_the_columns_names(bench, name):
    header = [
        ["Start Date", "Respondent ID", "Which apply?", "", "What did you like?", "And dislike?"],
        ["", "", "Finished", "Self-employed", "Open-Ended Response", "Open-Ended Response"],
    ]
    write(bench.folder / name, [*header, *ANSWERS])
    proposal, run = fitted(bench, name)
    assert proposal.columns[2:5] == ["Which apply? - Finished", "Which apply? - Self-employed", "What did you like?"]
    assert len(run.assignments) == 60


def test_an_ordinary_second_row_is_data(bench):
    write(bench.folder / "a.csv", [["Respondent ID", "kind", "text"], ["1", "Response", LIKED[0]], ["2", "", LIKED[1]]])
    assert len(propose(bench.folder / "a.csv", bench.folder).rows) == 2


def test_stacked_answers_keep_their_respondent_through_apply_and_update(bench):
    write(bench.folder / "a.csv", [NAMES, WORDINGS, IMPORT_IDS, *ANSWERS[:50]])
    _, run = fitted(bench, "a.csv", text=["Q2", "Q3"], stack=True)
    table = run.table("documents")
    assert table[["ResponseId", "respondent", "question", "answer"]].values[2:4].tolist() == [
        ["R_1", 2, "What did you like?", LIKED[1]],
        ["R_1", 2, "And dislike?", DISLIKED[1]],
    ]
    assert (len(table), table["skip_reason"][1]) == (100, "empty text")
    effects = run.effects("question", cluster="respondent").sort_values("estimate")
    banking = next(topic.id for topic in run.topics if theme_of(topic.terms[:3]) == "banking")
    assert effects[effects["topic"] == banking]["mean"].tolist() == [0, 1]
    write(bench.folder / "all.csv", [NAMES, WORDINGS, IMPORT_IDS, *ANSWERS])
    apply_to(run, bench.folder / "all.csv", bench.folder / "out.csv")
    assert len(read_csv(bench.folder / "out.csv")) == 120
    assert run.update(bench.folder / "all.csv").manifest.corpus.rows == 120
    apart = bench.fit("model.name=nmf", "model.topics=2", 'corpus.where={question = "And dislike?"}')
    assert (apart.assignments >= 0).sum() == 59  # with the wave


@pytest.mark.parametrize(
    ("name", "is_label"),
    [("Category", True), ("product_category", True), ("Are you self-employed?", False), ("region", False)],
)
@pytest.mark.slow
def test_only_a_column_that_looks_like_a_label_is_proposed_as_one(bench, name, is_label):
    write_csv(bench.folder / "a.csv", [{"text": text, name: "ab"[n % 2]} for n, text in enumerate(LIKED)])
    result = bench.command("init", "a.csv")
    assert (f'label = "{name}"' in bench.path.read_text(), name in result.stderr.partition("--by")[2]) == (
        is_label,
        True,
    )


def test_rows_that_end_with_a_separator_have_the_header_that_does_not(bench):
    write(bench.folder / "a.csv", [NAMES, *([*row, ""] for row in ANSWERS)])
    proposal = propose(bench.folder / "a.csv", bench.folder)
    assert (proposal.columns, len(proposal.rows)) == (NAMES, 60)
