"""The codebook model, its file, and rows that are coded already."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tuitopic
from coding_helpers import CODEBOOK, ENCODER, NAMES, code, codes_for, coding_project, names_given, rows_about
from helpers import THEMES, read_csv, theme_of, write_xlsx
from tuitopic import TopicModel
from tuitopic.api import InputError
from tuitopic.coding.codebook import CodeNames, name_key
from tuitopic.folder_run import FolderRun
from tuitopic.store.projects import load_project
from tuitopic.topics.edits.names import Rename

KNOWN = '[coding]\nknown = "coded"'


def share_alike(first, second):
    return np.mean([one == other for one, other in zip(first, second, strict=True)])


def labels(rows):
    return [row["label"] for row in rows]


def test_each_text_gets_its_code_and_the_topics_keep_the_books_order_and_names(bench):
    rows = coding_project(bench)
    run = bench.fit()
    assert [(topic.id, topic.name, theme_of(topic.terms[:3])) for topic in run.topics] == [
        (n, name, name) for n, name in enumerate(NAMES)
    ]
    assert names_given(run) == labels(rows)
    documents = run.table("documents")
    assert list(documents.columns[-4:]) == ["confidence", "codes", "coded_by", "coder"]
    assert documents["confidence"].between(0.5, 1).all()
    assert set(documents["coded_by"]) == {"model"}


def test_a_text_that_no_code_fits_stays_uncoded_and_discover_finds_its_theme(bench):
    rows = coding_project(bench, codes=codes_for(NAMES[:2]))
    run = bench.fit()
    assert share_alike(names_given(run), [label if label in NAMES[:2] else None for label in labels(rows)]) > 0.97
    assert set(run.table("documents")["skip_reason"].dropna()) == {"no code fits it"}
    for discover in (2, '"auto"'):
        found = bench.fit(f"model.discover={discover}")
        assert [topic.name for topic in found.topics[:2]] == NAMES[:2]
        assert {theme_of(topic.terms[:3]) for topic in found.topics[2:]} == set(NAMES[2:])
        assert (found.assignments >= 0).mean() > 0.97
    assert (bench.fit("model.min_fit=0").assignments >= 0).all()


def test_a_code_that_matches_nothing_is_named_and_takes_no_texts(bench):
    coding_project(bench, codes=[*codes_for(), {"name": "knitting", "description": "wool needle yarn purl stitch"}])
    run = bench.fit()
    assert run.topics[-1].size == 0
    assert any('No text matches 1 code: "knitting"' in warning for warning in run.warnings)


def test_examples_teach_codes_whose_names_say_nothing(bench):
    examples = rows_about(count=20, seed=9)
    codes = [{"name": f"Q{n}", "examples": " | ".join(row["text"] for row in examples[n::4])} for n in range(4)]
    rows = coding_project(bench, codes=codes)
    assert names_given(bench.fit()) == [f"Q{NAMES.index(label)}" for label in labels(rows)]


def test_parents_become_headings_at_any_depth(bench):
    parents = ["Leisure", "Science", "leisure", ""]
    codes = [code | {"parent": parent} for code, parent in zip(codes_for(), parents, strict=True)]
    coding_project(bench, codes=[{"name": "Leisure", "description": "For fun", "parent": "Life"}, *codes])
    run = bench.fit()
    tree = run.table("tree")
    assert list(zip(tree["name"], tree["depth"], tree["size"], strict=True)) == [
        ("banking", 0, 50), ("Life", 0, 100), ("Leisure", 1, 100), ("cooking", 2, 50), ("football", 2, 50),
        ("Science", 0, 50), ("space", 1, 50),
    ]  # fmt: skip
    assert list(TopicModel.load(run.path).predict([rows_about(seed=3)[1]["text"]])) == [1]
    tuitopic.load(run.path).group("science", 3)
    book = FolderRun(run.path).table("codebook").set_index("name")
    assert (book["parent"]["banking"], book["parent"]["Leisure"], book["description"]["Leisure"]) == (
        "Science",
        "Life",
        "For fun",
    )


@pytest.mark.parametrize("file", ["codes.txt", "codes.xlsx", "codes.json", "excel.csv"])
def test_a_codebook_may_be_any_table(bench, file):
    coding_project(bench, model=CODEBOOK.replace("codes.csv", file))
    names = [" ".join(THEMES[theme][:4]) for theme in NAMES]
    (bench.folder / "codes.txt").write_text("\n".join(names) + "\n\n")
    write_xlsx(bench.folder / "codes.xlsx", [{"Code": name, "Notes": ""} for name in names], above=[["Our codes"], []])
    (bench.folder / "codes.json").write_text(json.dumps([{"name": name, "examples": []} for name in names]))
    (bench.folder / "excel.csv").write_text(
        "NAME ;Description\r\n" + "".join(f" {name};\r\n;\r\n" for name in names), "utf-8-sig"
    )
    assert [(topic.name, topic.size) for topic in bench.fit().topics] == [(name, 50) for name in names]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,description\nfood,x\n,no name\n", "Code 2 of the codebook codes.csv has no name"),
        ("name\nFood\nprice\n food \n", 'has "food" twice, as codes 1 and 3'),
        ("name,description\n", "has no codes"),
        ("a,b\nfood,x\n", 'has no column "name", only: a, b'),
        ("name,parent\na,b\nb,a\n", "is its own parent"),
    ],
)
def test_a_faulty_codebook_is_refused_before_any_encoding(bench, text, message):
    coding_project(bench)
    (bench.folder / "codes.csv").write_text(text)
    assert message in bench.refusal()
    assert bench.encoded() == []


def test_the_model_says_what_it_lacks(bench):
    coding_project(bench, model='name = "codebook"')
    assert 'path = "codes.csv"' in bench.refusal()
    coding_project(bench, model='name = "themes"', more=KNOWN)
    with pytest.raises(InputError, match=r"coding.known needs a model that takes a codebook.*codebook"):
        load_project(bench.path)


def test_known_rows_are_learned_from_and_never_changed(bench):
    rows = rows_about()
    for row in rows[:24]:
        row["coded"] = f" q{NAMES.index(row['label'])}"
    rows[24]["coded"], rows[25]["coded"], rows[26]["coded"] = "Q3", "none", "Q2; Q0"
    rows.append({"id": "x", "text": "no comment", "label": "", "coded": "Q1"})
    coding_project(bench, rows, [{"name": f"Q{n}"} for n in range(4)], more=KNOWN)
    run = bench.fit()
    tuitopic.load(run.path).assign_outliers()
    documents = FolderRun(run.path).table("documents").fillna({"codes": ""})
    assert list(documents["codes"][[24, 25, 26, 200]]) == ["Q3", "", "Q2; Q0", "Q1"]
    assert list(documents["coded_by"]) == ["person"] * 27 + ["model"] * 173 + ["person"]
    assert np.mean([f"Q{NAMES.index(row['label'])}" for row in rows[27:200]] == documents["topic_name"][27:200]) > 0.97
    # New texts take the same path as the fit's own.
    scores = TopicModel.load(run.path).transform([row["text"] for row in rows[30:60]])
    np.testing.assert_allclose(scores, run.theta[30:60], atol=1e-4)


def test_the_known_column_alone_can_be_the_codebook_and_an_unknown_code_is_named(bench):
    rows = [row | {"coded": row["label"] if number < 20 else ""} for number, row in enumerate(rows_about())]
    coding_project(bench, rows, model='name = "codebook"', more=KNOWN)
    assert names_given(bench.fit()) == labels(rows)
    rows[6]["coded"] = "fotball"
    coding_project(bench, rows, more=KNOWN)
    assert 'row 7: "fotball" is not one of the codes. Did you mean "football"?' in bench.refusal()


@pytest.mark.parametrize("model", ['name = "themes"\ntopics = 4', 'name = "lda"\ntopics = 4'])
def test_edited_topics_export_as_a_codebook_that_codes_the_texts_as_they_did(bench, model):
    coding_project(bench, model=model)
    run = bench.fit()
    tuitopic.load(run.path).merge(0, 1)
    tuitopic.load(run.path).group("Group", 2)
    (named := FolderRun(run.path)).rename(0, "=Both")
    named.rename(2, "Same")
    named.store(named.results.log.plus(Rename(topics=[3], text="same")))  # which formats 1 and 2 allowed
    (edited := FolderRun(run.path)).export(bench.folder / "codes.csv", "codebook", force=True)
    assert [row["name"] for row in read_csv(bench.folder / "codes.csv")] == ["'=Both", "same (3)", "Group", "Same"]
    bench.project(CODEBOOK, 'path = "corpus.jsonl"', ENCODER)
    renamed = [name if name != "same" else "same (3)" for name in names_given(edited)]
    assert share_alike(names_given(bench.fit()), renamed) > 0.97


@pytest.mark.filterwarnings("ignore:1 row has no text")
def test_python_takes_a_codebook_known_codes_and_several_codes_with_the_real_encoder(tmp_path):
    texts = [
        "The pasta was delicious.", "Lovely fresh fish.", "My steak tasted awful.", "Best pizza in town.",
        "The soup had no taste.", "The desserts are wonderful.", "We waited forty minutes for a table.",
        "It took ages to get the bill.", "Such a long wait between courses.", "The queue was endless.",
        "Far too expensive.", "Good value for money.", "The prices have doubled.", "A cheap night out.",
        "Great food, but we waited an hour", "My mortgage application was rejected by the bank.", None,
    ]  # fmt: skip
    (tmp_path / "codes.csv").write_text("name,description\nFood,Taste of the dishes\nWaiting,Long waits\nPrice,Cost\n")
    model = TopicModel("codebook", options={"path": tmp_path / "codes.csv"}, coding={"multiple": True})
    codes = model.fit(texts).table("documents")["codes"].fillna("").tolist()
    assert codes[:14] == ["Food"] * 6 + ["Waiting"] * 4 + ["Price"] * 4
    assert (set(codes[14].split("; ")), codes[15:]) == ({"Food", "Waiting"}, ["", ""])
    model.fit_transform(texts, known=[["price", "food"]] + [None] * 16)  # as a pipeline calls it
    assert model.table("coding").iloc[0, -4:].tolist() == ["person", 1, 0, 1]
    with pytest.raises(InputError, match="one item for each text"):
        model.fit(texts, known=["Food"])


WORDS = st.sampled_from(["pay", "rest", "Wait", "staff"])
NAME = st.builds(lambda first, mark, second: f"{first}{mark}{second}", WORDS, st.sampled_from([" ", ", ", "_"]), WORDS)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(NAME, min_size=1, max_size=5, unique_by=name_key), st.sampled_from([";", "; ", " | ", "\n"]), st.randoms()
)
def test_codes_in_a_cell_are_read_back_whatever_their_case_and_commas(names, separator, generator):
    chosen = generator.sample(range(len(names)), generator.randint(1, len(names)))
    cell = separator.join(generator.choice([str.upper, str.lower])(names[number]) for number in chosen)
    assert CodeNames({name: number for number, name in enumerate(names)}).parse(cell) == chosen


def test_a_numbered_code_frame_goes_by_its_labels_and_a_number_is_never_taken_for_an_id(bench):
    frame = [{"code": n, "label": c["name"], "definition": c["description"]} for n, c in enumerate(codes_for(), 1)]
    rows = coding_project(bench, codes=frame)
    run = bench.fit()
    assert names_given(run) == labels(rows)
    assert run.results.code_names.parse(["1", "4.0", NAMES[1].upper() + "."]) == [0, 3, 1]
    with pytest.raises(InputError, match="not one of the codes"):
        run.results.code_names.parse("0")
    with pytest.raises(InputError, match="cannot be combined with a code"):
        run.results.code_names.parse(["1", "none"])
    assert list(run.table("codebook")["number"]) == ["1", "2", "3", "4"]


def test_a_rule_gives_its_code_to_the_texts_with_its_words_whatever_is_learned(bench):
    codes = [*codes_for(), {"name": "Rockets", "description": "Contains 'Rocket' or 'tele*'"}]
    codes = [each | {"rule": "contains oven" if each["name"] == "banking" else ""} for each in codes]
    rows = coding_project(bench, codes=codes)
    has_word = [any(word == "rocket" or word.startswith("tele") for word in row["text"].split()) for row in rows]
    is_banking = [row["label"] == "banking" or "oven" in row["text"].split() for row in rows]
    for run in (bench.fit(), code(bench.fit(), {0: [0, 3] if is_banking[0] else [0], 2: [2]})):
        table = run.table("coding")
        assert (list(table["Rockets"] == 1), list(table["banking"] == 1)) == (has_word, is_banking)
    assert list(run.apply(["a telescope and some butter", "rocketry"])["codes"].fillna("").str.contains("Rockets")) == [
        True,
        False,
    ]
    assert list(run.table("codebook")["rule"].dropna())[-2:] == ['contains "oven"', 'contains "Rocket" or "tele*"']
    coding_project(bench, codes=[each | {"rule": "if it feels right"} for each in codes])
    assert 'the rule of "cooking" cannot be read' in bench.refusal()


def test_a_catch_all_takes_what_no_code_fits_and_a_code_for_non_answers_takes_those(bench):
    rows = [
        *rows_about(),
        *({"id": text, "text": text, "label": "Don't know"} for text in ("not sure", "no idea", "dunno")),
    ]
    coding_project(bench, rows, [*codes_for(NAMES[:3]), {"name": "Other"}, {"name": "Don't know"}])
    run = bench.fit()
    assert share_alike(names_given(run), [label.replace("banking", "Other") for label in labels(rows)]) > 0.97
    assert names_given(run)[-3:] == list(run.apply(["no comment"] * 3)["topic_name"]) == ["Don't know"] * 3
    coding_project(bench, rows, codes_for())
    assert list(bench.fit().table("documents")["skip_reason"][-3:]) == ["a non-answer"] * 3


def test_a_code_that_stands_alone_takes_only_its_texts(bench):
    rows = coding_project(bench, codes=codes_for(["space"]))
    assert (
        share_alike(names_given(bench.fit()), [row["label"] if row["label"] == "space" else None for row in rows])
        > 0.97
    )
