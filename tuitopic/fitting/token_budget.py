"""Keeps encoding within `encoder.token_budget`: a sample is encoded, and the encoder learns to estimate the rest."""

from collections.abc import Callable

import numpy as np

from tuitopic.api import Array, NotApplicable, State
from tuitopic.core.hashing import hash_values
from tuitopic.core.lazy_texts import LazyTexts
from tuitopic.fitting.checked_model import check_state
from tuitopic.fitting.encoder import CachedEncoder
from tuitopic.fitting.inputs import Inputs
from tuitopic.settings.schema import EncoderSettings

_VERSION = "2"
_SAMPLE_SIZE = "_sample_size"


def within_budget(
    settings: EncoderSettings, inputs: Inputs, encoder: CachedEncoder, on_batch: Callable[[Array], None]
) -> tuple[CachedEncoder, int]:
    """The encoder to embed the documents with, and the size of its sample, which is 0 if it encodes them all.

    `on_batch` gets those of the corpus's texts that are done.
    """
    budget, context = settings.token_budget, encoder.context
    if budget == "none":
        return encoder, 0
    key = hash_values(_VERSION, encoder.key, budget, inputs.keys, *([] if inputs.training.all() else [inputs.training]))
    try:
        state = context.cached_under("estimator", key, lambda: _learn(budget, inputs, encoder, on_batch))
    except NotApplicable as reason:
        if inputs.corpus.words.sum() > budget:  # every project has a budget, and most corpora are within it
            context.note(
                f"encoder.token_budget does not apply to this encoder, because {reason}. It embeds every document."
            )
        return encoder, 0
    if not (size := state.pop(_SAMPLE_SIZE)):
        return encoder, 0
    context.note(
        f"To save time, only {size:,} of {len(inputs.texts):,} texts were encoded in full, and the other embeddings "
        f"were estimated from them (the budget is {budget:,} tokens). To encode every text, set encoder.token_budget "
        '= "none" or press R in the workbench. Your names carry over to the topics that match.'
    )
    return CachedEncoder(encoder.plugin, context, state=state), size


def _distinct(inputs: Inputs, chosen: Array) -> tuple[Array, LazyTexts]:
    """The chosen texts without their copies: their places in the corpus, and the texts."""
    places = inputs.texts[chosen][np.sort(np.unique(inputs.keys[chosen], return_index=True)[1])]
    return places, LazyTexts(lambda number: inputs.corpus.texts[int(places[number])], len(places))


def _learn(budget: int, inputs: Inputs, encoder: CachedEncoder, on_batch: Callable[[Array], None]) -> State:
    corpus, context = inputs.corpus, encoder.context
    distinct, texts = _distinct(inputs, inputs.training)  # held-out texts teach the encoder nothing
    with encoder.plugin.blamed():
        sample = encoder.encoder.sample_within(budget, texts, encoder.state, context)
        if sample is None and not inputs.training.all():
            # The training texts are within the budget, but the whole corpus may not be.
            _, every_text = _distinct(inputs, np.ones_like(inputs.training))
            if encoder.encoder.sample_within(budget, every_text, encoder.state, context) is not None:
                sample = np.arange(len(texts))
        if sample is None:
            return {_SAMPLE_SIZE: 0}
        order = distinct[sample]
    for ready in encoder.fill(corpus.texts, corpus.keys, order):
        context.progress(ready, len(order), "sample documents")
        on_batch(order[:ready])
    vectors = encoder.gather(corpus.keys[order])
    with encoder.plugin.blamed():
        state = encoder.encoder.learn_from_sample(texts, sample, vectors, encoder.state, context)
        check_state(state)
    return {**state, _SAMPLE_SIZE: len(order)}
