"""The project file as a form."""

from pathlib import Path
from typing import Any

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widget import AwaitMount
from textual.widgets import Checkbox, Input, Select, Static

from tuitopic.api import EncoderPlugin, ModelPlugin, SelectorPlugin
from tuitopic.common.errors import explain
from tuitopic.common.printable import printable
from tuitopic.settings import toml
from tuitopic.settings.columns import KeyPath
from tuitopic.settings.keys import CodingKeys, CorpusKeys, EncoderKeys, ModelKeys, PreprocessKeys, TopKeys
from tuitopic.settings.options import describe
from tuitopic.store.projects import project_registry, project_tables, save_changes
from tuitopic.tui.feedback import EXPECTED_ERRORS, tell
from tuitopic.tui.panes.base import Selection, Tab
from tuitopic.tui.panes.project_sections import CleaningSection, MetricsSection, PluginSection, Section
from tuitopic.tui.session import Session
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.styles import ERROR


class Form(VerticalScroll):
    BINDINGS = [
        Binding("up", "app.focus_previous", "Previous field", show=False),
        Binding("down", "app.focus_next", "Next field", show=False),
    ]


class ProjectTab(Tab):
    BINDINGS = [
        Binding("ctrl+s", "save", "save"),
        Binding("ctrl+r", "screen.fit", "save and fit"),
        Binding("ctrl+z", "revert", "revert"),
        Binding("escape", "leave_field", "leave field"),
    ]

    def __init__(self, session: Session, selection: Selection, id: str) -> None:
        super().__init__(session, selection, id)
        self._form, self._problem = Form(classes="pane", id="form"), Static(id="problem")
        self._sections: list[Section] = []
        self._text: str | None = None
        self._mounting: AwaitMount | None = None

    def compose(self) -> ComposeResult:
        yield from (self._form, self._problem)

    def enter(self) -> None:
        self._form.focus()
        if not self.changes():
            self._load(only_if_changed=True)

    async def focus_model(self) -> None:
        if self._mounting and self._sections:
            await self._mounting
            self._sections[0].query(Select).first().focus()

    def changes(self) -> dict[KeyPath, Any]:
        return {path: value for section in self._sections for path, value in section.changes().items()}

    def _load(self, only_if_changed: bool = False) -> None:
        path = self.session.project_file
        try:
            text = toml.read_text(path) if path else ""
            if only_if_changed and text == self._text:
                return
            self._text, self._sections = text, []
            self._form.remove_children()
            self._say("" if path else "This run was opened without its project file.")
            self._sections = _sections(path, text) if path else []
        except EXPECTED_ERRORS as error:
            self._say(f"{explain(error)}\nFix this in an editor, then press Ctrl+Z to read the file again.")
        self._mounting = self._form.mount_all(self._sections)
        self._show_state()

    def _say(self, problem: str) -> None:
        self._problem.display = bool(problem)
        self._problem.update(Text.assemble(("✗ ", ERROR), printable(problem)))

    @on(Input.Changed)
    @on(Select.Changed)
    @on(Checkbox.Changed)
    def _show_state(self) -> None:
        name = self.session.project_file.name if self.session.project_file else "Project"
        set_titles(self._form, name, "● not saved" if self.changes() else "↑/↓ fields · Enter opens a list")

    def save(self) -> bool:
        """False if the changes are not valid. They then stay in the form."""
        if self.session.project_file and (changes := self.changes()):
            try:
                save_changes(self.session.project_file, changes)
            except EXPECTED_ERRORS as error:
                self._say(explain(error).removeprefix(f"{self.session.project_file.parent}/"))
                return False
            for section in self._sections:
                section.mark_saved()
            self._say("")
            self._show_state()
        return True

    def action_save(self) -> None:
        if self.changes() and self.save():
            tell(self, "Saved. Press f to fit.")

    def action_revert(self) -> None:
        if self.has_focus_within:
            self._form.focus()
        self._load()

    def action_leave_field(self) -> None:
        self._form.focus(scroll_visible=False)


def _sections(path: Path, text: str) -> list[Section]:
    file, registry = project_tables(path, text).values, project_registry(path)
    models = file.get("model") or [{}]
    models = models if isinstance(models, list) else [models]
    return [
        *(
            PluginSection(
                "Model" if len(models) == 1 else f"Model {index + 1}",
                ("model", index),
                table,
                registry,
                ModelPlugin,
                [describe(ModelKeys)["topics"]],
            )
            for index, table in enumerate(models)
        ),
        PluginSection(
            "Encoder",
            ("encoder",),
            file.get("encoder"),
            registry,
            EncoderPlugin,
            [describe(EncoderKeys)[key] for key in ("token_budget", "embeddings")],
        ),
        PluginSection("Vocabulary", ("vocabulary",), file.get("vocabulary"), registry, SelectorPlugin),
        Section("Coding", ("coding",), file.get("coding"), describe(CodingKeys).values()),
        MetricsSection(file.get("metrics"), registry),
        CleaningSection(file.get("clean"), registry),
        Section("Preprocessing", ("preprocess",), file.get("preprocess"), describe(PreprocessKeys).values()),
        Section("Corpus", ("corpus",), file.get("corpus"), describe(CorpusKeys).values()),
        Section("Randomness", (), file, [describe(TopKeys)["seed"]]),
    ]
