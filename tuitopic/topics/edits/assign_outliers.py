"""`assign-outliers`."""

from tuitopic.api import InputError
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
        if topics := [topic for topic in outline.scored if topic not in outline.hidden]:
            placement.follow_scores(placement.members < 0, placement.best(topics, outline.fitted.signed))
