"""Reduces a word to its lemma or its stem."""

import sys
from collections.abc import Callable

from tuitopic.api import InputError
from tuitopic.settings.keys import PreprocessKeys

LANGUAGE_NAMES = {
    "ar": "arabic",
    "da": "danish",
    "de": "german",
    "en": "english",
    "es": "spanish",
    "fi": "finnish",
    "fr": "french",
    "hu": "hungarian",
    "it": "italian",
    "nl": "dutch",
    "no": "norwegian",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
}


def reducer(steps: PreprocessKeys, language: str) -> Callable[[str], str] | None:
    if steps.stem:
        return _snowball(language)
    if steps.lemmatize == "wordnet":
        return _wordnet()
    return _simplemma(language) if steps.lemmatize else None


def _snowball(language: str) -> Callable[[str], str]:
    if language not in LANGUAGE_NAMES:
        raise InputError(
            f'There is no stemmer for corpus.language = "{language}", only for {", ".join(LANGUAGE_NAMES)}. '
            "Try preprocess.lemmatize = true instead."
        )
    from nltk.stem import SnowballStemmer

    stem: Callable[[str], str] = SnowballStemmer(LANGUAGE_NAMES[language]).stem
    return stem


def _simplemma(language: str) -> Callable[[str], str]:
    from simplemma import lemmatize

    try:
        lemmatize("test", language)
    except ValueError:
        raise InputError(
            f'There is no lemmatizer for corpus.language = "{language}". Set preprocess.lemmatize = false.'
        ) from None
    return lambda word: lemmatize(word, language).lower()


def _wordnet() -> Callable[[str], str]:
    from nltk.stem import WordNetLemmatizer

    lemmatize = WordNetLemmatizer().lemmatize
    try:
        lemmatize("tests")
    except LookupError:
        raise InputError(
            'preprocess.lemmatize = "wordnet" needs NLTK\'s WordNet data. Get it with: '
            f"{sys.executable} -m nltk.downloader wordnet\nOr set lemmatize = true, which needs no download."
        ) from None
    # Words are reduced out of context, so one that is no inflected noun is tried as a verb.
    return lambda word: str(noun if (noun := lemmatize(word)) != word else lemmatize(word, "v"))
