"""Stores the runs of tests/stored/format-N, once, when a new format N is about to be released."""

import json
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import tuitopic
from tuitopic.cli.main import run as command
from tuitopic.store.manifest import FORMAT

TESTS = Path(__file__).parent.parent / "tests"
FOLDER = TESTS / "stored" / f"format-{FORMAT}"
EDITS = [["rename", "0", "Größte"], ["note", "1", "Look again"], ["merge", "0", "3"], ["hide", "2"], ["move", "2", "1"]]
LATER_EDITS = [["split", "0", "--into", "2"], ["move", "3,4", "new", "--name", "Odd"], ["group", "All", "0", "1"]]
LATER_EDITS += [["pin", "3"], ["drop", "7"], ["code", "9", "1", "4", "--coder", "Second coder"], ["learn"]]


def main() -> None:
    sys.path.append(str(TESTS))
    from stored_runs import observed

    with (
        zipfile.ZipFile(FOLDER / "runs.zip", "x", zipfile.ZIP_DEFLATED) as archive,
        tempfile.TemporaryDirectory() as top,
    ):
        folder, expected = shutil.copytree(FOLDER, Path(top, "project")), {}
        for number, run in enumerate(tuitopic.fit(folder / "project.toml")):
            assert run.status == "done", run.error
            edits = [*EDITS, ["ban", run.topics[1].terms[0]], *[["flip", "1"]] * run.results.topic_set.signed]
            edits += LATER_EDITS if number % 4 == 0 else []
            for edit in edits if number % 2 == 0 else ():
                assert command(["edit", str(run.path), *edit]) == 0
            assert command(["effects", str(run.path), "--by", "label"]) == 0
            expected[run.id] = observed(run.path, folder)
            for path in sorted(run.path.rglob("[!.]*")):
                if path.is_file() and path.name != "fit.log":
                    archive.write(path, path.relative_to(folder))
        archive.writestr("expected.json", json.dumps(expected))


if __name__ == "__main__":
    main()
