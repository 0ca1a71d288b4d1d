"""The assistant's process: a JSON line in, a JSON line out, until its input ends."""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from tuitopic.engine.errors import explain
from tuitopic.engine.project.loading import load_project
from tuitopic.engine.results.queries import Queries
from tuitopic.engine.store.run import Run


def _apply(
    project_file: Path | None, run: str, source: str, output: str, folder: str, assignments: list[str]
) -> dict[str, Any]:
    from tuitopic.engine.results.applying import apply_run

    os.chdir(folder)
    return asdict(apply_run(Run(Path(run), project_file), Path(source), Path(output), assignments))


def _inspect(project_file: str, text: str, with_encoder: bool) -> dict[str, Any]:
    from tuitopic.engine.inspection import inspect_corpus

    return asdict(inspect_corpus(load_project(Path(project_file), text=text), with_encoder))


def main(project_file: Path | None) -> None:
    # Whatever a library prints must not mix with the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    queries = Queries(project_file)
    of_a_run = {"words": queries.by_words, "meaning": queries.by_meaning, "place": queries.place}
    others: dict[str, Callable[..., Any]] = {"apply": partial(_apply, project_file), "inspect": _inspect}
    reply: dict[str, Any]
    for line in sys.stdin.buffer:
        question, path, *rest = json.loads(line)
        try:
            answer = others[question](path, *rest) if question in others else of_a_run[question](Run(Path(path)), *rest)
            reply = {"answer": answer}
        except Exception as error:
            reply = {"error": explain(error)}
        print(json.dumps(reply), file=replies, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1] else None)
