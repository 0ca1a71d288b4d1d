"""Reads PubMed's XML, one article at a time. It fetches no DTD and expands no entity of the file's own."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from tuitopic.api import InputError
from tuitopic_builtin.readers import limits
from tuitopic_builtin.readers.decoding import TextFile
from tuitopic_builtin.readers.literature.records import Reference, damaged

_DEEPEST = 100
_ARTICLES = ("PubmedArticle", "PubmedBookArticle")


def xml_references(file: TextFile, path: Path) -> Iterator[Reference]:
    depth = length = 0
    for number, line, events in _parsed_lines(file, path):
        length += len(line)
        if length > limits.LONGEST_TEXT:
            raise limits.too_long(f"{path}, line {number}, is in a record that")
        for event, element in events:
            if depth == 0 and element.tag != "PubmedArticleSet":
                raise InputError(f"{path} is XML, but not PubMed's. Export it in PubMed format, or as RIS.")
            depth += 1 if event == "start" else -1
            if depth > _DEEPEST:
                raise damaged(path, number, f"is nested over {_DEEPEST} levels deep")
            if event == "end" and depth == 1:
                if element.tag in _ARTICLES:
                    yield _reference(element)
                element.clear()  # so that the whole file is never in memory
                length = 0


def _parsed_lines(file: TextFile, path: Path) -> Iterator[tuple[int, str, list[Any]]]:
    """Each line after its number, with the elements that start or end in it."""
    parser: XMLPullParser[Element] = XMLPullParser(("start", "end"))
    number, has_begun = 0, False
    try:
        for number, line in enumerate(file.lines(), 1):
            if "<!ENTITY" in line:
                raise damaged(path, number, "defines an entity, which PubMed never does")
            if has_begun := has_begun or not line.isspace():  # XML allows nothing above its declaration
                parser.feed(line)
                yield number, line, list(parser.read_events())
        parser.close()
        yield number, "", list(parser.read_events())
    except ParseError as error:
        raise damaged(path, number, f"is cut short or is not valid XML ({error})") from None


def _reference(article: Element) -> Reference:
    def texts(*paths: str) -> list[str]:
        """At the first path that has any."""
        return next(filter(None, ([text for e in article.findall(p) if (text := _text(e))] for p in paths)), [])

    def first(*paths: str) -> str:
        return next(iter(texts(*paths)), "")

    abstract = article.find(".//Abstract")
    if abstract is None:
        abstract = article.find(".//OtherAbstract")
    return Reference(
        title=first(".//ArticleTitle", ".//BookTitle", ".//VernacularTitle"),
        abstract="" if abstract is None else " ".join(map(_section, abstract.findall("AbstractText"))),
        dates=texts(".//PubDate/Year", ".//PubDate/MedlineDate"),
        authors=map(_author, article.findall(".//Author")),
        journal=first(".//Journal/Title", ".//BookTitle"),
        keywords=texts(".//Keyword", ".//DescriptorName"),
        # Deeper down are the identifiers of the works that it cites.
        doi=first("*/ArticleIdList/ArticleId[@IdType='doi']", ".//ELocationID[@EIdType='doi']"),
        id=first("*/PMID"),
    )


def _section(part: Element) -> str:
    """With its heading, as the PubMed format has it."""
    heading = part.get("Label", "UNLABELLED")
    return _text(part) if heading == "UNLABELLED" else f"{heading}: {_text(part)}"


def _author(author: Element) -> str:
    return ", ".join(_text(part) for part in author if part.tag in ("LastName", "ForeName", "CollectiveName"))


def _text(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())
