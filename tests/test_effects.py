"""`effects`: its figures are R's, it finds what is planted and little else, and it refuses what it cannot answer."""

from pathlib import Path

import numpy as np
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

from findings_helpers import ask, planted_results, survey
from tuitopic.analysis.findings.answer import Answers
from tuitopic.api import InputError
from tuitopic.views.findings import interval_plot

FROM_R = pandas.read_csv(Path(__file__).parent / "stored" / "effects.csv")
QUESTIONS = {
    "treated": {"by": "treated", "controls": ["age", "team"]},
    "age": {"by": "age", "controls": ["team"]},
    "team": {"by": "team", "controls": ["age"]},
    "rating": {"outcome": "rating", "controls": ["age"]},
    "stays": {"outcome": "stays", "controls": ["age"]},
}
SURVEY = survey()
COUNT = len(SURVEY["topic"])


def surveyed(several=False, **changes):
    columns = SURVEY | changes
    topics, further = columns.pop("topic"), columns.pop("further")
    return planted_results(topics, further if several else None, **columns)


def figures(answer):
    return [(effect.estimate, effect.low, effect.high, effect.p) for effect in answer.effects]


@pytest.mark.parametrize("case", FROM_R["case"].unique())
def test_estimates_errors_and_intervals_are_those_of_r(case):
    name, *flags = case.split()
    more = {"weight": "weight" if "weighted" in flags else "", "cluster": "site" if "clustered" in flags else ""}
    answer = ask(surveyed("several" in flags), **QUESTIONS[name], **more)
    ours = {(effect.topic, effect.term): effect for effect in answer.effects}
    for row in FROM_R[FROM_R["case"] == case].itertuples():
        effect, expected = ours[row.topic, row.term], [row.estimate, row.error, row.low, row.high]
        assert [effect.estimate, effect.error, effect.low, effect.high] == pytest.approx(expected, abs=1e-7)


def test_q_values_are_scipys():
    effects = ask(surveyed(), by="site").effects
    assert [effect.q for effect in effects] == pytest.approx(false_discovery_control([each.p for each in effects]))


def uneven(generator, kinds, count):
    return generator.choice(kinds, count, p=(weights := 1 / np.arange(1, kinds + 1)) / weights.sum())


SHUFFLED = {
    "two groups": ("by", lambda generator: generator.random(1500) < 0.1),
    "many uneven groups": ("by", lambda generator: [f"g{n}" for n in uneven(generator, 40, 1500)]),
    "a skewed number": ("by", lambda generator: generator.lognormal(size=1500).round(1)),
    "a skewed rating": ("outcome", lambda generator: 5 - uneven(generator, 5, 1500)),
    "yes or no": ("outcome", lambda generator: generator.random(1500) < 0.15),
}


@pytest.mark.parametrize("kind", SHUFFLED)
@pytest.mark.slow
def test_a_shuffled_column_seldom_gives_a_finding(kind):
    (flag, draw), generator = SHUFFLED[kind], np.random.default_rng(0)
    topics, column = uneven(generator, 16, 1500), draw(generator)
    shuffles = (planted_results(topics, x=generator.permutation(column)) for _ in range(200))
    assert np.mean([bool(ask(results, **{flag: "x"}).findings) for results in shuffles]) <= 0.07


@pytest.mark.parametrize("kind", ["by", "clustered", "outcome"])
@pytest.mark.slow
def test_intervals_cover_a_planted_effect_as_often_as_they_say(kind):
    generator, covered, site = np.random.default_rng(0), [], np.arange(600) // 10
    for _ in range(400):
        treated, of_site = site % 2, generator.uniform(-0.15, 0.15, 60)[site] * (kind == "clustered")
        topics = (generator.random(600) >= 0.2 + 0.1 * treated + of_site).astype(int)
        results = planted_results(topics, treated=treated, site=site, y=0.1 * (topics == 0) + generator.random(600))
        keys = {"outcome": "y"} if kind == "outcome" else {"by": "treated", "cluster": "site" * (kind == "clustered")}
        effect = ask(results, **keys).effects[0]
        covered.append(effect.low <= 0.1 <= effect.high)
    assert 0.92 <= np.mean(covered) <= 0.98


def test_findings_are_sentences_with_the_plain_figures_beside_them():
    stars = np.clip(np.round(SURVEY["rating"]), 1, 5).astype(int)
    answer, is_first = ask(surveyed(stars=stars), outcome="STARS"), np.array(SURVEY["topic"]) == 0
    own, other, effect = stars[is_first].mean(), stars[~is_first].mean(), answer.findings[0]
    assert Answers([answer]).summary()["findings"][0] == (
        f"Texts about “T0” are {other - own:.1f} stars lower ({-effect.high:.1f} to {-effect.low:.1f}): "
        f"a mean of {own:.1f}, against {other:.1f}."
    )
    assert "not causes" in Answers([answer]).summary()["notes"][-1]


STARS = np.clip(np.round(SURVEY["rating"]) - 1, 0, 4).astype(int)
SPELLINGS = [
    ["1/5", "2/5", "3 / 5", "4/5", "5/5"],
    ["1 star", "2 stars", "3 Stars", "4.0 out of 5 stars", "5"],
    ["★", "★★☆☆☆", "⭐⭐⭐", "★★★★☆", "★★★★★"],
    ["1,0", "2,0", "3,0", "4,0", "5,0"],
    ["1 - Very poor", "2", "3 (Neutral)", "4", "5 = Excellent"],
    ["5 - Very dissatisfied", "4", "3 - Neutral", "2", "1 - Very satisfied"],
    ["Not at all useful", "Slightly useful", "Moderately useful", "Very useful", "Extremely useful"],
    ["Strongly disagree", "disagree", "Neither agree nor disagree", "AGREE", "Strongly  agree"],
    ["Very dissatisfied", "Dissatisfied", "Neutral", "Satisfied", "Very satisfied"],
]


@pytest.mark.parametrize("spellings", SPELLINGS, ids=lambda spellings: spellings[0])
@pytest.mark.parametrize("flag", ["by", "outcome"])
def test_a_rating_gives_the_same_however_it_is_typed(spellings, flag):
    stars = [0, 1, 2, 3, 4, *STARS[5:]]
    typed, plain = (surveyed(x=[names[star] for star in stars]) for names in (spellings, [1, 2, 3, 4, 5]))
    assert figures(ask(typed, **{flag: "x"})) == figures(ask(plain, **{flag: "x"}))


def test_other_ordered_answers_need_their_order_and_say_so():
    words = ["mies", "naja", "gut, wirklich", "toll", "super"]
    results = surveyed(x=[words[star] for star in STARS], y=STARS)
    with pytest.raises(InputError, match=r'"gut, wirklich".*--order'):
        ask(results, outcome="x")
    assert np.allclose(figures(ask(results, outcome="x", order=words)), figures(ask(results, outcome="y")))


@pytest.mark.parametrize("spellings", [("No", "Yes"), ("false", "TRUE"), ("0.0", "1"), ("n", "y")])
def test_yes_and_no_give_odds_however_they_are_typed(spellings):
    answer = ask(surveyed(x=[spellings[stays] for stays in SURVEY["stays"]]), outcome="x")
    assert figures(answer) == figures(ask(surveyed(), outcome="stays"))
    assert f"in x (0.{round(100 * np.exp(answer.findings[0].low))} to" in Answers([answer]).summary()["findings"][0]


@pytest.mark.parametrize("code", [99, 9, -9, -1, "6 - Don't know"])
def test_a_code_for_a_missing_rating_is_no_rating(code):
    coded, blank = ([missing] * 30 + [star + 1 for star in STARS[30:]] for missing in (code, ""))
    answer = ask(surveyed(x=coded), outcome="x")
    assert (figures(answer), answer.left_out) == (figures(ask(surveyed(x=blank), outcome="x")), 30)
    assert f'treats "{code}" as missing' in answer.all_notes[0]


@pytest.mark.parametrize("scale", [range(11), range(1, 10), range(-2, 3), range(20, 100)])
def test_a_longer_scale_keeps_all_its_numbers(scale):
    assert ask(surveyed(x=np.resize(scale, COUNT)), outcome="x").left_out == 0


def test_financial_years_are_groups():
    assert ask(surveyed(x=np.resize(["2022/23", "2023/24"], COUNT)), by="x").groups == ["2022/23", "2023/24"]


def test_letter_case_makes_no_further_group():
    teams = [team.upper() + " " * (row % 2) if row % 5 == 0 else team for row, team in enumerate(SURVEY["team"])]
    assert ask(surveyed(team=teams), by="team").effects == ask(surveyed(), by="team").effects


def test_missing_values_are_left_out_and_counted():
    ratings = ["", None, "n/a", "Don't know", *SURVEY["rating"][4:]]
    answer = ask(surveyed(rating=ratings, age=[*SURVEY["age"][:-2], "", "NA"]), outcome="rating", controls=["age"])
    whole = surveyed(**{name: cells[4:-2] for name, cells in SURVEY.items()})
    assert figures(answer) == figures(ask(whole, outcome="rating", controls=["age"]))
    assert (answer.documents, answer.left_out) == (COUNT - 6, 6)
    assert '6 texts with a missing value (4 in "rating", 2 in "age")' in " ".join(answer.all_notes)
    assert "Don't know" in " ".join(answer.all_notes)


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%Y %H:%M", "%b %d, %Y", "%d-%b-%y"])
def test_a_rise_is_found_in_any_column_of_dates(spelling):
    days, generator = pandas.date_range("2020-01-01", periods=1461), np.random.default_rng(0)
    topics = np.where(generator.random(1461) < np.linspace(0.1, 0.5, 1461), 0, generator.integers(1, 4, 1461))
    answer = ask(planted_results(topics, day=days.strftime(spelling)), by="day")
    assert answer.effects[0].low < 0.1 < answer.effects[0].high
    assert Answers([answer]).summary()["findings"][0].startswith("“T0” rose by ")
    assert list(answer.changes().values())[-1].startswith("falling: 2")


def test_of_many_groups_the_odd_one_stands_out_and_tiny_ones_are_listed_without_a_number():
    generator = np.random.default_rng(0)
    shops = np.array([*(f"shop {n}" for n in generator.integers(80, size=4000)), *["kiosk"] * 3])
    topics = np.where((shops == "shop 7") & (generator.random(4003) < 0.6), 2, generator.integers(8, size=4003))
    answer = ask(planted_results(topics, shop=shops), by="shop")
    assert [(effect.topic, effect.group) for effect in answer.findings] == [(2, "shop 7")]
    assert (len(list(Answers([answer]).table().rows)), len(interval_plot(answer, 80))) == (81 * 8, 1)
    assert {(row["term"], row["documents"]) for row in Answers([answer]).summary()["untested"]} == {("shop=kiosk", 3)}
    assert "“kiosk”" in answer.all_notes[0]


def test_a_topic_that_separates_gets_no_number_and_the_others_do():
    stays = [1 if topic == 2 else stays for topic, stays in zip(SURVEY["topic"], SURVEY["stays"], strict=True)]
    answer = ask(surveyed(stays=stays), outcome="stays")
    assert [bool(effect.untested) for effect in answer.effects] == [False, False, True, False]
    assert answer.effects[2].mean == 1
    assert "perfect separation" in answer.effects[2].untested


ROWS = np.arange(COUNT)
REFUSED = [
    ({"by": "x"}, ["same"] * COUNT, "the same for every text"),
    ({"outcome": "x"}, [3] * COUNT, "the same for every text"),
    ({"by": "team", "controls": ["x"]}, [1] * COUNT, "the same for every text"),
    ({"by": "x"}, [""] * COUNT, "No scored text has a value"),
    ({"by": "x"}, [f"R-{row}" for row in ROWS], "looks like an id"),
    ({"by": "x"}, ROWS + 1000, "looks like an id"),
    ({"by": "team", "controls": ["x"]}, ROWS, "looks like an id"),
    ({"by": "x"}, [f"g{row // 4}" for row in ROWS], "too small to compare"),
    ({"by": "x"}, ROWS < 4, "too small to compare"),
    ({"by": "x"}, np.where(ROWS < 3, ROWS + 1, 0), "too small to compare"),
    ({"by": "team", "cluster": "x"}, ROWS % 4, "only 4 clusters"),
    ({"by": "team", "cluster": "team"}, ROWS, "cannot be the --cluster too"),
    ({"by": "site", "cluster": "x"}, SURVEY["site"], "in 5 clusters"),
    ({"by": "team", "controls": ["x"]}, [team == "a" for team in SURVEY["team"]], 'control "x" is collinear'),
    ({"by": "team", "controls": ["age", "x"]}, 2026 - np.array(SURVEY["age"]), 'collinear with "team" and "age"'),
    ({"outcome": "x"}, np.array(SURVEY["topic"]) == 0, "perfect separation"),
    ({"outcome": "stays", "controls": ["x"]}, SURVEY["stays"], 'control "x" predicts.*perfect separation'),
    ({"outcome": "x", "controls": ["age"]}, np.array(SURVEY["age"]) > 40, "perfect separation"),
    ({"outcome": "x"}, ROWS < 3, "rarer of the two answers"),
    ({"outcome": "x"}, ["4/5", "7/10", "1/5"] * (COUNT // 3), "different scales"),
    ({"outcome": "team", "order": ["low", "high"]}, ROWS, "order must list"),
    ({"by": "team", "weight": "x"}, ROWS - 5, "numbers of 0 or more"),
    ({"by": "team", "weight": "site"}, ROWS, "numbers of 0 or more"),
    ({"by": "taem"}, ROWS, 'Did you mean "team"'),
    ({"by": "team", "outcome": "rating"}, ROWS, "Name one column"),
]


@pytest.mark.parametrize(("keys", "column", "message"), REFUSED, ids=range(len(REFUSED)))
def test_a_question_with_no_sound_answer_gets_a_message(keys, column, message):
    with pytest.raises(InputError, match=message):
        ask(surveyed(x=column), **keys)


CELLS = st.lists(
    st.sampled_from(["", "0", "1", "2", "7.5", "-3", "a", "b", "yes", "no", "4/5"]), min_size=1, max_size=4
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(1, 200), CELLS, CELLS, st.sampled_from(["by", "outcome"]), st.sets(st.integers(0, 3)))
def test_any_small_table_gets_sound_figures_or_a_message(count, cells, other_cells, flag, extras):
    generator = np.random.default_rng(count)
    topics = np.append(3, uneven(generator, 5, count - 1) - (count % 2))
    further = np.where((topics > 0) & (generator.random(count) < 0.3 * (3 in extras)), 0, -1)
    columns = {"x": generator.choice(cells, count), "c": generator.choice(other_cells, count)}
    results = planted_results(topics, further, **columns, g=np.arange(count) % 12, w=generator.random(count).round(1))
    more = [{"controls": ["c"]}, {"cluster": "g"}, {"weight": "w"}, {}]
    try:
        answer = ask(results, **{flag: "x"}, **{key: more[n][key] for n in extras for key in more[n]})
    except InputError:
        return
    assert answer.documents + answer.left_out == count
    for effect in answer.tested:
        assert effect.low < effect.estimate < effect.high
        assert 0 <= effect.p <= effect.q + 1e-12 <= 1.001
        assert effect.low > 0 or effect.high < 0 or not effect.is_finding
        assert "nan" not in answer.wording.sentence(effect)
    assert not answer.plotted or max(line.cell_len for line in interval_plot(answer, 60)) <= 60
