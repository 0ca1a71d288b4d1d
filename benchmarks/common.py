"""What the benchmarks share: their arguments, timing of whole processes, and the table of results."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

TUITOPIC = str(Path(sys.executable).with_name("tuitopic"))
PEERS = str(Path(__file__).with_name("peers.py"))
# What a comparison with a peer relies on. It follows the keys of [corpus].
AS_THE_PEERS = """language = "en"
[clean]
[naming]
name = "terms"
[preprocess]
split = "scikit-learn"
emoji = false
"""
METRICS_OF_THE_PAPER = 'metrics = ["diversity", "npmi", "nmi", "wec_in"]'


def parser(description: str) -> argparse.ArgumentParser:
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("corpus", type=Path, help="gzipped JSON Lines, with text and label")
    arguments.add_argument(
        "--peer-python", default=sys.executable, help="a Python that has the peers of requirements.txt"
    )
    arguments.add_argument("--folder", type=Path, help="keep the project here; a warm one saves the first fit")
    return arguments


def work_folder(arguments: argparse.Namespace) -> Path:
    """The one given with --folder, or else a new temporary one."""
    return (arguments.folder or Path(tempfile.mkdtemp(prefix="tuitopic-benchmark-"))).resolve()


def as_measured(model: str) -> str:
    """What follows the keys of [corpus]: no cleaners, and themes with its own terms and budget."""
    return 'language = "en"\n[clean]\n' if model == "themes" else f'{AS_THE_PEERS}[encoder]\ntoken_budget = "none"\n'


def write_project(arguments: argparse.Namespace, encoder: str = "", model: str = "s3") -> Path:
    """Every text is encoded in full. `encoder` has further keys of that table."""
    folder = work_folder(arguments)
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "benchmark.toml"
    corpus = f'[corpus]\npath = {json.dumps(str(arguments.corpus.resolve()))}\nlabel = "label"'
    tables = f'[encoder]\ntoken_budget = "none"\n{encoder}\n[[model]]\nname = "{model}"'
    path.write_text(f"{METRICS_OF_THE_PAPER}\n{corpus}\n{AS_THE_PEERS}{tables}\n")
    return path


@dataclass
class Measured:
    output: dict
    seconds: float
    peak_bytes: int
    """Of the largest single process, children included. On Linux it is never less than the benchmark's own."""


def measure(*command: object) -> Measured:
    """Run a command that prints JSON."""
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen([str(part) for part in command], stdout=subprocess.PIPE, stderr=errors)
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read()[-2000:]}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Measured(json.loads(output), time.perf_counter() - started, peak)


def fit(project: Path, *assignments: str) -> Measured:
    measured = measure(TUITOPIC, "fit", project, "--json", *(f"--set={text}" for text in assignments))
    measured.output = measured.output["runs"][0]
    return measured


def report(measure_name: str, result: str, target: str = "", met: bool | None = None) -> None:
    verdict = {True: "met", False: "MISSED", None: ""}[met]
    print(f"| {measure_name} | {result} | {target} | {verdict} |", flush=True)
