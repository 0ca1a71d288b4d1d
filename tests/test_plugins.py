import os

import pytest

from tuitopic.api import InputError
from tuitopic.common.errors import Failure
from tuitopic.store.projects import load_project

EVERY_KIND = """
class Numbered(Reader):
    def read(self, source, context):
        return [{"text": f"{line} extra"} for line in source.path.read_text().split("|")]

class StartsWith(Options):
    letter: str = option(..., "The first letter.")

class ByLetter(Selector):
    def select(self, candidates, context):
        return np.array([term.startswith(self.options.letter) for term in candidates.terms])

class TopicCount(Metric):
    def score(self, result, context):
        print("noise")
        return Score(len(result.top_terms))

class Header(Exporter):
    def write(self, table, path):
        path.write_text(" ".join(table.columns))

@hookimpl
def tuitopic_readers():
    return [ReaderPlugin(name="bars", summary="", implementation=Numbered, suffixes=(".bars",))]

@hookimpl
def tuitopic_selectors():
    return [SelectorPlugin(name="letter", summary="", implementation=ByLetter, options=StartsWith)]

@hookimpl
def tuitopic_metrics():
    return [MetricPlugin(name="count", summary="", implementation=TopicCount)]

@hookimpl
def tuitopic_exporters():
    return [ExporterPlugin(name="header", summary="", implementation=Header, suffixes=(".header",))]
"""

MODEL = """
class Odd(Model):
    def fit(self, documents, topics, context):
        theta, state = np.ones((documents.counts.shape[0], topics)), {{}}
        phi = np.ones((topics, len(documents.terms)))
        {fault}
        return Fit(theta, phi, state)

    def transform(self, documents, state):
        return None

@hookimpl
def tuitopic_models():
    return [ModelPlugin(name="{name}", summary="", implementation=Odd, needs=("counts",))]
"""


def test_a_local_file_can_add_every_kind(bench):
    (bench.folder / "a.bars").write_text("ant ape bee|ant asp cow|ape asp doe|ant elk")
    bench.project(
        model='name = "frequent"\ntopics = 2',
        corpus='path = "a.bars"',
        metrics=["count"],
        plugin=EVERY_KIND,
        more='[vocabulary]\nname = "letter"\nletter = "a"',
    )
    run = bench.fit()
    assert (run.terms, run.metrics) == (["ant", "ape", "asp"], {"count": 2})
    run.export(bench.folder / "out.header", "anchors")
    assert (bench.folder / "out.header").read_text() == "term"
    assert bench.encoded() == []
    assert "noise" not in bench.command("fit", "project.toml").stdout


def test_a_package_is_found_by_its_entry_point(bench):
    site = bench.folder / "site"
    (site / "their_plugin-1.0.dist-info").mkdir(parents=True)
    (site / "their_plugin-1.0.dist-info/METADATA").write_text("Name: their-plugin\nVersion: 1.0\n")
    (site / "their_plugin-1.0.dist-info/entry_points.txt").write_text("[tuitopic]\na = theirs\nb = missing_module\n")
    (site / "theirs.py").write_text("from tuitopic.api import *\n" + EVERY_KIND)
    result = bench.command("plugins", "letter", env=os.environ | {"PYTHONPATH": str(site)})
    assert result.returncode == 0
    assert "from their-plugin" in result.stdout
    assert "letter (required)" in result.stdout
    assert "their-plugin failed to load" in result.stderr


@pytest.mark.parametrize(
    "code",
    [
        "1 / 0",
        "raise SystemExit",
        "class O(Options):\n    topics: int = 1\n@hookimpl\ndef tuitopic_models():\n"
        "    return [ModelPlugin(name='m', summary='', implementation='', needs=(), options=O)]",
        "@hookimpl\ndef tuitopic_modles(): pass",
        "@hookimpl\ndef tuitopic_models(): return [1]",
    ],
)
def test_a_broken_plugin_is_named_and_stops_only_what_uses_it(bench, code):
    bench.corpus()
    bench.project(plugin=code)
    assert "extra.py failed to load" in load_project(bench.path).registry.warnings[0]
    assert bench.fit().topics
    with pytest.raises(InputError, match=r"extra\.py failed to load"):
        load_project(bench.path, ["model.name=theirs"])


def test_two_plugins_with_one_name_are_both_named(bench):
    bench.corpus()
    bench.project(plugin=MODEL.format(name="s3", fault=""))
    with pytest.raises(InputError, match=r"one from tuitopic and one from extra\.py"):
        load_project(bench.path)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("raise ValueError('boom')", "failed: ValueError: boom"),
        ("theta = theta[1:]", "theta of shape (239, 4)"),
        ("phi[0, 0] = np.nan", "NaN or infinity in phi"),
        ("state['object'] = object()", "cannot be saved"),
    ],
)
def test_a_faulty_model_is_named_and_the_next_one_runs(bench, fault, message):
    bench.corpus()
    bench.project('name = "odd"\ntopics = 4\n[[model]]\ntopics = 4', plugin=MODEL.format(name="odd", fault=fault))
    failed, done = bench.fit_all()
    assert (failed.status, done.status) == ("failed", "done")
    assert 'The model "odd" (from extra.py)' in failed.error
    assert message in failed.error


def test_a_faulty_metric_loses_neither_the_topics_nor_other_metrics(bench):
    bench.corpus()
    bench.project(metrics=["count", "diversity"], plugin=EVERY_KIND.replace('print("noise")', "1 / 0"))
    (run,) = bench.fit_all()
    assert 'The metric "count"' in run.error
    assert (len(run.topics), list(run.metrics)) == (4, ["diversity"])


def test_a_native_crash_is_reported(bench):
    bench.corpus()
    bench.project('name = "odd"', plugin=MODEL.format(name="odd", fault="import os; os.abort()"))
    result = bench.command("fit", "project.toml")
    assert result.returncode == 1
    assert "The worker crashed: Aborted" in result.stderr


OTHER_KINDS = """
class Odd(Encoder, Selector, Reader, Exporter):
    def encode(self, texts, state, context):
        return {encoded}
    def select(self, candidates, context):
        return [1, 2]
    def read(self, source, context):
        return ["no row"]
    def write(self, table, path):
        pass

@hookimpl
def tuitopic_encoders():
    return [EncoderPlugin(name="odd", summary="", implementation=Odd)]
@hookimpl
def tuitopic_selectors():
    return [SelectorPlugin(name="odd", summary="", implementation=Odd)]
@hookimpl
def tuitopic_readers():
    return [ReaderPlugin(name="odd", summary="", implementation=Odd)]
@hookimpl
def tuitopic_exporters():
    return [ExporterPlugin(name="odd", summary="", implementation=Odd, suffixes=(".odd",))]
"""


@pytest.mark.parametrize(
    ("kind", "key", "encoded"),
    [
        ("encoder", "encoder.name", "1 / 0"),
        ("encoder", "encoder.name", "None"),
        ("encoder", "encoder.name", "Embeddings(np.ones(3))"),
        ("encoder", "encoder.name", "Embeddings(np.full((len(texts), 8), np.nan))"),
        ("encoder", "encoder.name", "Embeddings(np.ones((len(texts), 8)), np.ones(3))"),
        ("selector", "vocabulary.name", ""),
        ("reader", "corpus.format", ""),
    ],
)
def test_a_faulty_plugin_of_another_kind_is_named(bench, kind, key, encoded):
    bench.corpus()
    bench.project(plugin=OTHER_KINDS.format(encoded=encoded))
    (run,) = bench.fit_all(f"{key}=odd")
    assert (run.status, run.error.partition(")")[0]) == ("failed", f'The {kind} "odd" (from extra.py')


def test_an_exporter_that_writes_nothing_is_named_and_the_earlier_file_stays(bench):
    bench.corpus()
    bench.project(plugin=OTHER_KINDS.format(encoded=""))
    (output := bench.folder / "out.odd").write_text("earlier")
    with pytest.raises(Failure, match=r'exporter "odd" .* wrote no file'):
        bench.fit().export(output, "topics", force=True)
    assert output.read_text() == "earlier"


def test_an_option_that_clashes_with_our_key_costs_a_package_only_that_plugin(bench):
    code = (
        "class Clashing(Options):\n    topics: int = 1\n@hookimpl\ndef tuitopic_models():\n"
        "    return [ModelPlugin(name=name, summary='', implementation='', needs=('counts',), options=options)\n"
        "            for name, options in [('clashing', Clashing), ('sound', Options)]]"
    )
    bench.corpus()
    bench.project('name = "sound"', plugin=code)
    assert load_project(bench.path).runs[0].model.name == "sound"
    with pytest.raises(InputError, match='its model "clashing": the option "topics"'):
        load_project(bench.path, ["model.name=clashing"])
