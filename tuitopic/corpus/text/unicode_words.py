"""Finds the words of a text by the rules of its script and language, for `preprocess.split = "unicode"`."""

import unicodedata
from collections.abc import Sequence

import regex

_LETTERS = r"[\p{L}\p{N}_][\p{L}\p{N}\p{M}_]*"
# Persian writes a non-joiner inside words, Hebrew a geresh or a quote, and Catalan a middle dot.
_INSIDE = r"['\u200c·׳״]|(?<=\p{Hebrew})\"(?=\p{Hebrew})"
_WORD = regex.compile(rf"{_LETTERS}(?:(?:{_INSIDE}){_LETTERS})*")
_PUNCTUATED_WORD = regex.compile(rf"[#@]?{_LETTERS}(?:(?:{_INSIDE}|[-.&/]){_LETTERS})*[+#]*")
# Marks that a writer may leave out: Arabic vowels and stretching, Hebrew points, Russian stress, and invisible ones.
_OPTIONAL = regex.compile(
    r"[\u064b-\u065f\u0670\u0640\u06d6-\u06ed\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\xad\u200d\u2060\ufe00-\ufe0f]"
    r"|(?<=\p{Cyrillic})[\u0300\u0301]|(?<=i)\u0307|(?<!\p{Arabic}\p{M}*)\u200c"
)
_HAN = regex.compile(r"\p{Han}+")
_KANA = r"\p{Hiragana}\p{Katakana}ーｰﾞﾟ"
_BY_DICTIONARY = regex.compile(rf"[\p{{Han}}{_KANA}]+|[\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}]+")
_WIDE_OR_JOINED = regex.compile(r"[\ufb00-\ufdff\ufe70-\ufefc\uff01-\uffef\U0001d400-\U0001d7ff]+")
_TURKISH_LETTERS = frozenset("İıĞğŞş")
_ELISION = regex.compile(r"^(?:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|un|(?:[dns]?[aeu]|da|co|que)ll|quest)'(?=\p{L})")
_ELIDING, _DOTLESS = {"fr", "it", "ca"}, {"tr", "az"}


def find_words(text: str, languages: Sequence[str], strip_punctuation: bool) -> list[str]:
    """In lower case. The first of the `languages` is the main one."""
    is_turkish = languages[0] in _DOTLESS or (
        not _DOTLESS.isdisjoint(languages) and not _TURKISH_LETTERS.isdisjoint(text)
    )
    text = unicodedata.normalize("NFC", _WIDE_OR_JOINED.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text))
    text = (text.replace("I", "ı") if is_turkish else text).lower().replace("’", "'").replace("ʼ", "'")
    if not text.isascii():
        text = _BY_DICTIONARY.sub(lambda run: _segmented(run[0], languages), _OPTIONAL.sub("", text))
        if "fa" in languages:  # typed on an Arabic keyboard
            text = text.replace("ي", "ی").replace("ك", "ک")
    words = (_WORD if strip_punctuation else _PUNCTUATED_WORD).findall(text)
    return [_without_clitic(word, languages, is_turkish) if "'" in word else word for word in words]


def _segmented(run: str, languages: Sequence[str]) -> str:
    if "ja" not in languages and _HAN.fullmatch(run):
        import rjieba

        return f" {' '.join(rjieba.cut(run))} "
    from icu4py.breakers import WordBreaker

    return f" {' '.join(WordBreaker(run, 'ja'))} "  # ICU picks its dictionary by the script


def _without_clitic(word: str, languages: Sequence[str], is_turkish: bool) -> str:
    """From "Ann's", "l'école" and "İzmir'de". A name such as O'Brien stays whole."""
    if is_turkish and word.index("'") > 1:
        return word.partition("'")[0]
    return (word if _ELIDING.isdisjoint(languages) else str(_ELISION.sub("", word))).removesuffix("'s")


_EMOJI = regex.compile(r"(?=\p{Emoji_Presentation}|(?![©®™])\p{Extended_Pictographic})\X")
_EMOJI_VARIANT = regex.compile(r"[\ufe0e\ufe0f\p{Emoji_Modifier}]")


def split_at_emoji(text: str) -> list[str]:
    """Text and emoji in turn, starting with text. An emoji is the same in every skin tone."""
    parts, start = [], 0
    for found in _EMOJI.finditer(text):
        parts += [text[start : found.start()], _EMOJI_VARIANT.sub("", found[0])]
        start = found.end()
    return [*parts, text[start:]]


def is_emoji(word: str) -> bool:
    return not word.isascii() and bool(_EMOJI.match(word))


_CONTRACTION = regex.compile(
    r".*(?:n't|'ll|'re|'ve|'d|'m)|y'all|(?:do|does|did|is|was|are|were|has|have|[cw]ould|should)nt|cant|im|ive|thats|youre"
)
# ICU cuts the endings of Japanese verbs into pieces, which no stop list has.
_ENDING = regex.compile(
    r"\p{Hiragana}{1,2}|\p{Hiragana}{0,3}(?:ます|ました|ません|です|でした|ている|ていた|ない|かった|しい|ください)"
)


def is_grammar(word: str, languages: Sequence[str]) -> bool:
    """A contraction, or a piece of a verb's ending."""
    return bool(("en" in languages and _CONTRACTION.fullmatch(word)) or ("ja" in languages and _ENDING.fullmatch(word)))


def is_whole_word(character: str, languages: Sequence[str]) -> bool:
    """In Japanese and Korean, many common nouns are one character."""
    return ("ja" in languages and bool(_HAN.match(character))) or ("ko" in languages and "가" <= character <= "힣")
