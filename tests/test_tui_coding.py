"""The Coding screen, the reader of several codes, and the dialogs for agreement and waves."""

import pytest

import tuitopic
from coding_helpers import MULTIPLE, NAMES, codes_for, coding_project, joined, rows_about
from driving import driving
from helpers import read_csv, write_csv
from tuitopic.folder_run import FolderRun

pytestmark = pytest.mark.anyio


def row_in_view(driver):
    return int(driver.text.split("─ Row ")[1].split()[0]) - 1


def decisions(run):
    return [(*edit.rows, edit.topics, edit.is_random) for edit in FolderRun(run.path).edits if edit.kind == "judgement"]


async def test_doubtful_and_blind_random_texts_take_turns_and_each_decision_is_stored_and_can_be_undone(bench):
    coding_project(bench, codes=[each | {"name": f"[b]{each['name']}"} for each in codes_for()], more=MULTIPLE)
    run = bench.fit()
    async with driving(bench.path, (80, 24)) as driver:
        await driver.press("v")
        await driver.until("─ Row ")
        rows = [row_in_view(driver)]
        assert "[✓] [b]" in driver.text
        assert codes_for()[rows[0] % 4]["description"] in driver.text
        await driver.press("enter", "enter")
        assert ("drawn at random" in driver.text, "✓" in driver.text, "%" in driver.text) == (True, False, False)
        assert "Nothing is ticked" in driver.text
        for keys in (["s", "3"], ["s"], ["0"], ["space", "down", "space", "enter"]):
            rows.append(row_in_view(driver))
            await driver.press(*keys)
        expected = [
            (rows[0], [rows[0] % 4], False),
            (rows[1], [2], True),
            (rows[3], [], False),
            (rows[4], [0, 1], True),
        ]
        await driver.until(lambda: decisions(run) == expected)
        await driver.press("u", "u")
        assert (row_in_view(driver), decisions(run)) == (rows[3], expected[:2])
        await driver.press("slash")
        await driver.enter(NAMES[(rows[3] + 1) % 4])
        await driver.press("enter", "L")
        await driver.until("on 1 random row")
        assert decisions(run)[2] == (rows[3], [rows[3] % 4, (rows[3] + 1) % 4], False)
        assert "29 more random rows" in driver.text
        await driver.press("escape")
        await driver.until("the model's draft")
        await driver.press("plus")
        assert "come from a codebook" in driver.messages


async def test_a_first_fit_leads_to_coding_where_codes_can_be_added_redefined_and_split(bench):
    coding_project(bench, codes=codes_for(NAMES[:3]))
    async with driving(bench.path) as driver:
        await driver.until("─ Row ")
        await driver.press("c")
        await driver.enter("Ana")
        await driver.until(lambda: "as Ana" in driver.text and "─ Row " in driver.text)
        await driver.press("1")
        row = row_in_view(driver)
        await driver.press("n")
        await driver.enter("Money")
        await driver.press("ctrl+u")
        await driver.enter("loan debt credit")
        await driver.until("[✓] Money")
        assert (row_in_view(driver), "loan debt credit" in driver.text) == (row, True)
        await driver.press("e", "ctrl+u")
        await driver.enter("savings and cheques")
        await driver.until(lambda: "─ Row " in driver.text and "Money  savings and cheques" in driver.text)
        await driver.press("enter", "home", "S")
        await driver.until("Enter splits")
        await driver.until("documents")
        await driver.press("enter")
        await driver.until("5 [")
    run = tuitopic.load(bench.path)
    assert [edit.kind for edit in run.edits] == ["judgement", "new-topic", "define", "define", "judgement", "split"]
    assert list(run.table("documents").loc[row, ["codes", "coder"]]) == ["Money", "Ana"]


async def test_coders_disagreements_are_settled_on_the_same_screen(bench):
    coding_project(bench)
    run = bench.fit()
    run.code([4, 5], 0, coder="Ana"), run.code(4, 0, coder="Ben"), run.code(5, 0, 1, coder="Ben")
    async with driving(bench.path) as driver:
        await driver.press("v")
        await driver.until("1 to settle")
        await driver.press("d")
        await driver.until("Ben: cooking; space")
        assert (row_in_view(driver), "Ana: cooking" in driver.text) == (5, True)
        await driver.press("2")
        await driver.until("No disagreement is left")
    found = FolderRun(run.path).validate()
    assert (found["disagreements"], found["between_coders"][0]["same"], FolderRun(run.path).assignments[5]) == (
        0,
        0.5,
        1,
    )


async def test_the_reader_shows_which_words_earned_each_code(bench):
    pair = joined("cooking", "space")
    coding_project(bench, [*rows_about(), pair], more=MULTIPLE)
    bench.fit()
    async with driving(bench.path, (180, 40)) as driver:
        await driver.press("2")
        for _ in range(51):
            if "cooking ←" not in driver.text:
                await driver.press("down")
        first, second = pair["text"].split(" . ")
        assert f"cooking ← “{first} .”" in driver.text
        assert f"space ← “{second}”" in driver.text


async def test_a_sample_is_written_and_compared_and_a_wave_is_added(bench, monkeypatch):
    monkeypatch.chdir(bench.folder)
    rows = coding_project(bench, rows_about(NAMES[:3], 90), codes_for(NAMES[:3]))
    bench.fit()
    write_csv(bench.folder / "wave.csv", rows_about(count=80, seed=1))
    async with driving(bench.path) as driver:
        await driver.press("V", "ctrl+u")
        await driver.enter("s.csv")
        await driver.until(lambda: "Wrote 90 texts" in driver.messages)
        write_csv(
            sheet := bench.folder / "s.csv",
            [line | {"code": rows[int(line["row"]) - 1]["label"]} for line in read_csv(sheet)],
        )
        await driver.press("V", "ctrl+u")
        await driver.enter("s.csv")
        await driver.until("agree on 100% of 90 texts")
        await driver.press("escape", "w")
        await driver.enter("wave.csv")
        await driver.until("Wave 2 against wave 1")
        await driver.press("escape")
        await driver.until("4 topics")
        assert " new " in driver.text
        await driver.press("plus")
        assert "come from a codebook" in driver.messages
