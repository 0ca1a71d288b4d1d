"""Reduces a word to its lemma or its stem."""

import sys
from collections.abc import Callable
from functools import cache
from itertools import takewhile

from tuitopic.api import InputError
from tuitopic.common.wording import install_command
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
_KOREAN_STEMS = ("N", "M", "S", "XR", "XP")  # tags of nouns, adverbs, foreign words, roots and prefixes


def reducer(steps: PreprocessKeys, language: str) -> Callable[[str], str] | None:
    if steps.stem:
        return _snowball(language)
    if steps.lemmatize == "wordnet":
        return _wordnet()
    if steps.lemmatize and language == "ko":
        return _kiwi()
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


@cache
def _kiwi() -> Callable[[str], str]:
    try:
        from kiwipiepy import Kiwi
    except ImportError:
        raise InputError(
            f"preprocess.lemmatize needs a dictionary for Korean. Install it with: {install_command('korean')}"
        ) from None
    kiwi = Kiwi()

    def lemma(word: str) -> str:
        """Without its particles and endings. A verb gets the ending that dictionaries give it."""
        parts = [] if word.isascii() else kiwi.tokenize(word)
        if parts and parts[0].tag.startswith("V"):
            return f"{parts[0].form}다"
        return "".join(part.form for part in takewhile(lambda part: part.tag.startswith(_KOREAN_STEMS), parts))

    return lemma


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
