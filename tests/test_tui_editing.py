"""Edits, trends, exports and `apply` in the workbench."""

import pytest

import tuitopic
from driving import driving
from helpers import planted_rows, read_csv, topic_about

pytestmark = pytest.mark.anyio


@pytest.fixture
def run(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    bench.corpus([row | {"day": f"{2020 + number % 3}-05-01"} for number, row in enumerate(planted_rows())])
    bench.project(corpus='path = "corpus.jsonl"\nlabel = "label"\ndate = "day"')
    return bench.fit()


@pytest.mark.slow
async def test_edits_show_at_once_on_every_tab_and_can_be_undone(bench, run):
    async with driving(bench.path) as tui:
        await tui.press("M", "2", "enter")
        assert "╭─ 2 · " in tui.text
        assert "Metrics of the fit, before its edits" in tui.text
        await tui.press("F", "up", "H")
        assert "2 topics" in tui.text
        assert "1 hidden · 3 edits" in tui.text
        for tab in "23457":
            await tui.press(tab, "right", "right", "left")
            assert "0 · " not in tui.text
        await tui.press("1", "home", "b", "enter")
        assert [edit.kind for edit in tuitopic.load(run.path).results.edits] == ["merge", "flip", "hide", "ban"]
        await tui.press("E", *"undo", "enter", "u", "u", "u")
        assert tui.live.topics == run.topics


async def test_a_document_is_moved_and_the_cursor_keeps_its_place(bench, run):
    async with driving(bench.path) as tui:
        await tui.press("2", "down", "down", "M", "3", "enter")
        (move,) = tui.live.run.results.edits
        assert (run.assignments[move.rows].tolist(), move.topics) == ([0], [3])
        assert tui.app.focused.cursor == 2
        assert f"{run.topics[0].size - 1} documents" in tui.text


async def test_what_the_shell_changes_appears(bench, run):
    async with driving(bench.path) as tui:
        bench.command("edit", run.path, "rename", 1, "[bold]Named")
        await tui.until("[bold]Named")
        bench.command("edit", run.path, "merge", 1, 0)
        await tui.until("╭─ 1 · [bold]Named")


async def test_a_step_carries_names_and_an_edit_keeps_the_draft(bench, run):
    tuitopic.load(run.path).rename(topic_about(run, "space"), "Sky")
    async with driving(bench.path) as tui:
        await tui.press("plus")
        await tui.finished()
        assert "Sky (carried)" in tui.text
        assert tui.live.run.is_draft
        await tui.press("H")
        assert not tui.live.run.is_draft


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_trends_are_drawn_and_exported_as_they_are_in_view(bench, run, size):
    async with driving(bench.path, size) as tui:
        await tui.press("3", "3")
        await tui.until("2021")
        assert tui.text.count("●") == 3
        assert "6 Project" in tui.text
        await tui.press("b")
        await tui.until("by label")
        assert tui.text.count("of 30") == 4
        await tui.press("e", "enter")
        await tui.until(lambda: "Wrote" in tui.messages)
    assert {row["group"] for row in read_csv(bench.folder / "project-trends.csv")} == {
        "space",
        "cooking",
        "football",
        "banking",
    }


async def test_the_report_is_written_and_new_documents_are_scored(bench, run):
    (bench.folder / "new.txt").write_text("orbit rocket comet\n")
    async with driving(bench.path) as tui:
        await tui.press("e", "ctrl+u", *"r.html", "enter")
        await tui.until(lambda: "Wrote the report" in tui.messages and tui.app.screen is tui.app.workbench)
        await tui.press("a", *"new.tx", "enter")
        await tui.until('"new.txt"?')  # one word, as the line wraps where the folder's name makes it
        dialog = " ".join(line.split("┃")[1].strip() for line in tui.text.splitlines() if "┃" in line)
        assert "does not exist" in dialog
        await tui.press("tab", "t", "enter")
        await tui.until(lambda: "Scored 1 of 1 row" in tui.messages)
    assert read_csv(bench.folder / "project-applied.csv")[0]["topic"] == str(topic_about(run, "space"))
