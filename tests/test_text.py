"""Tokenizing, preprocessing and counting."""

from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer

from tuitopic.api import InputError
from tuitopic.corpus.text.counting import count_terms
from tuitopic.corpus.text.preprocess import Preprocessor
from tuitopic.corpus.text.tokenizer import Tokenizer
from tuitopic.settings.keys import PRESETS
from tuitopic.settings.schema import PreprocessSettings

TEXTS = st.lists(st.text("abAB1_ .'-\n\x1céÉß²", max_size=30), max_size=8).map(lambda texts: [*texts, "ab"])


def by_text(tokens):
    return [[tokens.words[i] for i in tokens.ids[begin:end]] for begin, end in pairwise(tokens.offsets)]


def preprocessed(texts, preset="none", language="en", **steps):
    steps = {"preset": preset, "split": "scikit-learn", **PRESETS[preset], **steps}
    preprocessor = Preprocessor(PreprocessSettings(**steps), language, Path())
    tokens, _ = preprocessor.normalize(preprocessor.tokenizer.tokenize(texts), texts)
    return tokens, preprocessor.is_term(tokens.words)


def terms_of(text, *arguments, **steps):
    tokens, is_term = preprocessed([text], *arguments, **steps)
    return "|".join(tokens.words[number] for number in tokens.ids if is_term[number])


@settings(derandomize=True, deadline=None)
@given(TEXTS, st.integers(1, 3))
def test_words_phrases_and_counts_equal_scikit_learns(texts, longest):
    peer = CountVectorizer(ngram_range=(1, longest))
    expected = peer.fit_transform(texts).toarray()
    terms, counts = count_terms(*preprocessed(texts), longest)
    assert terms == list(peer.get_feature_names_out())
    np.testing.assert_array_equal(counts.toarray(), expected)


def test_words_of_other_scripts_stay_whole():
    assert by_text(Tokenizer().tokenize(["Straße, cafe\u0301", "हिन्दी भाषा", "北京大学的学生喜欢足球比赛"])) == [
        ["straße", "café"],
        ["हिन्दी", "भाषा"],
        ["北京大学", "学生", "喜欢", "足球比赛"],
    ]


def test_the_default_drops_function_words_and_numbers_only():
    text = "The computer system didn't fire a 3D bill in 1917 __"
    assert terms_of(text, "default") == "computer|system|fire|3d|bill"


def test_the_language_selects_the_stop_words():
    assert terms_of("die Regierung und", "default", "de") == "regierung"
    assert terms_of("die Regierung und", language="de", stop_list="nltk") == "regierung"


def test_the_classic_preset_does_every_step():
    text = "We won't recieve my favourite colours, ok? They organise TV ___ in 1917; definately also thier theatre."
    assert terms_of(text, "classic") == "receive|favorite|colors|organize|1917|definitely|also|theater"


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ({}, "the|colour|mail|is|seperate|ok|42"),
        ({"americanize": True}, "the|color|mail|is|seperate|ok|42"),
        ({"correct_spelling": True}, "the|colour|mail|is|separate|ok|42"),
        ({"stop_list": "nltk"}, "colour|mail|seperate|ok|42"),
        ({"min_length": 3}, "the|colour|mail|seperate"),
        ({"remove_numbers": True}, "the|colour|mail|is|seperate|ok"),
        ({"strip_punctuation": False}, "the|colour|e-mail|is|seperate|ok|42"),
    ],
)
def test_each_step_can_be_switched_alone(steps, expected):
    assert terms_of("The colour e-mail is seperate, ok? 42", **steps) == expected


def test_correction_leaves_names_and_jargon_alone():
    text = "Colour matters to Labour and to Mr Thier. Their scsi dbscan uses ANOVA. " + "the nework flag " * 5
    assert terms_of(text, "classic").startswith("color|matters|labour|thier|scsi|dbscan|uses|anova|nework|flag")
    assert terms_of("a nework of labour", "classic") == "network|labor"


def test_lemmas_and_stems_do_not_smuggle_in_stop_words():
    text = "The mice were very happily running; because universities"
    assert terms_of(text, "default", lemmatize=True) == "mouse|happily|run|university"
    assert terms_of(text, "default", stem=True) == "mice|happili|run|univers"
    assert terms_of("Die Häuser", "default", "de", lemmatize=True) == "haus"


def test_wordnet_says_how_to_get_its_data(monkeypatch):
    monkeypatch.setattr("nltk.data.path", [])
    with pytest.raises(InputError, match=r"-m nltk\.downloader wordnet"):
        terms_of("mice", lemmatize="wordnet")


def test_the_users_own_words_and_conversions(tmp_path):
    (tmp_path / "stop.txt").write_text("\ufeffFlat\r\n\r\nlove\r\n")
    steps = {
        "stop_words": str(tmp_path / "stop.txt"),
        "keep_words": ["NOT", "colours", "r"],
        "conversions": {"BF": "boyfriend", "u": "you", "New York": "NYC", "new york city": "nyc", "la": "los angeles"},
    }
    text = "U and my bf love R, not colours: a new flat in New York City, new york or LA"
    assert terms_of(text, "classic", lemmatize=True, **steps) == "boyfriend|r|not|colours|new|nyc|nyc|los angeles"


def test_a_phrase_neither_crosses_texts_nor_ends_in_a_stop_word():
    tokens, is_term = preprocessed(["bill of rights new", "york bill of"], "default", conversions={"new york": "nyc"})
    assert [term for term in count_terms(tokens, is_term, 3)[0] if " " in term or term == "nyc"] == [
        "bill of rights",
        "rights new",
        "york bill",
    ]


def test_metrics_and_marking_know_the_changed_words(bench):
    bench.corpus()
    bench.project('name = "nmf"\ntopics = 4', more="[preprocess]\nstem = true")
    run = bench.fit()
    assert run.results.fitted.changed_words["telescope"] == "telescop"
    assert run.manifest.metrics["npmi"].note == ""


def test_phrases_become_terms_and_kept_words_pass_the_selector(bench):
    bench.corpus(["red wine"] * 3 + ["red wine bar", "white wine", "white house", "white house rare"])
    bench.project('name = "nmf"\ntopics = 2', more='[preprocess]\nngrams = 2\nkeep_words = ["rare"]')
    assert bench.fit("vocabulary.min_documents=3").terms == ["rare", "red", "red wine", "white", "wine"]
