"""What a Python program passes as texts, tables and codebooks, checked and turned into what the core takes."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas

from tuitopic.api import InputError, Row
from tuitopic.coding.codebook import NO_CODE
from tuitopic.common.wording import counted
from tuitopic.core.cells import cell_text, is_number
from tuitopic.core.records import CorpusRecord
from tuitopic.corpus.roles import find_column
from tuitopic.corpus.set_aside import marked, rows_to_set_aside
from tuitopic.fitting.given_embeddings import is_matrix_of_numbers
from tuitopic.fitting.stage import GivenEmbeddings
from tuitopic.topics.results import Results

_COLUMN = "text"
_WHAT_TO_PASS = "Pass a list, an array or a column with one text for each document"


@dataclass(frozen=True)
class TextTable:
    """A column of texts, with the columns that follow them."""

    columns: list[str]
    rows: list[Row]
    text: str
    known: str | None = None
    """The column of the codes that came with them."""
    declared: dict[str, dict[str, Any]] = field(default_factory=dict)

    def record(self) -> CorpusRecord:
        return CorpusRecord(columns=self.columns, text_columns=[self.text], rows=len(self.rows), declared=self.declared)

    def with_rows_set_aside(self) -> "TextTable":
        return replace(self, rows=list(marked(self.rows, rows_to_set_aside(self.rows, self.columns, [self.text]))))

    def require_text(self) -> None:
        if not any((text := cell_text(row[self.text])) and not is_number(text) for row in self.rows):
            raise InputError("There are no texts: the column has only numbers or missing values. Pass another one.")


def is_table(value: Any) -> bool:
    return hasattr(value, "columns")


def text_table(texts: Any, data: Any = None, known: Any = None) -> TextTable:
    """With `data`, `texts` may be the name of its column."""
    columns: dict[str, list[Any]] = {}
    if data is not None:
        frame = _frame(data)
        if isinstance(texts, str):
            texts = frame[find_column(texts, list(frame.columns), "texts")]
        columns = {name: _cells(frame[name]) for name in frame.columns}
    name, cells = _text_column(texts)
    if data is not None:
        is_indexed = isinstance(texts, pandas.Series) and isinstance(data, pandas.DataFrame)
        _require_same_rows(frame, len(cells), texts.index if is_indexed else None)
    # Texts that are not a column of the table as it stands get a column of their own.
    name = next((own for own in sorted(columns, key=name.__ne__) if columns[own] == cells), "") or _free(name, columns)
    columns[name], known_name = cells, None
    if known is not None:
        columns[known_name := _free("known", columns)] = _known_cells(known, len(cells))
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return TextTable(list(columns), rows, name, known_name, {} if data is None else _declared(frame))


def _free(name: str, taken: Iterable[str]) -> str:
    return _free(f"{name}_2", taken) if name in taken else name


def _frame(table: Any) -> pandas.DataFrame:
    try:
        frame = pandas.DataFrame(as_pandas(table)).rename(columns=str)
    except (TypeError, ValueError):
        raise InputError(f"A {type(table).__name__} is not a table. Pass a DataFrame.") from None
    if len(twice := frame.columns[frame.columns.duplicated()]):
        raise InputError(f'The table has two columns called "{twice[0]}". Rename one.')
    return frame


def _cells(column: pandas.Series) -> list[Any]:
    """As JSON has them, so that they are the same after `save`."""
    cells = column.astype(object).where(column.notna(), None).tolist()
    return list(json.loads(json.dumps(cells, default=lambda cell: getattr(cell, "tolist", cell.__str__)())))


def _require_same_rows(frame: pandas.DataFrame, count: int, index: Any) -> None:
    if len(frame) != count:
        raise InputError(
            f"The table has {counted(len(frame), 'row')}, and there are {counted(count, 'text')}. Pass the table that "
            "the texts came from, with its rows in the same order."
        )
    if index is not None and not frame.index.equals(index):
        raise InputError(
            "The table's index does not match that of the texts. Pass the table with its rows in the order that they "
            "were fitted in."
        )


def _text_column(texts: Any) -> tuple[str, list[str | None]]:
    if isinstance(texts, str | bytes | os.PathLike):
        raise InputError(
            f"This is a single string, not a collection of texts. {_WHAT_TO_PASS}, such as [text]. To fit a file, "
            "use: tuitopic init FILE"
        )
    if is_table(texts):
        names = [str(name) for name in getattr(texts, "column_names", texts.columns)]
        example = next(
            (name for name in names if name.casefold() == _COLUMN), names[0] if len(names) == 1 else "COLUMN"
        )
        raise InputError(
            f'This is a whole table. Pass its column of texts, as in frame["{example}"]. '
            f"Its columns are: {', '.join(names[:30])}."
        )
    if getattr(texts, "ndim", 1) != 1:
        raise InputError(f"This array has the shape {texts.shape}. {_WHAT_TO_PASS}. Vectors go in as embeddings=.")
    if isinstance(texts, Mapping | set | frozenset) or not (isinstance(texts, Iterable) or hasattr(texts, "to_pylist")):
        raise InputError(f"A {type(texts).__name__} is not an ordered collection of texts. {_WHAT_TO_PASS}.")
    values = texts.to_pylist() if hasattr(texts, "to_pylist") else texts
    name = getattr(texts, "name", None)
    return name if isinstance(name, str) and name else _COLUMN, [_cell(value, at) for at, value in enumerate(values)]


def _cell(value: Any, number: int) -> str | None:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, bytes):
        raise InputError(f"The item at position {number:,} is bytes. Decode the texts first, as with text.decode().")
    if value is not None and not pandas.api.types.is_scalar(value):
        raise InputError(
            f"The item at position {number:,} is a {type(value).__name__}. {_WHAT_TO_PASS}. "
            'If you have lists of words, join them: " ".join(words).'
        )
    return None if pandas.isna(value) else str(value)


def _known_cells(known: Any, count: int) -> list[str | None]:
    """A list of codes becomes one cell."""
    if isinstance(known, Iterable) and not isinstance(known, str | bytes | Mapping) and getattr(known, "ndim", 1) == 1:
        known = ["; ".join(map(str, cell)) or NO_CODE if isinstance(cell, list | tuple) else cell for cell in known]
    if not isinstance(known, list) or len(known) != count:
        raise InputError("known must be a column with one item for each text: its codes, or None if it is not coded.")
    return _text_column(known)[1]


def as_pandas(table: Any) -> Any:
    """A table of Polars or Arrow as one of pandas, whose own constructor would lose the names of its columns."""
    if isinstance(table, pandas.DataFrame) or not hasattr(table, "__arrow_c_stream__"):
        return table
    import pyarrow

    return pyarrow.table(table).to_pandas(integer_object_nulls=True)


def with_columns(results: Results, table: Any, index: Any) -> Results:
    """The same results, as if the corpus had had the columns of the table."""
    frame, corpus = _frame(table), results.record.corpus
    _require_same_rows(frame, corpus.rows, index if isinstance(table, pandas.DataFrame) else None)
    added = {name: _cells(frame[name]) for name in frame.columns if name not in corpus.text_columns}
    roles = {role: name for role, name in corpus.roles.items() if name not in added}
    corpus = corpus.model_copy(update={"columns": list(dict.fromkeys([*corpus.columns, *added])), "roles": roles})
    corpus.declared = {name: keys for name, keys in corpus.declared.items() if name not in added} | _declared(frame)
    rows = [row | {name: cells[at] for name, cells in added.items()} for at, row in enumerate(results.fitted.rows)]
    fitted = replace(results.fitted, rows=rows, record=results.record.model_copy(update={"corpus": corpus}))
    return Results(fitted, results.log, results.extras)


def _declared(frame: pandas.DataFrame) -> dict[str, dict[str, Any]]:
    """The order of each ordered Categorical."""
    ordered = {name: kind for name, kind in frame.dtypes.items() if getattr(kind, "ordered", False)}
    return {name: {"kind": "scale", "order": list(map(str, kind.categories))} for name, kind in ordered.items()}


def codebook_rows(codebook: Any) -> list[Row]:
    """From a table, a list of names, or a dict from each name to its description, its examples or its columns."""

    def row(name: Any, about: Any) -> Row:
        if isinstance(about, Mapping):
            return {"name": name, **about}
        return (
            {"name": name, "examples": list(about)}
            if isinstance(about, list | tuple)
            else {"name": name, "description": about}
        )

    if isinstance(codebook, pandas.Series):
        codebook = codebook.to_dict() if codebook.index.inferred_type == "string" else codebook.tolist()
    if isinstance(codebook, Mapping) and not isinstance(codebook.get("name"), list | tuple):
        return [row(name, about) for name, about in codebook.items()]
    if isinstance(codebook, list | tuple):
        return [dict(code) if isinstance(code, Mapping) else {"name": code} for code in codebook]
    frame = _frame(codebook)
    frame = frame.reset_index() if frame.index.name else frame
    return [
        dict(zip(frame.columns, row, strict=True))
        for row in zip(*map(_cells, map(frame.get, frame.columns)), strict=True)
    ]


def embeddings_of(embeddings: Any, rows: int) -> GivenEmbeddings | None:
    if embeddings is None:
        return None
    try:
        matrix = np.asarray(embeddings.tolist() if isinstance(embeddings, pandas.Series) else embeddings)
    except (TypeError, ValueError, RuntimeError):  # rows of several lengths, or a tensor on a GPU
        matrix = np.array(None)
    if not is_matrix_of_numbers(matrix):
        raise InputError(f"embeddings must be a matrix of numbers. Pass a NumPy array of shape ({rows:,}, dimensions).")
    if len(matrix) != rows:
        raise InputError(
            f"There are {counted(len(matrix), 'embedding')} for {counted(rows, 'text')}. "
            "Pass one for each text, in the same order, also for missing texts."
        )
    return lambda: matrix
