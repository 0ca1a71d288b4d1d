"""Reads SPSS's and Stata's data files with pyreadstat, a chunk of rows at a time."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tuitopic.api import Context, InputError, Reader, Row, Source
from tuitopic_builtin.readers import limits
from tuitopic_builtin.readers.statistics import StatisticsOptions
from tuitopic_builtin.readers.statistics.dates import Converter, spss_converter, stata_converter
from tuitopic_builtin.readers.statistics.value_labels import declared_keys, shown_as
from tuitopic_builtin.readers.values import plain

# Each chunk of a compressed file is found by reading from the start, so chunks grow until they have this size.
_CHUNK_BYTES = 200_000_000
_FIRST_CHUNK_ROWS, _GROWTH = 100, 20
_CELL_BYTES = 40  # in memory, apart from its text

Columns = dict[str, list[Any]]


class _DataFileReader(Reader[StatisticsOptions]):
    program: str
    function: str
    """In pyreadstat."""

    @abstractmethod
    def date_converter(self, display_format: str) -> Converter | None: ...

    def check_end(self, path: Path) -> None:
        """For damage that pyreadstat does not notice."""

    def read(self, source: Source, context: Context) -> Iterator[Row]:
        path = source.path
        _, metadata = self._parse(path, metadataonly=True)
        self.check_end(path)
        for name, wording in metadata.column_names_to_labels.items():
            if wording and wording.strip() not in ("", name):
                source.questions[name] = wording.strip()
        labels = self._labels(path, metadata)
        for name, own in labels.items():
            source.declared[name] = declared_keys(own, metadata.variable_measure.get(name, ""))
        for name, options in (metadata.mr_sets or {}).items():
            if options["is_dichotomy"] and set(options["variable_list"]) <= set(metadata.column_names):
                keys = {"columns": options["variable_list"], "wording": options["label"] or None}
                source.declared[name.lstrip("$")] = keys
        self._impossible_dates: Counter[str] = Counter()
        for chunk in self._chunks(path, metadata):
            columns = [self._shown(name, cells, labels.get(name, {}), metadata) for name, cells in chunk.items()]
            for cells in zip(*columns, strict=True):
                yield dict(zip(chunk, cells, strict=True))
        for name, count in self._impossible_dates.items():
            context.warn(f'Dates in "{name}" that are outside the years 1 to 9999 count as missing ({count:,} in all).')

    def _labels(self, path: Path, metadata: Any) -> dict[str, dict[Any, Any]]:
        labels = metadata.variable_value_labels
        used: dict[str, set[Any]] = {name: set() for name in labels}
        if numeric := [name for name in labels if metadata.readstat_variable_types[name] != "string"]:
            for chunk in self._chunks(path, metadata, usecols=numeric):
                for name, cells in chunk.items():
                    used[name].update(cell for cell in cells if cell is not None)
        return {name: shown_as(labels[name], used[name]) for name in labels}

    def _shown(self, name: str, cells: list[Any], labels: dict[Any, Any], metadata: Any) -> Iterator[Any]:
        # pyreadstat has already turned what the file declares as missing into None.
        as_date = self.date_converter(metadata.original_variable_types[name] or "")
        is_single_precision = metadata.readstat_variable_types[name] == "float"
        for cell in cells:
            if cell in labels:
                yield labels[cell]
            elif cell is None or isinstance(cell, str):
                yield cell
            elif as_date:
                try:
                    yield as_date(cell)
                except (OverflowError, ValueError):
                    self._impossible_dates[name] += 1
                    yield None
            elif is_single_precision and cell % 1:
                yield plain(float(str(np.float32(cell))))  # 5.1, and not 5.099999904632568
            else:
                yield plain(cell)

    def _chunks(self, path: Path, metadata: Any, usecols: list[str] | None = None) -> Iterator[Columns]:
        expected = metadata.number_rows  # some programs leave it out
        done, unpacked, wanted = 0, 0, _FIRST_CHUNK_ROWS
        while not expected or done < expected:
            chunk, _ = self._parse(path, row_offset=done, row_limit=wanted, usecols=usecols)
            rows = len(next(iter(chunk.values()), ()))
            if not rows:
                break
            lengths = [len(cell) for cells in chunk.values() for cell in cells if isinstance(cell, str)]
            if max(lengths, default=0) > limits.LONGEST_TEXT:
                raise limits.too_long(f"A text in {path}")
            unpacked += sum(lengths) + rows * len(chunk)
            limits.require_unpackable(path, unpacked)
            yield chunk
            done += rows
            if rows < wanted:
                break
            row_bytes = sum(lengths) // rows + _CELL_BYTES * len(chunk)
            wanted = max(1, min(wanted * _GROWTH, _CHUNK_BYTES // row_bytes))
        if expected and done != expected:
            raise self._damaged(path, f"it has {done:,} of its {expected:,} rows")
        if not done:
            raise InputError(f"{path} has no rows. Save it again from {self.program}, with its data.")

    def _parse(self, path: Path, **options: Any) -> tuple[Columns, Any]:
        import pyreadstat

        try:
            columns, metadata = getattr(pyreadstat, self.function)(
                path, output_format="dict", disable_datetime_conversion=True, encoding=self.options.encoding, **options
            )
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, OSError, ValueError, LookupError) as error:
            if isinstance(error, UnicodeError) or any(word in str(error) for word in ("encoding", "character set")):
                raise InputError(
                    f"Cannot decode the text in {path} ({error}). Save it again from {self.program} as Unicode, or "
                    'name its encoding, as in corpus.encoding = "windows-1252".'
                ) from None
            raise self._damaged(path, str(error)) from None
        return columns, metadata

    def _damaged(self, path: Path, reason: str) -> InputError:
        return InputError(
            f"Cannot read {path} as {self.program} data ({reason}). Check that it is complete, or save it again from "
            f"{self.program} with no password."
        )


class SpssReader(_DataFileReader):
    program, function = "SPSS", "read_sav"

    def date_converter(self, display_format: str) -> Converter | None:
        return spss_converter(display_format)


class StataReader(_DataFileReader):
    program, function = "Stata", "read_dta"

    def date_converter(self, display_format: str) -> Converter | None:
        return stata_converter(display_format)

    def check_end(self, path: Path) -> None:
        # The value labels come last, and a file that is cut there is read without them. Before Stata 13, nothing
        # marks the end.
        with path.open("rb") as file:
            if file.read(11) == b"<stata_dta>":
                file.seek(max(0, path.stat().st_size - 64))
                if b"</stata_dta>" not in file.read():
                    raise self._damaged(path, "it is cut short")
