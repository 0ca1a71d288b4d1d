"""What a project file comes to for one run. It is stored in the run's manifest."""

import json
from typing import Any

from pydantic import BaseModel


class Settings(BaseModel):
    """Everything that decides one run, checked and with defaults filled in."""

    seed: int
    metrics: list[dict[str, Any]]
    plugins: list[str]
    corpus: dict[str, Any]
    preprocess: dict[str, Any]
    vocabulary: dict[str, Any]
    encoder: dict[str, Any] | None
    """None for a model that needs no embeddings."""
    model: dict[str, Any]

    @property
    def identity(self) -> str:
        return json.dumps(self.model_dump(mode="json"), sort_keys=True)

    def with_topics(self, topics: int) -> "Settings":
        return self.model_copy(update={"model": {**self.model, "topics": topics}})
