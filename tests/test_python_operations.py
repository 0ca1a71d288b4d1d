"""Python can do all that a command can, on a `TopicModel` and on a run."""

import pickle
from pathlib import Path

import click
import pandas
import polars
import pytest

import tuitopic
from coding_helpers import NAMES, codes_for, rows_about
from helpers import THEMES, theme_of
from tuitopic import TopicModel
from tuitopic.api import InputError
from tuitopic.cli.main import commands
from tuitopic.run import Run

TOY = {"plugins": [Path(__file__).with_name("toy_plugins.py")], "encoder": {"name": "toy", "dimensions": 256}}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reviews(count=200, seed=0, themes=NAMES):
    frame = pandas.DataFrame(rows_about(themes, count, seed)).rename(columns={"text": "review"})
    frame["stars"] = [5 if label == "space" else 1 + number % 3 for number, label in enumerate(frame["label"])]
    frame["day"] = pandas.date_range("2024-01-01", periods=count)
    return frame.set_index(frame.index + 100)


def fitted(frame=None, **parameters):
    frame = reviews() if frame is None else frame
    return TopicModel(**{"topics": 4, **TOY, **parameters}).fit(frame["review"], data=frame)


def about(model, theme):
    return next(topic.id for topic in model.topics_ if theme_of(topic.terms[:3]) == theme)


def test_each_command_on_a_run_is_a_method_of_the_same_name():
    on_projects = {"init", "fit", "status", "stop", "clean", "plugins", "edit", "list"}
    edit = commands.commands["edit"]
    assert isinstance(edit, click.Group)
    for name in {*commands.commands, *edit.commands} - on_projects:
        assert callable(getattr(Run, name.replace("-", "_"))), name
        assert callable(getattr(TopicModel, name.replace("-", "_"))), name


def test_edits_change_the_attributes_and_the_same_edits_on_a_saved_run_agree():
    model = fitted()
    model.save("run")
    run, space, banking = tuitopic.load("run"), about(model, "space"), about(model, "banking")
    for each in (model, run):
        each.rename(space, "Price")
        each.merge(space, banking)
        each.split(space, into=2)
        each.gather("flour oven butter", 0.4, "Baking")
        each.code([1, 5], "Baking", coder="Second coder")
        each.learn()
        each.undo()
    assert (list(model.topics_), model.labels_.tolist()) == (run.topics, run.assignments.tolist())
    assert [edit.kind for edit in model.edits_] == ["merge", "split", "gather", "judgement"]
    assert model.table("metrics").equals(run.table("metrics"))
    assert set(model.table("metrics")["scored_on"]) == {"the edited topics"}
    assert model.table("documents").loc[101, ["codes", "coded_by", "coder"]].tolist() == [
        "Baking",
        "person",
        "Second coder",
    ]
    assert list(pickle.loads(pickle.dumps(model)).topics_) == list(model.topics_)


def test_a_predicted_id_finds_its_topic_after_a_merge():
    model = fitted()
    model.merge(0, 1)
    for theme, words in THEMES.items():
        topic = model.topics_[model.predict([" ".join(words)])[0]]
        assert set(topic.terms) & set(words), theme
    assert (len(model.topics_), model.topics_[model.predict([None])[0]].name) == (3, "no topic")


def test_columns_follow_the_texts_into_findings_the_report_and_a_saved_run():
    model = fitted(corpus={"date": "day"})
    effects = model.effects(outcome="stars")
    assert effects.loc[effects["estimate"].idxmax(), "topic"] == about(model, "space")
    assert set(model.tone("stars")["topic"]) == {0, 1, 2, 3}
    model.export("report.html")
    assert "stars" in Path("report.html").read_text()
    model.save("run")
    run = tuitopic.load("run")
    assert run.table("documents").equals(model.table("documents").reset_index(drop=True))
    assert run.table("effects").equals(model.table("effects"))
    assert TopicModel.load("run").show(period="month").equals(model.table("trends", period="month"))


def test_texts_that_are_no_column_of_the_table_get_their_own_and_a_table_of_other_rows_is_refused():
    frame = reviews()
    same = TopicModel("nmf", 4).fit(frame["review"].tolist(), data=frame)
    upper = TopicModel("nmf", 4).fit(frame["review"].str.upper(), data=frame)
    assert list(same.table("documents").columns[:6]) == [*frame.columns, "topic"]
    assert list(upper.table("documents").columns[:6]) == [*frame.columns, "review_2"]
    for other, message in ((frame[:50], "has 50 rows"), (frame[::-1], "index does not match")):
        with pytest.raises(InputError, match=message):
            TopicModel("nmf", 4).fit(frame["review"], data=other)


@pytest.mark.parametrize(
    "codebook",
    [
        pandas.DataFrame(codes_for()),
        pandas.DataFrame(codes_for()).set_index("name"),
        {code["name"]: code["description"] for code in codes_for()},
        {code["name"]: {"definition": code["description"]} for code in codes_for()},
        {name: [" ".join(THEMES[name][:5]), " ".join(THEMES[name][5:])] for name in NAMES},
    ],
    ids=["frame", "indexed", "descriptions", "columns", "examples"],
)
def test_a_codebook_may_be_a_dict_or_a_data_frame(codebook):
    model = fitted(model="codebook", topics=None, options={"path": codebook})
    assert model.table("documents")["topic_name"].tolist() == reviews()["label"].tolist()
    model.save("run")
    assert [topic.name for topic in TopicModel.load("run").fit(reviews()["review"]).topics_] == NAMES


def test_review_validate_apply_and_update():
    model = fitted(reviews(150, themes=NAMES[:3]), topics=3)
    doubtful = model.review(5)
    assert doubtful["text"].tolist() == reviews(150, themes=NAMES[:3])["review"].iloc[doubtful.index].tolist()

    assert model.validate(output="check.csv", rows=30)["rows"] == 30
    sheet = pandas.read_csv("check.csv")
    sheet.assign(code=model.labels_[sheet["row"] - 1]).to_csv("check.csv", index=False)
    assert model.validate("check.csv")["with_model"][0]["same"] == 1

    wave = reviews(100, seed=1)
    applied = model.apply(wave)
    assert applied["poor_fit"][applied["label"] == "banking"].all()
    assert model.update(wave) is model
    assert (len(model.labels_), [topic.new for topic in model.topics_]) == (250, [False] * 3 + [True])
    assert model.table("documents")["stars"][150:].tolist() == wave["stars"].tolist()
    assert len(model.update(wave["review"], data=wave).labels_) == 250


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model: model.merge([0, 1]), "whole numbers"),
        (lambda model: model.pin(model.labels_ == 0), "whole numbers"),
        (lambda model: model.rename(9, "x"), "no topic 9"),
        (lambda model: model.rename(0, 3), "must be a string"),
        (lambda model: model.code(0, "nonsense"), "not one of the codes"),
        (lambda model: model.code([], 0), "at least one row"),
        (lambda model: model.move(200, 0), "no row 201"),
        (lambda model: model.effects(by="stars", colour="red"), "unknown key"),
        (lambda model: model.export("x.csv", "topics", period="year"), "only works with"),
        (lambda model: model.update(reviews().drop(columns="review")), 'no column "review"'),
    ],
)
def test_a_mistake_is_refused_and_changes_nothing(call, message):
    model = fitted()
    with pytest.raises(InputError, match=message):
        call(model)
    assert model.edits_ == []


def test_nearest_shows_the_cosines_that_gather_goes_by():
    model = fitted()
    nearest = model.nearest("orbit rocket")
    model.gather("orbit rocket", nearest["cosine"].iloc[9])
    assert sorted(nearest.index[nearest["cosine"] >= nearest["cosine"].iloc[9]]) == [
        row for row, topic in enumerate(model.labels_) if topic == 4
    ]


def test_a_script_may_save_over_its_own_edits_but_not_over_others():
    def script():
        model = fitted()
        model.rename(0, "Price")
        return model.update(reviews(20, seed=1))

    script().save("run")
    script().save("run")
    with pytest.raises(InputError, match="has your names or edits"):
        fitted().save("run")


def test_large_ids_and_the_order_of_a_scale_survive_polars_and_saving():
    rows, scale = rows_about(), ["meh", "zing", "boom"]
    frame = polars.DataFrame(
        {
            "text": [row["text"] for row in rows],
            "key": [None, *range(2**60, 2**60 + 199)],
            "verdict": ["boom" if row["label"] == "space" else scale[at // 4 % 2] for at, row in enumerate(rows)],
        },
        schema_overrides={"verdict": polars.Enum(scale)},
    )
    (model := TopicModel("nmf", 4).fit(frame["text"], data=frame)).save("run")
    run = tuitopic.load("run")
    assert [row["key"] for row in run.results.fitted.rows] == frame["key"].to_list()
    effects = run.effects(outcome="verdict")
    assert effects.loc[effects["estimate"].idxmax(), "topic"] == about(model, "space")
