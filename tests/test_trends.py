"""Trends find planted changes, and their intervals are SciPy's."""

from datetime import date, timedelta
from itertools import cycle

import numpy as np
import pytest
from scipy.stats import binomtest

from helpers import Bench, planted_rows, topic_about
from tuitopic.analysis.trends import find_trend
from tuitopic.api import InputError
from tuitopic.views.trend_plots import trend_plot


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Space is written about only in 2023, and nothing in 2022."""
    bench, rows = Bench(tmp_path_factory.mktemp("trends")), planted_rows()
    for number, row in enumerate(rows):
        year = 2023 if row["label"] == "space" else (2020, 2021, 2023)[number % 3]
        row |= {"day": str(date(year, 1, 1) + timedelta(number)), "age": number % 60, "stars": f"{number % 11}"}
    rows[0]["day"], rows[2]["day"] = "", "soon"
    bench.corpus(rows)
    bench.project('name = "nmf"\ntopics = 5', 'path = "corpus.jsonl"\nlabel = "label"\ndate = "day"')
    return bench.fit()


def test_a_planted_rise_shows_and_missing_dates_are_counted(run):
    trend = find_trend(run.results, period="year")
    assert (trend.groups, trend.places) == (["2020", "2021", "2023"], [0, 1, 3])
    assert trend.shares.counts[:, topic_about(run, "space")].tolist() == [0, 0, 30]
    assert (trend.shares.bases.sum(), "leaves out 2 documents" in trend.caption) == (238, True)
    assert '"soon" in row 3' in " ".join(run.warnings)


def test_intervals_are_wilsons(run):
    trend = find_trend(run.results, "LABEL")
    for (group, topic), members in np.ndenumerate(trend.shares.counts):
        expected = binomtest(members, trend.shares.bases[group]).proportion_ci(method="wilson")
        assert [bound[group, topic] for bound in (trend.shares.low, trend.shares.high)] == pytest.approx(
            list(expected), abs=1e-6
        )


def test_periods_follow_the_calendar(run):
    days = [day for day in run.results.fitted.dates.tolist() if day]
    assert find_trend(run.results, period="week").groups == sorted({f"{day:%G-W%V}" for day in days})
    assert find_trend(run.results, period="quarter").groups[:2] == ["2020-Q1", "2020-Q2"]
    assert find_trend(run.results, period="decade").groups == ["2020s"]
    assert find_trend(run.results).period == "quarter"


def test_numbers_come_in_order_and_many_in_bands(run):
    assert find_trend(run.results, "stars").groups == [str(number) for number in range(11)]
    ages = find_trend(run.results, "age")
    assert (ages.groups[0], ages.groups[-1], ages.shares.bases.sum()) == ("under 8", "53 or more", 240)
    with pytest.raises(InputError, match='Did you mean "stars"'):
        find_trend(run.results, "star")


@pytest.mark.parametrize("period", ["day", "month", "year", "decade"])
@pytest.mark.parametrize("width", [56, 76, 190])
def test_a_plot_has_a_point_for_each_group_and_keeps_its_width(run, period, width):
    trend = find_trend(run.results, period=period)
    lines = trend_plot(trend, topic_about(run, "space"), width, 12)
    assert sum(line.plain.count("●") + line.plain.count("○") for line in lines) == len(trend.groups)
    assert max(line.cell_len for line in lines) <= width


@pytest.mark.parametrize(
    ("days", "period", "until"),
    [
        (np.arange("2023-01-01", "2023-04-10", dtype="M8[D]"), "month", "2023-04-09"),
        (np.arange("2023-01-01", "2023-04-29", dtype="M8[D]"), "month", ""),
        (np.arange("2022-01", "2023-02", dtype="M8[M]"), "quarter", "2023-01-01"),
        (np.arange("2022-01", "2023-04", dtype="M8[M]"), "quarter", ""),
        (np.array(["2021-03-02", "2022-03-20", "2023-03-01"], dtype="M8[D]"), "year", ""),
    ],
)
def test_a_last_period_is_partial_if_it_stops_sooner_than_the_others(bench, days, period, until):
    bench.corpus([row | {"day": str(day)} for row, day in zip(planted_rows(), cycle(days.astype("M8[D]")))])
    bench.project('name = "nmf"\ntopics = 2', 'path = "corpus.jsonl"\ndate = "day"', metrics=[])
    trend = find_trend(bench.fit().results, period=period)
    assert (trend.partial_until, "is incomplete" in trend.caption) == (until, bool(until))
    assert sum(line.plain.count("○") for line in trend_plot(trend, 0, 80, 12)) == bool(until)
