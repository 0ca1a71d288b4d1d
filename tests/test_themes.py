"""The themes model, on planted structure and against independent implementations."""

from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph

import tuitopic
from helpers import THEMES, planted_rows, read_csv, theme_of
from tuitopic.analysis.report.methods import Methods
from tuitopic.api import Documents
from tuitopic.corpus.text.non_answers import StockPhrases
from tuitopic.settings.project_file import project_text
from tuitopic.store.projects import load_project
from tuitopic.topics.describing import best_topics
from tuitopic_builtin.models import ThemesOptions, neighbours, theme_tree, themes

DIMENSIONS = 96
WORDS_EACH = 8


class Notebook:
    """A context that keeps its warnings and notes, and counts the steps that it had to compute."""

    threads, folder = 1, Path()

    def __init__(self, seed=0):
        self.seed, self.warnings, self.notes, self.computed = seed, [], [], {}

    def progress(self, done, total, unit):
        pass

    def warn(self, message):
        self.warnings.append(message)

    def note(self, message):
        self.notes.append(message)

    def cached(self, step, *arguments):
        key = tuple(argument if isinstance(argument, int) else np.shape(argument) for argument in arguments)
        if key not in self.computed:
            self.computed[key] = step(*arguments)
        return self.computed[key]


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=-1, keepdims=True)).astype(np.float32)


def planted(groups=4, each=60, seed=0, families=None):
    """Documents around one centre for each group, with three of its words. Groups of one family lie close."""
    generator = np.random.default_rng(seed)
    centres = unit(generator.normal(size=(groups, DIMENSIONS)))
    if families:
        centres = unit(centres + unit(generator.normal(size=(families, DIMENSIONS)))[np.arange(groups) % families])
    labels = np.arange(groups * each) % groups
    embeddings = unit(centres[labels] + 0.8 * unit(generator.normal(size=(len(labels), DIMENSIONS))))
    terms = [f"g{group}w{word}" for group in range(groups) for word in range(WORDS_EACH)] + ["often", "parking", "see"]
    counts = np.zeros((len(labels), len(terms)), dtype=np.int32)
    for row, label in enumerate(labels):
        counts[row, label * WORDS_EACH + generator.permutation(WORDS_EACH)[:3]] = 1
    counts[:, terms.index("often")] = 1
    return Documents(terms, sparse.csr_array(counts), embeddings), labels


def with_strangers(documents, copies, term, noise=0.0, seed=99):
    """Adds copies of a text that is like no other and has only this term."""
    generator = np.random.default_rng(seed)
    vector = unit(generator.normal(size=DIMENSIONS))
    vectors = unit(vector + noise * unit(generator.normal(size=(copies, DIMENSIONS))))
    counts = np.tile([int(name == term) for name in documents.terms], (copies, 1)).astype(np.int32)
    counts = sparse.vstack([documents.counts, sparse.csr_array(counts)], format="csr")
    return Documents(documents.terms, counts, np.vstack([documents.embeddings, vectors]))


def some(documents, rows):
    return Documents(documents.terms, documents.counts[rows], documents.embeddings[rows])


def model(**options):
    return themes.Themes(ThemesOptions(**options))


@pytest.mark.parametrize(("groups", "each"), [(2, 100), (4, 15), (5, 80), (14, 40)])
def test_auto_finds_the_planted_groups_and_says_why(groups, each):
    documents, labels = planted(groups, each)
    context = Notebook()
    assert model().choose_topics(documents, context) == groups
    assert f"Chose {groups} themes" in context.notes[0]
    fit = model().fit(documents, groups, context)
    assert adjusted_rand_score(labels, fit.assignments) == 1
    for theme, weights in enumerate(fit.phi):
        group = labels[fit.assignments == theme][0]
        listed = {documents.terms[term] for term in np.argsort(-weights)[:WORDS_EACH]}
        assert listed == {f"g{group}w{word}" for word in range(WORDS_EACH)}


def test_levels_nest_and_share_one_cached_tree():
    documents, labels = planted(9, 50, families=3)
    context = Notebook()
    levels = {count: model().fit(documents, count, context).assignments for count in range(1, 21)}
    assert len(context.computed) == 1
    assert adjusted_rand_score(labels % 3, levels[3]) == adjusted_rand_score(labels, levels[9]) == 1
    for count in range(2, 21):
        assert len(set(levels[count])) == len(set(zip(levels[count], levels[count - 1], strict=True))) == count
        assert (np.diff(np.bincount(levels[count])) <= 0).all()


def test_the_levels_table_marks_the_good_levels_and_this_run():
    table = model().fit(planted(5)[0], 3, Notebook()).tables["levels"]
    rows = {row[0]: dict(zip(table.columns, row, strict=True)) for row in table.rows}
    assert (rows[3]["note"], rows[5]["note"]) == ("this run", "good, auto")
    # Five separate groups of equal size have a modularity of 1 − 1/5.
    assert rows[5]["modularity"] == pytest.approx(0.8, abs=0.01)


@pytest.mark.parametrize("noise", [0.0, 0.2], ids=["copies", "near-copies"])
@pytest.mark.parametrize("copies", [40, 1000])
def test_many_copies_get_a_theme_of_their_own_or_none_and_bend_no_other(copies, noise):
    documents, labels = planted()
    documents, size = with_strangers(documents, copies, "parking", noise), len(labels)
    context = Notebook()
    for count in range(2, 9):
        assignments = model().fit(documents, count, context).assignments
        (theme,) = set(assignments[size:])
        assert theme not in assignments[:size]
    fit = model().fit(documents, model().choose_topics(documents, context), context)
    assert adjusted_rand_score([*labels, *[4] * copies], fit.assignments) == 1
    assert documents.terms[fit.phi[fit.assignments[-1]].argmax()] == "parking"


def test_a_corpus_of_only_stock_answers_has_a_theme_for_each():
    documents = some(planted(6)[0], np.arange(180) % 6)
    context = Notebook()
    fit = model().fit(documents, model().choose_topics(documents, context), context)
    assert adjusted_rand_score(np.arange(180) % 6, fit.assignments) == 1


def test_repeating_every_text_changes_nothing():
    documents, labels = planted()
    rows = np.tile(np.arange(len(labels)), 6)
    assert adjusted_rand_score(labels[rows], model().fit(some(documents, rows), 4, Notebook()).assignments) == 1


def test_a_text_that_fits_nothing_has_no_theme_and_a_reason():
    documents, labels = planted()
    documents = with_strangers(documents, 30, "see", seed=1)
    documents = with_strangers(documents, 1, "parking", seed=3)
    fit = model().fit(documents, 4, Notebook())
    assert adjusted_rand_score(labels, fit.assignments[:240]) == 1
    assert (fit.assignments[240:] == -1).all()
    reasons = model().why_no_topic(some(documents, [240, 270]), fit.state)
    assert reasons == ["a repeated text that is like no theme", "far from every theme"]
    assert (model(assign_outliers=True).fit(documents, 4, Notebook()).assignments >= 0).all()


def test_a_text_between_two_themes_has_less_confidence_than_any_of_their_own():
    documents, _ = planted()
    fit = model().fit(documents, 4, Notebook())
    first, second = (documents.embeddings[group::4].mean(axis=0) for group in (0, 1))
    between = Documents(documents.terms, documents.counts[[0]] * 0, unit(first + second)[None])
    scores = np.sort(model().transform(between, fit.state)[0])
    assert scores[-1] < 0.8 < np.median(fit.theta.max(axis=1))
    assert scores[-2] > 0.1


def test_negative_terms_are_those_of_the_nearest_theme():
    documents, labels = planted(6, 50, families=3)
    fit = model().fit(documents, 6, Notebook())
    for theme, weights in enumerate(fit.phi):
        sibling = (labels[fit.assignments == theme][0] + 3) % 6
        assert set(labels[fit.assignments == fit.nearest[theme]]) == {sibling}
        assert {documents.terms[term][:2] for term in np.flatnonzero(weights < 0)} == {f"g{sibling}"}


def test_a_phrase_takes_the_place_of_its_words_and_a_plural_counts_once():
    documents, labels = planted(2)
    extra = ["wine", "list", "wine list", "dish", "dishes"]
    counts = np.zeros((len(labels), len(extra)), dtype=np.int32)
    counts[::2, :3] = counts[::4, 3] = counts[2::4, 4] = 1
    counts = sparse.hstack([documents.counts, counts], format="csr")
    documents = Documents([*documents.terms, *extra], sparse.csr_array(counts), documents.embeddings)
    fit = model().fit(documents, 2, Notebook())
    listed = {documents.terms[term] for term in np.argsort(-fit.phi[fit.assignments[0]])[:10]}
    assert listed & set(extra) in ({"wine list", "dish"}, {"wine list", "dishes"})


def test_a_text_with_no_term_is_placed_by_its_embedding():
    documents, labels = planted()
    counts = documents.counts.toarray()
    counts[:8] = 0
    fit = model().fit(Documents(documents.terms, sparse.csr_array(counts), documents.embeddings), 4, Notebook())
    assert adjusted_rand_score(labels, fit.assignments) == 1


def test_words_separate_texts_that_the_encoder_cannot():
    generator, labels = np.random.default_rng(0), np.arange(300) % 3
    counts = generator.random((300, 300)) < np.where(np.arange(300) % 3 == labels[:, None], 0.6, 0.02)
    terms, noise = [f"w{term}" for term in range(300)], unit(generator.normal(size=(300, DIMENSIONS)))
    fit = model().fit(Documents(terms, sparse.csr_array(counts.astype(np.int32)), noise), 3, Notebook())
    assert adjusted_rand_score(labels, fit.assignments) > 0.95


def test_a_large_corpus_is_learned_from_a_sample(monkeypatch):
    monkeypatch.setattr(theme_tree, "SAMPLE", 200)
    documents, labels = planted(4, 1200)
    for seed in (0, 1):
        context = Notebook(seed)
        assert adjusted_rand_score(labels, model().fit(documents, 4, context).assignments) > 0.99
        assert [tree["distinct_texts"] for tree in context.computed.values()] == [200]


@pytest.mark.parametrize("seed", range(40))
def test_any_small_corpus_gets_scores_that_agree_with_its_assignments_and_terms(seed):
    generator = np.random.default_rng(seed)
    distinct, terms, dimensions = (int(generator.choice(sizes)) for sizes in ([1, 3, 12, 70], [1, 5, 40], [1, 3, 50]))
    embeddings = generator.normal(size=(distinct, dimensions)).astype(np.float32)
    embeddings[generator.random(distinct) < 0.05] = 0
    counts = generator.poisson(generator.choice([0.02, 0.5]), size=(distinct, terms)).astype(np.int32)
    rows = generator.integers(distinct, size=distinct * int(generator.choice([1, 8])))
    documents = some(Documents([f"w{term}" for term in range(terms)], sparse.csr_array(counts), embeddings), rows)
    context = Notebook(seed)
    for count in (model().choose_topics(documents, context), int(generator.integers(1, distinct + 1))):
        fit = model().fit(documents, count, context)
        assert 1 <= len(fit.phi) <= count
        assert np.isfinite(fit.theta).all()
        assert np.isfinite(fit.phi).all()
        np.testing.assert_array_equal(fit.assignments, best_topics(fit.theta, False, fit.min_score))
        assert fit.theta.min() >= 0
        assert fit.theta.sum(axis=1).max() <= 1 + 1e-5
        np.testing.assert_array_equal(model().transform(documents, fit.state), fit.theta)
        np.testing.assert_allclose(model().transform(some(documents, [0]), fit.state)[0], fit.theta[0], atol=1e-5)
        for theme, weights in enumerate(fit.phi):
            assert (counts[rows][fit.assignments == theme].sum(axis=0)[weights > 0] > 0).all()


def test_the_graph_is_that_of_scikit_learn():
    points = unit(np.random.default_rng(0).normal(size=(700, 12)))
    distances = kneighbors_graph(points, 7, mode="distance", metric="cosine")
    distances.data = 1 - distances.data
    expected = (distances + distances.T).toarray()
    np.testing.assert_allclose(neighbours.neighbour_graph(points, 7).toarray(), expected, atol=1e-5)


def test_with_no_links_the_tree_is_scipys_ward():
    points = np.random.default_rng(0).normal(size=(40, 5))
    no_links, no_islands = sparse.csr_array((40, 40)), np.zeros(40, dtype=bool)
    merges = theme_tree._merge_leaves(np.arange(40), points, no_links, no_islands, np.ones(40))["merges"]
    expected, groups = hierarchy.linkage(points, "ward"), np.arange(40)
    for done, (stays, goes) in enumerate(merges, start=1):
        groups[groups == goes] = stays
        assert adjusted_rand_score(hierarchy.fcluster(expected, 40 - done, "maxclust"), groups) == 1


def test_a_project_fits_sixty_answers_and_shows_its_levels(bench):
    bench.corpus([row for row in planted_rows(120) if row["label"]])
    bench.project('name = "themes"\ntopics = "auto"')
    run = bench.fit()
    assert sorted(theme_of(topic.terms[:3]) for topic in run.topics) == sorted(THEMES)
    assert any("Chose 4 themes" in warning for warning in run.remarks)
    assert "modularity" in bench.command("show", "project.toml").stdout


@pytest.mark.parametrize(
    ("language", "text", "is_one"),
    [
        *[("en", text, True) for text in ("n/a", "N/A.", "-", "See above", "I don’t know", "no comment", "none", "?")],
        *[("en", text, False) for text in ("No parking", "Not for me", "never again", "👍", "Thanks", "see a doctor")],
        *[("en", text, False) for text in ("No time", "No response to my question")],
        *[("de", "Keine Ahnung", True), ("de", "n/a", True), ("de", "keine Parkplätze", False)],
        *[("fr", "rien à signaler", True), ("zh", "没有", True), ("zh", "好", False), ("tr", "çok kötü", False)],
    ],
)
def test_stock_non_answers_are_told_from_short_answers_with_no_encoder(language, text, is_one):
    assert (text in StockPhrases([language])) is is_one


BY_MEANING = {
    "en": (
        [
            "I really cannot think of anything",
            "Declined to comment",
            "As described previously",
            "Absolutely nothing",
            "no clue",
        ],
        ["No time", "No response to my question", "No toilets", "Nobody explained it", "Not great", "Rude staff"],
    ),
    "ja": (
        ["特になし", "わかりません", "ありません", "Нет комментариев", "Не знаю", "bilmiyorum", "모르겠습니다"],
        ["時間がない", "高い", "良かった", "нет времени", "плохо", "keine Parkplätze", "no funciona"],
    ),
}


@pytest.mark.parametrize("language", BY_MEANING)
@pytest.mark.filterwarnings("ignore:The texts seem")
@pytest.mark.slow
def test_non_answers_are_known_by_meaning_in_a_fit_and_among_new_texts(language):
    """None of these is among the examples that it learns from."""
    non_answers, answers = BY_MEANING[language]
    texts = [*non_answers, *answers, *(row["text"] for row in planted_rows(80) if row["label"])]
    model = tuitopic.TopicModel(topics=4, corpus={"language": language}, metrics=[]).fit(texts)
    expected = [text in non_answers for text in texts]
    assert (model.table("documents")["skip_reason"] == "a non-answer").tolist() == expected
    assert np.isnan(model.transform(texts)[:, 0]).tolist() == expected


def survey(bench):
    rows = [row["text"] for row in planted_rows() if row["label"]]
    bench.corpus([*rows, *["see above", "No comment."] * 20, "zebra xylophone quagmire"])
    bench.project('name = "themes"', corpus='path = "corpus.jsonl"', metrics=[])
    return bench.fit("model.topics=4")


def test_every_row_has_a_confidence_or_a_reason_in_exports_and_for_new_texts(bench):
    run = survey(bench)
    assert 'Set aside 40 non-answers, such as "see above"' in " ".join(run.remarks)
    assert "no comment." not in bench.encoded()
    bench.command("export", run.path, "-o", "own.csv")
    bench.command("apply", run.path, "corpus.jsonl", "-o", "new.csv")
    for name in ("own.csv", "new.csv"):
        rows = read_csv(bench.folder / name)
        assert [row["skip_reason"] for row in rows] == [""] * 120 + ["a non-answer"] * 40 + ["far from every theme"]
        assert all(0.2 < float(row["confidence"]) <= 1 and row["codes"] == row["topic_name"] for row in rows[:120])
        assert {(row["topic"], row["confidence"], row["codes"]) for row in rows[120:]} == {("", "", "")}
    assert "40 with a non-answer" in Methods(run.results).text
    bench.command("edit", run.path, "assign-outliers")
    assert tuitopic.load(run.path).assignments[-1] >= 0


def test_a_merge_adds_up_sizes_and_confidence_and_drops_contrasts_that_no_longer_hold(bench):
    run = survey(bench)
    assert run.table("topics")["negative_label"].str.startswith("unlike topic ").all()
    other = run.results.topic_set.topics[0].nearest
    bench.command("edit", run.path, "merge", 0, other)
    merged = tuitopic.load(run.path)
    assert merged.topics[0].size == run.topics[0].size + run.topics[other].size
    np.testing.assert_allclose(merged.theta[:, 0], run.theta[:, 0] + run.theta[:, other], rtol=1e-5)
    assert len({theme_of([term]) for term in merged.topics[0].terms if " " not in term}) == 2
    assert merged.topics[0].negative_terms == []


def test_a_corpus_of_non_answers_is_refused(bench):
    bench.corpus(["n/a", "no comment", "see above", "nothing really", "the soup was cold"] * 3)
    bench.project('name = "themes"', corpus='path = "corpus.jsonl"')
    assert "preprocess.skip_non_answers = false" in bench.refusal()


def test_a_new_project_has_themes_and_takes_any_other_model(bench):
    bench.corpus()
    bench.path.write_text(project_text({"path": "corpus.jsonl"}))
    (new,) = load_project(bench.path).runs
    assert (new.model.name, new.model.topics, new.encoder.token_budget) == ("themes", "auto", 320_000)
    assert "wec_in" not in [metric.name for metric in new.metrics]
    assert load_project(bench.path, ["model.name=lda"]).runs[0].model.topics is None
    (s3,) = load_project(bench.path, ["model.name=s3"]).runs
    assert (s3.preprocess.phrases, s3.preprocess.skip_non_answers) == (False, False)
