"""The Review screen, the reader of several codes, and the dialogs for agreement and waves."""

import pytest

from coding_helpers import MULTIPLE, NAMES, codes_for, coding_project, joined, rows_about
from driving import driving
from helpers import read_csv, write_csv
from tuitopic.folder_run import FolderRun

pytestmark = pytest.mark.anyio


def row_in_view(driver):
    return int(driver.text.split("─ Row ")[1].split()[0]) - 1


async def test_each_decision_is_stored_at_once_and_can_be_undone_and_learned_from(bench):
    coding_project(bench, codes=[each | {"name": f"[b]{each['name']}"} for each in codes_for()], more=MULTIPLE)
    run = bench.fit()

    def decisions():
        return [(*edit.rows, edit.topics) for edit in FolderRun(run.path).results.edits]

    async with driving(bench.path, (80, 24)) as driver:
        await driver.press("v")
        await driver.until("─ Row ")
        assert "[b]cooking" in driver.text
        rows = []
        for keys in (["enter"], ["3"], ["s"], ["0"], ["down", "space", "enter"]):
            rows.append(row_in_view(driver))
            await driver.press(*keys)
        last = [rows[4] % 4, rows[4] % 4 + 1] if rows[4] % 4 < 3 else []
        assert decisions() == [(rows[0], [rows[0] % 4]), (rows[1], [2]), (rows[3], []), (rows[4], last)]
        await driver.press("u", "u")
        assert (row_in_view(driver), len(decisions())) == (rows[3], 2)
        await driver.press("slash")
        await driver.enter(NAMES[(rows[3] + 1) % 4])
        await driver.press("enter", "L")
        await driver.until("Learned from 3 coded rows")
        assert decisions()[2] == (rows[3], [rows[3] % 4, (rows[3] + 1) % 4])
        await driver.until("─ Row ")
        assert row_in_view(driver) not in rows[:4]
        await driver.press("escape")
        await driver.until("4 edits")
        await driver.press("plus")
        assert "come from a codebook" in driver.messages


async def test_the_reader_shows_which_words_earned_each_code(bench):
    pair = joined("cooking", "space")
    coding_project(bench, [*rows_about(), pair], more=MULTIPLE)
    bench.fit()
    async with driving(bench.path, (180, 40)) as driver:
        await driver.press("2", "end")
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
