"""`draft` and `label`, which give work to a language model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.text import Text

from tuitopic.api import InputError
from tuitopic.cli.output import print_json, results, say
from tuitopic.cli.run_commands import set_tables
from tuitopic.cli.targets import one_run
from tuitopic.common.printable import one_line
from tuitopic.common.wording import counted


def _coder_keys(assignments: Sequence[str]) -> dict[str, Any]:
    (keys,) = set_tables(assignments, "coder")
    if arguments := sorted(keys.keys() & {"send", "question", "output"}):
        raise InputError(f"coder.{arguments[0]} is no setting. Give it as an argument of the command: see --help.")
    return keys


def _say_count(summary: dict[str, Any], what: str) -> None:
    place = f" at {summary['url']}" if summary["url"] else ""
    tokens = f", about {summary['tokens']:,} tokens in all" if summary["tokens"] else ""
    say(f"This would send {what} to {summary['coder']}{place}{tokens}. Nothing was sent. To go ahead, add --send.")


def draft(target: Path, question: str, output: Path, send: bool, assignments: Sequence[str], as_json: bool) -> None:
    summary = one_run(target).draft(question, output, send=send, **_coder_keys(assignments))
    if send:
        say(f"Wrote {counted(len(summary['codes']), 'model-written code')} to {output}. Edit them before you code.")
    else:
        _say_count(summary, f"the topics' names and terms, and the beginnings of {counted(summary['texts'], 'text')},")
    if as_json:
        print_json(summary)
    elif send:
        results.print(Text("\n".join(summary["codes"])))


def label(target: Path, send: bool, assignments: Sequence[str], as_json: bool) -> None:
    summary = one_run(target).label(send=send, **_coder_keys(assignments))
    if send:
        say(
            f"Asked about {counted(summary['sent'], 'text')}. For {summary['void']:,}, there was no valid answer "
            "with quotes from the text."
        )
    else:
        _say_count(summary, f"the codebook with each of up to {counted(summary['texts'], 'text')}")
    if as_json:
        print_json(summary)
    elif send:
        results.print(Text(one_line(summary["verdict"])))
