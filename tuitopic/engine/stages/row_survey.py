"""Goes through a corpus's rows: which are used, their texts' hashes, their labels and dates, and a summary."""

from array import array
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from tuitopic.api import Array, Context, InputError, State
from tuitopic.engine.cache.hashing import hash_text, hash_values
from tuitopic.engine.cache.texts import TextWriter
from tuitopic.engine.phrases import counted
from tuitopic.engine.stages.columns import find_column
from tuitopic.engine.stages.selection import drawn, meets
from tuitopic.engine.store.records import (
    EMPTY_TEXT,
    FILTERED,
    NOT_SAMPLED,
    NOT_TEXT,
    SKIP_REASONS,
    CorpusRecord,
    CorpusSummary,
)
from tuitopic.engine.store.rows import Rows
from tuitopic.engine.text.cells import cell_text, folded, is_number, row_text
from tuitopic.engine.text.dates import read_dates
from tuitopic.engine.text.language import plain_language
from tuitopic.engine.text.passages import split_passages, word_count

_LISTED_CLASSES, _LANGUAGE_SAMPLE = 100, 300


def survey_rows(
    rows: Rows, record: CorpusRecord, table: Mapping[str, Any], writer: TextWriter, context: Context
) -> State:
    """Arrays by row (`skips`, `dates`) and by text (`rows`, `keys`, `words`, `labels`, `spans`), and the record."""
    where = {find_column(name, record.columns, "corpus.where"): test for name, test in table["where"].items()}
    cells: dict[str, list[str]] = {name: [] for name in (*where, *record.roles.values())}
    skips, numeric = np.zeros(len(rows), dtype=np.uint8), np.zeros(len(rows), dtype=bool)
    keys, owners, lengths, examples = array("Q"), array("q"), array("q"), []
    for number, row in enumerate(rows):
        context.progress(number, len(rows), "rows checked")
        for name, column in cells.items():
            column.append(cell_text(row.get(name)))
        if text := row_text(row, record.text_columns):
            numeric[number], passages = is_number(text), split_passages(text, table["passage_words"])
            writer.add(passages)
            keys.extend(map(hash_text, passages))
            lengths.extend(map(word_count, passages))
            owners.extend([number] * len(passages))
            if number % max(1, len(rows) // _LANGUAGE_SAMPLE) == 0:
                examples.append((number, text[:1000]))
        else:
            nested = any(isinstance(row.get(name), list | dict) for name in record.text_columns)
            skips[number] = NOT_TEXT if nested else EMPTY_TEXT
    if np.sum(numeric) == np.sum(skips == 0):
        columns = " and ".join(f'"{name}"' for name in record.text_columns)
        raise InputError(f"There is no text in the column {columns}. Name the right column as corpus.text.")

    for name, condition in where.items():
        skips[~meets(name, cells[name], condition, table["day_first"], context)] = FILTERED
        if skips.all():
            usual = ", ".join(f'"{cell[:40]}"' for cell, _ in Counter(cells[name]).most_common(8))
            raise InputError(
                f'corpus.where leaves no row with text. Loosen it for "{name}", whose values include {usual}.'
            )
    candidates = np.flatnonzero(skips == 0)
    skips[candidates[~drawn("sample", table["sample"], len(candidates), context.seed)]] = NOT_SAMPLED
    _report_odd_rows(skips, numeric, context)
    _check_language([text for number, text in examples if skips[number] != FILTERED], table["language"], context)

    text_rows, words = np.array(owners), np.array(lengths)
    used = skips[text_rows] == 0
    state: State = {"rows": text_rows[used], "words": words[used], "keys": np.array(keys, dtype=np.uint64)[used]}
    state |= {"spans": writer.spans[used], "skips": skips, "classes": []}
    labels = (
        [cells[record.roles["label"]][row] for row in np.flatnonzero(skips == 0)] if "label" in record.roles else []
    )
    if labels:
        state["classes"] = sorted(set(labels) - {""})
        _check_classes(state["classes"], len(labels), context)
        codes = {name: code for code, name in enumerate(state["classes"])}
        state["labels"] = np.array(
            [codes.get(cells[record.roles["label"]][row], -1) for row in state["rows"]], np.int32
        )
    if "date" in record.roles:
        state["dates"] = _dates(cells[record.roles["date"]], table["day_first"], context)
    record.hash = hash_values(state["keys"], skips, state.get("labels"))
    record.summary = _summary(state, Counter(filter(None, labels)))
    return state | {"record": record.model_dump()}


def _report_odd_rows(skips: Array, numeric: Array, context: Context) -> None:
    for odd, what in (
        (skips == EMPTY_TEXT, "with no text (empty, or a missing value such as NA), and no topic"),
        (skips == NOT_TEXT, "with a list or a table in place of text, and no topic"),
        (numeric & (skips == 0), "with only a number, read as text"),
    ):
        if odd.any():
            context.warn(f"Kept {counted(int(odd.sum()), 'row')} {what}. The first is row {odd.argmax() + 1:,}.")


def _check_language(texts: list[str], language: str, context: Context) -> None:
    if (found := plain_language(texts)) not in (None, language):
        context.warn(
            f'The texts seem to be in the language "{found}", but corpus.language is "{language}". '
            f'Set language = "{found}", for the right stop words and encoder.'
        )


def _check_classes(classes: list[str], texts: int, context: Context) -> None:
    spellings: dict[str, str] = {}
    for name in classes:
        if (first := spellings.setdefault(folded(name), name)) != name:
            context.warn(f'The labels "{first}" and "{name}" count as two classes. If they are one, spell them alike.')
            break
    if len(classes) > max(10, texts // 2):
        context.warn(f"There are {len(classes):,} classes in {texts:,} documents. Check that corpus.label is right.")


def _dates(cells: list[str], day_first: bool | None, context: Context) -> Array:
    dates = read_dates(cells, day_first)
    if unread := [row for row in np.flatnonzero(np.isnat(dates)).tolist() if cells[row]]:
        example = f'The first is "{cells[unread[0]][:40]}" in row {unread[0] + 1:,}.'
        if np.isnat(dates).all():
            raise InputError(f"corpus.date names a column with no date in it. {example} Write dates as 2024-12-31.")
        context.warn(f"Cannot read the date of {counted(len(unread), 'row')}, which trends leave out. {example}")
    return dates


def _summary(state: State, classes: Counter[str]) -> CorpusSummary:
    rows, firsts = np.unique(state["rows"], return_index=True)
    words = np.add.reduceat(state["words"], firsts)
    days = state["dates"][rows] if "dates" in state else np.array([], dtype="datetime64[D]")
    days = days[~np.isnat(days)]
    return CorpusSummary(
        documents=len(rows),
        left_out={
            SKIP_REASONS[code]: count
            for code, count in enumerate(np.bincount(state["skips"]).tolist())
            if code and count
        },
        repeated=len(rows) - len(np.unique(np.add.reduceat(state["keys"], firsts))),
        words=(int(words.min()), int(np.median(words)), int(words.max())),
        passages=len(state["rows"]),
        classes=dict(classes.most_common(_LISTED_CLASSES)),
        class_count=len(classes),
        dates=(str(days.min()), str(days.max())) if len(days) else None,
    )
