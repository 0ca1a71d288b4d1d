"""`TopicModel` fits in memory, agrees with the command, and behaves as scikit-learn expects."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas
import polars
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import tuitopic
from driving import driving
from helpers import PATIENCE, THEMES, planted_rows, read_csv, theme_of
from terminal import Terminal
from tuitopic import TopicModel
from tuitopic.api import InputError

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TOY = {"plugins": [Path(__file__).with_name("toy_plugins.py")], "encoder": {"name": "toy"}}
TEXTS = [row["text"] for row in planted_rows()]
OPTIONS = {
    **{name: {} for name in ("s3", "mem", "lda", "nmf", "keynmf", "frequent", "top2vec")},
    "bertopic": {"clusterer": "kmeans"},
    **{name: {"epochs": 5} for name in ("zeroshot_tm", "combined_tm")},
}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def nmf():
    return TopicModel("nmf", topics=5).fit(TEXTS)


@pytest.mark.parametrize("name", OPTIONS)
@pytest.mark.slow
def test_every_model_gives_the_topics_and_tables_of_the_command(bench, name):
    texts = [*TEXTS, "", "unheard"]
    bench.corpus([{"text": text} for text in texts])
    options = "\n".join(f"{key} = {json.dumps(value)}" for key, value in OPTIONS[name].items())
    bench.project(f'name = "{name}"\ntopics = 4\n{options}', 'path = "corpus.jsonl"', more="[naming]")
    run, model = bench.fit("seed=2"), TopicModel(name, topics=4, seed=2, options=OPTIONS[name], **TOY)
    np.testing.assert_allclose(model.fit_transform(texts), run.theta, atol=1e-5)
    np.testing.assert_allclose(model.components_, run.phi, atol=1e-5)
    assert (model.topics_, model.labels_.tolist(), model.terms_) == (run.topics, run.assignments.tolist(), run.terms)
    for table in ("documents", "topics", "weights", "metrics", "matrix", "cleaned"):
        pandas.testing.assert_frame_equal(model.table(table), run.table(table), atol=1e-4)
    copy = pickle.loads(pickle.dumps(model))
    np.testing.assert_allclose(copy.transform(texts), run.theta, atol=1e-4)
    assert copy.predict(texts).tolist() == run.assignments.tolist()


def test_a_table_is_the_exported_one(fitted):
    bench, run = fitted
    assert bench.command("export", run.path, "-o", "coded.parquet").returncode == 0
    exported = pandas.read_parquet(bench.folder / "coded.parquet").drop(columns="skip_reason")
    pandas.testing.assert_frame_equal(run.table("documents").drop(columns="skip_reason"), exported, check_dtype=False)
    with pytest.raises(InputError, match='Did you mean "topics"'):
        run.table("topic")


@pytest.mark.parametrize(
    "column",
    [
        lambda texts: texts,
        tuple,
        iter,
        lambda texts: np.array(texts, dtype=object),
        lambda texts: [float("nan") if text is None else text for text in texts],
        lambda texts: pandas.Series(texts, index=range(len(texts), 0, -1)),
        lambda texts: pandas.Series(texts, index=["same"] * len(texts), dtype="string"),
        lambda texts: pandas.Series(texts, dtype="category"),
        lambda texts: polars.Series("review", texts),
        lambda texts: polars.Series(texts).to_arrow(),
    ],
)
def test_any_column_keeps_its_missing_rows_in_place(nmf, column):
    with pytest.warns(UserWarning, match="2 rows have no text") as caught:
        model = TopicModel("nmf", topics=5).fit(column([None, *TEXTS, None]))
    assert caught[0].filename == __file__
    assert model.labels_.tolist() == [-1, *nmf.labels_, -1]
    assert model.table("documents")["topic"].isna().tolist() == [True, *(nmf.labels_ < 0), True]


def test_the_document_table_lines_up_with_the_frame_that_the_texts_came_from():
    frame = pandas.DataFrame(planted_rows()).sample(frac=1, random_state=0).rename(columns={"text": "review"})
    joined = frame.join(TopicModel("nmf", topics=5).fit(frame["review"]).table("documents"), rsuffix="_again")
    assert joined["review"].equals(joined["review_again"])
    assert joined[joined["label"] != ""].groupby("label")["topic"].nunique().tolist() == [1] * len(THEMES)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.sampled_from([*TEXTS[:6], None, "", "42", "unheard of"]), max_size=6))
def test_a_text_gets_the_same_scores_alone_as_in_any_batch(nmf, texts):
    together = nmf.transform(texts)
    assert together.shape == (len(texts), 5)
    for text, scores, label in zip(texts, together, nmf.predict(texts), strict=True):
        np.testing.assert_allclose(nmf.transform([text])[0], scores, atol=1e-5)
        assert (label == -1) == (text not in TEXTS) == np.isnan(scores).all()


@pytest.mark.parametrize(
    ("texts", "embeddings", "message"),
    [
        (pandas.DataFrame(planted_rows()), None, r'whole table.*frame\["text"\]'),
        (polars.DataFrame({"a": TEXTS, "b": TEXTS}), None, "whole table.*a, b"),
        ("one text", None, r"a single string.*\[text\]"),
        (np.ones((240, 8)), None, "embeddings="),
        ([text.split() for text in TEXTS], None, "position 0 is a list.*join"),
        ([text.encode() for text in TEXTS], None, "Decode"),
        (set(TEXTS), None, "not an ordered collection"),
        (None, None, "Pass a list"),
        ([None, ""], None, "There are no texts"),
        (TEXTS, np.ones((239, 8)), "239 embeddings for 240 texts. Pass one for each"),
        (TEXTS, np.ones(240), "matrix of numbers"),
        (TEXTS, np.full((240, 8), np.nan), "row 1 contains NaN"),
    ],
)
def test_a_wrong_input_says_what_to_pass(texts, embeddings, message):
    with pytest.raises(InputError, match=message):
        TopicModel("bertopic", options={"clusterer": "kmeans"}).fit(texts, embeddings=embeddings)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"model": "ldaa"}, 'Did you mean "lda"'),
        ({"model": "s3", "options": {"orint": False}}, 'Did you mean "orient"'),
        ({"topics": 0}, "whole number from 1"),
        ({"encoder": "all-mpnet-base-v2"}, "encoder={\"model\": 'all-mpnet-base-v2'}"),
        ({"encoder": object()}, "pass its vectors"),
        ({"corpus": {"path": "a.csv"}}, "corpus.path: unknown key"),
        ({"corpus": {"language": "german"}}, "ISO 639-1"),
    ],
)
def test_a_wrong_parameter_is_named_at_the_fit(parameters, message):
    with pytest.raises(InputError, match=message):
        TopicModel(**parameters).fit(TEXTS)


def test_given_embeddings_are_used_and_needed_again_for_new_texts():
    groups = np.arange(240) % 3
    vectors = np.eye(8)[groups] + np.random.default_rng(0).normal(0, 0.05, (240, 8))
    model = TopicModel("bertopic", topics=3, options={"clusterer": "kmeans"}).fit(TEXTS, embeddings=vectors)
    assert len(set(zip(groups.tolist(), model.labels_.tolist(), strict=True))) == 3
    assert model.predict(["new"], embeddings=vectors[4:5]).tolist() == [model.labels_[4]]
    with pytest.raises(InputError, match="as embeddings="):
        model.transform(["new"])
    with pytest.raises(InputError, match="9 dimensions"):
        model.transform(["new"], embeddings=np.ones((1, 9)))
    with pytest.warns(UserWarning, match="uses no embeddings"):
        TopicModel("nmf", topics=3).fit(TEXTS, embeddings=vectors)


def test_it_is_cloned_searched_and_used_as_a_step():
    rows = [row for row in planted_rows() if row["label"]]
    model = TopicModel("nmf", options={"matrix": "count"}, metrics=[])
    search = GridSearchCV(make_pipeline(model, LogisticRegression()), {"topicmodel__topics": np.array([2, 4])}, cv=2)
    search.fit([row["text"] for row in rows], [row["label"] for row in rows])
    assert (search.best_params_, search.best_score_) == ({"topicmodel__topics": 4}, 1.0)
    best = search.best_estimator_[0]
    assert clone(best).get_params() == best.get_params() == model.get_params() | {"topics": 4}
    with pytest.raises(NotFittedError):
        clone(best).transform(TEXTS)
    column = pandas.Series(TEXTS[:3], index=list("abc"))
    scores = best.set_output(transform="pandas").transform(column)
    assert (list(scores), list(scores.index)) == ([f"topic_{n}" for n in range(4)], list("abc"))


def test_it_shows_its_topics_as_text_and_as_a_table_that_is_only_text(nmf, bench):
    assert all(", ".join(topic.terms) in str(nmf) for topic in nmf.topics_)
    nmf.save("run")
    bench.command("edit", "run", "rename", 0, "<script>x</script>\x1b[2J")
    shown = TopicModel.load("run")._repr_mimebundle_()
    assert ("&lt;script&gt;" in shown["text/html"], "<script>" in shown["text/html"]) == (True, False)
    assert ("<script>x" in shown["text/plain"], "\x1b" in shown["text/plain"]) == (True, False)
    assert TopicModel("nmf")._repr_mimebundle_() == {"text/plain": "TopicModel(model='nmf')"}


@pytest.mark.anyio
@pytest.mark.slow
async def test_a_saved_model_opens_in_the_commands_and_the_workbench_and_comes_back_edited(bench):
    model = TopicModel(topics=4, **TOY).fit(pandas.Series([*TEXTS, None], name="review"))
    model.save("saved")
    (bench.folder / "new.txt").write_text("orbit rocket planet comet\n")
    space = next(topic.id for topic in model.topics_ if theme_of(topic.terms[:3]) == "space")
    for arguments in (
        ["edit", "saved", "rename", space, "Sky"],
        ["edit", "saved", "hide", (space + 1) % 4],
        ["show", "saved"],
        ["compare", "saved", "saved"],
        ["export", "saved", "-o", "report.html"],
        ["apply", "saved", "new.txt", "-o", "new.csv"],
    ):
        result = bench.command(*arguments)
        assert result.returncode == 0, result.stderr
    assert read_csv(bench.folder / "new.csv")[0]["topic_name"] == "Sky"
    async with driving(bench.folder / "saved") as driver:
        await driver.until("Sky")
        for tab, text in (("2", "Documents"), ("5", "done")):
            await driver.press(tab)
            await driver.until(text)
    loaded, run = TopicModel.load("saved"), tuitopic.load("saved")
    assert (loaded.topics_, loaded.labels_.tolist()) == (run.topics, run.assignments.tolist())
    shutil.rmtree("saved")
    assert loaded.predict([*TEXTS, None]).tolist() == loaded.labels_.tolist()
    pickle.loads(pickle.dumps(loaded)).save("again")
    assert tuitopic.load("again").topics == loaded.topics_
    np.testing.assert_allclose(clone(loaded).fit(TEXTS).components_, model.components_, atol=1e-5)


def test_saving_replaces_only_a_run_with_nothing_to_lose(nmf, bench):
    for _ in range(2):
        nmf.save("run")
    for name in ("mine.txt", ".mine.txt", "model/mine.txt"):
        Path("run", name).write_text("mine")
        with pytest.raises(InputError, match=f"other files too, such as {name}"):
            nmf.save("run")
        Path("run", name).unlink()
    bench.command("edit", "run", "rename", 0, "Mine")
    for folder, message in (("run", "your names or edits"), (".", "is not a run"), ("toy_plugins.py", "is not a run")):
        with pytest.raises(InputError, match=message):
            nmf.save(folder)
    assert (tuitopic.load("run").topics[0].name, list(Path().glob(".partial*"))) == ("Mine", [])


def test_someone_elses_saved_run_runs_no_plugin_file_unless_it_is_trusted(monkeypatch, tmp_path):
    model = TopicModel(topics=4, **TOY).fit(TEXTS)
    model.save("run")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another user"))
    assert TopicModel.load("run").topics_ == model.topics_
    untrusted = TopicModel.load("run")
    assert untrusted.get_params().items() >= {"plugins": [], "encoder": None}.items()
    with pytest.raises(InputError, match="trust=True"):
        untrusted.transform(TEXTS)
    assert TopicModel.load("run", trust=True).predict(TEXTS).tolist() == model.labels_.tolist()


def test_a_projects_run_is_loaded_with_its_plugins(fitted):
    bench, run = fitted
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert TopicModel.load(bench.path).predict(TEXTS).tolist() == run.assignments.tolist()
        TopicModel.load(bench.path).save("copy")
        assert TopicModel.load("copy").predict(TEXTS).tolist() == run.assignments.tolist()
    assert tuitopic.load(bench.path).id == run.id
    with pytest.raises(InputError, match="where a project keeps its runs"):
        TopicModel.load(bench.path).save(run.path)


def test_a_broken_metric_is_a_warning_and_the_topics_are_kept():
    Path("broken.py").write_text(
        "from tuitopic.api import *\n"
        "class Broken(Metric):\n    def score(self, result, context): raise ValueError('planted')\n"
        "@hookimpl\ndef tuitopic_metrics(): return [MetricPlugin(name='broken', summary='', implementation=Broken)]"
    )
    with pytest.warns(UserWarning, match='metric "broken".*planted'):
        model = TopicModel("nmf", topics=4, metrics=["broken", "npmi"], plugins=["broken.py"]).fit(TEXTS)
    assert (len(model.topics_), model.table("metrics")["metric"].tolist()) == (4, ["npmi"])


@pytest.mark.slow
def test_the_default_equals_the_command_and_needs_no_torch_file_or_process(bench, tmp_path_factory):
    bench.corpus([{"text": text} for text in TEXTS])
    bench.path.write_text('metrics = []\n[corpus]\npath = "corpus.jsonl"\n[[model]]\nname = "s3"\ntopics = 4')
    (run,) = json.loads(bench.command("fit", "project.toml", "--json").stdout)["runs"]
    script = f"""
import json, os, sys, tempfile
from tuitopic import TopicModel
TEMPORARY = tempfile.gettempdir()
def watch(event, arguments):
    writes = event == "open" and isinstance(arguments[0], str) and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    # The language check's library unpacks its model into a file that has no name.
    writes = writes and arguments[0] not in (os.devnull, TEMPORARY)
    if writes or event in ("subprocess.Popen", "os.fork", "os.posix_spawn"):
        print(event, arguments[:2], file=sys.stderr)
sys.addaudithook(watch)
model = TopicModel("s3", topics=4).fit({TEXTS!r})
model.transform(["a new text"]), model.table("documents")
print(json.dumps([[topic.terms for topic in model.topics_], "torch" in sys.modules]))
"""
    folder = tmp_path_factory.mktemp("empty")
    result = subprocess.run([sys.executable, "-B", "-c", script], cwd=folder, capture_output=True, text=True)
    assert (result.stderr, os.listdir(folder)) == ("", [])
    assert json.loads(result.stdout) == [[topic["terms"] for topic in run["topics"]], False]


@pytest.mark.slow
def test_a_terminal_and_a_notebook_see_a_progress_bar(tmp_path):
    from jupyter_client.manager import run_kernel

    slow = {"plugins": list(map(str, TOY["plugins"])), "encoder": {"name": "toy", "delay": 0.01}}
    code = f"from tuitopic import TopicModel\nmodel = TopicModel(topics=4, **{slow!r}).fit({TEXTS!r})\n"
    with Terminal([sys.executable, "-c", code], tmp_path) as terminal:
        terminal.wait_for("of 240 documents")
    messages = []
    with run_kernel(cwd=tmp_path) as kernel:
        kernel.execute_interactive(f"{code}model", output_hook=messages.append, timeout=PATIENCE)
    pages = [message["content"].get("data", {}).get("text/html", "") for message in messages]
    assert any("<progress value=" in page and 'max="240"' in page for page in pages)
    assert "<table>" in next(filter(None, reversed(pages)))


@pytest.mark.parametrize("convert", [polars.DataFrame, lambda table: polars.DataFrame(table).to_arrow()])
def test_effects_take_a_table_of_polars_or_arrow(nmf, convert):
    table = {"group": ["one" if topic == 0 or row % 3 == 0 else "two" for row, topic in enumerate(nmf.labels_)]}
    pandas.testing.assert_frame_equal(
        nmf.effects(convert(table), "group"), nmf.effects(pandas.DataFrame(table), "group")
    )


def test_a_program_may_ask_scikit_learn_for_data_frames_everywhere():
    with config_context(transform_output="pandas"):
        model = TopicModel("nmf", topics=3, metrics=[]).fit(TEXTS)
        places = model.table("map")
    assert places.equals(TopicModel("nmf", topics=3, metrics=[]).fit(TEXTS).table("map"))
