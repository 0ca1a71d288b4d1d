"""A command replaces only its own unchanged output, unless it is told to."""

import shutil

import openpyxl
import pytest

from helpers import read_csv
from tuitopic.cli.main import run as command


@pytest.fixture
def project(fitted, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return str(fitted[0].path)


def test_a_filled_in_sheet_survives_an_export_to_its_name(project, tmp_path, capsys):
    assert command(["validate", project, "-o", "check.xlsx", "--rows", "10"]) == 0
    book = openpyxl.load_workbook(sheet := tmp_path / "check.xlsx")
    book.active["C2"] = "cooking"
    book.save(sheet)
    coded = sheet.read_bytes()
    assert command(["export", project, "-o", "check.xlsx"]) == 2
    assert ("--force" in capsys.readouterr().err, sheet.read_bytes()) == (True, coded)


@pytest.mark.parametrize(
    ("name", "file"),
    [("export", "a.csv"), ("export", "a.html"), ("export", "a.qdc"), ("apply", "a.csv"), ("compare", "a.csv")],
)
def test_only_an_unchanged_output_is_replaced_without_force(fitted, project, tmp_path, name, file):
    corpus = [str(fitted[0].folder / "corpus.jsonl")] if name == "apply" else []
    arguments, output = [name, project, *corpus, "-o", file], tmp_path / file
    assert (command(arguments), command(arguments)) == (0, 0)
    output.write_bytes(changed := output.read_bytes() + b"my remark")
    assert (command(arguments), output.read_bytes()) == (2, changed)
    assert (command([*arguments, "--force"]), b"my remark" in output.read_bytes()) == (0, False)
    assert command(arguments) == 0


def test_another_table_replaces_an_output_but_not_a_copy_that_was_put_aside(project, tmp_path):
    assert command(["export", project, "-o", "out.csv"]) == 0
    shutil.copy("out.csv", "sent.csv")
    assert [command(["export", project, "--table", "topics", "-o", name]) for name in ("out.csv", "sent.csv")] == [0, 2]
    assert (len(read_csv(tmp_path / "out.csv")), len(read_csv(tmp_path / "sent.csv"))) == (4, 240)
    assert len(list(tmp_path.glob(".state/tuitopic/outputs/*"))) == 1


def test_a_file_that_is_saved_during_the_export_survives(project, tmp_path, monkeypatch):
    def write(_, table, scratch):
        scratch.write_text("table")
        (tmp_path / "out.csv").write_text("mine")

    monkeypatch.setattr("tuitopic_builtin.exporters.delimited.CsvExporter.write", write)
    assert (command(["export", project, "-o", "out.csv"]), (tmp_path / "out.csv").read_text()) == (2, "mine")


def test_an_export_needs_no_state_folder(project, tmp_path):
    (tmp_path / ".state").write_text("not a folder")
    assert [command(["export", project, "-o", "out.csv"]) for _ in range(2)] == [0, 2]


def test_force_never_replaces_the_corpus(fitted, project, capsys):
    assert command(["export", project, "-o", str(fitted[0].folder / "corpus.jsonl"), "--force"]) == 2
    assert "the corpus itself" in " ".join(capsys.readouterr().err.split())
