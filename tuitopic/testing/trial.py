"""What the checks share: a plugin on trial, and a small corpus with planted themes."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tuitopic.api import Array, State
from tuitopic.core.context import QuietContext
from tuitopic.core.hashing import hash_values
from tuitopic.settings.registry import ConfiguredPlugin
from tuitopic.store.arrays import load_state, save_state

THEMES = [
    ["flour", "oven", "butter", "recipe", "garlic", "dough", "onion", "pepper", "sauce", "salt"],
    ["orbit", "rocket", "planet", "telescope", "comet", "galaxy", "moon", "star", "launch", "space"],
    ["goal", "striker", "referee", "penalty", "league", "keeper", "match", "stadium", "team", "coach"],
    ["loan", "interest", "mortgage", "deposit", "credit", "account", "savings", "debt", "bank", "cash"],
]


def planted_texts(count: int = 160) -> tuple[list[str], Array]:
    """Texts that are mostly about one theme each, and their themes."""
    generator, labels = np.random.default_rng(0), np.arange(count) % len(THEMES)
    words = [[*generator.choice(THEMES[label], 10), *generator.choice(np.ravel(THEMES), 2)] for label in labels]
    return [" ".join(text) for text in words], labels


def require(condition: object, rule: str) -> None:
    if not condition:
        raise AssertionError(rule)


def reopened(state: State) -> State:
    """The state as it comes back from a run folder."""
    require(isinstance(state, dict), "A state is a dict.")
    with tempfile.TemporaryDirectory() as folder:
        try:
            save_state(Path(folder), state)
        except (TypeError, ValueError) as error:
            raise AssertionError(f"A state holds only numeric arrays and JSON values: {error}") from None
        return load_state(Path(folder))


class StrictContext(QuietContext):
    def cached(self, step: Callable[..., State], *arguments: Any) -> State:
        require("<" not in step.__qualname__, "context.cached takes a module-level function or a method.")
        try:
            hash_values([argument for argument in arguments if argument is not self])
        except TypeError as error:
            raise AssertionError(f"context.cached takes arrays, matrices and JSON values: {error}") from None
        return reopened(step(*arguments))


@dataclass(frozen=True)
class Trial:
    entry: ConfiguredPlugin[Any]
    folder: Path
    sample: Path | None

    def create(self) -> Any:
        return self.entry.create()

    @property
    def context(self) -> StrictContext:
        return StrictContext(self.folder, seed=1)
