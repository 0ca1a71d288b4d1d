"""S³ against its paper, and a warm fit against Turftopic. The targets are for 20 Newsgroups."""

import statistics
from pathlib import Path

from common import PEERS, fit, measure, parser, report, write_project
from embeddings import save_cached

DEFAULT_FLOORS = {"diversity": 0.97, "npmi": 0.08, "wec_in": 0.56, "nmi": 0.50}
# Tables 3 and 6 of Kardos et al., for all-MiniLM-L6-v2: means over 10 to 50 topics.
PAPER = {"diversity": 0.99, "npmi": -0.21, "wec_in": 0.45}
PAPER_METHOD = ("model.importance=axial", "model.orient=false", "preprocess.preset=none")


def warm_fit(arguments, project: Path) -> None:
    ours = statistics.median(fit(project, f"model.topics={topics}").seconds for topics in (18, 19, 21, 22, 23))
    embeddings = save_cached(project, arguments.corpus)
    peer = measure(arguments.peer_python, PEERS, "turftopic", arguments.corpus, embeddings).output["fit"]
    result = f"{ours:.2f} s for our whole command, {peer:.1f} s for its fit() alone: {peer / ours:.1f}×"
    report("Warm fit, new topic count", result, "≥ 8×", peer / ours >= 8)


def quality(project: Path, default: dict) -> None:
    for name, floor in DEFAULT_FLOORS.items():
        report(f"Default S³, {name}", f"{default[name]:.3f}", f"≥ {floor}", default[name] >= floor)
    paper = fit(project, *PAPER_METHOD).output
    report("The paper's S³, terms", f"{paper['vocabulary']:,}", "21,668", paper["vocabulary"] == 21_668)
    for name, published in PAPER.items():
        value = paper["metrics"][name]
        report(f"The paper's S³, {name}", f"{value:.3f}", f"{published} ± 0.05", abs(value - published) <= 0.05)
    report("The paper's S³, nmi", f"{paper['metrics']['nmi']:.3f}")


def main() -> None:
    arguments = parser(__doc__).parse_args()
    project = write_project(arguments)
    quality(project, fit(project).output["metrics"])
    warm_fit(arguments, project)


if __name__ == "__main__":
    main()
