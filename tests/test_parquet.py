"""Parquet as other programs write it, and its types on the way back out."""

from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from helpers import Listener, apply_to, planted_rows, write_csv, write_folder, write_parquet
from tuitopic.api import InputError, Options, Source, Table
from tuitopic_builtin.exporters.typed import ParquetExporter
from tuitopic_builtin.readers.parquet import ParquetReader

NMF = 'name = "nmf"\ntopics = 4'


def read(path, context=None):
    return list(ParquetReader(Options()).read(Source(path), context or Listener()))


def write_like_spark(folder, rows, keys):
    name = "part-0000{i}-c000.snappy.parquet"
    pq.write_to_dataset(pa.Table.from_pylist(rows), folder, partition_cols=keys, basename_template=name)
    (folder / "_SUCCESS").touch()
    (folder / "._SUCCESS.crc").write_bytes(b"crc\0")
    pq.write_metadata(pa.Table.from_pylist(rows).schema, folder / "_common_metadata")


def test_a_folder_of_parts_is_one_table_with_its_partitions_as_columns(tmp_path):
    rows = [
        {"text": "one", "year": 2023, "zip": "00501", "_place": "a/b=c é"},
        {"text": "two", "year": 2024, "zip": "90210", "_place": None},
    ]
    write_like_spark(tmp_path / "x.parquet", rows, ["year", "zip", "_place"])
    context = Listener()
    assert (read(tmp_path / "x.parquet", context), context.warnings) == (rows, [])


def test_parts_come_in_the_order_of_their_numbers_and_what_is_left_out_is_named(tmp_path):
    (tmp_path / "_temporary").mkdir()
    for number, name in enumerate(["000000_0", "part.2.parquet", "part.10.parquet", "_temporary/part.3.parquet"]):
        write_parquet(tmp_path / name, [{"n": number}])
    (tmp_path / "README.md").write_text("About this table")
    context = Listener()
    assert read(tmp_path, context) == [{"n": 0}, {"n": 1}, {"n": 2}]
    assert "has not finished" in context.warnings[0]
    assert "README.md" in context.warnings[1]


@pytest.mark.parametrize(
    ("file", "message"),
    [("_SUCCESS", "no Parquet files"), ("part-1.parquet", "part-1.parquet as Parquet"), ("_delta_log", "Delta Lake")],
)
def test_a_folder_that_is_no_sound_table_is_refused(tmp_path, file, message):
    (tmp_path / file).touch()
    with pytest.raises(InputError, match=message):
        read(tmp_path)


def test_a_folder_of_parts_is_fitted_and_applied_and_no_export_joins_it(bench):
    for name in ("x.parquet", "unnamed"):
        write_like_spark(bench.folder / name, [row for row in planted_rows() if row["label"]], ["label"])
    bench.project(NMF, corpus='path = "x.parquet/"\nlabel = "label"')
    run = bench.fit()
    assert run.metrics["nmi"] == pytest.approx(1)
    assert "Scored 120 of 120" in apply_to(run, bench.folder / "x.parquet", bench.folder / "out.csv").remarks[-1]
    with pytest.raises(InputError, match="would become part of the corpus"):
        run.export(bench.folder / "x.parquet" / "coded.parquet", "documents")
    assert bench.command("init", "unnamed", "-o", "unnamed.toml").returncode == 0
    assert 'format = "parquet"' in (bench.folder / "unnamed.toml").read_text()


def test_parquet_may_be_exported_into_a_folder_of_texts(bench):
    write_folder(bench.folder / "notes", planted_rows())
    bench.project(NMF, corpus='path = "notes"')
    bench.fit().export(bench.folder / "notes" / "coded.parquet", "documents")


TYPED = {
    "sent": pa.array([datetime(2024, 1, 2, 3, 4, 5, 6), datetime(9999, 1, 1), None]),
    "zoned": pa.array(
        [datetime(2024, 6, 30, 22, tzinfo=timezone.utc), datetime(2024, 1, 1, 5, tzinfo=timezone.utc), None],
        pa.timestamp("ms", "Europe/Paris"),
    ),
    "nanoseconds": pa.array([1_700_000_000_123_456_789, 0, None], pa.timestamp("ns")),
    "day": pa.array([date(2024, 1, 2), date(1965, 3, 15), None]),
    "clock": pa.array([time(1, 2, 3, 4), time(), None]),
    "wait": pa.array([timedelta(2, 3, 4), timedelta(hours=-1), timedelta(seconds=5)]),
    "price": pa.array([Decimal("1.50"), Decimal("-12345678901234567890.01"), None], pa.decimal128(24, 2)),
    "hash": pa.array([2**64 - 1, 1, None], pa.uint64()),
    "huge": pa.array([1e300, 0.5, None]),
    "whole": pa.array([1.0, 2.0, None]),
    "small": pa.array([1, 2, None], pa.int8()),
    "single": pa.array([0.1, 2, None], pa.float32()),
    "visits": pa.array([[date(2024, 1, 2), None], [], None]),
    "like_a_date": pa.array(["2024-01-02", "", None]),
}


def write_typed(path, seed=0):
    columns = {name: pa.concat_arrays([column] * 40) for name, column in TYPED.items()}
    pq.write_table(pa.table({"text": [row["text"] for row in planted_rows(120, seed)], **columns}), path)
    return pq.read_table(path)


def test_parquet_to_parquet_keeps_each_columns_type_and_values(bench):
    source, out = write_typed(bench.folder / "in.parquet"), bench.folder / "out.parquet"
    bench.project(NMF, corpus='path = "in.parquet"\ntext = "text"')
    run = bench.fit()

    def changed_from(table):
        written = pq.read_table(out)
        return [name for name in table.column_names if not written[name].equals(table[name])]

    for name in ("documents", "coding", "cleaned"):
        run.export(out, name)
        assert changed_from(source) == []
    later = write_typed(bench.folder / "later.parquet", seed=1)
    apply_to(run, bench.folder / "later.parquet", out)
    assert changed_from(later) == []
    run.update(bench.folder / "later.parquet").export(out, "documents")
    assert changed_from(pa.concat_tables([source, later])) == []

    write_csv(bench.folder / "wave.csv", [{"text": "orbit rocket comet", "single": "0.123456789012"}])
    run.update(bench.folder / "wave.csv").export(out, "documents")
    assert pq.read_table(out)["single"][-1].as_py() == "0.123456789012"


def test_large_numbers_stay_numbers_and_cells_that_do_not_fit_their_type_stay_as_they_are(tmp_path):
    columns = {"a": [2**64 - 1, 1], "b": [-(10**30), 1], "c": [int(1e300), 0.5], "d": ["2024-01-02", "01/02/2024"]}
    table = Table(list(columns), zip(*columns.values(), strict=True), types={"d": "timestamp[us]"})
    ParquetExporter(Options()).write(table, tmp_path / "a.parquet")
    assert pq.read_table(tmp_path / "a.parquet").to_pydict() == columns
