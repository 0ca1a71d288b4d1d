"""The read stage: from rows to the texts that are used, their labels and dates, and why other rows are not."""

from array import array
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from tuitopic.api import Array, Context, InputError, Row
from tuitopic.common.wording import counted, listed, rows_have
from tuitopic.core.cells import SET_ASIDE, answer_text, cell_text, cleaned_text, folded, is_number
from tuitopic.core.hashing import hash_text, hash_values
from tuitopic.core.records import (
    EMPTY_TEXT,
    FILTERED,
    NOT_ANSWERS,
    NOT_SAMPLED,
    NOT_TEXT,
    SKIP_REASONS,
    CorpusRecord,
    CorpusSummary,
)
from tuitopic.corpus.cleaning import Cleaning
from tuitopic.corpus.roles import find_column
from tuitopic.corpus.row_filters import meets, random_mask
from tuitopic.corpus.text.dates import read_dates
from tuitopic.corpus.text.language import language_shares, shares_text
from tuitopic.corpus.text.passages import word_count
from tuitopic.settings.options import as_toml
from tuitopic.settings.schema import CorpusSettings

NO_TOPIC = "Such rows have no topic, but they stay in exports."
_LISTED_CLASSES, _LANGUAGE_SAMPLE = 100, 300
_NAMED_ROWS = 5


@dataclass(frozen=True, kw_only=True)
class RowFacts:
    """What is known of a corpus's rows once they have been gone through. A text is a document or a passage."""

    record: CorpusRecord
    skips: Array
    """For each row, an index into SKIP_REASONS."""
    text_rows: Array
    """For each text, its row. The passages of a document share one."""
    keys: Array
    """For each text, its hash."""
    words: Array
    """For each text, its length."""
    classes: list[str]
    labels: Array | None = None
    """For each text, its class or -1."""
    dates: Array | None = None
    """For each row, its day or NaT."""

    @property
    def row_labels(self) -> Array | None:
        if self.labels is None:
            return None
        labels = np.full(len(self.skips), -1, dtype=self.labels.dtype)
        labels[self.text_rows] = self.labels
        return labels


@dataclass(frozen=True, kw_only=True)
class Corpus(RowFacts):
    rows: Sequence[Row]
    texts: Sequence[str]
    places: Array | None = None
    """Once the texts are cut: where each passage starts and stops in its row's text."""


def corpus_of_rows(
    rows: Sequence[Row],
    record: CorpusRecord,
    settings: CorpusSettings,
    context: Context,
    cleaning: Cleaning | None = None,
    may_be_empty: bool = False,
    settled_skips: Array | None = None,
    languages: dict[str, float] | None = None,
) -> Corpus:
    """For rows that are in memory. The last arguments are those of `examine_rows`."""
    if cleaning:
        rows = list(cleaning.cleaned(rows, record.text_columns, context))
        record.cleaning = cleaning.records
    texts: list[str] = []
    facts, used = examine_rows(rows, record, settings, texts.append, context, may_be_empty, settled_skips, languages)
    record.source = record.source or hash_values(record.text_columns, facts.keys)
    return Corpus(**vars(facts), rows=rows, texts=list(compress(texts, used)))


def examine_rows(
    rows: Sequence[Row],
    record: CorpusRecord,
    settings: CorpusSettings,
    keep_text: Callable[[str], None],
    context: Context,
    may_be_empty: bool = False,
    settled_skips: Array | None = None,
    languages: dict[str, float] | None = None,
) -> tuple[RowFacts, Array]:
    """With a mark for each of the texts that `keep_text` was given, if the corpus uses it.

    `settled_skips` are those of the first rows, which an earlier fit has used or left out.
    `languages` are their shares, if those have been told already.
    """
    where = {find_column(name, record.columns, "corpus.where"): test for name, test in settings.where.items()}
    cells: dict[str, list[str]] = {name: [] for name in record.roles.values()}
    answers: dict[str, list[str]] = {name: [] for name in where}
    skips, numeric = np.zeros(len(rows), dtype=np.uint8), np.zeros(len(rows), dtype=bool)
    keys, owners, lengths, examples = array("Q"), array("q"), array("q"), []
    for number, row in enumerate(rows):
        context.progress(number, len(rows), "rows checked")
        for name, column in cells.items():
            column.append("" if SET_ASIDE in row else cell_text(row.get(name)))
        for name, column in answers.items():
            column.append("" if SET_ASIDE in row else answer_text(row.get(name)))
        if SET_ASIDE in row:
            skips[number] = row[SET_ASIDE]
        elif text := cleaned_text(row, record.text_columns):
            numeric[number] = is_number(text)
            keep_text(text)
            keys.append(hash_text(text))
            lengths.append(word_count(text))
            owners.append(number)
            if number % max(1, len(rows) // _LANGUAGE_SAMPLE) == 0:
                examples.append((number, text[:1000]))
        else:
            nested = any(isinstance(row.get(name), list | dict) for name in record.text_columns)
            skips[number] = NOT_TEXT if nested else EMPTY_TEXT
    if np.sum(numeric) == np.sum(skips == 0) and not may_be_empty:
        columns = " and ".join(f'"{name}"' for name in record.text_columns)
        raise InputError(f"There is no text in the column {columns}. Name the right column as corpus.text.")

    _filter_and_sample(skips, where, answers, settings, context)
    if settled_skips is not None:
        skips[: len(settled_skips)] = settled_skips
    _report_odd_rows(skips, numeric, bool(record.cleaning), context)
    if languages is None:
        languages = language_shares([text for number, text in examples if skips[number] != FILTERED])
    _check_languages(languages, settings.languages, context)

    used = skips[np.array(owners)] == 0
    text_rows, names, classes, labels = np.array(owners)[used], [], [], None
    if "label" in record.roles:
        column = cells[record.roles["label"]]
        names = [column[row] for row in np.flatnonzero(skips == 0)]
        classes = sorted(set(names) - {""})
        _check_classes(classes, len(names), context)
        codes = {name: code for code, name in enumerate(classes)}
        labels = np.array([codes.get(column[row], -1) for row in text_rows], np.int32)
    facts = RowFacts(
        record=record,
        skips=skips,
        text_rows=text_rows,
        keys=np.array(keys)[used],
        words=np.array(lengths)[used],
        classes=classes,
        labels=labels,
        dates=_dates(cells[record.roles["date"]], settings.day_first, context) if "date" in record.roles else None,
    )
    record.hash = hash_values(facts.keys, skips, labels)
    if used.any():
        record.summary = _summary(facts, Counter(filter(None, names)))
        record.summary.languages = languages if len(languages) > 1 else {}
    return facts, used


def _filter_and_sample(
    skips: Array, where: Mapping[str, Any], cells: Mapping[str, list[str]], settings: CorpusSettings, context: Context
) -> None:
    for name, condition in where.items():
        is_met = meets(name, cells[name], condition, settings.day_first, context)
        skips[~is_met & ~np.isin(skips, NOT_ANSWERS)] = FILTERED
        if skips.all():
            usual = ", ".join(f'"{cell[:40]}"' for cell, _ in Counter(cells[name]).most_common(8))
            raise InputError(
                f'corpus.where leaves no row with text. Loosen the condition on "{name}", whose values include {usual}.'
            )
    candidates = np.flatnonzero(skips == 0)
    skips[candidates[~random_mask("sample", settings.sample, len(candidates), context.seed)]] = NOT_SAMPLED


def _report_odd_rows(skips: Array, numeric: Array, is_cleaned: bool, context: Context) -> None:
    once_cleaned = ", or nothing once it is cleaned" if is_cleaned else ""
    for odd, what, outcome in (
        (skips == EMPTY_TEXT, f"no text (empty, or a missing value such as NA{once_cleaned})", NO_TOPIC),
        (skips == NOT_TEXT, "a list or a table in place of text", NO_TOPIC),
        (numeric & (skips == 0), "only a number", "The number is treated as text."),
    ):
        if odd.any():
            context.warn(f"{rows_have(int(odd.sum()))} {what}. The first is row {odd.argmax() + 1:,}. {outcome}")
    found = [(SKIP_REASONS[code], rows) for code in NOT_ANSWERS if len(rows := np.flatnonzero(skips == code) + 1)]
    if found:
        each = listed([f"{_rows_named(rows.tolist())} as {reason}" for reason, rows in found])
        context.warn(f"Set aside {each}. {NO_TOPIC} To use them, set corpus.set_aside = false.")


def _rows_named(rows: list[int]) -> str:
    first = [f"{row:,}" for row in rows[:_NAMED_ROWS]] + (["others"] if len(rows) > _NAMED_ROWS else [])
    return f"row {first[0]}" if len(rows) == 1 else f"{len(rows):,} rows ({listed(first)})"


def _check_languages(shares: dict[str, float], named: list[str], context: Context) -> None:
    if shares.keys() <= set(named):
        return
    main, *others = shares
    if not others:
        context.warn(
            f'The texts seem to be in the language "{main}", but corpus.language is "{named[0]}". '
            f'Set language = "{main}", for the right stop words and encoder.'
        )
    else:
        context.warn(
            f"The texts seem to be in several languages: {shares_text(shares)}. For topics that span them, set "
            f'corpus.language = "{main}" and other_languages = {as_toml(others)}.'
        )


def _check_classes(classes: list[str], texts: int, context: Context) -> None:
    spellings: dict[str, str] = {}
    for name in classes:
        if (first := spellings.setdefault(folded(name), name)) != name:
            context.warn(
                f'The labels "{first}" and "{name}" count as two classes. If they mean the same, spell them the same '
                "way."
            )
            break
    if len(classes) > max(10, texts // 2):
        context.warn(f"There are {len(classes):,} classes in {texts:,} documents. Check that corpus.label is right.")


def _dates(cells: list[str], day_first: bool | None, context: Context) -> Array:
    dates = read_dates(cells, day_first, context.warn)
    if unread := [row for row in np.flatnonzero(np.isnat(dates)).tolist() if cells[row]]:
        example = f'The first is "{cells[unread[0]][:40]}" in row {unread[0] + 1:,}.'
        if np.isnat(dates).all():
            raise InputError(f"corpus.date names a column with no date in it. {example} Write dates as 2024-12-31.")
        context.warn(f"Cannot read the date of {counted(len(unread), 'row')}, which trends leave out. {example}")
    return dates


def _summary(facts: RowFacts, classes: Counter[str]) -> CorpusSummary:
    rows, words = facts.text_rows, facts.words
    days = facts.dates[rows] if facts.dates is not None else np.array([], dtype="datetime64[D]")
    days = days[~np.isnat(days)]
    return CorpusSummary(
        documents=len(rows),
        left_out={
            SKIP_REASONS[code]: count for code, count in enumerate(np.bincount(facts.skips).tolist()) if code and count
        },
        repeated=len(rows) - len(np.unique(facts.keys)),
        words=(int(words.min()), int(np.median(words)), int(words.max())),
        classes=dict(classes.most_common(_LISTED_CLASSES)),
        class_count=len(classes),
        dates=(str(days.min()), str(days.max())) if len(days) else None,
    )
