"""What `effects` and `tone` were asked, which the report takes up."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tuitopic.core.records import Notes, Question
from tuitopic.topics.edit import Edit

if TYPE_CHECKING:
    from tuitopic.topics.carrying import Translation

_MOST_QUESTIONS = 8


class Asking(Edit):
    is_listed = False
    is_work = False
    outlasts_model = True


class Ask(Asking):
    """It takes the place of an earlier question about the same column and rows."""

    kind = "ask"
    question: Question

    def __str__(self) -> str:
        return f"asked about “{self.question.column}”"

    def change_notes(self, notes: Notes) -> None:
        asked = notes.asked
        about = self.question.column, self.question.where
        others = [earlier for earlier in asked.questions if (earlier.column, earlier.where) != about]
        kept = [self.question, *others][:_MOST_QUESTIONS]
        asked.replaced += sum(earlier not in kept for earlier in asked.questions)
        asked.questions = kept

    def carried(self, to: Translation) -> Edit | None:
        to.require_columns(self.question.columns)
        return self


class ChooseRating(Asking):
    """The column that tells praise from complaint. With none, a sentiment model does."""

    kind = "rating"
    question: Question | None = None

    def __str__(self) -> str:
        return f"took the tone from {f'“{self.question.column}”' if self.question else 'a sentiment model'}"

    def change_notes(self, notes: Notes) -> None:
        notes.asked.rating = self.question

    def carried(self, to: Translation) -> Edit | None:
        to.require_columns(self.question.columns if self.question else [])
        return self


class Forget(Asking):
    kind = "forget"
    unlisted: int = 0
    """Questions that were asked and replaced, but are not in the log."""

    def __str__(self) -> str:
        return "forgot the earlier questions"

    def change_notes(self, notes: Notes) -> None:
        asked = notes.asked
        asked.replaced += len(asked.questions) + self.unlisted
        asked.questions, asked.rating = [], None
