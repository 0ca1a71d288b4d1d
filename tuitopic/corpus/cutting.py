"""From a corpus of whole texts to one of their passages."""

from array import array
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from tuitopic.api import Array, State
from tuitopic.core.context import StageContext
from tuitopic.core.hashing import hash_text, hash_values
from tuitopic.core.lazy_texts import LazyTexts
from tuitopic.core.records import Cutting
from tuitopic.corpus.rows import Corpus
from tuitopic.corpus.text.passages import cutter, word_count

_VERSION = "1"


def cut_corpus(corpus: Corpus, cutting: Cutting | None, language: str, context: StageContext) -> Corpus:
    """One that is cut already comes back as it is."""
    if cutting is None or corpus.places is not None:
        return corpus
    passages = cut_texts(corpus.texts, corpus.keys, cutting, language, context)
    owners = passages["owners"]
    return replace(
        corpus,
        texts=passage_texts(corpus.texts, passages),
        text_rows=corpus.text_rows[owners],
        keys=passages["keys"],
        words=passages["words"],
        labels=None if corpus.labels is None else corpus.labels[owners],
        places=passages["places"],
    )


def cut_texts(texts: Sequence[str], keys: Array, cutting: Cutting, language: str, context: StageContext) -> State:
    """For each passage: which text it is of, its place there, its hash and its length."""

    def cut() -> State:
        spans_of = cutter(cutting.words, language)
        owners, places, hashes, words = array("i"), array("i"), array("Q"), array("i")
        for number, text in enumerate(texts):
            context.progress(number, len(texts), "texts cut")
            for start, stop in spans_of(text):
                owners.append(number)
                places.extend((start, stop))
                hashes.append(hash_text(text[start:stop]))
                words.append(word_count(text[start:stop]))
        arrays = {"owners": np.array(owners), "keys": np.array(hashes), "words": np.array(words)}
        return arrays | {"places": np.array(places).reshape(-1, 2)}

    return context.cached_under("passages", hash_values(_VERSION, keys, cutting.words, language), cut)


def passage_texts(texts: Sequence[str], passages: State) -> Sequence[str]:
    whole = lru_cache(maxsize=1)(texts.__getitem__)  # as a long text is asked for once for each passage
    owners, places = passages["owners"], passages["places"]
    return LazyTexts(lambda number: whole(int(owners[number]))[slice(*places[number].tolist())], len(owners))
