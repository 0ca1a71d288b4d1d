"""How well a text matches what the codebook says of each code: its name, description and examples."""

import re
from collections.abc import Callable, Mapping

import numpy as np
from scipy import sparse

from tuitopic.api import Array, State
from tuitopic.coding.vectors import Vectors, spelling_of, spelling_state, stored_spelling
from tuitopic.core.records import Code
from tuitopic.core.wording_vectors import unit
from tuitopic.corpus.text.non_answers import NON_ANSWERS

_BETWEEN_PHRASES = re.compile(r"[,;.:()\n，；。、]| or ")
_EXAMPLES_AS_GOOD_AS_WORDS = 3
_SPAN = 0.8  # from unrelated texts to the same text, in the cosines of the default encoder


def phrases_in(text: str) -> list[str]:
    return [phrase.strip() for phrase in _BETWEEN_PHRASES.split(text) if phrase.strip()]


def describe(codes: Mapping[int, Code], embed: Callable[[list[str]], Array], texts: Vectors, idf: Array) -> State:
    """All that `matches` needs, for these codes by their ids. `texts` show how near unrelated texts are."""
    assert texts.embeddings is not None
    names = [code.name.replace("_", " ") for code in codes.values()]
    wholes = [
        ": ".join(filter(None, pair)) for pair in zip(names, (c.description for c in codes.values()), strict=True)
    ]
    phrases = [
        [name, *phrases_in(code.description), *(NON_ANSWERS if code.takes_non_answers else ()), *code.examples]
        for name, code in zip(names, codes.values(), strict=True)
    ]
    listed, stops = [phrase for own in phrases for phrase in own], np.cumsum(list(map(len, phrases)))
    starts, vectors = np.append(0, stops[:-1]), unit(embed(listed))
    directions = (vectors[starts] + unit(embed(wholes))) / 2
    for place, code in enumerate(codes.values()):
        if count := len(code.examples):
            weight = count / (count + _EXAMPLES_AS_GOOD_AS_WORDS)
            directions[place] += weight * (
                unit(vectors[stops[place] - count : stops[place]].sum(0)) - directions[place]
            )
    return spelling_state(spelling_of(listed, idf)) | {
        "topics": list(codes),
        "catch_alls": [topic for topic, code in codes.items() if code.is_catch_all],
        "directions": directions.astype(np.float32),
        "phrases": vectors.astype(np.float32),
        "first_phrases": starts,
        "letter_idf": idf,
        "unrelated": float(np.sum(unit(texts.embeddings[texts.surveyed]).mean(axis=0) ** 2)),
    }


def matches(wording: State, embeddings: Array, spelling: sparse.csr_array, width: int) -> Array:
    """Texts × topics. About 0 is unrelated, 0.5 says much the same, and more uses the codebook's very words."""

    def nearest(cosines: Array) -> Array:
        return np.asarray(np.maximum.reduceat(cosines, wording["first_phrases"], axis=1))

    vectors = unit(embeddings.astype(np.float64))  # in which a text gets the same alone as in a batch
    meaning = (2 * vectors @ wording["directions"].T + nearest(vectors @ wording["phrases"].T)) / 3
    meaning = (meaning - wording["unrelated"]) * _SPAN / max(1 - wording["unrelated"], 1e-3)
    letters = nearest((spelling @ stored_spelling(wording).T).toarray())
    scores = np.full((len(vectors), width), -1, dtype=np.float32)
    # A shared word counts a little, and a whole phrase of the codebook settles the matter.
    scores[:, wording["topics"]] = meaning + 0.3 * letters + 0.7 * letters**3
    scores[:, wording["catch_alls"]] = -1  # no text resembles "Other"
    return scores


def all_matches(wording: State, texts: Vectors) -> Array:
    assert texts.embeddings is not None
    width, idf = len(wording["topics"]), wording["letter_idf"]
    scores = np.empty((len(texts.rows), width), dtype=np.float32)
    for block in texts.blocks():
        scores[block] = matches(wording, texts.embeddings[block], spelling_of(texts.texts_at(block), idf), width)
    return scores
