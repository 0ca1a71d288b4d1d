"""What a user can see of a stored run, through the public surface alone."""

import contextlib
import io
import json

import tuitopic
from tuitopic.cli.main import run as command

TABLES = [
    "documents",
    "topics",
    "weights",
    "terms",
    "metrics",
    "topic_metrics",
    "trends",
    "classes",
    "cleaned",
    "edits",
]


def observed(path, folder, tables=TABLES):
    def written(*arguments):
        output = folder / "out.jsonl"
        assert command([*map(str, arguments), "-o", str(output)]) == 0
        return list(map(json.loads, output.read_text(encoding="utf-8").splitlines()))

    with contextlib.redirect_stdout(io.StringIO()) as printed:
        assert command(["show", str(path), "--json"]) == 0
    (shown,) = json.loads(printed.getvalue())["runs"]
    run = tuitopic.load(path)
    return {
        "show": shown | {"path": None},
        "arrays": {name: getattr(run, name).tolist() for name in ("theta", "phi", "assignments")},
        "tables": {name: written("export", path, "--table", name) for name in (*tables, *shown["tables"])},
        "apply": written("apply", path, folder / "new.txt"),
    }
