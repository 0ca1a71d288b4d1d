"""Set phrases: which are found, and that they are counted as a plain search would count them."""

import random

import numpy as np
import pytest

from helpers import FILLER
from tuitopic.corpus.text.counting import count_terms
from tuitopic.corpus.text.phrases import find_phrases
from tuitopic.corpus.text.tokenizer import Tokenizer

STOP_WORDS = {"of", "the", "and"}


def tokenized(texts):
    tokens = Tokenizer().tokenize(texts)
    return tokens, np.array([word not in STOP_WORDS for word in tokens.words], dtype=bool)


def test_only_words_that_go_together_and_are_written_together_are_a_phrase():
    generator = random.Random(0)
    inserts = ["Health care", "freedom of speech", "long-term", "mail@example.com", "salt, pepper"]
    texts = [f"{' '.join(generator.choices(FILLER, k=20))} {inserts[number % 5]} today" for number in range(200)]
    found = find_phrases(*tokenized(texts), np.ones(200, dtype=bool), texts)
    assert {phrase for phrase in found if "today" not in phrase} == {"health care", "freedom of speech", "long term"}


@pytest.mark.parametrize("seed", range(20))
def test_phrases_are_counted_within_each_text(seed):
    generator = random.Random(seed)
    texts = [generator.choices(["aa", "bb", "cc", "of", "the"], k=generator.randrange(9)) for _ in range(30)]
    phrases = ["aa bb", "bb of cc", "cc aa", "aa zz"]
    terms, counts = count_terms(*tokenized([" ".join(words) for words in texts]), set_phrases=phrases)
    assert terms == ["aa", "aa bb", "bb", "bb of cc", "cc", "cc aa"]
    for words, row in zip(texts, counts.toarray(), strict=True):
        spans = [" ".join(words[at : at + size]) for size in (1, 2, 3) for at in range(len(words) - size + 1)]
        assert row.tolist() == [spans.count(term) for term in terms]
