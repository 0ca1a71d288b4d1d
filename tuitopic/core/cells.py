"""What a cell of the user's table means as a text or a label."""

import csv
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

CLEANED = "\0cleaned"
"""The key under which a row has its cleaned text, if cleaning changed it. It is no column, and is never exported."""
SET_ASIDE = "\0set aside"
"""The key under which a row that is not an answer has the code of its reason. It is no column either."""
NA = "NA"
# How R, pandas, SQL and spreadsheets write a missing value.
_MISSING = frozenset({"", "nan", "na", "<na>", "n/a", "#n/a", "null"})


def cell_text(value: Any) -> str:
    """The cell as text: empty if it is missing, or holds a list or a table."""
    if value is None or isinstance(value, (list, dict)):
        return ""
    text = str(value).strip()
    if len(text) <= 4 and text.lower() in _MISSING:
        return ""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.isascii():
        return text
    # JSON can spell half a surrogate pair, which no tokenizer accepts.
    return unicodedata.normalize("NFC", text.encode(errors="replace").decode())


def answer_text(cell: Any) -> str:
    """Unlike a text's cell, it keeps "NA", which may be North America, and a list, which may be ticked boxes."""
    if isinstance(cell, list):
        return "; ".join(filter(None, map(cell_text, cell)))
    return cell_text(cell) or (NA if isinstance(cell, str) and cell.strip() == NA else "")


def row_text(row: Mapping[str, Any], columns: Sequence[str]) -> str:
    """The texts of these columns, as paragraphs."""
    return "\n\n".join(text for column in columns if (text := cell_text(row.get(column))))


def cleaned_text(row: Mapping[str, Any], columns: Sequence[str]) -> str:
    """As the encoder and the terms see it."""
    return str(row[CLEANED]) if CLEANED in row else row_text(row, columns)


def folded(text: str) -> str:
    """For comparing names and values whatever their letter case and spacing."""
    return " ".join(text.casefold().split())


def comma_separated(typed: str) -> list[str]:
    """Read as a line of CSV, so that an item with a comma in it can be put in quotes."""
    return [item.strip() for item in next(csv.reader([" ".join(typed.split())], skipinitialspace=True), [])]


def spelling_groups(counts: Mapping[str, int]) -> list[list[str]]:
    """Values that differ only in letter case or spacing, with the commonest group and spelling first."""
    spellings: dict[str, list[str]] = {}
    for value in sorted(counts, key=lambda value: (-counts[value], value)):
        spellings.setdefault(folded(value), []).append(value)
    return sorted(spellings.values(), key=lambda values: -sum(map(counts.__getitem__, values)))


def cell_number(value: Any) -> float | None:
    text = unicodedata.normalize("NFKC", cell_text(value))  # which makes full-width digits plain
    if text.count(",") == 1 and len(text.partition(",")[2]) != 3:  # 1,5 is a decimal; 1,500 could be either
        text = text.replace(",", ".")
    try:
        return float(text) if is_number(text) else None
    except ValueError:
        return None


def is_number(text: str) -> bool:
    return len(text) < 40 and any(map(str.isdigit, text)) and not text.strip("0123456789+-.,eE% ")


def column_names(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))
