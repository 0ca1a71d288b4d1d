import zipfile
from pathlib import Path

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from helpers import Listener
from talk_samples import write_docx, write_pdf
from tuitopic.api import InputError, ReaderPlugin, Source
from tuitopic.settings.registry import Registry
from tuitopic_builtin.readers import limits

REGISTRY = Registry()


def read(name, path, context=None):
    reader = REGISTRY.get(ReaderPlugin, name).configured({}, Path()).create()
    return list(reader.read(Source(path), context or Listener()))


def texts(*each):
    return [{"text": text} for text in each]


def test_paragraphs_and_tables_come_in_order_and_a_merged_cell_once(tmp_path):
    document = docx.Document()
    document.add_paragraph("Größe")
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "wide"
    table.cell(1, 0).text, table.cell(1, 1).text = "left", "right"
    document.add_paragraph("below")
    document.save(tmp_path / "a.docx")
    assert read("docx", tmp_path / "a.docx") == texts("Größe\n\nwide\nleft\tright\n\nbelow")


def test_tracked_changes_are_accepted_and_content_controls_are_read(tmp_path):
    document = docx.Document()
    paragraph = (
        "<w:p><w:r><w:t>was</w:t></w:r><w:del><w:r><w:delText>bad</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:tab/><w:t>good</w:t></w:r></w:ins></w:p>"
    )
    control = parse_xml(f"<w:sdt {nsdecls('w')}><w:sdtContent>{paragraph}</w:sdtContent></w:sdt>")
    document.element.body.insert(0, control)
    document.save(tmp_path / "a.docx")
    assert read("docx", tmp_path / "a.docx") == texts("was\tgood")


def test_a_pdf_is_one_row_and_its_pages_without_text_are_counted(tmp_path):
    write_pdf(tmp_path / "a.pdf", texts("one", "", "three"))
    assert read("pdf", tmp_path / "a.pdf", context := Listener()) == [{"text": "one\n\nthree", "pages": 3}]
    assert "a.pdf (1 of 3)" in context.warnings[0]


def test_a_pdf_that_opens_with_no_password_is_read(tmp_path):
    write_pdf(tmp_path / "a.pdf", texts("one"), password="")
    assert read("pdf", tmp_path / "a.pdf")[0]["text"] == "one"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "north").mkdir()
    write_docx(tmp_path / "north/a.DOCX", texts("word"))
    write_pdf(tmp_path / "north/b.pdf", texts("print"))
    write_pdf(tmp_path / "scan.pdf", texts(""))
    for name in ("notes.md", "north/~$a.docx", "old.doc"):
        (tmp_path / name).write_text("plain")
    return tmp_path


def test_a_mixed_folder_keeps_and_names_a_scan(folder):
    rows = read("documents", folder, context := Listener())
    assert [tuple(row.values()) for row in rows] == [
        ("north/a.DOCX", "north", "word"),
        ("north/b.pdf", "north", "print"),
        ("notes.md", "", "plain"),
        ("scan.pdf", "", ""),
    ]
    assert "1 in all, such as old.doc" in context.warnings[0]
    assert "No text was found in scan.pdf" in context.warnings[1]
    assert read("docx", folder / "north/~$a.docx") == []


def test_the_folder_reader_still_reads_only_text_and_names_the_other(folder):
    assert len(read("folder", folder, context := Listener())) == 1
    assert 'format = "documents"' in context.warnings[0]
    with pytest.raises(InputError, match='format = "documents"'):
        read("folder", folder / "north")


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.99])
@pytest.mark.parametrize(("name", "write"), [("docx", write_docx), ("pdf", write_pdf)])
def test_a_file_that_is_cut_short_is_refused_by_name(tmp_path, capsys, name, write, share):
    write(path := tmp_path / f"cut.{name}", texts("one", "two"))
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(InputError, match=f"cut.{name}"):
        read("documents", tmp_path)
    assert not capsys.readouterr().err


def test_a_pdf_with_a_damaged_page_is_refused(tmp_path):
    write_pdf(path := tmp_path / "a.pdf", texts("one two three four", "five"))
    content = path.read_bytes()
    start = content.index(b"stream\n") + 12
    path.write_bytes(content[:start] + b"\xff" * 12 + content[start + 12 :])
    with pytest.raises(InputError, match="damaged"):
        read("pdf", path)


def test_a_password_is_named_as_the_cause(tmp_path):
    write_pdf(tmp_path / "a.pdf", texts("one"), password="secret")
    (tmp_path / "a.docx").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600))
    for name in ("pdf", "docx"):
        with pytest.raises(InputError, match=f"a.{name} .* no password"):
            read(name, tmp_path / f"a.{name}")


def test_limits_hold(tmp_path, monkeypatch):
    write_docx(tmp_path / "a.docx", texts("eleven long"))
    write_pdf(tmp_path / "a.pdf", texts("eleven long"))
    monkeypatch.setattr(limits, "LONGEST_TEXT", 10)
    for name in ("pdf", "docx"):
        with pytest.raises(InputError, match="over the limit"):
            read(name, tmp_path / f"a.{name}")
    with zipfile.ZipFile(tmp_path / "a.docx", "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("padding", bytes(101_000_000))
    with pytest.raises(InputError, match="unpacks to over"):
        read("docx", tmp_path / "a.docx")
