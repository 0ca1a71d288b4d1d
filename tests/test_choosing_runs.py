"""Which run a command, the workbench or a refit takes, and what is said where that run cannot serve."""

import pytest

import tuitopic
from coding_helpers import coding_project
from driving import driving
from helpers import planted_rows
from tuitopic.api import InputError
from tuitopic.tui.session import Session

pytestmark = pytest.mark.anyio
NMF = 'name = "nmf"\ntopics = 4'
STOPPER = """
class Stopper(Metric):
    def score(self, result, context):
        raise KeyboardInterrupt

@hookimpl
def tuitopic_metrics():
    return [MetricPlugin(name="stopper", summary="", implementation=Stopper)]
"""


@pytest.mark.parametrize(
    ("table", "name"), [("report", "x.html"), ("codebook", "x.qdc"), ("coding", "x.qdpx"), ("trends", "x.csv")]
)
def test_any_export_of_a_failed_run_says_why_it_failed(bench, table, name):
    bench.corpus()
    bench.project(NMF, corpus='path = "corpus.jsonl"')
    (run,) = bench.fit_all("model.topics=900")
    with pytest.raises(InputError, match=r"has no results.*largest possible number"):
        run.export(bench.folder / name, table)


@pytest.mark.parametrize("flags", [["export", "-o", "x.csv", "--table", "trends"], ["effects"]])
def test_a_question_about_a_failed_run_says_why_it_failed(bench, flags):
    bench.corpus()
    bench.project(NMF, corpus='path = "corpus.jsonl"')
    bench.refusal("model.topics=900")
    assert "has no results" in bench.command(flags[0], "project.toml", *flags[1:]).stderr


def test_truncated_edits_are_named_and_no_new_fit_is_advised(bench):
    bench.corpus()
    bench.project(NMF)
    (bench.fit().path / "log.json").write_text('{"edits": [{"act')
    with pytest.raises(InputError, match=r"log\.json is unreadable.*remove it") as raised:
        tuitopic.load(bench.path)
    assert "tuitopic fit" not in str(raised.value)


def test_a_project_file_loads_as_its_latest_run(bench):
    bench.corpus()
    bench.project(NMF)
    _, latest = bench.fit(), bench.fit("model.topics=3")
    assert tuitopic.load(str(bench.path)).id == latest.id


@pytest.mark.parametrize(
    ("model", "more", "place"),
    [
        ('name = "nmf"', '[sweep]\n"model.topics" = [2, 3, 4, 900]', 2),
        (f'{NMF}\nid = "main"', '[[model]]\nname = "frequent"', 0),
    ],
    ids=["the last with results", "the main model"],
)
def test_the_workbench_opens_the_end_of_a_sweep(bench, model, more, place):
    bench.corpus()
    bench.project(model, more=more, metrics=[])
    runs, session = bench.fit_all(), Session(bench.path)
    session.close()
    assert session.current.run.id == runs[place].id


@pytest.mark.slow
async def test_a_step_refits_where_the_corpus_has_changed_since_the_stored_run(bench):
    bench.corpus()
    bench.project(NMF, metrics=[])
    bench.fit("model.topics=5"), bench.fit()
    bench.corpus(planted_rows(200))
    async with driving(bench.path) as tui:
        await tui.press("plus")
        await tui.finished()
        assert (len(tui.live.topics), tui.live.run.manifest.corpus.rows) == (5, 200)


def test_a_fit_that_stops_while_scoring_has_its_package_versions(bench):
    bench.corpus()
    bench.project(NMF, metrics=["stopper"], plugin=STOPPER)
    with pytest.raises(KeyboardInterrupt):
        bench.fit()
    run = tuitopic.load(bench.path)
    assert run.topics
    assert {"python", "tuitopic", "numpy"} <= run.manifest.packages.keys()


def test_the_runs_of_other_projects_do_not_crowd_out_carried_names(bench):
    bench.corpus()
    own = bench.project(NMF, metrics=[])
    tuitopic.load(bench.fit().path).rename(0, "mine")
    bench.path = bench.folder / "other.toml"
    bench.project(NMF, metrics=[])
    for _ in range(11):
        tuitopic.load(bench.fit().path).rename(0, "theirs")
    bench.path = own
    assert bench.fit().topics[0].name == "mine"


def test_a_codebook_warns_only_of_names_that_were_given_since_its_fit(bench):
    bench.corpus()
    bench.project(NMF, metrics=[])
    topics = bench.fit().path
    tuitopic.load(topics).rename(0, "before")
    coding_project(bench)
    bench.fit()
    assert "Using the latest run" not in bench.command("export", "project.toml", "-o", "topics.csv").stderr
    tuitopic.load(topics).rename(0, "since")
    assert "Using the latest run" in bench.command("export", "project.toml", "-o", "topics.csv").stderr
