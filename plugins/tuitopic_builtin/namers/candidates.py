"""The phrases and sentences of one topic's texts that could describe it."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import regex

from tuitopic.api import State

_READ_CHARACTERS = 1200
_LONGEST = 5  # words
_KEPT_PHRASES, _KEPT_SENTENCES = 400, 150
_NEGATION_REACH = 3  # words

_SENTENCE_END = regex.compile(r"(?<!\b\p{Lu}\p{Ll}{0,2}\.)(?<=[.!?…][\"”’)]?)\s+|(?<=[。！？])|\n\s*\n")
_WORD = r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['’-][\p{L}\p{N}][\p{L}\p{N}\p{M}]*)*"
# An address is one mark, so that no part of it is taken for a word.
_WORD_OR_MARK = regex.compile(rf"(\S*(?:@|://)\S+|[A-Za-z0-9_-]+(?:\.[A-Za-z0-9_-]+)+)|({_WORD})|\S")
_HAN = regex.compile(r"\p{Han}")

_NEGATIONS = {
    "en": "no not never without cannot cant dont doesnt didnt isnt wasnt wont hardly barely neither nor unable",
    "de": "nicht kein keine keinen keinem keiner nie niemals ohne kaum",
    "es": "no nunca sin ni jamás",
    "fr": "pas jamais sans aucun aucune",
    "it": "non mai senza nessun nessuna",
    "nl": "niet geen nooit zonder",
    "pt": "não nunca sem nem",
    "zh": "不 没 没有 无 未 不是 不能 无法 不太 不够 并不 从不",
}
_NEGATION_FOLLOWS_VERB = ("de", "fr", "nl")
_PARTICLES = frozenset(["up", "out", "off", "down"])
# What follows one of these in English is seldom a noun.
_BEFORE_NO_NOUN = frozenset(
    [
        "i",
        "we",
        "you",
        "he",
        "she",
        "it",
        "they",
        "who",
        "to",
        "will",
        "would",
        "can",
        "could",
        "should",
        "must",
        "may",
        "is",
        "are",
        "was",
        "were",
        "be",
        "been",
        "am",
        "have",
        "has",
        "had",
        "do",
        "did",
        "so",
        "very",
        "too",
        "also",
        "please",
        "just",
        "really",
    ]
)


def is_chinese(word: str) -> bool:
    return bool(_HAN.match(word))


def joined(words: list[str]) -> str:
    return "".join(words) if any(map(is_chinese, words)) else " ".join(words)


def find_candidates(texts: list[str], language: str, stop_words: list[str]) -> State:
    """`phrases` has for each its spelling, its texts, and the shares of its uses that stand alone and as a noun."""
    reader = _Reader(language, frozenset(stop_words))
    sentences = [[part.strip() for part in _SENTENCE_END.split(text[:_READ_CHARACTERS])] for text in texts]
    found: Counter[tuple[str, ...]] = Counter()
    uses: dict[tuple[str, ...], list[int]] = defaultdict(lambda: [0, 0, 0])
    for own in sentences:
        in_text = set()
        for sentence in own:
            for phrase, stands_alone, as_noun in reader.phrases(sentence):
                in_text.add(phrase)
                counts = uses[phrase]
                counts[0], counts[1], counts[2] = counts[0] + 1, counts[1] + stands_alone, counts[2] + as_noun
        found.update(sorted(in_text))
    # A longer phrase is rarer, and says more.
    kept = sorted(found, key=lambda phrase: -(found[phrase] - 0.9) * min(len(phrase), 3))[:_KEPT_PHRASES]
    phrases = {
        " ".join(phrase): [reader.spelt(phrase), found[phrase], *(part / uses[phrase][0] for part in uses[phrase][1:])]
        for phrase in kept
    }
    # A long text's last sentence here may have been cut short.
    whole = [own[:-1] if len(text) > _READ_CHARACTERS else own for text, own in zip(texts, sentences, strict=True)]
    return {"phrases": phrases, "sentences": _quotable([" ".join(s.split()) for own in whole for s in own], found)}


def _quotable(sentences: list[str], found: Counter[tuple[str, ...]]) -> list[str]:
    """Those that read as prose of a fair length, and use the topic's common words."""
    common = {phrase[0]: count for phrase, count in found.most_common(200) if len(phrase) == 1}

    def merit(sentence: str) -> tuple[bool, float]:
        words = words_of(sentence)
        is_prose = sum(character.isalpha() or character in " ,，" for character in sentence) > 0.9 * len(sentence) - 1
        reads_well = is_prose and 5 <= len(words) <= 35 and not sentence[0].islower()
        return reads_well, sum(common.get(word, 0) for word in set(words)) / (len(words) + 8)

    merits = {sentence: merit(sentence) for sentence in sentences if 0 < len(sentence) <= 300}
    best = sorted(merits, key=merits.__getitem__, reverse=True)[:_KEPT_SENTENCES]
    well_read = [sentence for sentence in best if merits[sentence][0]]
    return well_read if len(well_read) >= 5 else best


def words_of(sentence: str) -> list[str]:
    return [_plain(word) for clause in _clauses(sentence) for word in clause]


def _plain(word: str) -> str:
    return word.lower().replace("’", "'")


def _clauses(sentence: str) -> Iterator[list[str]]:
    """Runs of words with no mark between them."""
    clause: list[str] = []
    for match in _WORD_OR_MARK.finditer(sentence):
        if not (word := match[2]):
            yield clause
            clause = []
        elif word.isascii() or not _HAN.search(word):
            clause.append(word)
        else:
            import rjieba

            clause += rjieba.cut(word)
    yield clause


class _Reader:
    def __init__(self, language: str, stop_words: frozenset[str]) -> None:
        self._language, self._stop_words = language, stop_words
        self._negations = frozenset(_NEGATIONS.get(language, _NEGATIONS["en"]).split())
        self._spellings: dict[str, Counter[str]] = defaultdict(Counter)

    def spelt(self, phrase: tuple[str, ...]) -> str:
        """As the texts have each word in mid-sentence, so that names and German nouns keep their capitals."""
        words = [max(self._spellings[word] or [word], key=self._spellings[word].__getitem__) for word in phrase]
        return joined([word.lower() if word.isupper() and len(word) > 5 else word for word in words])

    def _is_content(self, word: str) -> bool:
        stopped = word in self._stop_words or word.partition("'")[0] in self._stop_words
        return not stopped and len(word) > 1 and any(map(str.isalpha, word))

    def phrases(self, sentence: str) -> Iterator[tuple[tuple[str, ...], bool, bool]]:
        """Each phrase, whether it stands alone here, and whether it may be a noun. A negation is never cut off."""
        for number, written in enumerate(_clauses(sentence)):
            words = list(map(_plain, written))
            for word, spelling in list(zip(words, written, strict=True))[0 if number else 1 :]:
                self._spellings[word][spelling] += 1
            negates = [word in self._negations or word.endswith("n't") for word in words]
            content = [self._is_content(word) and not negation for word, negation in zip(words, negates, strict=True)]
            for start in range(len(words)):
                if not (content[start] or negates[start]) or any(negates[max(0, start - _NEGATION_REACH) : start]):
                    continue
                may_be_noun = content[start] and not (start and words[start - 1] in _BEFORE_NO_NOUN)
                for end in range(start + 1, min(start + _LONGEST, len(words)) + 1):
                    if self._may_end(words, content, negates, start, end):
                        stands_alone = end == len(words) or not content[end]
                        yield tuple(words[start:end]), stands_alone, may_be_noun and stands_alone

    def _may_end(self, words: list[str], content: list[bool], negates: list[bool], start: int, end: int) -> bool:
        follows_content = end - start > 1 and content[end - 2]
        if self._language in _NEGATION_FOLLOWS_VERB:
            return (content[end - 1] and not any(negates[end : end + 1])) or (negates[end - 1] and follows_content)
        return content[end - 1] or (words[end - 1] in _PARTICLES and follows_content)
