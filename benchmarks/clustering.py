"""BERTopic against the BERTopic package, with embeddings given. The targets are for 20 Newsgroups."""

import shutil
import statistics

import numpy as np
from bm25s.stopwords import STOPWORDS_EN_PLUS
from sklearn.metrics import normalized_mutual_info_score

import tuitopic
from common import PEERS, fit, measure, parser, report, write_project
from embeddings import save_cached

SEEDS = (0, 1, 2)
METRICS = 'metrics=["nmi", "stop_word_share"]'


def listed(values, digits=3) -> str:
    return ", ".join(f"{value:.{digits}f}" for value in values)


def main() -> None:
    arguments = parser(__doc__).parse_args()
    embeddings = save_cached(write_project(arguments), arguments.corpus)
    arguments.folder = embeddings.parent / "clustering"
    project = write_project(arguments, f'embeddings = "{embeddings}"', "bertopic")

    def cold(*assignments: str):
        """The whole command, from an empty project cache."""
        shutil.rmtree(project.parent / ".tuitopic" / "cache", ignore_errors=True)
        return fit(project, METRICS, *assignments)

    # Each side's first round may compile, which the medians leave out.
    peers = [measure(arguments.peer_python, PEERS, "bertopic", arguments.corpus, embeddings, s).output for s in SEEDS]
    fast = [cold(f"seed={seed}", "model.clusterer=kmeans") for seed in SEEDS]
    umap = [cold(f"seed={seed}", "model.clusterer=hdbscan") for seed in SEEDS]
    ours = [cold(f"seed={seed}") for seed in SEEDS]
    # As after any earlier fit of the project, which also leaves the corpus read and counted.
    warm = [fit(project, METRICS, f"seed={seed + len(SEEDS)}") for seed in SEEDS]
    run = tuitopic.load(ours[-1].output["path"])
    peer_seconds = statistics.median(peer["fit"] for peer in peers)
    peer_nmi = [normalized_mutual_info_score(run.results.fitted.labels, peer["assignments"]) for peer in peers]
    floor = np.mean(peer_nmi)
    for name, rounds, factor in (
        ("Graph", ours, 10),
        ("Graph, warm", warm, 10),
        ("K-means", fast, 8),
        ("UMAP", umap, 2),
    ):
        whole = statistics.median(measured.seconds for measured in rounds)
        result = f"{whole:.1f} s for our whole command, {peer_seconds:.1f} s for its fit: {peer_seconds / whole:.1f}×"
        report(name, result, f"≥ {factor}×", peer_seconds >= factor * whole)
        nmi = [measured.output["metrics"]["nmi"] for measured in rounds]
        report(f"{name}, NMI", f"{listed(nmi)}; the package {listed(peer_nmi)}", f"≥ {floor:.3f}", min(nmi) >= floor)
        report(f"{name}, outliers", f"{rounds[-1].output['outliers'] / rounds[-1].output['documents']:.0%}")
    share = max(measured.output["metrics"]["stop_word_share"] for measured in ours)
    peer_share = np.mean([term in STOPWORDS_EN_PLUS for terms in peers[0]["terms"] for term in terms])
    report("Stop words among the terms", f"{share:.1%}; the package {peer_share:.0%}", "none", share == 0)
    members = run.assignments >= 0
    report("The package's outliers", f"{np.mean(np.less(peers[-1]['assignments'], 0)):.0%}")
    report(
        "Members nearest to their own topic", f"{np.mean((run.theta.argmax(axis=1) == run.assignments)[members]):.0%}"
    )
    again = ("metrics=['nmi']", f"seed={SEEDS[-1]}")
    report("Another number of topics", f"{fit(project, *again, 'model.topics=30').seconds:.1f} s")
    report(
        "NMI with outliers assigned",
        f"{fit(project, *again, 'model.assign_outliers=true').output['metrics']['nmi']:.3f}",
    )


if __name__ == "__main__":
    main()
