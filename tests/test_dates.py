"""Dates that leave out their century or their separators."""

from datetime import date

import pytest

from helpers import planted_rows
from tuitopic.corpus.text.dates import read_dates


def read(cells, day_first=None):
    warnings = []
    return [day and day.isoformat() for day in read_dates(cells, day_first, warnings.append).tolist()], warnings


@pytest.mark.parametrize("cell", ["3/15/65", "15.03.65", "15 Mar 65", "15-Mar-65 10:30"])
def test_a_year_of_two_digits_is_not_put_far_into_the_future(cell):
    days, (warning,) = read([cell])
    assert days == ["1965-03-15"]
    assert f'"{cell}" has no century' in warning


def test_recent_years_and_whole_ones_need_no_warning():
    soon = date.today().year + 1
    days = ["2024-03-15", f"{soon}-03-15", "2065-03-15", "1965-03-15", "1982-02-18"]
    assert read(["3/15/24", f"3/15/{soon % 100}", "3/15/2065", "3/15/1965", "30000"]) == (days, [])


@pytest.mark.parametrize(
    ("cells", "day_first", "days"),
    [
        (["240101"], None, ["2024-01-01"]),
        (["240101"], True, ["2001-01-24"]),
        (["010224"], False, ["2024-01-02"]),
        (["201012", "201013"], None, ["2020-10-12", "2020-10-13"]),
        (["123124", "10224"], None, ["2024-12-31", "2024-01-02"]),
    ],
)
def test_six_digits_are_days_in_one_order_which_a_warning_names(cells, day_first, days):
    found, (warning,) = read(cells, day_first)
    assert found == days
    assert f'"{cells[0]}" is taken as {days[0]}' in warning


def test_months_of_six_digits_stay_months_and_no_number_is_a_year_centuries_ahead():
    assert read(["201012", "202401", "999999", "2401"]) == (["2010-12-01", "2024-01-01", None, None], [])


def test_a_fit_says_how_it_read_such_dates(bench):
    bench.corpus([row | {"day": 240101} for row in planted_rows()])
    bench.project('name = "nmf"\ntopics = 4', corpus='path = "corpus.jsonl"\ndate = "day"', metrics=[])
    run = bench.fit()
    assert run.results.fitted.dates[0].item() == date(2024, 1, 1)
    assert "is taken as 2024-01-01" in run.warnings[0]
