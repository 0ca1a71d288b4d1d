"""Which topics stand out as weak."""

import statistics
from collections.abc import Mapping

from tuitopic.core.records import MetricRecord

_DEVIATIONS, _SHARE_OF_MEDIAN = 1.5, 0.25


def weak_topics(metrics: Mapping[str, MetricRecord]) -> dict[int, list[str]]:
    """By topic, the metrics on which it is far worse than the rest. Where all are alike, a small gap is not far."""
    weak: dict[int, list[str]] = {}
    for name, metric in metrics.items():
        sign = 1 if metric.higher_is_better else -1
        scores = {topic: sign * value for topic, value in enumerate(metric.per_topic or ()) if value is not None}
        if values := list(scores.values()):
            far = max(_DEVIATIONS * statistics.pstdev(values), _SHARE_OF_MEDIAN * abs(statistics.median(values)))
            bound = statistics.fmean(values) - far
            for topic in (topic for topic, score in scores.items() if score < bound - 1e-9):
                weak.setdefault(topic, []).append(name)
    return weak
