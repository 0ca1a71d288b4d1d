import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tuitopic.api import InputError
from tuitopic.store.projects import load_project

CORPUS = '[corpus]\npath = "corpus.jsonl"\n'


def load(bench, text, *assignments):
    bench.corpus(["one text"])
    bench.path.write_text(text)
    return load_project(bench.path, assignments).runs


def test_a_corpus_alone_gives_themes_with_the_defaults(bench):
    (run,) = load(bench, CORPUS)
    assert run.model.name == "themes"
    assert (run.corpus.language, run.encoder.name, run.encoder.model) == ("auto", "sentence-transformers", None)
    assert load(bench, CORPUS, "corpus.language=en")[0].encoder.model == "sentence-transformers/all-MiniLM-L6-v2"
    assert run.vocabulary.name == "document_frequency"
    assert {metric.name for metric in run.metrics} == {"diversity", "npmi", "nmi"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sead = 1\n" + CORPUS, ["sead", 'Did you mean "seed"?', "Allowed: seed, metrics"]),
        ('[corpus]\npth = "corpus.jsonl"', ["corpus.pth", 'Did you mean "path"?']),
        (
            '[corpus]\npath = "corpos.jsonl"',
            ["corpus.path", "does not exist", 'Did you mean "corpus.jsonl"?'],
        ),
        ('[corpus]\npath = "project.toml"', ["corpus.path", ".csv", "corpus.format"]),
        ('[corpus]\ndataset = "20news"', ["corpus.dataset", 'Did you mean "20newsgroups"?']),
        ("seed = 1", ["corpus", "path", "dataset"]),
        ('corpus = "a.csv"', ["corpus must be a table"]),
        (CORPUS + 'language = "german"', ["corpus.language", "ISO 639-1"]),
        (CORPUS + "[[model]]\ntopic = 3", ["model.topic", 'Did you mean "topics"?', "assign_outliers"]),
        (CORPUS + "[[model]]\ntopics = 0", ["model.topics", "0 is not allowed", "a whole number from 1"]),
        (CORPUS + "[[model]]\ntopics = true", ["model.topics", "true is not allowed"]),
        (CORPUS + '[[model]]\nname = "S3"', ["model.name", 'Did you mean "s3"?']),
        (
            CORPUS + '[[model]]\n[[model]]\nname = "s3"\nimportance = "axal"',
            ["model[2].importance", '"axial"?', '"angular"'],
        ),
        (CORPUS + '[[model]]\nid = "a"\n[[model]]\nid = "a"', ["model.id", "is used by another model"]),
        (CORPUS + "[[model]]\nvocabulary = {min_share = 3}", ["model.vocabulary.min_share", "from 0 to 1"]),
        (CORPUS + '[preprocess]\npreset = "non"', ["preprocess.preset", 'Did you mean "none"?']),
        ('metrics = ["npm"]\n' + CORPUS, ["metrics", 'Did you mean "npmi"?']),
        ('plugins = ["gone.py"]\n' + CORPUS, ["plugins", "gone.py"]),
        (CORPUS + "[[model]]\nseed = 3", ["model.seed", "at the top of the file"]),
        ("[corpus\n", ["not valid TOML", "line 1"]),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_fix(bench, text, expected):
    with pytest.raises(InputError) as raised:
        load(bench, text)
    for part in ["project.toml", *expected]:
        assert part in str(raised.value)


def test_a_mistake_on_the_command_line_is_not_blamed_on_the_file(bench):
    with pytest.raises(InputError, match=r'^--set model\.topcs: unknown key\. Did you mean "topics"'):
        load(bench, CORPUS, "model.topcs=3")
    with pytest.raises(InputError, match="KEY=VALUE"):
        load(bench, CORPUS, "seed")


def test_set_beats_the_model_which_beats_the_project(bench):
    text = CORPUS + (
        "[vocabulary]\nmin_documents = 2\nmax_share = 0.5\n"
        '[[model]]\nid = "a"\ntopics = 5\nvocabulary = {min_documents = 3}\n[[model]]\nid = "b"\n'
    )
    a, b = load(bench, text)
    assert [(run.vocabulary.min_documents, run.vocabulary.max_share) for run in (a, b)] == [
        (3, 0.5),
        (2, 0.5),
    ]
    a, b = load(bench, text, "vocabulary.min_documents=4", "model.b.topics=9", "model.topics=7")
    assert [(run.vocabulary.min_documents, run.model.topics) for run in (a, b)] == [(4, 7), (4, 9)]


def test_an_option_set_for_all_models_passes_by_those_that_lack_it(bench):
    text = 'plugins = ["toy_plugins.py"]\n' + CORPUS + '[[model]]\nname = "s3"\n[[model]]\nname = "frequent"'
    s3, frequent = load(bench, text, "model.importance=axial")
    assert s3.model.importance == "axial"
    assert "importance" not in frequent.model
    assert frequent.encoder is None


def test_options_do_not_leak_to_another_plugin(bench):
    text = 'plugins = ["toy_plugins.py"]\n' + CORPUS + '[encoder]\nbackend = "reference"\n[[model]]\n'
    (run,) = load(bench, text + 'encoder = {name = "toy"}')
    assert run.encoder.name == "toy"
    assert "backend" not in run.encoder


def test_a_single_key_overrides_the_preset(bench):
    (run,) = load(bench, CORPUS + '[preprocess]\npreset = "none"\nremove_numbers = true')
    assert (run.preprocess.stop_list, run.preprocess.remove_numbers) == ("none", True)


KEYS = "seed metrics plugins corpus path text dataset format model name id topics encoder a".split()
VALUES = [
    "1",
    "-1",
    "0.5",
    "nan",
    "true",
    "s3",
    "[]",
    "[1]",
    '["x"]',
    "{}",
    "{name=1}",
    "[{}]",
    "2020-01-01",
    "",
]


@settings(derandomize=True, max_examples=300, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    key=st.lists(st.sampled_from(KEYS), min_size=1, max_size=3).map(".".join),
    value=st.sampled_from(VALUES),
    in_file=st.booleans(),
)
def test_any_setting_is_accepted_or_refused_with_a_message(bench, key, value, in_file):
    text = f'corpus.path = "corpus.jsonl"\n{key} = {value}' if in_file else CORPUS
    try:
        outcome = [run.model.name for run in load(bench, text, *([] if in_file else [f"{key}={value}"]))]
    except InputError as error:
        outcome = str(error)
    assert outcome in (["themes"], ["s3"]) or "project.toml" in outcome or "--set" in outcome
