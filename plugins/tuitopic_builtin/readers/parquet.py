"""Reads Parquet."""

from collections.abc import Iterator

import pyarrow
from pyarrow.parquet import ParquetFile

from tuitopic.api import Context, InputError, Options, Reader, Row, Source
from tuitopic_builtin.readers.limits import require_unpackable
from tuitopic_builtin.readers.table_layout import distinct_names
from tuitopic_builtin.readers.values import plain

_BATCH_ROWS = 64


def _spelt_out(column: pyarrow.Array) -> pyarrow.Array:
    return column.dictionary_decode() if pyarrow.types.is_dictionary(column.type) else column


class ParquetReader(Reader[Options]):
    def read(self, source: Source, context: Context) -> Iterator[Row]:
        try:
            with ParquetFile(source.path) as file:
                names = distinct_names(file.schema_arrow.names)
                groups = map(file.metadata.row_group, range(file.num_row_groups))
                require_unpackable(source.path, sum(group.total_byte_size for group in groups))
                unpacked = 0
                for batch in file.iter_batches(_BATCH_ROWS):
                    columns = list(map(_spelt_out, batch.columns))
                    # A repeated value is stored once, so the sizes above can be far too low.
                    require_unpackable(source.path, unpacked := unpacked + sum(column.nbytes for column in columns))
                    for cells in zip(*(column.to_pylist() for column in columns), strict=True):
                        yield dict(zip(names, map(plain, cells), strict=True))
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise InputError(f"Cannot read {source.path} as Parquet: {error} Check that it is whole.") from None
