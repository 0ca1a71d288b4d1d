"""The tutorials and how-to pages show what the product prints. After a change, run scripts/manual.py."""

import html
import re
import runpy
import shlex
from pathlib import Path
from types import SimpleNamespace

import pandas
import pytest

import tuitopic
from coding_helpers import rows_about
from helpers import theme_of, write_csv

manual_script = SimpleNamespace(**runpy.run_path(str(Path(__file__).parent.parent / "scripts" / "manual.py")))
DOCS = manual_script.ROOT / "docs"
# The README shows no output, and its picture needs a long fit.
PAGES = [page for page in manual_script.PAGES if DOCS in page.parents]
# On another processor the topics differ, but they are still made of the same corpus's words.
LEAST_SHARED_WORDS = 0.4


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    return manual_script.Manual(tmp_path_factory.mktemp("manual"))


def without_run_ids(text):
    return re.sub(r"\d{8}-\d{6}-(\w+)-\w{4}", r"\1", text)


def wording(text):
    """The words, without what depends on the topics: numbers, plurals and quoted names."""
    text = re.sub(r"“.*?”", "", without_run_ids(text), flags=re.DOTALL)
    words = re.findall(r"[^\W\d]+", text)
    return [{"are": "is", "have": "has"}.get(word, word).removesuffix("s") for word in words]


def agrees(shown, printed, options):
    if "varies" not in options:
        return without_run_ids(shown) == without_run_ids(manual_script.excerpt(printed, options))
    if not options["varies"]:
        return wording(shown) == wording(manual_script.excerpt(printed, options))
    opening = wording("\n".join(shown.splitlines()[: int(options["varies"])]))
    words = set(wording(shown))
    shared = words & set(wording(printed))
    return wording(printed)[: len(opening)] == opening and len(shared) > LEAST_SHARED_WORDS * len(words)


def key_bar(svg):
    """The text of a screen's last row."""
    pieces = re.findall(r'<text [^>]*clip-path="url\(#[\w-]+-line-(\d+)\)">([^<]*)', svg)
    row = str(manual_script.SCREEN_HEIGHT - 1)
    return wording(" ".join(html.unescape(text) for line, text in pieces if line == row))


@pytest.mark.parametrize(
    ("shown", "options", "expected"),
    [
        ("Found 3 topics\npizza, crust\n", {}, True),
        ("Found 4 topics\npizza, crust\n", {}, False),
        ("Found 1 topic\npizza, crust\n", {"varies": ""}, True),
        ("Found 3 topics\npizza, oven\n", {"varies": ""}, False),
        ("Found 4 topics\npizza, oven\n", {"varies": "1"}, True),
        ("Made 3 topics\npizza, crust\n", {"varies": "1"}, False),
        ("Found 3 topics\nvisa, border, wall, fence\n", {"varies": "1"}, False),
        ("", {"varies": "0"}, False),
    ],
)
def test_the_comparison_allows_other_topics_but_not_other_wording(shown, options, expected):
    assert agrees(shown, "Found 3 topics\npizza, crust\n", options) == expected


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_page_shows_what_its_commands_print(manual, page):
    run = manual.run(page)
    for output in run.outputs:
        assert agrees(output.shown, output.printed, output.options), f"{output.command}\nprints:\n{output.printed}"
    for path, svg in run.pictures.items():
        assert key_bar(svg)
        assert key_bar(path.read_text(encoding="utf-8")) == key_bar(svg), path.name


def first_fit(folder):
    return tuitopic.load(min((folder / ".tuitopic" / "runs").glob("[!.]*")))


@pytest.mark.slow
def test_the_survey_gives_the_findings_that_its_tutorial_states(manual):
    folder = manual.run(DOCS / "tutorials" / "survey.md").folder
    run = tuitopic.load(folder / "project.toml")
    findings = run.effects(by="treatment", controls=["pid_rep"]).query("q < 0.05").set_index("name")["estimate"]
    assert findings["Public costs"] > findings["Crime"] > 0 > findings["Legal status"]
    precision = run.table("agreement").set_index("code")["precision"]
    assert precision["Sympathy"] < 0.6 < precision["Public costs"]
    assert set(run.table("shares")["basis"]) == {"corrected"}
    assert "a language model" in (folder / "report.html").read_text(encoding="utf-8")
    assert len(pandas.read_excel(folder / "coded.xlsx", engine="calamine")) == 341


@pytest.mark.slow
def test_the_reviews_give_the_findings_that_their_tutorial_states(manual):
    folder = manual.run(DOCS / "tutorials" / "reviews.md").folder
    run = first_fit(folder)
    trends = run.effects(by="date")
    assert (trends["low"] > 0).sum() > 3 > (trends["q"] < 0.05).sum()
    assert (run.effects(outcome="rating")["q"] < 0.05).sum() > 5
    assert len(tuitopic.load(folder / "project.toml").assignments) == 979


@pytest.mark.slow
def test_the_models_blame_the_service_as_the_python_tutorial_states(manual):
    output = next(out for out in manual.run(DOCS / "tutorials" / "python.md").outputs if ".effects(" in out.command)
    lines = output.printed.splitlines()
    assert len(lines) == 4
    assert all(re.search(r" -\d\.\d stars", line) for line in lines)
    assert sum(bool(re.search("service|rude|minutes|wait|manager|customer|ignored", line)) for line in lines) >= 2


@pytest.mark.slow
def test_the_coding_guide_leads_from_discovery_to_a_second_wave(bench):
    """With the real encoder, on sentences of the planted themes. The first wave lacks banking."""

    def wave(name, rows):
        write_csv(bench.folder / name, [{"id": row["id"], "comment": row["text"], "branch": "N"} for row in rows])

    wave("reviews.csv", first := rows_about(["cooking"] * 2 + ["space", "football"], 320))
    wave("new-reviews.csv", [*first, *rows_about(count=120, seed=1)])
    page = (DOCS / "how-to" / "code-with-a-codebook.md").read_text(encoding="utf-8")
    # Here the food is the largest theme, whichever number it has on the page.
    page = re.sub(r"(rename|note) \d+", r"\1 0", page)
    lines = ["tuitopic init reviews.csv --set corpus.id=id", "tuitopic fit project.toml"]
    for line in [*lines, *re.findall(r"^tuitopic .*", page, re.MULTILINE)]:
        if line == "tuitopic fit project.toml" and (bench.folder / "codes.csv").exists():
            manual_script.save(bench.path, re.search(r"```toml.*?\n(.*?)```", page, re.DOTALL)[1], "[[model]]")
        if line.endswith("project.toml check.xlsx"):
            names = {theme_of(topic.terms[:1]): topic.name for topic in tuitopic.load(bench.path).topics}
            sheet = pandas.read_excel(bench.folder / "check.xlsx", engine="calamine")
            sheet["code"] = [names[first[row - 1]["label"]] for row in sheet["row"]]
            sheet.to_excel(bench.folder / "check.xlsx", index=False)
        result = bench.command(*shlex.split(line)[1:])
        assert result.returncode == 0, (line, result.stderr)
    run = tuitopic.load(bench.path)
    coded_row = int(re.search(r"code (\d+) Food", page)[1])
    assert [(theme_of(topic.terms[:1]), topic.size) for topic in run.topics if topic.new] == [("banking", 30)]
    assert (run.topics[0].name, run.topics[0].summary) == ("Food", "Dishes, taste and portions")
    assert run.table("documents")[["codes", "coded_by"]].values[coded_row - 1].tolist() == ["Food", "person"]
    assert run.table("agreement")["kappa"][0] > 0.9
    assert "Ana" in (bench.folder / "report.html").read_text()
