"""The sections of the project form. Each knows which keys of the file it would change."""

from collections.abc import Iterable, Mapping
from typing import Any

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.widgets import Checkbox, Select, Static

from tuitopic.api import CleanerPlugin, MetricPlugin
from tuitopic.api.plugins import Plugin
from tuitopic.common.printable import one_line
from tuitopic.settings.columns import KeyPath
from tuitopic.settings.options import OptionHelp, describe
from tuitopic.settings.registry import Registry
from tuitopic.tui.widgets.fields import choice_field
from tuitopic.tui.widgets.options_form import OptionsForm, form_row
from tuitopic.tui.widgets.titles import set_titles
from tuitopic.views.styles import FAINT


class Section(VerticalGroup):
    """Options that tuitopic declares."""

    def __init__(self, title: str, path: KeyPath, table: object, options: Iterable[OptionHelp] = ()) -> None:
        super().__init__(classes="section")
        set_titles(self, title)
        self._path = path
        self._table: Mapping[str, Any] = table if isinstance(table, Mapping) else {}
        self._form = OptionsForm(options, self._table)

    def compose(self) -> ComposeResult:
        yield self._form

    def values(self) -> dict[str, Any]:
        return self._form.values()

    def changes(self) -> dict[KeyPath, Any]:
        return {(*self._path, key): v for key, v in self.values().items() if v != self._table.get(key)}

    def mark_saved(self) -> None:
        self._table = {**self._table, **self.values()}


class PluginSection(Section):
    """A choice of plugin, and that plugin's options."""

    def __init__(
        self,
        title: str,
        path: KeyPath,
        table: object,
        registry: Registry,
        kind: type[Plugin],
        options: Iterable[OptionHelp] = (),
    ) -> None:
        super().__init__(title, path, table, options)
        self._plugins = {entry.plugin.name: entry.plugin for entry in registry.all(kind)}
        self._first = self._picked = str(self._table.get("name", next(iter(registry.defaults(kind)), "")))
        self.picker = choice_field([(name, name) for name in {**self._plugins, self._first: None}], self._first)
        self._own_form = OptionsForm(self._options_of(self._first).values(), self._table)

    def _options_of(self, name: str) -> dict[str, OptionHelp]:
        return describe(self._plugins[name].options) if name in self._plugins else {}

    def _summary(self) -> str:
        return self._plugins[self._picked].summary if self._picked in self._plugins else "This is not installed."

    def compose(self) -> ComposeResult:
        yield from (form_row("name", self.picker, self._summary()), self._form, self._own_form)

    async def on_select_changed(self, event: Select.Changed) -> None:
        if event.select is self.picker and event.value != self._picked:
            self._picked = str(event.value)
            self.query(".help").first(Static).update(Text(one_line(self._summary())))
            earlier = self._own_form
            given = self._table if self._picked == self._first else {}
            self._own_form = OptionsForm(self._options_of(self._picked).values(), given)
            await earlier.remove()
            await self.mount(self._own_form)

    def values(self) -> dict[str, Any]:
        switched = {"name": self._picked, **dict.fromkeys(self._options_of(self._first))}
        return (switched if self._picked != self._first else {}) | self._form.values() | self._own_form.values()

    def mark_saved(self) -> None:
        super().mark_saved()
        self._first = self._picked


class Tick(Checkbox):
    """Ticked and unticked differ in shape, and not only in colour."""

    caption = Text()

    def render(self) -> Text:  # type: ignore[override]
        box = "[✓]" if self.value else "[ ]"
        return Text.assemble((box, "reverse" if self.has_focus else ""), " ", self.caption)


class CleaningSection(Section):
    """A cleaner's own options are written in an editor, and stay while it is ticked."""

    def __init__(self, table: object, registry: Registry) -> None:
        title = "Cleaning" if table is not None else "Cleaning: chosen from the texts, unless you tick any"
        super().__init__(title, ("clean",), table)
        self._ticks: dict[str, Tick] = {}
        for plugin in (entry.plugin for entry in registry.all(CleanerPlugin)):
            tick = self._ticks[plugin.name] = Tick(value=self._is_on(plugin.name), compact=True)
            tick.caption = Text.assemble(f"{one_line(plugin.name):16} ", (one_line(plugin.summary), FAINT))

    def _is_on(self, name: str) -> bool:
        return self._table.get(name, False) is not False

    def compose(self) -> ComposeResult:
        yield from self._ticks.values()

    def values(self) -> dict[str, Any]:
        return {name: tick.value for name, tick in self._ticks.items() if tick.value != self._is_on(name)}


class MetricsSection(Section):
    def __init__(self, listed: object, registry: Registry) -> None:
        super().__init__("Metrics", (), {})
        entries = listed if isinstance(listed, list) else registry.defaults(MetricPlugin)
        tables = [entry if isinstance(entry, Mapping) else {"name": entry} for entry in entries]
        self._given = {str(table.get("name")): dict(table) for table in tables}
        plugins = {entry.plugin.name: entry.plugin for entry in registry.all(MetricPlugin)}
        self._ticks: dict[str, Tick] = {}
        self._forms: dict[str, OptionsForm] = {}
        for name in {**self._given, **plugins}:
            plugin = plugins.get(name)
            tick = self._ticks[name] = Tick(value=name in self._given, compact=True, name=name)
            summary = plugin.summary if plugin else "This is not installed."
            tick.caption = Text.assemble(f"{one_line(name):16} ", (one_line(summary), FAINT))
            self._forms[name] = OptionsForm(
                describe(plugin.options).values() if plugin else (), self._given.get(name, {})
            )
            self._forms[name].display = name in self._given

    def compose(self) -> ComposeResult:
        for name, tick in self._ticks.items():
            yield from (tick, self._forms[name])

    def on_checkbox_changed(self, event: Checkbox.Changed) -> None:
        self._forms[str(event.checkbox.name)].display = event.value

    def _chosen(self) -> dict[str, dict[str, Any]]:
        return {
            name: {"name": name} | {key: v for key, v in self._forms[name].values().items() if v is not None}
            for name, tick in self._ticks.items()
            if tick.value
        }

    def mark_saved(self) -> None:
        self._given = self._chosen()

    def changes(self) -> dict[KeyPath, Any]:
        chosen = self._chosen()
        entries = [table if len(table) > 1 else name for name, table in chosen.items()]
        return {} if chosen == self._given else {("metrics",): entries}
