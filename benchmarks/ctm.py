"""Both CTMs against Turftopic's, on the same counts and embeddings: time for an epoch, or quality."""

import time
from pathlib import Path

import numpy as np
from scipy import sparse

from common import PEERS, measure, parser, report, write_project
from embeddings import save_cached
from peers import read_texts
from tuitopic.api import Documents, Options, Result
from tuitopic.core.context import QuietContext
from tuitopic.corpus.text.counting import count_terms
from tuitopic.corpus.text.stop_words import stop_words
from tuitopic.corpus.text.tokenizer import Tokenizer
from tuitopic_builtin.metrics.cooccurrence import Npmi
from tuitopic_builtin.metrics.diversity import Diversity
from tuitopic_builtin.models import CtmOptions
from tuitopic_builtin.models.ctm import CombinedTM, ZeroShotTM


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--epochs", type=int, default=2, help="from 10, NPMI and diversity are compared too")
    options.add_argument("--seeds", type=int, default=1)
    arguments = options.parse_args()
    embeddings = save_cached(write_project(arguments), arguments.corpus)
    tokens, stopped = Tokenizer().tokenize(read_texts(arguments.corpus)), stop_words("function_words", "en")
    terms, counts = count_terms(tokens, np.array([word not in stopped for word in tokens.words]))
    kept = np.flatnonzero(np.bincount(counts.indices) >= 10)
    documents = Documents([terms[term] for term in kept], counts[:, kept], np.load(embeddings))
    sparse.save_npz(embeddings.with_name("counts.npz"), sparse.csr_matrix(documents.counts))

    def quality(best) -> list[float]:
        result = Result([[documents.terms[term] for term in topic] for topic in best], None, None, None, tokens)
        return [metric(Options()).score(result, QuietContext(Path())).value for metric in (Npmi, Diversity)]

    import torch  # noqa: F401  Neither side's imports are timed.

    for name, model in (("zeroshot_tm", ZeroShotTM), ("combined_tm", CombinedTM)):
        ours, theirs = [], []
        for seed in range(arguments.seeds):
            peer = measure(arguments.peer_python, PEERS, "ctm", name, embeddings.parent, arguments.epochs, seed).output
            theirs.append([peer["fit"] / arguments.epochs, *quality(peer["best"])])
            started = time.perf_counter()
            fit = model(CtmOptions(epochs=arguments.epochs)).fit(documents, 20, QuietContext(Path(), seed))
            ours.append([(time.perf_counter() - started) / arguments.epochs, *quality(np.argsort(-fit.phi)[:, :10])])
        (seconds, *scores), (peer_seconds, *peer_scores) = np.mean(ours, axis=0), np.mean(theirs, axis=0)
        ratio = float(peer_seconds / seconds)
        report(f"{name}, an epoch", f"{seconds:.2f} s against {peer_seconds:.2f} s: {ratio:.1f}×", "≥ 3×", ratio >= 3)
        for metric, value, peer_value in zip(("NPMI", "diversity"), scores, peer_scores, strict=True):
            if arguments.epochs >= 10:
                met = bool(value >= peer_value - 0.03)
                report(f"{name}, {metric}", f"{value:.3f} against {peer_value:.3f}", "within 0.03, or better", met)


if __name__ == "__main__":
    main()
