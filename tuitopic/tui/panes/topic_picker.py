"""A drop-down list of a run's topics."""

from textual.widgets import Select

from tuitopic.operations.live import LiveRun
from tuitopic.tui.widgets.fields import Dropdown, choices

_NONE_YET = [("none yet", 0)]


class TopicPicker(Dropdown):
    def __init__(self, id: str) -> None:
        super().__init__(choices(_NONE_YET), allow_blank=False, compact=True, id=id)
        self._listed = _NONE_YET

    @property
    def topic(self) -> int:
        return self.value if isinstance(self.value, int) else 0

    def show(self, live: LiveRun | None, topic: int) -> None:
        """Only the user's own choices send `Changed`."""
        listed = _NONE_YET
        if live:
            ids = sorted({*live.run.results.outline.shown, topic})  # the one that is selected may be hidden
            listed = [(f"{id} · {live.topic(id).name}", id) for id in ids]
        with self.prevent(Select.Changed):
            if listed != self._listed:
                self._listed = listed
                self.set_options(choices(listed))
                self.mutate_reactive(Select.value)  # type: ignore[misc]
            self.value = topic if live else 0
