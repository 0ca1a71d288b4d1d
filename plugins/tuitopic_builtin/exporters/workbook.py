"""Writes xlsx."""

import io
import re
import tempfile
import traceback
from itertools import chain
from operator import length_hint
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError

from tuitopic.api import Exporter, InputError, Options, Table
from tuitopic_builtin.exporters.cells import flat

_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_575, 16_384, 32_767
# What a spreadsheet shows as it was written: not 007, 1.50, or more digits than it keeps.
_PLAIN_NUMBER = re.compile(r"(?!.{16})(0|-?[1-9][0-9]*|-?(0|[1-9][0-9]*)\.[0-9]*[1-9])")


def _refuse_beyond(limit: int, size: int, what: str) -> None:
    if size > limit:
        raise InputError(
            f"An .xlsx file holds up to {limit:,} {what}, and this table has {size:,}. Export to .csv or .parquet "
            "instead."
        )


class XlsxExporter(Exporter[Options]):
    def write(self, table: Table, path: Path) -> None:
        _refuse_beyond(_MOST_COLUMNS, len(table.columns), "columns")
        _refuse_beyond(_MOST_ROWS, length_hint(table.rows), "rows")
        # Packed in memory: XlsxWriter leaves its zip open when a write fails, and it would fail again at exit.
        packed = io.BytesIO()
        with tempfile.TemporaryDirectory() as scratch:
            book = Workbook(packed, {"constant_memory": True, "tmpdir": scratch})
            book.use_zip64()
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            sheet.set_row(0, None, book.add_format({"bold": True}))
            sheet.set_column(0, len(table.columns) - 1, 16)
            try:
                for line, row in enumerate(chain([table.columns], table.rows)):
                    _refuse_beyond(_MOST_ROWS, line, "rows")
                    for column, value in enumerate(map(flat, row)):
                        _write_cell(sheet, line, column, value)
            finally:
                try:
                    book.close()
                except FileCreateError as error:
                    cause = error.args[0]
                    traceback.clear_frames(cause.__traceback__)  # which closes the zip while `packed` is still open
                    raise cause from None
        path.write_bytes(packed.getbuffer())


def _write_cell(sheet: Any, line: int, column: int, value: Any) -> None:
    if value is None or value == "":
        return
    if not isinstance(value, str) and abs(value) < 1e15:
        sheet.write(line, column, value)
    elif line and _PLAIN_NUMBER.fullmatch(str(value)):
        sheet.write_number(line, column, float(value))
    else:
        text = str(value)
        _refuse_beyond(_MOST_CHARACTERS, len(text), f"characters in a cell (see row {line:,})")
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for XML of its own, and write it unescaped.
            sheet.write_rich_string(line, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(line, column, text)
