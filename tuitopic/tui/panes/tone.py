"""How each topic divides into praise and complaint."""

from functools import partial
from typing import Any

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.widgets import Label, Select

from tuitopic.analysis.findings.suggestions import tone_source
from tuitopic.core.records import Question, Sentiment
from tuitopic.folder_run import FolderRun
from tuitopic.operations.live import LiveRun
from tuitopic.tui.cycling import next_choice
from tuitopic.tui.dialogs.questions import Choice
from tuitopic.tui.feedback import reporting
from tuitopic.tui.panes.base import Selection
from tuitopic.tui.panes.page import Drawing, PageTab
from tuitopic.tui.session import Session
from tuitopic.tui.widgets.fields import choice_field, choices
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.findings import tone_view
from tuitopic.views.styles import FAINT

_NO_RATING = [("none", "")]


def _by_source(live: LiveRun, source: Question | Sentiment) -> Drawing:
    from tuitopic.analysis.findings.tone import find_tone

    return partial(tone_view, find_tone(live.run.results, source))


class ToneTab(PageTab):
    BINDINGS = [Binding("b", "next_column", "rating"), Binding("s", "score_sentiment", "sentiment model")]

    def __init__(self, session: Session, selection: Selection, id: str) -> None:
        super().__init__(session, selection, id)
        self.source: Question | Sentiment | None = None
        self._columns: list[str] | None = None
        self._rating = choice_field(_NO_RATING, "", "rating")

    def compose(self) -> ComposeResult:
        yield from (HorizontalGroup(Label("Rating"), self._rating, classes="toolbar"), self.page)

    def for_export(self) -> dict[str, Any]:
        return {"tone": self.source} if self.column_names() == self._columns else {}

    @on(Select.Changed)
    def sync(self) -> None:
        live = self.stored
        set_titles(self.page, "Tone")
        if live and (columns := self.column_names()) != self._columns:
            self._start_with(live, columns)
        if not self.outdated("page", *self._in_view()):
            return
        if live is None:
            return self.say(self.waiting_message())
        self.source = None
        with reporting(self):
            asked, rating = live.notes.asked, str(self._rating.value)
            earlier = (each for each in (asked.rating, *asked.questions) if each and each.outcome == rating)
            self.source = next(earlier, Question(outcome=rating)) if rating else asked.sentiment
        if self.source:
            self.show_when_ready(partial(_by_source, live, self.source), "Counting…")
        else:
            self.say(
                Text("Press b to choose a column of ratings, or s to let a sentiment model read the texts.", FAINT)
            )

    def _in_view(self) -> tuple[object, ...]:
        return *self.run_in_view, self._rating.value

    def _start_with(self, live: LiveRun, columns: list[str]) -> None:
        self._columns = columns
        with self.prevent(Select.Changed), reporting(self):
            self._rating.set_options(choices([*_NO_RATING, *((name, name) for name in columns)]))
            source = tone_source(live.run.results)
            self._rating.value = source.outcome if isinstance(source, Question) and source.outcome in columns else ""

    def action_next_column(self) -> None:
        self._rating.value = next_choice(["", *(self._columns or [])], str(self._rating.value))

    def action_score_sentiment(self) -> None:
        def score(live: LiveRun) -> Drawing:
            return partial(tone_view, self.session.ask_slowly(live, partial(FolderRun.find_tone, sentiment=True))[0])

        def start(agreed: bool | None) -> None:
            if agreed and self.stored:
                self._rating.value, self.source = "", None
                self.outdated("page", *self._in_view())
                self.show_when_ready(
                    partial(score, self.stored), "The model is reading the texts. It takes a minute or two…"
                )

        about = (
            "An English model, DistilBERT, reads up to about 3,000 of the texts on this machine. The first time, it "
            "downloads 270 MB from the Hugging Face hub."
        )
        if self.stored:
            self.app.push_screen(Choice("Score the tone with a model?", about, {"Score": True, "Back": False}), start)
