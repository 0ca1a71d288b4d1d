"""A first fit of S³ against one with Turftopic's defaults, each as a whole process. The corpus is 20 Newsgroups."""

import json
import shutil

import numpy as np

from common import PEERS, fit, measure, parser, report, write_project
from embeddings import save_cached, target_here
from tuitopic_builtin.encoders.sentence.backends import mean_cosine


def main() -> None:
    arguments = parser(__doc__).parse_args()
    project = write_project(arguments)
    shutil.rmtree(project.with_name(".tuitopic"), ignore_errors=True)
    ours, reference = fit(project), project.with_name("reference.npy")
    stages = ", ".join(f"{name} {seconds:.0f} s" for name, seconds in ours.output["seconds"].items())
    report("Our stages", f"{stages}; {ours.output['settings']['encoder']['backend']}")
    report("Peak memory", f"{ours.peak_bytes / 1e9:.2f} GB", "≤ 2 GB", ours.peak_bytes <= 2e9)
    report("Our metrics", ", ".join(f"{name} {value:.3f}" for name, value in ours.output["metrics"].items()))
    peer = measure(arguments.peer_python, PEERS, "turftopic_defaults", arguments.corpus, reference)
    ratio, target = peer.seconds / ours.seconds, target_here(5, 2)
    result = f"{ours.seconds:.0f} s against {peer.seconds:.0f} s: {ratio:.1f}×"
    report("First fit", result, f"≥ {target}×", ratio >= target)

    cosine = mean_cosine(np.load(save_cached(project, arguments.corpus)), np.load(reference))
    report("Mean cosine to the peer's embeddings", f"{cosine:.4f}", "≥ 0.99", cosine >= 0.99)
    exact = fit(project, f"encoder.embeddings={json.dumps(str(reference))}")
    fast_nmi, exact_nmi = (run.output["metrics"]["nmi"] for run in (ours, exact))
    result = f"{fast_nmi:.3f}, and {exact_nmi:.3f} on the peer's embeddings"
    report("NMI", result, "within 0.01", abs(fast_nmi - exact_nmi) <= 0.01)


if __name__ == "__main__":
    main()
