"""What the report's map draws: its points, their texts, and the ways to colour them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from tuitopic.analysis.document_map import DocumentMap, colouring
from tuitopic.analysis.documents import read_document
from tuitopic.analysis.quotes import Dropped
from tuitopic.common.wording import shortened
from tuitopic.topics.results import Results

_CHARACTERS = 400


def every_text(results: Results, rows: Iterable[int]) -> dict[int, str]:
    """By row, the start of each text that may be quoted."""
    dropped = Dropped(results)
    texts = {row: read_document(results, row).cleaned for row in rows}
    starts = {row: shortened(text, _CHARACTERS) for row, text in texts.items() if not dropped.repeats(text)}
    return {row: start for row, start in starts.items() if not dropped.repeats(start)}


def map_data(results: Results, drawn: DocumentMap, columns: Sequence[str], texts: Mapping[int, str]) -> dict[str, Any]:
    """Only the rows in `texts` have a text and a number. The points are not in the order of the rows."""
    names = {topic.id: topic.name for topic in results.topics}
    rows, order = drawn.rows, np.lexsort(drawn.points.T)
    colourings = [colouring(results, rows, column) for column in ("", *columns)]
    data = {
        "caption": drawn.caption,
        "points": drawn.points[order].round(3).tolist(),
        "names": [[names[topic], *place] for topic, place in drawn.name_places(results).items()],
        "colourings": [
            {
                "name": each.name,
                "groups": each.groups,
                "places": each.places[order].tolist(),
                "isOrdered": each.is_ordered,
            }
            for each in colourings
        ],
    }
    if texts:
        data["texts"] = [texts.get(row, "") for row in rows[order].tolist()]
        data["rows"] = [row + 1 if row in texts else None for row in rows[order].tolist()]
    return data
