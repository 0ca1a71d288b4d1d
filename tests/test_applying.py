"""`apply` scores new documents as the run scored its own."""

import json
import shutil

import numpy as np
import pytest

import tuitopic
from helpers import apply_to, planted_rows, read_csv, topic_about, write_csv
from tuitopic.api import InputError

OPTIONS = {
    "bertopic": 'clusterer = "kmeans"',
    "top2vec": 'clusterer = "kmeans"',
    "zeroshot_tm": "epochs = 5",
    "combined_tm": "epochs = 5",
}


def applied(bench, run, name="corpus.jsonl", **keys):
    apply_to(tuitopic.load(run.path), bench.folder / name, bench.folder / "out.jsonl", **keys)
    return [json.loads(line) for line in (bench.folder / "out.jsonl").read_text().splitlines()]


def scores(rows, topics):
    return np.array([[row[f"topic_{topic}"] for topic in topics] for row in rows], dtype=float)


@pytest.mark.parametrize("model", ["s3", "themes", "mem", "lda", "nmf", "keynmf", *OPTIONS])
def test_the_training_texts_get_their_stored_scores_with_the_edits(bench, model):
    bench.corpus([*planted_rows(), "", "unheard"])
    bench.project(f'name = "{model}"\ntopics = 5\n{OPTIONS.get(model, "")}', metrics=[])
    run = bench.fit()
    tuitopic.load(run.path).merge(3, 0)
    tuitopic.load(run.path).hide(1)
    run, rows = tuitopic.load(run.path), applied(bench, run)
    np.testing.assert_allclose(scores(rows, [2, 3, 4]), run.theta[:, 2:], atol=1e-4)
    assert [-1 if row["topic"] is None else row["topic"] for row in rows[:240]] == run.assignments[:240].tolist()
    assert "topic_1" not in rows[0]


def test_preprocessing_is_the_runs_own_even_when_its_files_are_gone(bench):
    rows = [
        row | {"text": row["text"].replace("oven", "colours").replace("loan", "bank loans")} for row in planted_rows()
    ]
    bench.corpus([row | {"text": f"{row['text']}. {rows[n - 8]['text']}"} for n, row in enumerate(rows)])
    (bench.folder / "stop.txt").write_text("rocket\n")
    steps = (
        'preset = "classic"\nstem = true\nngrams = 2\nstop_words = "stop.txt"\nconversions = {"bank loans" = "lending"}'
    )
    bench.project(
        'name = "nmf"\ntopics = 4',
        'path = "corpus.jsonl"\npassage_words = 20',
        metrics=[],
        more=f"[preprocess]\n{steps}",
    )
    run = bench.fit()
    assert {"color", "lend"} <= set(run.terms)
    (bench.folder / "stop.txt").unlink()
    (bench.folder / "corpus.jsonl").rename(bench.folder / "moved.jsonl")
    np.testing.assert_allclose(scores(applied(bench, run, "moved.jsonl"), range(4)), run.theta, atol=1e-5)


def test_new_documents_find_their_topic_and_strangers_are_flagged(bench):
    bench.corpus([row for row in planted_rows() if row["label"]])
    bench.project('name = "top2vec"\nclusterer = "kmeans"\ntopics = 4', metrics=[])
    run = bench.fit()
    texts = ["orbit rocket planet comet galaxy lunar nebula launch astronaut telescope", "violin sonata opera", ""]
    write_csv(bench.folder / "new.csv", [{"topic": 7, "comment": text} for text in texts])
    result = apply_to(run, bench.folder / "new.csv", bench.folder / "out.csv")
    rows = read_csv(bench.folder / "out.csv")
    assert (rows[0]["topic"], rows[0]["tuitopic_topic"]) == ("7", str(topic_about(run, "space")))
    assert [row["tuitopic_poor_fit"] for row in rows] == ["False", "True", ""]
    assert '"comment" is used instead' in " ".join(result.warnings)
    with pytest.raises(InputError, match="corpus itself"):
        apply_to(run, bench.folder / "new.csv", bench.folder / "new.csv")


def test_a_run_apart_from_its_project_runs_no_local_code_and_is_left_unchanged(bench):
    bench.corpus()
    bench.project(metrics=[])
    copies = [shutil.copytree(bench.fit(f"model.name={name}").path, bench.folder / name) for name in ("s3", "nmf")]
    with pytest.raises(InputError, match="only if a project file names it"):
        applied(bench, tuitopic.load(copies[0]))
    before = sorted(copies[1].rglob("*"))
    assert len(applied(bench, tuitopic.load(copies[1]))) == 240
    assert sorted(copies[1].rglob("*")) == before


def test_embeddings_from_a_file_need_one_for_the_new_documents(bench):
    bench.corpus()
    np.save(file := bench.folder / "given.npy", np.random.default_rng(0).normal(size=(240, 8)))
    bench.project('name = "bertopic"\nclusterer = "kmeans"\ntopics = 3', encoder='embeddings = "given.npy"', metrics=[])
    run = bench.fit()
    with pytest.raises(InputError, match=r"encoder\.embeddings=FILE"):
        applied(bench, run)
    rows = applied(bench, run, "corpus.jsonl", embeddings=file)
    np.testing.assert_allclose(scores(rows, range(3)), run.theta, atol=1e-5)
    np.save(file, np.ones((240, 9)))
    with pytest.raises(InputError, match="9 dimensions"):
        applied(bench, run, "corpus.jsonl", embeddings=file)
