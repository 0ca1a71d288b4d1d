"""The quality of `themes` on labelled corpora, with one set of defaults. The labels serve only to score it."""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from sklearn.metrics import adjusted_rand_score

import tuitopic
from common import fit, report

# Each corpus's language, and its targets for NMI: with the count chosen automatically, and at the true count.
CORPORA = {
    "bbc-news": ("en", 0.80, 0.87),
    "20newsgroups": ("en", 0.56, 0.62),
    "banking77": ("en", 0.70, 0.80),
    "arxiv-ml": ("en", None, None),
    "gnad-de": ("de", None, None),
    "thucnews-zh": ("zh", None, None),
}
SEEDS = (0, 1, 2)


def write_project(folder: Path, corpus: Path, language: str) -> Path:
    path = folder / f"themes-{corpus.name.split('.')[0]}.toml"
    path.write_text(
        f'metrics = ["nmi"]\n[corpus]\npath = {json.dumps(str(corpus.resolve()))}\ntext = "text"\nlabel = "label"\n'
        f'language = "{language}"\n[[model]]\nname = "themes"\ntopics = "auto"\n'
    )
    return path


def report_at_least(name: str, value: float, target: float | None, note: str = "") -> None:
    result = f"{value:.3f} {note}".strip()
    if target is None:
        report(name, result)
    else:
        report(name, result, f"≥ {target}", value >= target)


def agreement(first: dict, second: dict) -> float:
    return adjusted_rand_score(*(tuitopic.load(run["path"]).assignments for run in (first, second)))


def measure_corpus(name: str, project: Path) -> None:
    _, auto_target, true_count_target = CORPORA[name]
    auto = fit(project).output
    run = tuitopic.load(auto["path"])
    note = f"with {len(run.topics)} themes, and {(run.assignments < 0).mean():.1%} of documents in none"
    report_at_least(f"{name}: NMI, auto", auto["metrics"]["nmi"], auto_target, note)

    runs = [fit(project, "model.topics=C", f"seed={seed}").output for seed in SEEDS]
    nmi = statistics.fmean(run["metrics"]["nmi"] for run in runs)
    report_at_least(f"{name}: NMI, true count", nmi, true_count_target)
    report_at_least(f"{name}: ARI, two seeds", agreement(*runs[:2]), 0.8 if auto_target else None)
    # A seed only draws the sample of a large corpus, so this is the harder test of stability.
    parts = [fit(project, "model.topics=C", "corpus.train=0.9", f"seed={seed}").output for seed in SEEDS[:2]]
    report_at_least(f"{name}: ARI, two random 90% of the documents", agreement(*parts), None)

    if name == "20newsgroups":
        other = fit(project, "model.topics=20", 'metrics=["diversity", "npmi"]').output
        report_at_least(f"{name}: diversity, 20 themes", other["metrics"]["diversity"], 0.95)
        report_at_least(f"{name}: NPMI, 20 themes", other["metrics"]["npmi"], 0.17)
        first, again = runs[1]["seconds"]["fit"], other["seconds"]["fit"]
        report(f"{name}: the fit stage", f"{first:.1f} s, and {again:.2f} s for another level")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with NAME.jsonl.gz, with text and label, for each corpus")
    parser.add_argument("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA))
    parser.add_argument("--folder", type=Path, help="keep the projects here; a warm folder saves the encoding")
    arguments = parser.parse_args()
    folder = (arguments.folder or Path(tempfile.mkdtemp(prefix="tuitopic-benchmark-"))).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    for name in arguments.corpora:
        measure_corpus(name, write_project(folder, arguments.data / f"{name}.jsonl.gz", CORPORA[name][0]))


if __name__ == "__main__":
    main()
