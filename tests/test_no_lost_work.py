"""Commands never destroy an input, never drop the user's work in silence, and agree with each other.

These use only the public surface.
"""

import numpy as np
import openpyxl
import pytest

import tuitopic
from helpers import THEMES, TUITOPIC, planted_rows, read_csv, topic_about, wait_until, write_csv, write_xlsx
from terminal import Terminal

NMF = 'name = "nmf"\ntopics = 4'


def fitted_on(bench, corpus, model=NMF, **tables):
    bench.project(model, corpus, metrics=[], **tables)
    return bench.fit()


def assert_refused(bench, output, *arguments, **options):
    path = bench.folder / output
    before = path.read_bytes() if path.exists() else None
    result = bench.command(*arguments, "-o", output, **options)
    assert result.returncode == 2, result.stderr
    assert (path.read_bytes() if path.exists() else None) == before
    return result.stderr


def edit(bench, run, *actions):
    for action in actions:
        assert bench.command("edit", run.path, *action).returncode == 0


def exported(bench, target="project.toml"):
    result = bench.command("export", target, "-o", "out.csv")
    assert result.returncode == 0, result.stderr
    return read_csv(bench.folder / "out.csv"), result.stderr


def applied(bench, corpus, *arguments):
    result = bench.command("apply", "project.toml", corpus, "-o", "applied.csv", *arguments)
    assert result.returncode == 0, result.stderr
    return read_csv(bench.folder / "applied.csv"), result.stderr


def test_a_corpus_that_was_renamed_since_the_fit_is_not_replaced(bench):
    write_csv(bench.folder / "c.csv", planted_rows())
    run = fitted_on(bench, 'path = "c.csv"')
    (bench.folder / "c.csv").rename(bench.folder / "survey.csv")
    bench.project(NMF, 'path = "survey.csv"')
    assert "the corpus itself" in assert_refused(bench, "survey.csv", "export", "project.toml")
    bench.path.rename(bench.folder / "renamed.toml")
    assert "the corpus itself" in assert_refused(bench, "survey.csv", "export", run.path)


def test_a_file_of_a_corpus_folder_is_neither_replaced_nor_added(bench):
    (bench.folder / "notes").mkdir()
    for number, row in enumerate(planted_rows(60)):
        (bench.folder / "notes" / f"{number}.md").write_text(row["text"])
    fitted_on(bench, 'path = "notes"')
    assert "part of the corpus itself" in assert_refused(bench, "notes/11.md", "export", "project.toml")
    assert "would become part" in assert_refused(bench, "notes/topics.md", "export", "project.toml")
    assert bench.command("export", "project.toml", "-o", "notes/not-read.csv").returncode == 0


def test_redirected_standard_input_is_not_replaced(bench):
    bench.corpus()
    fitted_on(bench, 'path = "corpus.jsonl"')
    write_csv(bench.folder / "in.csv", planted_rows(20))
    with (bench.folder / "in.csv").open() as file:
        said = assert_refused(bench, "in.csv", "apply", "project.toml", "-", "--set=corpus.format=csv", stdin=file)
    assert "the corpus itself" in said


def test_no_other_file_that_the_project_names_is_replaced(bench):
    bench.corpus()
    (bench.folder / "stop.csv").write_text("thing,people")
    write_csv(bench.folder / "wave-2.csv", planted_rows(20))
    run = fitted_on(bench, 'path = "corpus.jsonl"', more='[preprocess]\nstop_words = "stop.csv"')
    bench.project(NMF, more='[sweep]\n"corpus.path" = ["corpus.jsonl", "wave-2.csv"]')
    assert "preprocess.stop_words" in assert_refused(bench, "stop.csv", "export", run.path)
    assert "the corpus itself" in assert_refused(bench, "wave-2.csv", "export", run.path)


@pytest.mark.parametrize("pattern", ["waves/*.csv", "waves/**/*.csv", "w*/[a-z0-9]*.csv"])
def test_an_export_that_the_next_fit_would_read_is_refused(bench, pattern):
    (bench.folder / "waves").mkdir()
    write_csv(bench.folder / "waves" / "1.csv", planted_rows())
    fitted_on(bench, f'path = "{pattern}"')
    assert "the next fit would read it" in assert_refused(bench, "waves/coded.csv", "export", "project.toml")
    assert bench.command("export", "project.toml", "-o", "waves/coded.xlsx").returncode == 0


def with_stray_quotes(path, separator):
    rows = planted_rows(200)
    rows[20]["text"], rows[70]["text"] = '"' + rows[20]["text"], rows[70]["text"] + '"'
    path.write_text("".join(f"{row['id']}{separator}{row['text']}\n" for row in [{"id": "id", "text": "text"}, *rows]))


@pytest.mark.parametrize("case", ["quotes", "header_line", "sheet", "format"])
@pytest.mark.slow
def test_apply_reads_a_file_as_the_run_read_its_own(bench, case):
    rows, name = planted_rows(200), {"sheet": "c.xlsx", "format": "c.txt"}.get(case, "c.tsv")
    if case == "quotes":
        with_stray_quotes(bench.folder / name, "\t")
    elif case == "header_line":
        (bench.folder / name).write_text("".join(f"{row['id']}\t{row['text']}\n" for row in rows))
    elif case == "format":
        write_csv(bench.folder / name, rows)
    else:
        write_xlsx(bench.folder / name, rows[:50])
        book = openpyxl.load_workbook(bench.folder / name)
        for line in [["text"], *([row["text"]] for row in rows)]:
            (book["Wave 2"] if "Wave 2" in book else book.create_sheet("Wave 2")).append(line)
        book.save(bench.folder / name)
    setting = {"quotes": "false", "header_line": "0", "sheet": '"Wave 2"', "format": '"csv"'}[case]
    run = fitted_on(bench, f'path = "{name}"\n{case} = {setting}')
    assert len(run.assignments) == 200
    assert [int(row["topic"]) for row in applied(bench, name)[0]] == run.assignments.tolist()


def test_a_file_that_the_runs_options_do_not_fit_is_still_applied_with_a_warning(bench):
    write_xlsx(bench.folder / "c.xlsx", planted_rows())
    fitted_on(bench, 'path = "c.xlsx"\nsheet = "Sheet"')
    book = openpyxl.load_workbook(bench.folder / "c.xlsx")
    book["Sheet"].title = "Wave 2"
    book.save(bench.folder / "next.xlsx")
    rows, said = applied(bench, "next.xlsx")
    assert (len(rows), "could not be read with the run's settings (sheet)" in said) == (240, True)


@pytest.mark.parametrize(("name", "separator"), [("c.tsv", "\t"), ("c.csv", ",")])
def test_rows_that_stray_quotes_swallow_are_pointed_out(bench, name, separator):
    with_stray_quotes(bench.folder / name, separator)
    (warning,) = fitted_on(bench, f'path = "{name}"').warnings
    assert all(part in warning for part in ("line 22", "51 lines", "corpus.quotes = false"))


def test_texts_that_are_meant_to_span_lines_bring_no_warning(bench):
    rows = [{"id": row["id"], "text": row["text"].replace(" ", "\n", 1)} for row in planted_rows()]
    rows[3]["text"] += ", and so on"
    write_csv(bench.folder / "c.csv", rows)
    assert fitted_on(bench, 'path = "c.csv"').warnings == []


def test_labels_that_are_merged_down_a_sheet_belong_to_each_row(bench):
    rows = sorted((row for row in planted_rows() if row["label"]), key=lambda row: row["label"])
    write_xlsx(bench.folder / "c.xlsx", rows, above=[["Our survey"]])
    book = openpyxl.load_workbook(bench.folder / "c.xlsx")
    for cells in ["A1:C1", *(f"C{top}:C{top + 29}" for top in range(3, 123, 30))]:
        book["Sheet"].merge_cells(cells)
    book.save(bench.folder / "c.xlsx")
    fitted_on(bench, 'path = "c.xlsx"\ntext = "text"\nlabel = "label"')
    assert [row["label"] for row in exported(bench)[0]] == [row["label"] for row in rows]


@pytest.fixture
def worked_on(bench):
    """A run whose space and banking topics are merged and named, with one topic hidden and one row moved."""
    bench.corpus()
    run = fitted_on(bench, 'path = "corpus.jsonl"', 'name = "s3"\ntopics = 4')
    cooking, space, football, banking = (topic_about(run, theme) for theme in THEMES)
    names = [["rename", space, "Far and dear"], ["rename", cooking, "Food"], ["rename", football, "Noise"]]
    edit(bench, run, ["merge", space, banking], *names, ["hide", football], ["move", 1, space])
    return tuitopic.load(run.path)


def test_the_same_fit_keeps_every_edit_and_name(bench, worked_on):
    before, _ = exported(bench)
    result = bench.command("fit", "project.toml")
    after, said = exported(bench)
    assert (len(bench.run_folders()), after) == (2, before)
    assert ("Far and dear" in result.stdout, "Warning" in result.stderr + said) == (True, False)
    hidden = np.nanargmax(worked_on.theta[2])  # the third row is about football
    assert bench.command("edit", "project.toml", "unhide", hidden).returncode == 0
    assert "Noise" in {row["topic_name"] for row in exported(bench)[0]}


def test_edits_follow_their_texts_when_a_blank_row_shifts_them(bench, worked_on):
    bench.corpus(["", *planted_rows()])
    assert bench.fit().assignments.tolist() == [-1, *worked_on.assignments]


def test_clean_deletes_a_refit_that_only_copied_its_edits(bench, worked_on):
    _, latest = bench.fit(), bench.fit()
    assert bench.command("clean", "project.toml", "--runs").returncode == 0
    assert set(bench.run_folders()) == {worked_on.path, latest.path}


def test_edits_that_were_undone_stay_undone_in_the_next_fit(bench, worked_on):
    edit(bench, bench.fit(), ["undo"], ["undo"], ["undo"])
    assert len(bench.fit().topics) == 4


def test_another_fit_says_what_stayed_behind_and_where(bench, worked_on):
    (warning,) = bench.fit("model.topics=5").warnings
    assert all(part in warning for part in ("merged", "hid", "moved row 1", '"Far and dear"', worked_on.id))
    assert '"Food"' not in warning


def test_the_name_of_a_merged_topic_does_not_land_on_one_of_its_parts(bench):
    rows = [row for row in planted_rows(800) if row["label"]]
    bench.corpus([row for row in rows if row["label"] != "banking" or int(row["id"]) < 160])
    run = fitted_on(bench, 'path = "corpus.jsonl"')
    space = topic_about(run, "space")
    edit(bench, run, ["merge", space, topic_about(run, "banking")], ["rename", space, "Both"])
    assert "Both" not in [topic.name for topic in bench.fit("model.matrix=count").topics]


def test_an_export_names_its_run_and_warns_when_a_draft_hides_the_edited_one(bench, worked_on):
    assert worked_on.id in exported(bench)[1]
    with Terminal([TUITOPIC, "project.toml"], bench.folder) as terminal:
        terminal.wait_for("Far and dear")
        terminal.send("+")
        terminal.wait_for("5 topics · draft")
    wait_until(lambda: not bench.worker_pids())
    (draft,) = set(bench.run_folders()) - {worked_on.path}
    taken, warning = exported(bench)[1].splitlines()[:2]
    assert (draft.name in taken, "draft" in taken) == (True, True)
    assert (warning.startswith("Warning"), worked_on.id in warning) == (True, True)


def test_after_a_failed_fit_the_last_good_run_is_named(bench):
    bench.corpus()
    good = fitted_on(bench, 'path = "corpus.jsonl"')
    bench.refusal("corpus.text=txet")
    assert f"name it: .tuitopic/runs/{good.id}" in assert_refused(bench, "out.csv", "export", "project.toml")


def test_a_clustering_model_gives_its_own_texts_their_topics_back(bench):
    bench.corpus([{"text": f"{row['text']} n{row['id']}"} for row in planted_rows(400)])
    np.save(bench.folder / "given.npy", np.random.default_rng(0).normal(1, size=(400, 96)))
    model = 'name = "bertopic"\nclusterer = "kmeans"\ntopics = 8'
    run = fitted_on(bench, 'path = "corpus.jsonl"', model, encoder='embeddings = "given.npy"')
    assert (run.theta.argmax(axis=1) != run.assignments).any(), "the case needs rows off their nearest centre"
    edit(bench, run, ["merge", 1, 2])
    again, _ = applied(bench, "corpus.jsonl", "--set=encoder.embeddings=given.npy")
    assert [row["topic"] for row in again] == [row["topic"] for row in exported(bench)[0]]
