"""Reads PubMed's own format, which is also called MEDLINE or NBIB.

Biopython's parser takes a download that was cut off in the middle of a title as whole.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from tuitopic.api import Context
from tuitopic_builtin.readers.decoding import TextFile
from tuitopic_builtin.readers.literature.pubmed_xml import xml_references
from tuitopic_builtin.readers.literature.records import (
    LiteratureReader,
    Record,
    Reference,
    cut_short,
    damaged,
    first_line,
    numbered_lines,
)

_TAGGED = re.compile(r"([A-Z][A-Z0-9 ]{3})-(?: (.*))?")


class PubMedReader(LiteratureReader):
    format_name = "PubMed"

    def references(self, file: TextFile, path: Path, context: Context) -> Iterator[Reference]:
        if first_line(file).lstrip().startswith("<"):
            return xml_references(file, path)
        return map(_reference, _records(file, path))


def _reference(record: Record) -> Reference:
    identifiers = [*record.values("AID"), *record.values("LID")]
    return Reference(
        title=record.first("TI", "BTI", "TT"),
        abstract=" ".join(record.values("AB")) or record.first("OAB"),
        dates=record.values("DP"),
        authors=record.values("FAU", "AU", "CN"),
        journal=record.first("JT", "TA", "BTI"),
        keywords=record.values("OT", "MH"),
        doi=next((identifier for identifier in identifiers if identifier.endswith("[doi]")), ""),
        id=record.first("PMID"),
    )


def _records(file: TextFile, path: Path) -> Iterator[Record]:
    record, articles_have_source = None, False
    for number, line in numbered_lines(file):
        tagged = _TAGGED.fullmatch(line)
        tag = tagged[1].rstrip() if tagged else ""
        if tag == "PMID":
            if record:
                articles_have_source |= "SO" in record
                yield record
            record = Record(path, number)
        if record is None:
            if line.strip():
                raise damaged(path, number, 'is outside any PubMed record, which starts with a "PMID-" line')
        elif tag == "TI" and tag in record:
            raise damaged(path, number, 'has a second title in one record, so a "PMID-" line is missing above it')
        elif tagged:
            record.add(tag, tagged[2] or "")
        else:
            record.continue_value(line)
    if record:
        # Nothing marks a record's end, but PubMed puts the source last. Books (BTI) have none.
        if articles_have_source and "SO" not in record and "BTI" not in record:
            raise cut_short(path, record.line, '"SO  -" line')
        yield record
