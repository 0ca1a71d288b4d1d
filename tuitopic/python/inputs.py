"""What a Python program passes to `TopicModel`, checked and turned into what the core takes."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas

from tuitopic.api import InputError
from tuitopic.common.wording import counted
from tuitopic.core.coding.codebook import NO_CODE
from tuitopic.core.pipeline import GivenEmbeddings
from tuitopic.core.results import Results
from tuitopic.core.stages.columns import find_column
from tuitopic.settings.keys import CorpusKeys
from tuitopic.settings.layers import Layer, Merged
from tuitopic.settings.options import check_table, reject_unknown_keys
from tuitopic.settings.project import settings_for_texts
from tuitopic.settings.registry import Registry
from tuitopic.settings.schema import CorpusSettings, Settings, as_table

_COLUMN = "text"
_CORPUS_KEYS = ["language", "other_languages", "passage_words", "sample", "train"]
_MODEL_KEYS = {"model": "name", "topics": "topics"}
_WHAT_TO_PASS = "Pass a list, an array or a column with one text for each document"
GIVEN_ARRAY = "an array in Python"
"""Stands in the settings where a project names its file of embeddings."""


@dataclass(frozen=True)
class TextColumn:
    name: str
    cells: list[str | None]
    index: Any
    """That of a pandas column, or None."""


def text_column(texts: Any) -> TextColumn:
    if isinstance(texts, str | bytes | os.PathLike):
        raise InputError(
            f"This is a single string, not a collection of texts. {_WHAT_TO_PASS}, such as [text]. To fit a file, "
            "use: tuitopic init FILE"
        )
    if hasattr(texts, "columns"):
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
    return TextColumn(
        name if isinstance(name, str) and name else _COLUMN,
        [_cell(value, number) for number, value in enumerate(values)],
        texts.index if isinstance(texts, pandas.Series) else None,
    )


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


def known_column(known: Any, texts: TextColumn) -> dict[str, list[str | None]]:
    """By its name, or empty if there is none. A list of codes becomes one cell."""
    if known is None:
        return {}
    if isinstance(known, Iterable) and not isinstance(known, str | bytes | Mapping) and getattr(known, "ndim", 1) == 1:
        known = ["; ".join(map(str, cell)) or NO_CODE if isinstance(cell, list | tuple) else cell for cell in known]
    if not isinstance(known, list) or len(known) != len(texts.cells):
        raise InputError("known must be a column with one item for each text: its codes, or None if it is not coded.")
    return {"known" if texts.name != "known" else "known_codes": text_column(known).cells}


def as_pandas(table: Any) -> Any:
    """A table of Polars or Arrow as one of pandas, whose own constructor would lose the names of its columns."""
    if isinstance(table, pandas.DataFrame) or not hasattr(table, "__arrow_c_stream__"):
        return table
    import pyarrow

    return pyarrow.table(table).to_pandas()


def with_columns(results: Results, table: Any, names: Sequence[str], index: Any) -> Results:
    """The same results, as if the corpus had had these columns of the table."""
    frame, corpus = pandas.DataFrame(table).rename(columns=str), results.record.corpus
    if len(frame) != corpus.rows:
        raise InputError(
            f"The table has {counted(len(frame), 'row')}, and the model was fitted on {corpus.rows:,}. Pass the table "
            "that the texts came from, with its rows in the same order."
        )
    if isinstance(table, pandas.DataFrame) and index is not None and not frame.index.equals(index):
        raise InputError(
            "The table's index does not match that of the texts. Pass the table with its rows in the order that they "
            "were fitted in."
        )
    frame = frame[list(dict.fromkeys(find_column(name, list(frame.columns), "effects") for name in names))]
    added = frame.astype(object).where(frame.notna(), None).to_dict("records") or [{}] * corpus.rows
    roles = {role: name for role, name in corpus.roles.items() if name not in frame.columns}
    corpus = corpus.model_copy(update={"columns": list(dict.fromkeys([*corpus.columns, *frame])), "roles": roles})
    rows = [{**row, **more} for row, more in zip(results.fitted.rows, added, strict=True)]
    fitted = replace(results.fitted, rows=rows, record=results.record.model_copy(update={"corpus": corpus}))
    return Results(fitted, results.edits, results.notes)


def category_order(table: Any, name: str | None) -> list[Any]:
    """That of an ordered pandas column, and otherwise none."""
    kind = getattr(table[name], "dtype", None) if name in getattr(table, "columns", ()) else None
    return list(kind.categories) if isinstance(kind, pandas.CategoricalDtype) and kind.ordered else []


def embeddings_of(embeddings: Any, rows: int) -> GivenEmbeddings | None:
    if embeddings is None:
        return None
    try:
        matrix = np.asarray(embeddings.tolist() if isinstance(embeddings, pandas.Series) else embeddings)
    except (TypeError, ValueError, RuntimeError):  # rows of several lengths, or a tensor on a GPU
        matrix = np.array(None)
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiu" or not matrix.shape[1]:
        raise InputError(f"embeddings must be a matrix of numbers. Pass a NumPy array of shape ({rows:,}, dimensions).")
    if len(matrix) != rows:
        raise InputError(
            f"There are {counted(len(matrix), 'embedding')} for {counted(rows, 'text')}. "
            "Pass one for each text, in the same order, also for missing texts."
        )
    return lambda: matrix


def settings_of(
    parameters: Mapping[str, Any], column: str, with_embeddings: bool, known: str | None = None
) -> tuple[Settings, Registry]:
    """From `TopicModel`'s parameters, by way of the tables that a project file would have."""
    given = {name: _plain(value, name) for name, value in parameters.items() if value is not None}
    given = {"options": {}, "corpus": {}, "encoder": {}, "coding": {}} | given
    for name in ("options", "corpus", "clean", "preprocess", "vocabulary", "encoder", "naming", "coding"):
        if not isinstance(given.get(name, {}), dict):
            example = f'{{"model": {given[name]!r}}}' if name == "encoder" else '{"key": value}'
            raise InputError(f"TopicModel: {name} must be a dict, as in {name}={example}.")
    if taken := given["options"].keys() & {"name", "topics"}:
        raise InputError(f'TopicModel: "{taken.pop()}" is not an option. Write TopicModel("s3", topics=20).')
    if "embeddings" in given["encoder"]:
        raise InputError("TopicModel: pass embeddings with the texts, as in fit(texts, embeddings=array).")
    model = given.pop("options") | {key: given.pop(name) for name, key in _MODEL_KEYS.items() if name in given}
    if "known" in given["coding"]:
        raise InputError("TopicModel: pass known codes with the texts, as in fit(texts, known=column).")
    given["coding"] |= {"known": known} if known else {}
    if with_embeddings:
        given["encoder"]["embeddings"] = GIVEN_ARRAY
    corpus = Layer(given.pop("corpus"), "TopicModel: corpus.")
    with Merged(corpus, home=corpus).located():
        reject_unknown_keys(corpus.values, _CORPUS_KEYS)
        corpus_settings = CorpusSettings(**check_table({**corpus.values, "text": column}, CorpusKeys))
    return settings_for_texts(Layer(given | {"model": model}, "TopicModel: "), corpus_settings, Path.cwd())


def _plain(value: Any, parameter: str) -> Any:
    """As TOML would give it: no NumPy numbers, tuples, sets, paths or None."""
    if isinstance(value, Mapping):
        return {str(key): _plain(item, parameter) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple | set | frozenset):
        return [_plain(item, parameter) for item in (value if isinstance(value, Sequence) else sorted(value))]
    if isinstance(value, np.generic | np.ndarray):
        return _plain(value.tolist(), parameter)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, str | int | float):
        return value
    raise InputError(
        f"TopicModel: {parameter} cannot hold a {type(value).__name__}. Give names, numbers and paths, as in a project "
        "file. To use an encoder object of your own, pass its vectors: fit(texts, embeddings=array)."
    )


def parameters_of(settings: Settings) -> dict[str, Any]:
    """The parameters that fit such a model again."""
    tables = as_table(settings)
    options = {key: value for key, value in tables["model"].items() if key not in ("name", "id", "topics")}
    return {
        "model": settings.model.name,
        "topics": settings.model.topics,
        "seed": settings.seed,
        "options": options,
        "encoder": tables["encoder"]
        and {key: value for key, value in tables["encoder"].items() if key != "embeddings"},
        "coding": tables["coding"] and {"multiple": settings.multiple_codes},
        "corpus": {key: tables["corpus"][key] for key in _CORPUS_KEYS},
        **{name: tables[name] for name in ("clean", "preprocess", "vocabulary", "naming", "metrics", "plugins")},
    }
