"""`assign-outliers`."""

import numpy as np

from tuitopic.api import InputError
from tuitopic.coding.mentions import first_topics
from tuitopic.topics.edit import Edit
from tuitopic.topics.outline import Outline
from tuitopic.topics.placement import Placement
from tuitopic.topics.results import Results


class AssignOutliers(Edit):
    kind = "assign-outliers"

    def __str__(self) -> str:
        return "gave each outlier to its nearest topic"

    def check(self, results: Results) -> None:
        if not results.topic_set.has_assignable_outliers:
            raise InputError("The model left no outliers in this run, so there are none to assign.")

    def change_rows(self, placement: Placement, outline: Outline) -> None:
        topics = [topic for topic in outline.scored if topic not in outline.hidden]
        if (spans := placement.spans) is not None and outline.fitted.passages:
            is_open = ~np.isin(placement.members[spans["row"]], list(outline.created))
            passages = np.flatnonzero((first_topics(spans) < 0) & is_open & np.isin(spans["topics"][:, 0], topics))
            placement.move_passages(passages, spans["topics"][passages, 0])
        if topics:
            placement.follow_scores(placement.members < 0, placement.best(topics, outline.fitted.signed))
