"""Every spelling of a file gives the clean file's result, and rows can be joined, filtered, sampled and split."""

import csv
import io
import json
from datetime import date, datetime, timedelta, timezone

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tuitopic
from helpers import THEMES, Bench, planted_rows, read_csv, theme_of, write_csv, write_parquet, write_xlsx
from tuitopic.api import InputError
from tuitopic.corpus.text.dates import read_dates
from tuitopic.corpus.text.passages import paragraphs
from tuitopic.operations.inspection import inspect_corpus
from tuitopic.store.projects import load_project

DAYS = [date(2024, 1, 1) + timedelta(5 * number) for number in range(64)]
ROWS = [
    {"answer": f'{row["text"]}, "café"\nà €5', "group": row["label"], "day": day.isoformat()}
    for row, day in zip(planted_rows(64), DAYS, strict=True)
]
KEYS = 'text = "answer"\nlabel = "group"\ndate = "day"'
QUESTION = "Q7. In your own words, and in as much detail as you like, what has been\non your mind of late, and why?"


def table(rows=ROWS, header=None, **dialect):
    file = io.StringIO()
    csv.writer(file, **{"lineterminator": "\n", **dialect}).writerows([header or rows[0], *(r.values() for r in rows)])
    return file.getvalue()


def dated(spell):
    return [row | {"day": spell(day)} for row, day in zip(ROWS, DAYS, strict=True)]


def moment(day):
    return datetime(day.year, day.month, day.day, 23, 30, tzinfo=timezone.utc)


SPELLINGS = {
    "semicolons.csv": table(delimiter=";"),
    "tabs.csv": table(delimiter="\t"),
    "bom.csv": table().encode("utf-8-sig"),
    "utf-16.csv": table(delimiter="\t").encode("utf-16"),
    "windows-1252.csv": table().encode("cp1252"),
    "crlf.csv": table().replace("\n", "\r\n"),
    "title.csv": "Our survey,,\n,,\n" + table(),
    "empty-rows.csv": table().replace("2024-01-06\n", "2024-01-06\n\n,,\n") + ",,\n",
    "letter-case.csv": table(header=["ANSWER", "Group ", "Day"]),
    "repeated.csv": table([row | {"x": "yes"} for row in ROWS], ["answer", "group", "day", "answer"]),
    "long-name.csv": table([{"x": "yes"} | row for row in ROWS], [QUESTION, "answer", "group", "day"]),
    "day-first.csv": table(dated(lambda day: f"{day:%d.%m.%Y}")),
    "month-first.csv": table(dated(lambda day: f"{day.month}/{day.day}/{day:%y} 4:05 PM")),
    "month-names.csv": table(dated(lambda day: f"{day:%B} {day.day}, {day.year}")),
    "short-months.csv": table(dated(lambda day: f"{day:%d-%b-%y}")),
    "year-first.csv": table(dated(lambda day: f"{day:%Y/%m/%d}")),
    "digits.csv": table(dated(lambda day: f"{day:%Y%m%d}")),
    "serial.csv": table(dated(lambda day: (day - date(1899, 12, 30)).days)),
    "array.json": json.dumps(ROWS, indent=1),
    "wrapped.json": json.dumps({"count": 64, "data": dated(lambda day: int(moment(day).timestamp() * 1000))}),
    "lines.json": "".join(json.dumps(row) + "\n" for row in ROWS),
    "typed.parquet": lambda path: write_parquet(path, dated(moment)),
    "typed.xlsx": lambda path: write_xlsx(path, dated(lambda day: day)),
    "titled.xlsx": lambda path: write_xlsx(path, ROWS, above=[["Our survey"], []], sheets=["Read me"]),
}


def fit_file(bench, name, content, keys=KEYS):
    path = bench.folder / name
    content(path) if callable(content) else path.write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    bench.project(corpus=f'path = "{name}"\n{keys}', metrics=[])
    return bench.fit()


def outcome(run):
    arrays = [getattr(run.results.fitted, name).tolist() for name in ("text_hashes", "labels", "dates")]
    return run.topics, run.theta.tolist(), arrays


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    run = fit_file(Bench(tmp_path_factory.mktemp("clean")), "clean.csv", table())
    assert run.results.fitted.dates.tolist() == DAYS
    return outcome(run)


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_spelling_gives_the_clean_result(bench, clean, name):
    run = fit_file(bench, name, SPELLINGS[name])
    assert outcome(run) == clean
    assert ('set corpus.text = "answer (2)"' in " ".join(run.warnings)) == (name == "repeated.csv")


def test_a_long_column_name_is_found_whatever_its_line_breaks(bench, clean):
    keys = KEYS.replace("answer", QUESTION.replace("\n", " "))
    assert outcome(fit_file(bench, "a.csv", table(header=[QUESTION, "group", "day"]), keys)) == clean


def test_a_pattern_reads_its_files_in_order_and_notices_a_new_one(bench, clean):
    (bench.folder / "wave-1.csv").write_text(table(ROWS[:40]))
    bench.project(corpus=f'path = "wave-*.csv"\n{KEYS}', metrics=[])
    assert len(bench.fit().theta) == 40
    (bench.folder / "wave-2.csv").write_text(table(ROWS[40:], ["Answer", "group", "day"], delimiter=";"))
    (run := bench.fit()).export(bench.folder / "out.csv", "documents")
    assert outcome(run) == clean
    assert [row["file"] for row in read_csv(bench.folder / "out.csv")] == ["wave-1.csv"] * 40 + ["wave-2.csv"] * 24
    with pytest.raises(InputError, match="corpus itself"):
        run.export(bench.folder / "wave-2.csv", "documents")


def test_a_pattern_of_text_files_has_one_document_in_each(bench):
    for number, row in enumerate(ROWS):
        (bench.folder / f"{number:02}.txt").write_text(row["answer"])
    bench.project(corpus='path = "*.txt"', metrics=[])
    assert len(bench.fit().theta) == 64


def test_standard_input_needs_a_format_and_then_gives_the_clean_result(bench, clean):

    bench.project(corpus=f'path = "-"\n{KEYS}', metrics=[])
    assert "format" in bench.command("fit", bench.path, input=table()).stderr
    result = bench.command("fit", bench.path, "--json", "--set=corpus.format=csv", input=table())
    assert outcome(tuitopic.load(json.loads(result.stdout)["runs"][0]["path"])) == clean


def test_dates_that_can_be_read_in_two_ways_name_the_key(bench):
    bench.corpus([row | {"day": f"0{1 + n % 3}/04/2024"} for n, row in enumerate(ROWS)])
    bench.project(corpus=f'path = "corpus.jsonl"\n{KEYS}', metrics=[])
    assert "corpus.day_first" in bench.refusal()
    assert bench.fit("corpus.day_first=true").results.fitted.dates[0].item() == date(2024, 4, 1)
    assert bench.fit("corpus.day_first=false").results.fitted.dates[0].item() == date(2024, 1, 4)
    with pytest.raises(InputError, match="opposite order"):
        read_dates(["13/01/2024", "01/13/2024"], None)


def test_what_is_no_date_is_not_guessed_at():
    cells = [
        "",
        "5",
        "soon",
        "March",
        "31/02/2024",
        "01/13/2024",
        "2024-13-01",
        "1999",
        "2024-03",
        "Q3 2024",
        "03.2024",
    ]
    assert read_dates(cells, True).tolist() == [None] * 7 + [
        date(1999, 1, 1),
        date(2024, 3, 1),
        date(2024, 7, 1),
        date(2024, 3, 1),
    ]


def test_columns_are_joined(bench):
    rows = bench.corpus(
        [{"title": "news" if n % 2 else "", "body": row["text"]} for n, row in enumerate(planted_rows(40))]
    )
    bench.project(corpus='path = "corpus.jsonl"\ntext = ["Title", "body"]\nunit = "text"', metrics=[])
    bench.fit()
    assert set(bench.encoded()) == {f"{row['title']} {row['body']}".strip() for row in rows}


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ('{group = ["SPACE", "banking"]}', lambda n: n % 8 in (1, 3)),
        ('{group = {not = ""}, age = {min = 10, max = 49}}', lambda n: n % 8 < 4 and 10 <= n <= 49),
        ('{day = {min = 2024-02-05, max = "2024-06"}}', lambda n: date(2024, 2, 5) <= DAYS[n] <= date(2024, 6, 30)),
    ],
)
def test_filtered_rows_keep_their_place_with_a_reason(bench, where, kept):
    write_csv(bench.folder / "a.csv", [row | {"age": number} for number, row in enumerate(ROWS)])
    bench.project(corpus=f'path = "a.csv"\n{KEYS}\nwhere = {where}', metrics=[])
    bench.fit().export(bench.folder / "out.csv", "documents")
    reasons = [row["skip_reason"] for row in read_csv(bench.folder / "out.csv")]
    assert [reason == "filtered out" for reason in reasons] == [not kept(number) for number in range(64)]


def test_a_filter_that_leaves_nothing_lists_the_values(bench):
    bench.corpus()
    bench.project()
    assert '"cooking"' in bench.refusal('corpus.where={label = "cookin"}')


def test_a_sample_follows_the_seed(bench):
    bench.corpus()
    bench.project(metrics=[])
    first, again, other = (bench.fit("corpus.sample=0.25", f"seed={seed}").results.fitted.skips for seed in (0, 0, 1))
    assert np.bincount(first).tolist() == [60, 0, 0, 0, 0, 180]
    assert first.tolist() == again.tolist() != other.tolist()


def test_passages_roll_up_to_their_document_by_length(bench):
    texts = [row["text"] + "." for row in planted_rows()]
    long_ones = [" ".join(texts[start : start + 2]) for start in range(0, 24, 2)]
    bench.corpus([*long_ones, "", *texts])
    bench.project(corpus='path = "corpus.jsonl"\npassage_words = 20', metrics=["npmi"])
    run = bench.fit()
    assert run.theta.shape == (253, 4)
    np.testing.assert_allclose(run.theta[:12], run.theta[13:37].reshape(12, 2, 4).mean(axis=1), atol=1e-5)
    assert (run.assignments >= 0).sum() + run.results.topic_set.outliers == 252
    assert {theme_of(topic.terms[:3]) for topic in run.topics} == set(THEMES)
    assert bench.fit("corpus.train=200").results.fitted.held_out.sum() == 52


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(["a", "word.", "¿qué?", "end.\n\n", "x,"]), min_size=1, max_size=200), st.integers(10, 40)
)
def test_passages_hold_every_word_in_order_and_keep_the_limit(words, limit):
    text = " ".join(words)
    passages = [text[start:stop].split() for start, stop in paragraphs(text, limit)]
    assert [word for passage in passages for word in passage] == " ".join(words).split()
    assert all(0 < len(passage) <= limit for passage in passages)


def test_another_language_is_noticed_and_gets_the_multilingual_encoder(bench):
    things = ["die Suppe", "das Fahrrad", "die Wohnung", "der Garten", "das Wetter", "die Schule"]
    bench.corpus([f"Ich finde, dass {a} heute viel besser ist als {b}." for a in things for b in things])
    bench.project(model='name = "nmf"', encoder="", metrics=[])
    assert 'Set language = "de"' in " ".join(bench.fit().warnings)
    german = bench.fit("corpus.language=de")
    assert "language" not in " ".join(german.warnings)
    assert "dass" not in german.terms

    def encoder(*more):
        return load_project(bench.path, ["model.name=s3", *more]).runs[0].encoder.model

    assert "multilingual" in encoder("corpus.language=de")
    assert "multilingual" not in encoder()
    assert encoder("corpus.language=de", "encoder.model=mine") == "mine"


def test_the_summary_counts_before_any_fit(bench):
    rows = planted_rows(96)
    bench.corpus([*rows, *rows[:4], *({"text": f"{row['text']} {row['text']}"} for row in rows[:25]), ""])
    found = inspect_corpus(load_project(bench.project())).lines
    assert found["Rows"] == "126 read, 125 used, 1 empty"
    assert found["Repeated"].startswith("4 texts")
    assert found["Words"] == "16 in the shortest text, 16 in the median, 32 in the longest"
    assert found["Classes"] == "cooking 13, space 13, football 13, banking 13"
    assert not (bench.folder / ".tuitopic").exists()
