"""Effects, tone, the map and the report, from the commands, Python and the workbench."""

import json
import random
import re
from datetime import date, timedelta

import numpy as np
import pandas
import pytest
from bs4 import BeautifulSoup

import tuitopic
from coding_helpers import MULTIPLE, NAMES, coding_project, rows_about
from driving import driving
from helpers import THEMES, Bench, read_csv, topic_about
from tuitopic.analysis import document_map
from tuitopic.analysis.findings.tone import passage_text, passages_to_score
from tuitopic.analysis.report.page import Report
from tuitopic.api import InputError

STARS = {"banking": [1, 1, 2, 2, 3], "cooking": [4, 5, 5], "space": [2, 3, 4, 5], "football": [2, 3, 4, 5]}


def reviews():
    """Banking gets few stars, space comes late, and football is the north's subject."""
    generator, rows = random.Random(0), rows_about(count=480)
    for row in rows:
        day = generator.randrange(600 if row["label"] == "space" else 0, 900)
        row |= {
            "stars": f"{generator.choice(STARS[row['label']])}/5",
            "day": str(date(2022, 1, 1) + timedelta(day)),
            "region": "north" if generator.random() < (0.9 if row["label"] == "football" else 0.3) else "south",
            "shop": f"shop {generator.randrange(30)}",
            "coin": generator.choice(["heads", "tails"]),
        }
        del row["label"]
    return rows


@pytest.fixture
def run(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    bench.corpus(reviews())
    bench.project('name = "nmf"\ntopics = 4', 'path = "corpus.jsonl"\ntext = "text"\ndate = "day"', metrics=[])
    run = bench.fit()
    for theme in THEMES:
        tuitopic.load(run.path).rename(topic_about(run, theme), theme)
    return run


def printed(bench, *arguments):
    result = bench.command(*arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def report(bench, *flags):
    printed(bench, "export", "project.toml", "-o", "report.html", *flags)
    return BeautifulSoup((bench.folder / "report.html").read_text(), "html.parser")


def test_the_command_the_table_and_python_give_the_same_effects(bench, run):
    flags = "--by", "REGION", "--control", "stars", "--cluster", "shop"
    answer = json.loads(printed(bench, "effects", "project.toml", *flags, "--json"))
    best = max(answer["effects"], key=lambda effect: effect["estimate"])
    assert (best["name"], best["term"], answer["documents"], answer["left_out"]) == ("football", "region=north", 480, 0)
    assert 0 < best["low"] < best["estimate"] < best["high"]
    assert best["p"] <= best["q"] < 0.001
    printed(bench, "export", "project.toml", "--table", "effects", "-o", "latest.csv")
    keys = {"controls": "stars", "cluster": "shop"}
    frames = [
        pandas.read_csv("latest.csv"),
        run.table("effects"),
        run.effects("region", **keys),
        tuitopic.TopicModel.load(run.path).effects(pandas.DataFrame(reviews()), "region", **keys),
    ]
    for frame in frames:
        assert frame["low"].tolist() == pytest.approx([effect["low"] for effect in answer["effects"]])
    assert frames[2].attrs["findings"] == answer["findings"]


def test_a_model_in_memory_takes_its_columns_from_the_table_of_its_texts():
    frame = pandas.DataFrame(reviews()).assign(score=lambda frame: frame["stars"].str[0].astype(float))
    frame.loc[:4, "score"] = np.nan
    model = tuitopic.TopicModel("nmf", 4, metrics=[]).fit(frame["text"])
    effects = model.effects(frame, outcome="score")
    assert model.topics_[effects["estimate"].idxmin()].terms[0] in THEMES["banking"]
    assert (effects.attrs["documents"], effects.attrs["left_out"]) == (475, 5)
    for wrong, message in ((frame[:100], "100 rows"), (frame.sort_values("shop"), "order that they were fitted in")):
        with pytest.raises(InputError, match=message):
            model.effects(wrong, "region")


def test_edits_reach_the_effects(run):
    space, football, cooking = (topic_about(run, theme) for theme in ("space", "football", "cooking"))
    tuitopic.load(run.path).merge(space, football)
    tuitopic.load(run.path).hide(cooking)
    effects = tuitopic.load(run.path).effects(outcome="stars").set_index("name")
    assert effects["documents"].to_dict() == {"space": 240, "banking": 120}
    assert effects["estimate"].tolist() == pytest.approx((effects["mean"] - effects["other_mean"]).tolist())


def test_show_ranks_topics_by_their_rise_and_keeps_many_groups_short(bench, run):
    assert re.findall(r"\d · (\w+)  (\w+)", printed(bench, "show", "project.toml", "--by", "day"))[0] == (
        "space",
        "rising",
    )
    by_shop = printed(bench, "show", "project.toml", "--by", "shop")
    assert "No finding" in by_shop
    assert len(by_shop.splitlines()) < 12
    printed(bench, "export", "project.toml", "--by", "id", "-o", "ids.csv")
    assert len(read_csv(bench.folder / "ids.csv")) == 4 * 480


@pytest.mark.slow
def test_a_mistaken_question_is_an_error_with_no_traceback(bench, run):
    for arguments, message in [
        (["effects", "project.toml", "--by", "id", "--json"], "looks like an id"),
        (["effects", "project.toml", "--by", "text"], "the texts themselves"),
        (["effects", "project.toml", "--outcome", "day"], "what is rising"),
        (["tone", "project.toml", "--rating", "shop"], "--order"),
        (["export", "project.toml", "-o", "a.csv", "--no-quotes"], "only works with the report"),
        (["export", "project.toml", "-o", "a.html", "--outcome", "stras"], 'Did you mean "stars"'),
    ]:
        result = bench.command(*arguments)
        assert (result.returncode, message in result.stderr) == (2, True), result.stderr
    assert not list(bench.folder.glob("a.*"))


def test_a_rating_divides_each_topic_and_gives_quotes_from_each_side(bench, run):
    tone, rows = json.loads(printed(bench, "tone", "project.toml", "--json")), reviews()
    assert [tone["tone"][place]["name"] for place in (0, -1)] == ["banking", "cooking"]
    assert "stars is 1 to 2, and as praise where it is 4 to 5" in tone["method"]
    space = next(row for row in tone["tone"] if row["name"] == "space")
    stars = {row["text"]: int(row["stars"][0]) for row in rows if row["text"].split()[0] in THEMES["space"]}
    assert [space[side] for side in ("complaint", "mixed", "praise")] == np.histogram(
        list(stars.values()), [1, 3, 4, 6]
    )[0].tolist()
    assert (stars[space["complaint_quote"]], stars[space["praise_quote"]]) == (2, 5)


@pytest.mark.slow
def test_the_sentiment_model_is_used_only_when_asked_and_reads_each_topics_own_words(bench):
    praise, complaint = (
        "delicious garlic butter sauce lovely dough onion pepper",
        "horrible mortgage loan awful overdraft debt interest credit",
    )
    both = [{"id": f"both {n}", "text": f"{praise} {'!' * n}. {complaint}", "label": ""} for n in range(3)]
    coding_project(bench, [*rows_about(NAMES, 200), *both], more=MULTIPLE)
    run = bench.fit()
    assert "--sentiment" in bench.command("tone", "project.toml").stderr
    assert sum(row == 200 for row, _, _ in passages_to_score(run.results)) == 2
    assert all(len(passage_text(run.results, each)) < 70 for each in passages_to_score(run.results) if each[0] == 200)
    printed(bench, "tone", "project.toml", "--sentiment")
    scores = json.loads((run.path / "extras.json").read_text())["sentiment"]["scores"]
    assert [round(chance) for row, _, _, chance in scores if row == 200] == [1, 0]
    assert "sst-2" in report(bench).find(id="tone").text
    assert "could not be loaded" in bench.command("tone", "project.toml", "--model", "./nowhere").stderr
    tuitopic.load(run.path).code(200, 1)
    assert "edited after their tone was scored" in bench.command("export", "project.toml", "-o", "b.html").stderr


def test_the_map_keeps_topics_together_repeats_and_samples(run, monkeypatch):
    table = run.table("map")
    points = table[["x", "y"]].to_numpy()
    nearest = (np.linalg.norm(points[:, None] - points, axis=2) + np.eye(480)).argmin(axis=1)
    assert (table["name"][nearest].to_numpy() == table["name"]).mean() > 0.98
    assert table.equals(run.table("map"))
    monkeypatch.setattr(document_map, "MOST_POINTS", 50)
    sampled = document_map.lay_out(run.results)
    assert (len(set(sampled.rows)), sampled.rows.max() > 400) == (50, True)
    assert "A random 50 of the 480" in sampled.caption


@pytest.mark.slow
def test_the_reports_first_page_has_the_answer_and_its_methods_the_questions(bench, run):
    printed(bench, "effects", "project.toml", "--by", "region", "--control", "coin", "--cluster", "shop")
    page = report(bench)
    findings = " ".join(item.text for item in page.select("#first-page li"))
    for words in (
        r"“banking” are 2\.\d stars lower",
        "“space” rose by",
        "“football” is more common where region is “north”[^“]*, allowing for coin",
    ):
        assert re.search(words, findings), findings
    assert "where coin" not in findings
    assert len(page.select("#first-page q")) == 4
    assert not page.select("details[open]")
    methods = " ".join(page.find(id="methods").text.split())
    for words in (
        "differ by region, allowing for coin, with errors clustered by shop (480 texts)",
        "We set that number",
        "coordinate descent",
        "on which it scored highest",
        "not checked against a blind sample",
        "Benjamini",
        "with seed 0",
    ):
        assert words in methods
    printed(bench, "effects", "project.toml", "--forget")
    tuitopic.load(run.path).hide(topic_about(run, "cooking"))
    again = report(bench).text
    assert "allowing for coin" not in again
    assert "We also tried 1 other specification" in again
    assert "We set aside 1 further theme, with 25%" in again


def test_a_report_says_so_if_there_are_no_findings(bench):
    bench.corpus([{"text": row["text"], "coin": row["coin"]} for row in reviews()])
    bench.project('name = "nmf"\ntopics = 4', 'path = "corpus.jsonl"', metrics=[])
    assert "There are none: by coin, no theme differs" in Report(bench.fit().results).page("t", "r")


@pytest.mark.parametrize("topics", [1, 14, 60])
def test_the_first_page_keeps_to_600_words(tmp_path, topics):
    bench, generator = Bench(tmp_path), random.Random(0)
    words = [f"{a}{b}{c}" for a in "bdfgk" for b in ("ar", "el", "un") for c in ("to", "mi", "sa", "lo", "ne")]
    bench.corpus([row | {"text": " ".join([row["text"], *generator.choices(words, k=50)])} for row in reviews()])
    bench.project(f'name = "nmf"\ntopics = {topics}', 'path = "corpus.jsonl"\ntext = "text"\ndate = "day"', metrics=[])
    page = BeautifulSoup(Report(bench.fit().results).page("A staff survey", "r"), "html.parser")
    in_view = [page.find(id="first-page"), *page("summary")]
    assert len(" ".join(part.get_text(" ") for part in in_view).split()) <= 600
    assert len(page.select("#first-page q")) >= min(topics, 14)


@pytest.mark.slow
def test_a_report_without_quotes_has_no_text_and_no_rows_values(bench, run):
    tuitopic.load(run.path).note(0, "As Ann told us")
    whole, confidential = str(report(bench, "--map-texts")), str(report(bench, "--no-quotes"))
    starts = [" ".join(row["text"].split()[:4]) for row in reviews()]
    assert all(start in whole for start in starts)
    assert [text for text in [*starts, "As Ann told us"] if text in confidential] == []
    assert "“banking” are" in confidential
    assert "Trends" in (by_id := report(bench, "--no-quotes", "--by", "id")).text
    assert not by_id.select("#trends figure")
    data = json.loads(BeautifulSoup(confidential, "html.parser").find(id="map-data").text)
    assert (len(data["points"]), len(data["colourings"]), "rows" in data) == (480, 1, False)


@pytest.mark.anyio
@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
@pytest.mark.slow
async def test_the_workbench_answers_questions_and_exports_the_one_in_view(bench, run, size):
    tuitopic.load(run.path).rename(topic_about(run, "banking"), "[/b]banking")
    async with driving(bench.path, size) as tui:
        await tui.press("3")
        await tui.until("Texts about “[/b]banking” are")
        await tui.press("o", "b", "c", "space", "enter")
        await tui.until("Topics by region: 480 texts, allowing for day")
        await tui.press("e", "enter")
        await tui.until(lambda: "Wrote the effects table" in tui.messages)
        await tui.press("3")
        await tui.until("% → ")
        await tui.press("3", "3")
        await tui.until("Praise or complaint")
        assert re.search(r"banking +\d+% █", tui.text)
    estimates = [float(row["estimate"]) for row in read_csv(bench.folder / "project-effects.csv")]
    assert estimates == pytest.approx(run.effects("region", controls="day")["estimate"].tolist())


@pytest.mark.anyio
async def test_a_region_of_the_map_opens_its_texts(bench, run):
    async with driving(bench.path) as tui:
        await tui.press(*["down"] * topic_about(run, "space"), "4")
        await tui.until("texts in the frame")
        drawing, _, listed = tui.text.partition("texts in the frame")
        assert all(theme in drawing for theme in THEMES)
        assert set(re.findall(r"│[▸ ] (\w+)  ", listed)) == {"space"}
        await tui.press("b")
        await tui.until("2022-Q1")
        await tui.press("enter", "down", "enter")
        assert f"terms of topic {topic_about(run, 'space')} marked" in tui.text
