from datetime import date, datetime
from pathlib import Path

import pandas
import pyreadstat
import pytest

from findings_helpers import typed
from helpers import Listener, planted_rows
from literature_samples import WRITERS
from tuitopic.api import InputError, Source
from tuitopic.settings.corpus import reader_for
from tuitopic.settings.registry import Registry
from tuitopic.testing import check_plugin
from tuitopic_builtin.readers import limits, statistics
from tuitopic_builtin.readers.statistics import data_file
from tuitopic_builtin.readers.statistics.dates import spss_converter, stata_converter

REGISTRY = Registry()
every_kind = pytest.mark.parametrize("name", ["survey.sav", "survey.zsav", "survey.dta"])


def write(path, columns, **options):
    if path.suffix == ".dta":
        pyreadstat.write_dta(pandas.DataFrame(columns), path, **options)
    else:
        zipped = path.suffix == ".zsav"
        pyreadstat.write_sav(pandas.DataFrame(columns), path, compress=zipped, row_compress=not zipped, **options)
    return path


def read(path, context=None, source=None, **options):
    reader = reader_for(path, REGISTRY).configured(options, Path()).create()
    return list(reader.read(source or Source(path), context or Listener()))


def shown(path, codes, labels, **options):
    return [row["q"] for row in read(write(path, {"q": codes}, variable_value_labels={"q": labels}, **options))]


@pytest.mark.parametrize("plugin", statistics.READERS, ids=lambda plugin: plugin.name)
def test_the_contract_holds_and_the_file_is_recognized(tmp_path, plugin):
    WRITERS[plugin.name](tmp_path / "sample", planted_rows(8))
    check_plugin(plugin, None, tmp_path / "sample")
    assert REGISTRY.recognized(tmp_path / "sample").plugin.name == plugin.name


@every_kind
def test_labels_wording_and_dates(tmp_path, name):
    columns = {
        "why": ["Größer – 语", ""],
        "owns": [1, 5],
        "age": [41.0, None],
        "day": [date(2024, 2, 29), None],
        "sent": [datetime(2024, 3, 1, 9, 30), datetime(1950, 1, 1, 0, 0, 1)],
    }
    wording = {"why": "Why do you say so?", "age": "age"}
    path = write(tmp_path / name, columns, column_labels=wording, variable_value_labels={"owns": {1: "Yes", 5: "No"}})
    source = Source(path)
    assert read(path, source=source) == [
        {"why": "Größer – 语", "owns": "Yes", "age": 41, "day": "2024-02-29", "sent": "2024-03-01T09:30:00"},
        {"why": "", "owns": "No", "age": None, "day": None, "sent": "1950-01-01T00:00:01"},
    ]
    assert source.questions == {"why": "Why do you say so?"}


@every_kind
def test_a_scale_with_labelled_ends_stays_a_rating(tmp_path, name):
    answers = shown(tmp_path / name, [1, 2, 3, 4, 5, 9], {1: "Very poor", 5: "Excellent", 9: "Don't know"})
    assert answers == ["1 - Very poor", 2, 3, 4, "5 - Excellent", "Don't know"]
    assert typed(answers).numbers[:5].tolist() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("codes", "labels", "answers"),
    [
        ([1, 2, 3], {1: "Low", 2: "Medium", 3: "High"}, ["Low", "Medium", "High"]),
        ([1, 2, 3], {1: "Low", 2: "2", 3: "High"}, ["1 - Low", 2, "3 - High"]),
        ([0, 7, 10], {0: "0 - Not at all", 10: "Very likely (10)"}, ["0 - Not at all", 7, "10 - Very likely"]),
        ([1, 4, 7, 99], {1: "Nie", 7: "Immer", 99: "Weiß nicht"}, ["1 - Nie", 4, "7 - Immer", "Weiß nicht"]),
        ([0, 30, 99], {0: "None", 99: "Refused"}, ["None", 30, "Refused"]),
        ([1, 2, 3], {1: "North", 2: "South"}, ["North", "South", 3]),
        ([1, 2, 3], {1: "North", 3: "South", 4: "East", 5: "West"}, ["North", 2, "South"]),
        (["n", "x"], {"n": "North"}, ["North", "x"]),
    ],
)
def test_what_a_code_is_shown_as(tmp_path, codes, labels, answers):
    assert shown(tmp_path / "survey.sav", codes, labels) == answers


def test_values_that_the_file_declares_missing_are_missing(tmp_path):
    labels = {1: "Yes", 8: "Refused"}
    ranges = {"q": [{"lo": 8, "hi": 9}]}
    assert shown(tmp_path / "survey.sav", [1, 8, 9], labels, missing_ranges=ranges) == ["Yes", None, None]
    tagged = pandas.Series([1, "a"], dtype=object)
    labels = {1: "Yes", "a": "Refused"}
    assert shown(tmp_path / "survey.dta", tagged, labels, missing_user_values={"q": ["a"]}) == ["Yes", None]


@pytest.mark.parametrize(
    ("converter", "number", "text"),
    [
        (stata_converter("%tdDD/NN/CCYY"), 366, "1961-01-01"),
        (stata_converter("%tm"), -1, "1959-12-01"),
        (stata_converter("%tq"), 5, "1961-04-01"),
        (stata_converter("%th"), 1, "1960-07-01"),
        (stata_converter("%tw"), 53, "1961-01-08"),
        (spss_converter("MOYR8"), 86_400, "1582-10-15"),
        (spss_converter("TIME8"), 90_061, "25:01:01"),
    ],
)
def test_dates_in_every_unit(converter, number, text):
    assert converter(number) == text


def test_an_impossible_date_is_missing_and_reported(tmp_path):
    path, context = (
        write(tmp_path / "survey.sav", {"day": [1e15, 86_400]}, variable_format={"day": "DATE11"}),
        Listener(),
    )
    assert read(path, context) == [{"day": None}, {"day": "1582-10-15"}]
    assert '"day"' in context.warnings[0]


@every_kind
@pytest.mark.parametrize("count", [100, 357])
def test_chunks_lose_no_row_and_agree_on_a_scale(tmp_path, monkeypatch, name, count):
    monkeypatch.setattr(data_file, "_CHUNK_BYTES", 5000)
    columns = {"n": range(count), "q": [1] * (count - 1) + [2]}
    rows = read(write(tmp_path / name, columns, variable_value_labels={"q": {1: "Low", 3: "High"}}))
    assert [row["n"] for row in rows] == list(range(count))
    assert rows[0]["q"] == "1 - Low"


@every_kind
def test_a_file_cut_anywhere_is_refused_by_name(tmp_path, name):
    columns = {"text": [f"answer {number}" for number in range(120)], "q": [1, 2] * 60}
    path = write(tmp_path / name, columns, variable_value_labels={"q": {1: "Yes", 2: "No"}})
    content = path.read_bytes()
    for length in range(0, len(content) - 8, 23):
        path.write_bytes(content[:length])
        with pytest.raises(InputError, match=name):
            read(path)


def test_an_old_stata_file_in_another_encoding(tmp_path):
    path = tmp_path / "old.dta"
    pandas.DataFrame({"text": ["да".encode("cp1251").decode("latin-1")]}).to_stata(path, version=114, write_index=False)
    assert read(path, encoding="windows-1251") == [{"text": "да"}]
    with pytest.raises(InputError, match=r"corpus\.encoding"):
        read(path, encoding="no such")


def test_a_file_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "unpacked_limit", lambda path: 1000)
    with pytest.raises(InputError, match="unpacks"):
        read(write(tmp_path / "survey.zsav", {"text": ["word " * 20] * 50}))
