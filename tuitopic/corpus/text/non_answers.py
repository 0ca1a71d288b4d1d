"""Answers that say nothing, such as "n/a", "see above" and "I don't know".

They are known by meaning: by how near a text's embedding is to examples of them, and to short answers that do say
something. The examples are model-written. A multilingual encoder carries them into its other languages.
"""

import unicodedata
from collections.abc import Callable, Sequence

import numpy as np

from tuitopic.api import Array
from tuitopic.core.wording_vectors import unit
from tuitopic.corpus.text.tokenizer import split_words

VERSION = "2"
MOST_WORDS = 8
_RIDGE = 0.1
_WIDTH = 1 / 3  # of the usual distance between two examples, so that it suits any encoder
_SURE = 0.6  # above a half, since losing an answer does more harm than keeping a non-answer

_NON_ANSWERS = (
    "n/a; na; none; no; nope; nothing; nil; nothing really; nothing to add; nothing to say; nothing else; "
    "nothing in particular; nothing special; nothing comes to mind; nothing at the moment; "
    "nothing that I can think of; can't think of anything; not really; not at this time; no thanks; no comment; "
    "no comments; no further comments; I have no comments; no suggestions; no opinion; no idea; I have no idea; "
    "I don't know; don't know; do not know; dunno; not sure; unsure; I'm not sure; hard to say; can't say; "
    "I can't remember; prefer not to say; rather not answer; refused; no answer; no response; did not answer; "
    "not answered; question skipped; not provided; not given; not stated; not specified; not applicable; "
    "does not apply; not relevant; unknown; left blank; blank; missing; see above; as above; same as above; "
    "same as before; see previous answer; already answered; as I said before; ditto; that's all; there is none; "
    "there isn't any; nothing more; nothing thank you; no thank you; idk; null; tbd; same; skip; "
    "declined to answer"
)
NON_ANSWERS = _NON_ANSWERS.split("; ")
_ANSWERS = (
    "no time; no money; no parking; no help; no support; no staff; no information; no communication; no choice; "
    "no change; no interest; no reply to my email; no response to my complaint; nobody answered the phone; "
    "they did not answer my question; never got an answer; no one helped me; nobody cares; nothing works; "
    "nothing was done; nothing happened; nothing to do here; nothing was too much trouble; not good; not bad; "
    "not happy; not helpful; not enough; not clean; not worth it; not for me; not interested; not safe; "
    "not available; not delivered; did not work; did not arrive; didn't like it; don't trust them; "
    "don't know where to go; they don't know anything; not sure it works; never again; no problems; no complaints; "
    "can't fault it; could not be better; all good; good; very good; fine; okay; great; excellent; perfect; "
    "thank you; thanks; yes; everything; bad; terrible; poor; boring; confusing; useless; too slow; too expensive; "
    "too long; easy; quick; price; cost; money; time; work; food; staff; service; quality; health; family; "
    "the economy; war; crime; education; religion; politics; power; fear; hate; freedom; attention; communication; "
    "information; questions; comments were ignored; the answer was wrong; more staff; more time; be quicker; listen; "
    "waiting; friendly staff; same old problems; above average; see a doctor; missing parts; blank screen; "
    "lack of knowledge; I was refused; I like it; I love it; I want a refund; keep it up; what is this; "
    "how does it work; please help; cancel my order; hello; no response from the office; no answer when I called; "
    "no answer to my letter; no reply yet; my questions were not answered; they never responded; nobody answers; "
    "nobody got back to me; no feedback was given; no explanation; I was not told; no doctor available; "
    "there is no bus; there are no seats; there isn't enough space; no good; no use; no follow-up; no signal; "
    "no refund; "
    "there was no answer to my query; my question got no reply; there is no staff on the ward"
)
# Abbreviations mean little to an encoder, and a model of word counts has no encoder.
_STOCK_PHRASES = {
    "de": "k.A.; s.o.; dito; entfällt; keine; keine Ahnung; keine Angabe; kein Kommentar; nein; nichts; siehe oben; "
    "weiß nicht",
    "es": "ns/nc; no sé; nada; ninguna; ninguno; ni idea; no aplica; sin comentarios",
    "fr": "RAS; NSP; idem; aucun; aucune; néant; non; rien; rien à signaler; je ne sais pas; sans commentaire",
    "it": "idem; niente; nulla; nessuno; non so; nessun commento",
    "nl": "n.v.t.; nvt; idem; geen; nee; niets; geen idee; geen commentaar; weet ik niet; zie boven",
    "pt": "idem; nada; nenhum; não; não sei; nada a declarar; sem comentários",
    "zh": "无; 没有; 同上; 暂无; 不知道; 不清楚; 没有意见",
}


def _letters(text: str) -> str:
    return "".join(split_words(text)).replace("'", "").replace("’", "").replace(".", "")


class StockPhrases:
    """The non-answers that need no encoder: the examples themselves, and texts with no word."""

    def __init__(self, languages: Sequence[str]) -> None:
        lists = [_NON_ANSWERS, *(_STOCK_PHRASES.get(language, "") for language in languages)]
        self._phrases = {_letters(phrase) for phrase in "; ".join(lists).split("; ")}

    def __contains__(self, text: str) -> bool:
        letters = _letters(text)
        is_stock = letters in self._phrases or (len(letters) <= 1 and letters.isascii())
        return is_stock and not any(unicodedata.category(character) == "So" for character in text)  # as an emoji


class NonAnswerMeaning:
    """Kernel ridge regression on the examples. A text that is like none of them counts as an answer."""

    def __init__(self, embed: Callable[[list[str]], Array]) -> None:
        self._examples = unit(embed([*NON_ANSWERS, *_ANSWERS.split("; ")]).astype(np.float64))
        self._width = _WIDTH * max(float(np.median(1 - self._examples @ self._examples.T)), 1e-6)
        kernel, targets = self._kernel(self._examples), np.arange(len(self._examples)) < len(NON_ANSWERS)
        self._weights = np.linalg.solve(kernel + _RIDGE * np.eye(len(kernel)), targets.astype(float))

    def _kernel(self, vectors: Array) -> Array:
        return np.asarray(np.exp((vectors @ self._examples.T - 1) / self._width))

    def are_non_answers(self, embeddings: Array) -> Array:
        return np.asarray(self._kernel(unit(embeddings.astype(np.float64))) @ self._weights > _SURE)
