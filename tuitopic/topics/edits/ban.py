"""`ban`."""

from collections.abc import Sequence

from tuitopic.api import InputError
from tuitopic.common.wording import suggest
from tuitopic.core.cells import folded
from tuitopic.topics.carrying import Translation
from tuitopic.topics.edit import Edit
from tuitopic.topics.outline import Outline
from tuitopic.topics.results import Results


class Ban(Edit):
    """Takes terms out of every topic's list. No score changes."""

    kind = "ban"
    outlasts_model = True
    terms: list[str]

    @classmethod
    def plan(cls, results: Results, words: Sequence[str]) -> "Ban":
        """From words as the user wrote them."""
        return cls(terms=[_term_for(word, results) for word in words])

    def __str__(self) -> str:
        return "banned " + ", ".join(f"“{term}”" for term in self.terms)

    def change_outline(self, outline: Outline) -> None:
        if not self.terms:
            raise InputError("Name at least one term to ban.")
        if again := outline.banned.intersection(self.terms):
            raise InputError(f'"{min(again)}" is banned already.')
        outline.banned.update(self.terms)

    def carried(self, to: Translation) -> Edit | None:
        terms = [term for term in self.terms if term not in to.outline.banned]
        return self.but(terms=terms) if terms else None


def _term_for(word: str, results: Results) -> str:
    terms, lowered = results.fitted.terms, word.lower().strip()
    spellings = (lowered, folded(word), results.fitted.changed_words.get(lowered))
    term = next((spelling for spelling in spellings if spelling and spelling in terms), None)
    if term is None:
        raise InputError(f'"{word}" is not a term of this run.{suggest(word, terms)}')
    return term
