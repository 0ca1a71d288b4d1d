"""The sheet on which a person codes a blind sample: drawing it, reading it back, and comparing it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import islice

import numpy as np

from tuitopic.analysis.coding.agreement import agreement
from tuitopic.api import InputError, Row, Table
from tuitopic.coding.codebook import NO_CODE, column_called
from tuitopic.core.cells import cell_number, cell_text, column_names, folded, row_text
from tuitopic.core.records import Validation
from tuitopic.topics.passage_scores import PassageScores
from tuitopic.topics.results import Results, distinct_names

SHEET_COLUMNS = ("row", "text", "code")
MODEL = "the model"
_CODE_HEADER = re.compile(r"codes?[ _]?(\d+|\(\d+\))?")
_LONGEST_TEXT = 32_000  # what a spreadsheet's cell holds
_COMPARED_LETTERS, _EXCERPT_LETTERS = 60, 40
_FEWEST_ROWS = 2


def _letters(text: str) -> str:
    """What is left of a text after a spreadsheet, another encoding and another letter case."""
    return "".join(filter(str.isalnum, text.casefold()))


class _Learned:
    """The rows that the model learned from, their copies, and those that gave the codebook an example."""

    def __init__(self, results: Results) -> None:
        self._results, fitted, by_person = results, results.fitted, results.row_scores.by_person
        passages = PassageScores(fitted.text_rows)
        hashes = passages.total(fitted.text_hashes)
        self._rows = (
            set()
            if by_person is None
            else set(passages.rows[np.isin(hashes, hashes[by_person[passages.rows]])].tolist())
        )
        self._examples = {
            _letters(text) for topic in fitted.topic_set.topics if topic.code for text in topic.code.examples
        }
        self._excerpts = [example for example in self._examples if len(example) >= _EXCERPT_LETTERS]

    def __contains__(self, row: int) -> bool:
        if row in self._rows or not self._examples:
            return row in self._rows
        letters = _letters(_text(self._results, row))
        return letters in self._examples or any(excerpt in letters for excerpt in self._excerpts)


def _text(results: Results, row: int) -> str:
    return row_text(results.fitted.rows[row], results.record.corpus.text_columns)


def sheet_table(results: Results, rows: Sequence[int]) -> Table:
    """With nothing of what the model gave them."""
    if len(rows) < _FEWEST_ROWS:
        raise InputError("People have coded nearly every row, so none is left to draw.")
    return Table(SHEET_COLUMNS, [[row + 1, _text(results, row)[:_LONGEST_TEXT], None] for row in rows])


@dataclass
class Sheet:
    name: str
    codes: dict[int, list[int]] = field(default_factory=dict)
    blank: int = 0


def parse_sheet(results: Results, name: str, lines: Sequence[Row]) -> Sheet:
    """Its rows may be in any order, and it may have further columns."""
    columns, sheet, names = column_names(lines), Sheet(name), results.code_names
    row_column, text_column = column_called(["row"], columns), column_called(["text"], columns)
    code_columns = [column for column in columns if _CODE_HEADER.fullmatch(folded(column))]
    if row_column is None or not code_columns:
        raise InputError(
            f'{name} has no column "{"code" if row_column else "row"}". Do not change the sheet\'s headers. For a '
            "new sheet, run: tuitopic validate RUN -o SHEET"
        )
    mistakes: dict[str, list[str]] = {}
    for line in lines:
        if not any(cell_text(line.get(column)) for column in (row_column, text_column or "", *code_columns)):
            continue
        row = _row_of(results, line.get(row_column), cell_text(line.get(text_column or "")), name)
        try:
            topics = names.parse([line.get(column) for column in code_columns])
        except InputError as error:
            mistakes.setdefault(str(error), []).append(f"{row + 1:,}")
            continue
        if topics is None:
            sheet.blank += 1
        elif set(sheet.codes.setdefault(row, topics)) != set(topics):
            raise InputError(
                f"{name} has row {row + 1:,} twice, with different codes. Keep one line, and separate its codes with "
                '";".'
            )
    if mistakes:
        listed = [f'Where "row" is {", ".join(rows[:8])}: {error}' for error, rows in islice(mistakes.items(), 20)]
        fix = f'Separate codes by ";", and write "{NO_CODE}" where no code fits.'
        raise InputError("\n".join([f"{name} has codes that cannot be read. {fix}", *listed]))
    if not sheet.codes:
        raise InputError(f'No text is coded in {name}. Fill in its column "{code_columns[0]}", and save it.')
    return sheet


def _row_of(results: Results, cell: object, text: str, name: str) -> int:
    # A spreadsheet may show 1234 as 1,234 or 1.234.
    number = cell_number(re.sub(r"(?<=\d)[,. ](?=\d{3}(?!\d))", "", cell_text(cell)))
    if number is None or number != int(number) or not 1 <= number <= results.record.corpus.rows:
        raise InputError(
            f'In {name}, the text “{text[:40]}” has the row number "{cell_text(cell)[:40]}", but this run\'s rows go '
            f"from 1 to {results.record.corpus.rows:,}. Fix or delete that line."
        )
    theirs, ours = (
        _letters(each.encode("ascii", "ignore").decode()) or _letters(each)
        for each in (text, _text(results, int(number) - 1))
    )
    if theirs and not _is_same_start(theirs, ours):
        raise InputError(
            f"In {name}, row {int(number):,} has a different text from that row in this run: “{text[:40]}”. Either "
            "the sheet is from another corpus, or one of its columns was sorted without the others."
        )
    return int(number) - 1


def _is_same_start(first: str, second: str) -> bool:
    """A coder may have mended a typing mistake."""
    return SequenceMatcher(None, first[:_COMPARED_LETTERS], second[:_COMPARED_LETTERS]).ratio() >= 0.8


def validation(results: Results, sheets: Sequence[Sheet]) -> Validation:
    names, learned, scores = distinct_names(results.topics), _Learned(results), results.row_scores
    left_out: Counter[str] = Counter({"left blank": sum(sheet.blank for sheet in sheets)})
    model: dict[int, list[int]] = {}
    for row in sorted({row for sheet in sheets for row in sheet.codes}):
        if results.fitted.skips[row]:
            left_out["not scored by the model"] += 1
        elif row in learned:
            left_out["that the model learned from"] += 1
        else:
            model[row] = [mention.topic for mention in scores.mentions_of(row)]

    if not any(len(sheet.codes.keys() & model.keys()) >= _FEWEST_ROWS for sheet in sheets):
        left_out["too few to compare"] = len(model)
    pairs = [(sheet, MODEL, model) for sheet in sheets] + [(sheets[0], each.name, each.codes) for each in sheets[1:2]]
    figures = [
        agreement((sheet.name, other), sheet.codes, codes, names)
        for sheet, other, codes in pairs
        if len(sheet.codes.keys() & codes.keys()) >= _FEWEST_ROWS
    ]
    return Validation(
        with_model=[pair for pair in figures if pair.second == MODEL],
        between_people=next((pair for pair in figures if pair.second != MODEL), None),
        left_out=dict(+left_out),
        edits=results.version,
        rows=results.record.corpus.rows,
    )
