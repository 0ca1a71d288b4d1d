"""Names and splits: how near names are to known classes, what naming costs, and whether a split undoes a merge."""

import argparse
import statistics
import sys
import time
from itertools import combinations
from pathlib import Path

import numpy as np

import tuitopic
from common import PEERS, TUITOPIC, fit, measure, report, work_folder
from embeddings import save_cached
from themes import Corpus, at_least
from tui import Terminal
from tuitopic.core.context import QuietContext
from tuitopic_builtin.encoders import SentenceOptions
from tuitopic_builtin.encoders.sentence.encoder import SentenceEncoder

JUDGE = "sentence-transformers/all-mpnet-base-v2"


def names(corpus: Corpus) -> None:
    """The share of topics whose name is nearest, by another encoder, to the name of their main class."""
    run = tuitopic.load(fit(corpus.project, "model.topics=77").output["path"])
    classes, labels = np.unique(corpus.labels(), return_inverse=True)
    main_classes = [np.bincount(labels[run.assignments == topic.id]).argmax() for topic in run.topics]
    judge, context = SentenceEncoder(SentenceOptions(model=JUDGE)), QuietContext(Path())
    state = judge.prepare([], context)
    targets = judge.encode([name.replace("_", " ").lower() for name in classes], state, context).vectors

    def right(texts: list[str]) -> float:
        return 100 * np.mean((judge.encode(texts, state, context).vectors @ targets.T).argmax(axis=1) == main_classes)

    phrases, terms = right([t.name for t in run.topics]), right([", ".join(t.terms[:3]) for t in run.topics])
    at_least(
        "Names nearest to their class", phrases - terms, 10, f"{phrases:.1f}% against {terms:.1f}% for three terms"
    )


def splits(corpus: Corpus, model: str) -> None:
    """For each two classes with a main topic each: of their documents in those, the share that part again."""
    run = tuitopic.load(fit(corpus.project, f"model.name={model}", "model.topics=5").output["path"])
    labels, fitted = np.unique(corpus.labels(), return_inverse=True)[1], np.array(run.assignments)
    main_topics = [np.bincount(fitted[labels == label] + 1).argmax() - 1 for label in range(labels.max() + 1)]
    own = {topic for topic in main_topics if topic >= 0 and main_topics.count(topic) == 1}
    shares: dict[int | None, list[float]] = {2: [], None: []}
    for first, second in combinations(sorted(own), 2):
        run.merge(first, second)
        for into, found in shares.items():
            parts = run.plan_split(first, into).parts
            went_back = sum(np.bincount(fitted[part.rows] + 1).max() for part in parts)
            found.append(went_back / np.isin(fitted, (first, second)).sum())
        run.undo()
    for into, found in shares.items():
        result = f"mean {statistics.fmean(found):.1%}, least {min(found):.1%}, of {len(found)} pairs"
        at_least(f"{model}: back in their topic, split into {into or 'auto'}", statistics.fmean(found), 0.9, result)


def costs(corpus: Corpus, peer_python: str) -> None:
    embeddings = save_cached(corpus.project, corpus.path)  # before the cache that may hold them is cleared
    corpus.clear()
    first = fit(corpus.project)
    share = first.output["seconds"]["name"] / first.seconds
    report(
        "Naming",
        f"{first.output['seconds']['name']:.1f} s of {first.seconds:.0f} s: {share:.0%}",
        "≤ 15%",
        share <= 0.15,
    )
    topic = min(first.output["topics"], key=lambda topic: abs(topic["size"] - 2000))
    times = []
    with Terminal([TUITOPIC, corpus.project], corpus.project.parent) as terminal:
        terminal.wait_for("Quotes")
        terminal.send("j" * topic["id"])
        for _ in range(5):
            terminal.settle(5)
            sent = terminal.send("S")
            terminal.wait_for("Enter splits")
            while "Splitting…" in terminal.text:
                terminal.receive(10)
            times.append(terminal.last_output - sent)
            time.sleep(3)
            terminal.send("\x1b")
    peer = measure(peer_python, PEERS, "turftopic", corpus.path, embeddings)
    ours, theirs = statistics.median(times), statistics.median(peer.output["refits"])
    result = f"{ours:.2f} s against {theirs:.2f} s: {ours / theirs:.2f}"
    report(f"Splitting {topic['size']:,} documents", result, "≤ 1", ours <= theirs)


def main() -> None:
    parts = ["names", "splits", "costs"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with banking77, bbc-news and 20newsgroups, as NAME.jsonl.gz")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--peer-python", default=sys.executable, help="a Python that has the peers of requirements.txt")
    parser.add_argument("--folder", type=Path, help="keep the projects here; a warm folder saves the encoding")
    arguments = parser.parse_args()
    folder = work_folder(arguments)

    def corpus(name: str) -> Corpus:
        return Corpus(arguments.data / f"{name}.jsonl.gz", folder)

    if "names" in arguments.parts:
        names(corpus("banking77"))
    for model in ("themes", "s3", "lda", "mem") if "splits" in arguments.parts else ():
        splits(corpus("bbc-news"), model)
    if "costs" in arguments.parts:
        costs(corpus("20newsgroups"), arguments.peer_python)


if __name__ == "__main__":
    main()
