"""Answers that say nothing, such as "n/a", "see above" and "I don't know"."""

import unicodedata

from tuitopic.corpus.text.tokenizer import split_words

VERSION = "1"
MOST_WORDS = 8

# A non-answer has one of its language's signs, and otherwise only fillers.
_SIGNS = {
    "en": "above applicable blank comment comments ditto dunno idea idk know na nada nil no none nope nothing null "
    "opinion previous same skip sure tbd unsure",
    "de": "ahnung angabe angaben dito entfällt keine keins kommentar nein nichts nix oben weiss weiß",
    "es": "arriba comentario comentarios idea nada ninguna ninguno no ns",
    "fr": "aucun aucune commentaire dessus idem idée néant non ras rien sais",
    "it": "commento idem nessuna nessuno niente no nulla so sopra",
    "nl": "boven geen idem nee niets niks nvt weet",
    "pt": "acima comentário comentários nada nenhum nenhuma não sei",
    "zh": "无 没有 同上 不知道 知道 暂无 清楚",
}
_FILLERS = {
    "en": "add additional am answer answered answers any anything as at can comes do does don dont else for further "
    "have is just make mind moment more much my nan not now of other particular question really response right say "
    "see sorry thank thanks that the think this time to ve you",
    "de": "danke ein fällt ich mir nicht siehe weiter weiteren wie zu",
    "es": "aplica añadir gracias lo más nc ni que se sin sé ver",
    "fr": "ci de je merci ne pas sans signaler voir",
    "it": "aggiungere da grazie lo non vedi",
    "nl": "commentaar dank het idee ik mening niet zie",
    "pt": "acrescentar declarar obrigada obrigado sem ver",
    "zh": "不 了 意见 我 太 谢谢",
}


def _words(lists: dict[str, str], language: str) -> frozenset[str]:
    """English ones turn up in every language's surveys."""
    return frozenset(f"{lists['en']} {lists.get(language, '')}".split())


class NonAnswers:
    def __init__(self, language: str) -> None:
        self._signs = _words(_SIGNS, language)
        self._allowed = self._signs | _words(_FILLERS, language)

    def __contains__(self, text: str) -> bool:
        # Single letters are the parts of "n/a" and "don't". In other scripts, one character can be a word.
        words = {word for word in split_words(text) if len(word) > 1 or not (word.isascii() or word == "à")}
        if not words <= self._allowed or (words and not words & self._signs):
            return False
        return not any(unicodedata.category(character) == "So" for character in text)  # an emoji says something
