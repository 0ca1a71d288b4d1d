"""The built-in readers and data sets, and their options."""

from tuitopic.api import Options, ReaderPlugin, hookimpl, option
from tuitopic_builtin import citations

FOLDER_SUFFIXES = ("", ".txt", ".text", ".md")


class TextOptions(Options):
    encoding: str | None = option(None, "The character encoding. Left out: UTF-8, UTF-16 or Windows-1252.")


class DelimitedOptions(TextOptions):
    separator: str | None = option(None, "The character between cells. Left out: a comma, semicolon, tab or bar.")
    header_line: int | None = option(
        None, "The line with the column names, counted from 1. 0 if there is none.", minimum=0
    )
    quotes: bool = option(True, "Double quotes enclose a cell. False reads them as ordinary text.")


class SheetOptions(Options):
    sheet: str | None = option(None, "The sheet's name. Left out: the first that has the project's columns.")
    header_line: int | None = option(
        None, "The row with the column names, counted from 1. 0 if there is none.", minimum=0
    )


def _also_gzipped(*suffixes: str) -> tuple[str, ...]:
    return (*suffixes, *(f"{suffix}.gz" for suffix in suffixes))


@hookimpl
def tuitopic_readers() -> list[ReaderPlugin]:
    return [
        ReaderPlugin(
            name="csv",
            summary="A table with a header, separated by commas, semicolons, tabs or bars.",
            implementation="tuitopic_builtin.readers.delimited:CsvReader",
            options=DelimitedOptions,
            suffixes=_also_gzipped(".csv"),
        ),
        ReaderPlugin(
            name="tsv",
            summary="A table with a header, separated by tabs.",
            implementation="tuitopic_builtin.readers.delimited:TsvReader",
            options=DelimitedOptions,
            suffixes=_also_gzipped(".tsv", ".tab"),
        ),
        ReaderPlugin(
            name="jsonl",
            summary="JSON Lines: one object on each line.",
            implementation="tuitopic_builtin.readers.lines:JsonLinesReader",
            options=TextOptions,
            suffixes=_also_gzipped(".jsonl", ".ndjson"),
        ),
        ReaderPlugin(
            name="json",
            summary="A JSON array of objects, or of texts.",
            implementation="tuitopic_builtin.readers.lines:JsonReader",
            options=TextOptions,
            suffixes=_also_gzipped(".json"),
        ),
        ReaderPlugin(
            name="xlsx",
            summary="A sheet of an Excel or OpenDocument workbook.",
            implementation="tuitopic_builtin.readers.workbook:WorkbookReader",
            options=SheetOptions,
            suffixes=(".xlsx", ".xlsm", ".xls", ".ods"),
        ),
        ReaderPlugin(
            name="parquet",
            summary="An Apache Parquet table.",
            implementation="tuitopic_builtin.readers.parquet:ParquetReader",
            suffixes=(".parquet",),
        ),
        ReaderPlugin(
            name="document",
            summary="One document in each file, for a pattern such as talks/*.txt.",
            implementation="tuitopic_builtin.readers.folder:DocumentReader",
            options=TextOptions,
            suffixes=("*.txt", "*.md"),
            columns={"text": "text"},
        ),
        ReaderPlugin(
            name="lines",
            summary="Plain text with one document on each line.",
            implementation="tuitopic_builtin.readers.lines:LinesReader",
            options=TextOptions,
            suffixes=_also_gzipped(".txt"),
            columns={"text": "text"},
        ),
        ReaderPlugin(
            name="folder",
            summary="A folder of text files, with its sub-folders as labels.",
            implementation="tuitopic_builtin.readers.folder:FolderReader",
            options=TextOptions,
            suffixes=("/",),
            folder_suffixes=FOLDER_SUFFIXES,
            columns={"text": "text", "label": "label", "id": "file"},
        ),
        ReaderPlugin(
            name="state-of-the-union",
            citation=citations.STATE_OF_THE_UNION,
            summary="Paragraphs of State of the Union addresses since 1981 (American Presidency Project).",
            implementation="tuitopic_builtin.readers.datasets:StateOfTheUnion",
            dataset=True,
            columns={"text": "text", "label": "president", "date": "date"},
            default=True,
        ),
        ReaderPlugin(
            name="20newsgroups",
            citation=citations.NEWSGROUPS,
            summary="18,846 Usenet posts from 20 groups (Lang), downloaded by scikit-learn.",
            implementation="tuitopic_builtin.readers.datasets:TwentyNewsgroups",
            dataset=True,
            columns={"text": "text", "label": "label"},
        ),
    ]
