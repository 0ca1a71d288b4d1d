"""Time and memory of every model at one size and ten times it, on texts of 50 words made from a corpus."""

import json
import shutil
import statistics
import time
from pathlib import Path

import numpy as np

from common import (
    AS_THE_PEERS,
    METRICS_OF_THE_PAPER,
    PEERS,
    TUITOPIC,
    Measured,
    fit,
    measure,
    parser,
    report,
    work_folder,
)
from peers import read_rows
from tui import seconds_until

WORDS = 50
PROJECT = f"""
{METRICS_OF_THE_PAPER}
[corpus]
path = "corpus.jsonl"
label = "label"
{AS_THE_PEERS}
[encoder]
token_budget = 320000
[[model]]
name = "s3"
"""
# Each model's settings, and its larger size.
MODELS = {
    "s3": (["model.name=s3"], 1_000_000),
    "kmeans": (["model.name=bertopic", "model.clusterer=kmeans"], 1_000_000),
    "mem": (["model.name=mem", "vocabulary.min_share=0.003"], 1_000_000),
    "nmf": (["model.name=nmf"], 1_000_000),
    "lda": (["model.name=lda"], 1_000_000),
    "bertopic": (["model.name=bertopic"], 1_000_000),
    "top2vec": (["model.name=top2vec"], 1_000_000),
    "umap": (["model.name=bertopic", "model.clusterer=hdbscan"], 100_000),
    "zeroshot_tm": (["model.name=zeroshot_tm", "model.epochs=1"], 100_000),
    "combined_tm": (["model.name=combined_tm", "model.epochs=1"], 100_000),
}


def write_corpus(source: Path, path: Path, size: int) -> None:
    """Each text is two stretches of one document, and no two are the same."""
    rows = read_rows(source)
    documents = [(words, row["label"]) for row in rows if len(words := row["text"].split()) > 2 * WORDS]
    generator, seen, half = np.random.default_rng(0), set(), WORDS // 2
    with path.open("w", encoding="utf-8") as file:
        while len(seen) < size:
            words, label = documents[generator.integers(len(documents))]
            text = " ".join(" ".join(words[at : at + half]) for at in generator.integers(len(words) - half, size=2))
            if hash(text) not in seen:
                seen.add(hash(text))
                file.write(json.dumps({"text": text, "label": label}) + "\n")


def project_for(arguments, size: int) -> Path:
    folder = arguments.folder / str(size)
    if not (project := folder / "benchmark.toml").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_corpus(arguments.corpus, folder / "corpus.jsonl", size)
        project.write_text(PROJECT)
    return project


def report_growth(name: str, size: int, small: Measured, large: Measured) -> None:
    both = " and ".join(
        f"{run.seconds:.0f} s ({run.output['seconds']['fit']:.0f} s fitting), {run.peak_bytes / 1e9:.2f} GB"
        for run in (small, large)
    )
    growth = large.seconds / small.seconds
    targets = ("≤ 12×, ≤ 3 GB", growth <= 12 and large.peak_bytes <= 3e9) if name == "s3" else ()
    report(f"{name}, {size // 10:,} and {size:,} documents", f"{both}: {growth:.1f}×", *targets)


def encoding_rate(arguments, project: Path, run: dict) -> None:
    """Ours includes encoding the sample, learning from it and embedding the terms."""
    sample = project.with_name("corpus.jsonl"), 1000, project.with_name("peer.npy")
    ours, peer = run["documents"] / run["seconds"]["encode"], measure(arguments.peer_python, PEERS, "encode", *sample)
    ratio = ours / peer.output["rate"]
    report("Encoding", f"{ours:,.0f} against {peer.output['rate']:.0f} docs/s: {ratio:.0f}×", "≥ 50×", ratio >= 50)


def opening(arguments, project: Path) -> None:
    example = Path(shutil.copy(Path(__file__).parent.parent / "example.toml", arguments.folder))
    example.write_text(
        example.read_text().partition("[[model]]")[0] + '[[model]]\nname = "s3"'
    )  # S³ alone, as in the large run
    fit(example)
    rounds = []
    for _ in range(5):
        for path in (example, project):
            rounds.append(seconds_until("% + ", [TUITOPIC, path], path.parent))
            time.sleep(3)  # for a worker that was warming up to leave
    small, large = statistics.median(rounds[::2]), statistics.median(rounds[1::2])
    report("Opening the run", f"{large:.2f} s against {small:.2f} s: {large / small:.2f}×", "≤ 2×", large <= 2 * small)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    arguments = options.parse_args()
    arguments.folder = work_folder(arguments)
    for name in arguments.models:
        settings, size = MODELS[name]
        projects = [project_for(arguments, count) for count in (size // 10, size)]
        if name == "s3":  # from the file; the other models find the corpus read, encoded and indexed
            for project in projects:
                shutil.rmtree(project.with_name(".tuitopic"), ignore_errors=True)
        else:
            for project in projects:
                if not project.with_name(".tuitopic").exists():
                    fit(project)
        small, large = (fit(project, *settings) for project in projects)
        report_growth(name, size, small, large)
        if name == "s3":
            encoding_rate(arguments, projects[1], large.output)
            opening(arguments, projects[1])


if __name__ == "__main__":
    main()
