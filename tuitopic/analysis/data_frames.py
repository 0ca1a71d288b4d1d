"""A model's tables as pandas DataFrames."""

import pandas

from tuitopic.analysis.tables import table_named
from tuitopic.core.results import Results


def data_frame(results: Results, name: str) -> pandas.DataFrame:
    table = table_named(results, name)
    frame = pandas.DataFrame(list(table.rows), columns=list(table.columns))
    if name == "documents":
        # Our first column is the topic. A row with none would turn all ids into floats.
        topic = frame.columns[len(results.record.corpus.columns)]
        frame[topic] = frame[topic].astype("Int64")
    return frame
