"""`corpus.stack`: one row for each answer, where a survey has several open questions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from tuitopic.api import Row
from tuitopic.core.cells import SET_ASIDE, folded


def added_columns(columns: Sequence[str]) -> tuple[str, str, str]:
    """What a stacked corpus with these columns calls the respondent, the question and the answer."""
    respondent, question, answer = (
        max((column for column in columns if column.replace("stacked_", "") == name), key=len, default=name)
        for name in ("respondent", "question", "answer")
    )
    return respondent, question, answer


class Stacking:
    def __init__(self, columns: Sequence[str], questions: Sequence[str], wordings: Mapping[str, str]) -> None:
        self._others = [column for column in columns if column not in questions]
        self._questions = {column: wordings.get(column, column) for column in questions}
        if len(set(self._questions.values())) < len(questions):
            self._questions = {column: f"{column}: {wording}" for column, wording in self._questions.items()}
        self.respondent, self.question, self.answer = map(self._free, ("respondent", "question", "answer"))
        self.columns = [*self._others, self.respondent, self.question, self.answer]

    def _free(self, name: str) -> str:
        while name in map(folded, self._others):
            name = f"stacked_{name}"
        return name

    def rows(self, rows: Iterable[Row]) -> Iterator[Row]:
        for number, row in enumerate(rows, 1):
            others = {column: row[column] for column in (*self._others, SET_ASIDE) if column in row}
            for column, wording in self._questions.items():
                yield {**others, self.respondent: number, self.question: wording, self.answer: row.get(column)}
