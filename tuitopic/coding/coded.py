"""The codes of some rows, as a model, the learner or a rule leaves them."""

from dataclasses import dataclass

import numpy as np

from tuitopic.api import Array
from tuitopic.coding.mentions import MENTION, mentions_of, strongest_mentions


@dataclass(frozen=True)
class Coded:
    theta: Array
    """Rows × topics, from 0 to 1."""
    members: Array
    """Each row's main code, or -1."""
    spans: Array | None
    mentions: Array | None

    @classmethod
    def of(cls, theta: Array, mentions: Array, spans: Array | None, allows_several: bool) -> "Coded":
        """A row's main code is the likeliest of those that it has."""
        mentions, members = strongest_mentions(mentions), np.full(len(theta), -1, dtype=np.int32)
        best_last = mentions[np.argsort(theta[mentions["row"], mentions["topic"]], kind="stable")]
        members[best_last["row"]] = best_last["topic"]
        if not allows_several:
            mentions = mentions[mentions["topic"] == members[mentions["row"]]]
        return cls(theta, members, spans, mentions)

    @property
    def every_mention(self) -> Array:
        """The main codes too."""
        rows = np.flatnonzero(self.members >= 0)
        listed = np.zeros(0, MENTION) if self.mentions is None else self.mentions
        return strongest_mentions(np.concatenate([listed, mentions_of(rows, self.members[rows], 0.0)]))
