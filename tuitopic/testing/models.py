"""The contract of a model."""

import contextlib
from dataclasses import replace

import numpy as np

from tuitopic.api import Array, Documents, Fit, InputError
from tuitopic.common.errors import Failure
from tuitopic.core.hashing import hash_values
from tuitopic.core.wording_vectors import unit
from tuitopic.corpus.text.counting import count_terms
from tuitopic.corpus.text.tokenizer import Tokenizer
from tuitopic.fitting.checked_model import CheckedModel
from tuitopic.fitting.inputs import some_documents
from tuitopic.testing.trial import THEMES, Trial, planted_texts, reopened, require

_DIMENSIONS = 32


def _documents(texts: list[str], needs: tuple[str, ...]) -> Documents:
    tokens = Tokenizer().tokenize(texts)
    terms, counts = count_terms(tokens, np.ones(len(tokens.words), dtype=bool))
    generator = np.random.default_rng(0)
    theme_vectors = generator.normal(size=(len(THEMES), _DIMENSIONS))
    themes = [next(number for number, words in enumerate(THEMES) if term in words) for term in terms]
    term_vectors = theme_vectors[themes] + generator.normal(size=(len(terms), _DIMENSIONS))
    vectors = (counts @ term_vectors + 0.1) / np.maximum(counts.sum(axis=1), 1)[:, None]
    matrices = {"embeddings": vectors.astype(np.float32), "term_embeddings": term_vectors.astype(np.float32)}
    matrices["code_embeddings"] = theme_vectors.astype(np.float32)
    matrices["code_matches"] = (unit(vectors) @ unit(theme_vectors).T).astype(np.float32)
    given = [*needs, *(["code_matches"] if "code_embeddings" in needs else [])]
    return Documents(terms, **{need: counts if need == "counts" else matrices[need] for need in given})


def _close(first: Array, second: Array) -> bool:
    return np.allclose(first, second, rtol=1e-4, atol=1e-5)


def check_model(trial: Trial) -> None:
    try:
        _check(trial)
    except Failure as error:
        raise AssertionError(str(error)) from error


def _check(trial: Trial) -> None:
    needs, (texts, _) = trial.entry.plugin.needs, planted_texts()
    # The last is a copy of the first. A model with embeddings also meets documents that have no term.
    texts = [*texts, *([""] if "embeddings" in needs else []), texts[0]]
    documents = _documents(texts, needs)
    before = hash_values(documents)

    def fitted(documents: Documents, size: int, topics: int) -> Fit:
        return CheckedModel(trial.entry).fit(documents, size, topics, trial.context)

    fit, again = (fitted(documents, len(texts), len(THEMES)) for _ in range(2))
    require(hash_values(documents) == before, "A model leaves its documents unchanged, as other runs share them.")
    require(
        len(fit.phi) <= len(THEMES) or "code_embeddings" in needs, "A model finds no more topics than it is asked for."
    )
    repeats = fit.phi.shape == again.phi.shape and _close(fit.phi, again.phi) and _close(fit.theta, again.theta)
    require(repeats, "The same seed gives the same topics: draw all randomness from context.seed.")
    require((fit.phi > 0).any(), "A topic's terms are those of positive weight, and phi has none.")
    require(_close(fit.theta[0], fit.theta[-1]), "Identical texts get identical scores.")

    model, state = CheckedModel(trial.entry), reopened(fit.state)
    together = model.transform(documents, state, (len(texts), len(fit.phi)))
    require(_close(together, fit.theta), "transform gives the training documents the scores that fit gave them.")
    for row in (0, 7, len(texts) - 2):
        alone = model.transform(some_documents(documents, np.array([row])), state, (1, len(fit.phi)))
        require(_close(alone[0], together[row]), "A document gets the same scores alone as in a batch.")
    if documents.counts is not None:
        one = some_documents(documents, np.array([0]))
        model.transform(replace(one, counts=one.counts - one.counts), state, (1, len(fit.phi)))

    # A refusal that the user can act on is as good as a result.
    with contextlib.suppress(InputError):
        fitted(_documents(texts[:5], needs), 5, 2)
    if trial.entry.plugin.auto_topics:
        with contextlib.suppress(InputError):
            require(model.model.choose_topics(documents, trial.context) >= 0, "choose_topics returns a number.")
