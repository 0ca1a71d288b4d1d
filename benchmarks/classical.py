"""MEM and LDA: against R's psych, against tomotopy in the same run, and MEM's memory at scale."""

import argparse
import csv
import gzip
import json
import statistics
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import tomotopy
from sklearn.metrics import normalized_mutual_info_score

import tuitopic
from common import AS_THE_PEERS, fit, report
from tuitopic.common.machine import granted_cores
from tuitopic.store.arrays import load_state

# psych 2.2.9, principal(X, nfactors = 5, rotate = "varimax"), on the binary matrix of the given words.
PSYCH = {
    "eigenvalues": [14.138, 11.720, 11.499, 7.403, 5.341],
    "rotated sums of squares": [13.078, 12.151, 10.171, 8.556, 6.145],
    "first document's scores": [-1.089, 0.067, -0.587, 1.894, -1.189],
}
PSYCH_KMO, PSYCH_BARTLETT = 0.7609, (289152.7, 120295)


def project_for(folder: Path, corpus: Path, model: str) -> Path:
    path = folder / "project.toml"
    table = f'[corpus]\npath = {json.dumps(str(corpus.resolve()))}\nlabel = "label"'
    path.write_text(f'metrics = ["nmi"]\n{table}\n{AS_THE_PEERS}[[model]]\n{model}\n')
    return path


def mem(arguments, folder: Path) -> None:
    project = project_for(folder, arguments.bbc, 'name = "mem"\ntopics = 5')
    rotated, plain = (fit(project, f"model.rotation={name}").output["metrics"]["nmi"] for name in ("varimax", "none"))
    report("MEM's NMI", f"{rotated:.3f} with varimax, {plain:.3f} without", "≥ 0.65, lower", rotated >= 0.65 > plain)

    words = ("preprocess.preset=none", "vocabulary.name=fixed_list", f"vocabulary.path={arguments.words.resolve()}")
    run = tuitopic.load(fit(project, *words).output["path"])
    with arguments.loadings.open() as file:
        reference = {word: list(map(float, values)) for word, *values in list(csv.reader(file))[1:]}
    gap = float(np.abs(run.phi.T - [reference[term] for term in run.terms]).max())
    report(
        "Loadings against R, in its order and signs", f"{gap:.5f}, over {len(run.terms)} terms", "≤ 0.005", gap <= 0.005
    )
    tables = run.results.fitted.tables
    ours = [[row[1] for row in tables[name].rows[:5]] for name in ("eigenvalues", "variance")]
    for (name, expected), values in zip(PSYCH.items(), [*ours, run.theta[0]], strict=True):
        gap = float(np.abs(np.subtract(values, expected)).max())
        report(f"Against R: {name}", f"largest gap {gap:.4f}", "≤ 0.005", gap <= 0.005)
    checks = dict(tables["adequacy"].rows)
    found = round(checks["kmo"], 4), (round(checks["bartlett_chi_squared"], 1), checks["bartlett_df"])
    report(
        "KMO; Bartlett's χ² and df", str(found), str((PSYCH_KMO, PSYCH_BARTLETT)), found == (PSYCH_KMO, PSYCH_BARTLETT)
    )


def tomotopy_fit(run, seed: int) -> tuple[float, float]:
    """Seconds and NMI on the same terms, with the same priors, sweeps and threads. Tokenizing is not timed."""
    counts, terms = load_state(run.path / "counts"), np.array(run.terms, dtype=object)
    pieces = (np.split(counts[name], counts["starts"][1:-1]) for name in ("indices", "data"))
    documents = [np.repeat(terms[indices], repeats).tolist() for indices, repeats in zip(*pieces, strict=True)]
    started = time.perf_counter()
    model = tomotopy.LDAModel(k=20, alpha=0.1, eta=0.1, seed=seed)
    model.optim_interval = 0
    for words in documents:
        model.add_doc(words)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model.train(200, workers=granted_cores())
    topics = [document.get_topic_dist().argmax() for document in model.docs]
    return time.perf_counter() - started, normalized_mutual_info_score(
        run.results.fitted.labels[run.results.fitted.skips == 0], topics
    )


def lda(arguments, folder: Path) -> None:
    project = project_for(folder, arguments.newsgroups, 'name = "lda"\ntopics = 20')
    rounds = []
    for seed in range(3):
        ours = fit(project, f"seed={seed}")
        peer = tomotopy_fit(tuitopic.load(ours.output["path"]), seed)
        rounds.append([ours.output["seconds"]["fit"], ours.seconds, ours.output["metrics"]["nmi"], *peer])
    stage, whole, nmi, peer_seconds, peer_nmi = zip(*rounds, strict=True)
    report(
        "LDA's NMI, seeds 0 to 2", f"{np.round(nmi, 3)}; tomotopy {np.round(peer_nmi, 3)}", "≥ 0.52", min(nmi) >= 0.52
    )
    stage, peer = statistics.median(stage), statistics.median(peer_seconds)
    report("LDA's fit stage", f"{stage:.1f} s against {peer:.1f} s: {stage / peer:.2f}×", "≤ 1.2×", stage <= 1.2 * peer)
    report("LDA's whole command", f"{whole[0]:.1f} s cold, {statistics.median(whole[1:]):.1f} s with the terms cached")


def mem_memory(folder: Path) -> None:
    """200,000 generated documents of 80 words, from 20 themes over 2,000 words."""
    generator = np.random.default_rng(0)
    words = np.array([f"word{number}" for number in range(2000)], dtype=object)
    themes = generator.dirichlet(np.full(2000, 0.5), 20)
    with gzip.open(folder / "large.jsonl.gz", "wt", compresslevel=1) as file:
        for label, theme in enumerate(themes):
            for row in generator.choice(words, (10_000, 80), p=theme):
                print(json.dumps({"text": " ".join(row), "label": label}), file=file)
    project = project_for(folder, folder / "large.jsonl.gz", 'name = "mem"\ntopics = 20')
    measured = fit(project, "vocabulary.min_share=0")
    size = f"{measured.output['documents']:,} × {measured.output['vocabulary']:,}"
    result = f"{measured.peak_bytes / 1e9:.2f} GB, in {measured.seconds:.0f} s"
    report(f"MEM's peak memory on {size}", result, "< 1.5 GB", measured.peak_bytes < 1.5e9)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("bbc", "newsgroups", "words", "loadings"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        mem_memory(Path(folder))
        mem(arguments, Path(folder))
        lda(arguments, Path(folder))


if __name__ == "__main__":
    main()
