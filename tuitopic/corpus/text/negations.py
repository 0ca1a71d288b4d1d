"""The words that turn a statement round."""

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


def negations(language: str) -> frozenset[str]:
    """English's, for a language that is not listed. A word that ends in "n't" is one too."""
    return frozenset(_NEGATIONS.get(language, _NEGATIONS["en"]).split())
