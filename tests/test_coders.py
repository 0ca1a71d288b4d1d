"""A language model as a coder, against a stand-in that knows what people would say."""

import json

import numpy as np
import pytest

import tuitopic
from chat_server import chat_server
from coding_helpers import NAMES
from helpers import THEMES, read_csv
from test_correction import code_a_sheet, covers, project, survey, true_shares
from tuitopic.api import Coder, CoderPlugin, InputError, Label
from tuitopic.coding.quoting import is_quoted
from tuitopic.testing import check_plugin
from tuitopic_builtin.coders import tuitopic_coders

ROWS = survey(400)
LABELS = {row["text"]: row["label"] for row in ROWS}
DRAFT = {"codes": [{"name": name, "definition": " ".join(words[:5])} for name, words in THEMES.items()]}


def as_people_would(question):
    if "themes" in question:
        return DRAFT
    text = question["text"]
    return {"codes": [{"quote": " ".join(text.split()[1:3]).upper(), "code": LABELS.get(text, "flour")}]}


@pytest.fixture
def server():
    with chat_server(as_people_would) as running:
        yield running


def with_coder(bench, server, sample=60):
    project(bench, ROWS)
    with bench.path.open("a") as file:
        file.write(f'[coder]\nurl = "{server.url}"\nmodel = "small"\ntexts = 200\n')
    run = tuitopic.load(bench.path)
    if sample:
        code_a_sheet(run, bench.folder, ROWS, size=sample)
    return run


def is_right(run):
    return run.assignments == [NAMES.index(row["label"]) for row in ROWS]


def test_it_counts_first_then_codes_within_its_budget_and_is_never_taken_for_a_person(bench, server):
    run = with_coder(bench, server)
    before, counted = is_right(run).mean(), bench.command("label", "project.toml")
    assert f"up to 200 texts to small at {server.url}" in " ".join(counted.stderr.split())
    assert server.requests == []

    assert "It coded 150 other rows (model-labelled)" in " ".join(
        bench.command("label", "project.toml", "--send").stdout.split()
    )
    run, body = tuitopic.load(bench.path), server.requests[0][2]
    documents = run.table("documents")
    is_labelled = (documents["coder"] == "small (model-labelled)").to_numpy()
    assert (len(server.requests), is_labelled.sum(), set(documents["coded_by"][is_labelled])) == (200, 150, {"model"})
    assert is_right(run)[is_labelled].all()
    assert is_right(run).mean() > before
    assert (run.validate()["sampled"], covers(run.table("shares"), true_shares(ROWS))) == (60, True)
    assert (body["max_tokens"], body["response_format"]["json_schema"]["strict"]) == (300, True)
    assert not any(text in body["messages"][0]["content"] for text in LABELS)
    row = int(np.flatnonzero(is_labelled)[0])
    run.export(bench.folder / "report.html")
    assert "small had an F1 of 1.00" in (bench.folder / "report.html").read_text()

    run.code(row, other := (int(run.assignments[row]) + 1) % 4)
    assert (run.assignments[row], run.table("documents")["coded_by"][row]) == (other, "person")
    run.undo()
    run.undo()
    assert is_right(run).mean() == before


def test_labels_follow_a_refit_of_a_resorted_file_and_a_merge(bench, server):
    with_coder(bench, server).label(send=True)
    bench.corpus(ROWS[::-1])
    run = bench.fit()
    is_labelled = (run.table("documents")["coder"] == "small (model-labelled)").to_numpy()
    labels = np.array([NAMES.index(row["label"]) for row in ROWS[::-1]])
    assert is_labelled.sum() == 150
    assert (run.assignments == labels)[is_labelled].all()
    run.merge(0, 2)
    run.code(int(np.flatnonzero(~is_labelled)[0]), 1)
    assert (run.assignments == np.where(labels == 2, 0, labels))[is_labelled].all()


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (
            lambda question: {"codes": [{"quote": question["text"], "code": "space"}]},
            "for the learner alone. So it was not",
        ),
        (
            lambda question: {"codes": [{"quote": "made up", "code": LABELS[question["text"]]}]},
            "valid answer for 0 rows",
        ),
        (lambda question: {"codes": [{"quote": question["text"], "code": "no such code"}]}, "valid answer for 0 rows"),
        (lambda question: {"codes": "space"}, "valid answer for 0 rows"),
    ],
)
def test_a_coder_that_is_worse_or_makes_things_up_gets_no_more_texts_and_changes_nothing(
    bench, server, answer, verdict
):
    run, server.answer = with_coder(bench, server), answer
    before = run.assignments
    assert (run.label(send=True)["labelled"], len(server.requests)) == (0, 50)
    np.testing.assert_array_equal(run.assignments, before)
    assert verdict in " ".join(bench.command("validate", "project.toml").stdout.split())


def test_a_stopped_job_resumes_and_a_budget_of_tokens_holds(bench, server):
    run = with_coder(bench, server)
    server.answer = lambda question: 401 if len(server.requests) > 70 else as_people_would(question)
    with pytest.raises(InputError, match=r"answered 401.*kept for the next try"):
        run.label(send=True)
    server.answer, half = as_people_would, run.label()["tokens"] // 2
    done = run.label(send=True, tokens=half, timeout=99)
    assert 95 < done["sent"] == len(server.requests) - 1 < 105
    assert done["tokens"] <= half
    with pytest.raises(InputError, match=r"Raise coder\.texts or coder\.tokens"):
        run.label(tokens=1000)


def test_it_needs_a_persons_sample_and_a_server_that_the_project_names(bench, server):
    run = with_coder(bench, server, sample=0)
    with pytest.raises(InputError, match="needs 50 rows and has 0"):
        run.label(send=True)
    bench.path.write_text(bench.path.read_text().partition("[coder]")[0])
    with pytest.raises(InputError, match=r"coder\.url"):
        run.draft("Why?", bench.folder / "new.csv", send=True)
    assert server.requests == []


def test_a_drafted_codebook_can_be_fitted_and_replaces_no_file(bench, server):
    with_coder(bench, server, sample=0)
    command = "draft", "project.toml", "What do they like?", "-o", "drafted.csv"
    assert "Nothing was sent" in " ".join(bench.command(*command).stderr.split())
    assert server.requests == []
    assert bench.command(*command, "--send").stdout.split() == NAMES
    assert json.loads(server.requests[0][2]["messages"][1]["content"])["question"] == "What do they like?"
    assert read_csv(bench.folder / "drafted.csv")[0] == {
        "name": "cooking",
        "description": "flour oven butter recipe garlic",
    }
    assert [topic.name for topic in bench.fit("model.path=drafted.csv").topics] == NAMES
    assert "may hold your codebook" in " ".join(bench.command(*command, "--send").stderr.split())


def test_a_coder_that_fails_leaves_earlier_labels_in_use_and_a_split_takes_its_rows_back(bench, server):
    run = with_coder(bench, server)
    run.label(send=True)
    before, server.answer = run.assignments, lambda question: {"codes": []}
    assert "So it was not used" in run.label(send=True, model="worse")["verdict"]
    np.testing.assert_array_equal(run.assignments, before)
    run.split(1, into=2)
    run.code(int(np.flatnonzero(before == 0)[0]), 0)
    documents = run.table("documents")
    assert (run.assignments >= 0).all()
    assert not documents["coder"][before == 1].eq("small (model-labelled)").any()
    assert documents["coder"].eq("small (model-labelled)").any()


@pytest.mark.parametrize(
    ("quote", "is_there"),
    [
        ("too  SLOW", True),
        ("slow. Rude", True),
        ("很慢", True),
        ("😡", True),
        ("", False),
        ("a", False),
        ("too rude", False),
    ],
)
def test_a_quote_may_differ_from_its_text_only_in_case_spacing_and_punctuation(quote, is_there):
    assert is_quoted(quote, "Far far too slow, rude! 服务很慢 😡") == is_there


def test_the_contract_check_passes_the_built_in_coder_and_fails_one_that_makes_up_quotes(server):
    class Inventive(Coder):
        def code(self, text, codes, context):
            return [Label(0, "words of my own")]

    check_plugin(tuitopic_coders()[0], {"url": server.url, "model": "small"})
    with pytest.raises(AssertionError, match="a quote that is in the text"):
        check_plugin(CoderPlugin(name="inventive", summary="Invents.", implementation=Inventive))
