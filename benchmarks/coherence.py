"""Coherence against gensim: values on one corpus, and the time for NPMI of 20 topics on another."""

import argparse
import json
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel

from common import report
from peers import read_texts
from tuitopic.api import Options, Result
from tuitopic.core.context import QuietContext
from tuitopic.corpus.text.stop_words import stop_words
from tuitopic.corpus.text.tokenizer import Tokenizer
from tuitopic_builtin.metrics.cooccurrence import Cv, Npmi, UMass


def score(metric, topics, tokens):
    return metric(Options()).score(Result(topics, None, None, None, tokens), QuietContext(Path()))


def values(corpus: str, reference: dict) -> None:
    tokens = Tokenizer().tokenize(read_texts(corpus))
    for name, metric in (("c_npmi", Npmi), ("u_mass", UMass), ("c_v", Cv)):
        gap = float(np.abs(np.subtract(score(metric, reference["topics"], tokens).per_topic, reference[name])).max())
        report(f"{name}, largest gap to gensim in a topic", f"{gap:.6f}", "≤ 0.005", gap <= 0.005)


def speed(corpus: str) -> None:
    """On 200 of the 2,000 most frequent words that are no stop words. Neither side's indexing is timed."""
    tokens, stopped = Tokenizer().tokenize(read_texts(corpus)), stop_words("function_words", "en")
    words = np.array(tokens.words, dtype=object)
    frequent = [word for word in words[np.argsort(-np.bincount(tokens.ids))] if word not in stopped][:2000]
    topics = np.random.default_rng(0).choice(frequent, (20, 10), replace=False).tolist()
    texts = [words[tokens.ids[start:stop]].tolist() for start, stop in pairwise(tokens.offsets)]
    dictionary, started = Dictionary(texts), time.perf_counter()
    theirs = CoherenceModel(topics=topics, texts=texts, dictionary=dictionary, coherence="c_npmi").get_coherence()
    between = time.perf_counter()
    ours = score(Npmi, topics, tokens).value
    peer, own = between - started, time.perf_counter() - between
    result = f"{own:.2f} s against {peer:.1f} s: {peer / own:.0f}×, with a gap of {abs(ours - theirs):.6f}"
    report("NPMI of 20 topics", result, "≥ 20×", peer >= 20 * own)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("reference", type=Path, help='JSON with "topics" and what gensim gave for them on that corpus')
    parser.add_argument("timed_corpus")
    arguments = parser.parse_args()
    values(arguments.corpus, json.loads(arguments.reference.read_text()))
    speed(arguments.timed_corpus)


if __name__ == "__main__":
    main()
