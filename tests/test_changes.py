"""Change over time: it can rise and fall, and allows for a corpus that grew or texts that grew longer."""

import numpy as np
import pytest

from findings_helpers import ask, planted_results

COUNT = 3000


def dated(generator, per_year):
    years = generator.choice(np.arange(2015, 2015 + len(per_year)), COUNT, p=np.array(per_year) / sum(per_year))
    return years, [f"{year}-{month:02}-15" for year, month in zip(years, generator.integers(1, 13, COUNT), strict=True)]


def with_share(generator, shares):
    return np.where(generator.random(COUNT) < shares, 0, generator.integers(1, 12, COUNT))


def sentence(answer):
    return answer.wording.sentence(next(effect for effect in answer.findings if effect.topic == 0))


@pytest.mark.parametrize(("usual", "then", "words"), [(0.05, 0.3, "peaked in 2019"), (0.3, 0.05, "dipped in 2019")])
def test_a_topic_can_rise_and_fall(usual, then, words):
    generator = np.random.default_rng(0)
    years, days = dated(generator, [1] * 9)
    answer = ask(planted_results(with_share(generator, np.where(years == 2019, then, usual)), day=days), by="day")
    effect = answer.effects[0]
    assert (effect.term, effect.low < then - usual < effect.high) == ("day=2019", True)
    assert sentence(answer).startswith(f"“T0” {words} at ")


def test_a_spike_is_not_hidden_in_a_longer_span():
    generator = np.random.default_rng(0)
    years, days = dated(generator, [1] * 9)
    topics = with_share(generator, np.where(years == 2023, 0.6, 0.1))
    answer = ask(planted_results(topics, day=days), by="day")
    assert sentence(answer).endswith(f" In 2023 it reached {np.mean(topics[years == 2023] == 0):.0%}.")


def test_in_a_corpus_that_grew_a_fall_is_between_real_shares_and_has_its_counts():
    generator = np.random.default_rng(0)
    years, days = dated(generator, 1.7 ** np.arange(9))
    topics = with_share(generator, 0.5 / 1.45 ** (years - 2015))
    answer = ask(planted_results(topics, day=days), by="day")
    early, late = answer.effects[0].spans
    assert 0 < late.share < early.share
    assert answer.wording.shown(answer.effects[0]).estimate == pytest.approx(100 * (late.share - early.share))
    assert f"({early.count} of {early.base:,}) of texts in {early.name}" in sentence(answer)
    assert "Its texts still grew" in sentence(answer)


@pytest.mark.parametrize("rises", [False, True])
def test_texts_that_grew_longer_are_no_change_of_subject(rises):
    generator = np.random.default_rng(0)
    years, days = dated(generator, [1] * 9)
    words = generator.lognormal(1.5 + 0.25 * (years - 2015), 0.7).astype(int) + 1
    topics = with_share(generator, 0.6 * words / (words + 30) + rises * 0.03 * (years - 2015))
    answer = ask(planted_results(topics, day=days, text=["word " * count for count in words]), by="day")
    effect = answer.effects[0]
    assert (effect.low > 0, effect.is_finding) == (True, rises)
    assert rises or (not answer.findings and "“T0”" in next(note for note in answer.notes if "length" in note))


@pytest.mark.parametrize(
    ("days", "names"),
    [
        (["2020", "2024"], ["2020", "2024"]),
        (["2024-01-01", "2024-02-01", "2024-03-01"], ["Jan 2024", "Mar 2024"]),
        (["Q1 2024", "Q2 2024", "Q3 2024"], ["Q1 2024", "Q3 2024"]),
        (["2024-03-04", "2024-03-05"], ["4 Mar 2024", "5 Mar 2024"]),
    ],
)
def test_spans_are_named_as_the_dates_allow(days, names):
    effect = ask(planted_results(np.arange(300) // 7 % 2, date=np.resize(days, 300)), by="date").effects[0]
    assert [span.name for span in effect.spans] == names
