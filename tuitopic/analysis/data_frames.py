"""Tables as pandas DataFrames."""

from typing import Any, Protocol

import pandas

from tuitopic.api import Table
from tuitopic.core.records import CorpusRecord


class Summarised(Protocol):
    def table(self) -> Table: ...

    def summary(self) -> dict[str, Any]: ...


def frame_of(table: Table) -> pandas.DataFrame:
    return pandas.DataFrame(list(table.rows), columns=list(table.columns))


def documents_frame(table: Table, corpus: CorpusRecord) -> pandas.DataFrame:
    frame = frame_of(table)
    # Our first column is the topic. A row with none would turn all ids into floats.
    topic = frame.columns[len(corpus.columns)]
    frame[topic] = frame[topic].astype("Int64")
    return frame


def answer_frame(answer: Summarised) -> pandas.DataFrame:
    """Of `effects` or `tone`. Its `attrs` have the rest of what the command's JSON has."""
    frame = frame_of(answer.table())
    frame.attrs = {key: value for key, value in answer.summary().items() if key not in ("effects", "untested", "tone")}
    return frame
