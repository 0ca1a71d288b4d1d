"""`wec_in` with its own number of epochs against gensim's five: the time, and how each ranks models and topics."""

import shutil

from scipy.stats import spearmanr

import tuitopic
from common import fit, parser, report, write_project

MODELS = {
    "s3": ["model.name=s3"],
    "the paper's s3": ["model.name=s3", "model.importance=axial", "model.orient=false"],
    "bertopic": ["model.name=bertopic"],
    "top2vec": ["model.name=top2vec"],
    "nmf": ["model.name=nmf"],
    "lda": ["model.name=lda"],
    "mem": ["model.name=mem"],
}
METRICS = ('metrics=["wec_in"]', 'metrics=[{name = "wec_in", epochs = 5}]')


def main() -> None:
    project = write_project(parser(__doc__).parse_args())
    shutil.rmtree(project.parent / ".tuitopic" / "cache" / "word2vec", ignore_errors=True)
    runs = [[fit(project, metrics, *model).output for model in MODELS.values()] for metrics in METRICS]
    quick, usual = (side[0]["seconds"]["score"] for side in runs)
    report("Scoring", f"{quick:.1f} s against {usual:.1f} s: {usual / quick:.1f}×", "≥ 3×", usual >= 3 * quick)
    for name, *pair in zip(MODELS, *runs, strict=True):
        report(name, " against ".join(f"{run['metrics']['wec_in']:.3f}" for run in pair))
    by_model = [[run["metrics"]["wec_in"] for run in side] for side in runs]
    by_topic = [[value for run in side for value in _per_topic(run["path"])] for side in runs]
    for name, values in (("models", by_model), ("topics", by_topic)):
        report(f"Rank correlation over {name}", f"{spearmanr(*values).statistic:.2f}")


def _per_topic(path: str) -> list[float]:
    return tuitopic.load(path).results.fitted.record.metrics["wec_in"].per_topic


if __name__ == "__main__":
    main()
