"""An encoder behind its cache: it embeds the texts that the cache lacks, a batch at a time."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tuitopic.api import Array, Embeddings, Encoder, EncoderPlugin, State, in_blocks, read_whole
from tuitopic.common.machine import return_freed_memory
from tuitopic.core.context import StageContext
from tuitopic.core.hashing import hash_texts, hash_values, remember_hash
from tuitopic.core.lazy_texts import LazyTexts
from tuitopic.core.matrices import BLOCK_ROWS
from tuitopic.fitting.inputs import Inputs
from tuitopic.settings.registry import ConfiguredPlugin

# A stopped fit loses one batch, and progress moves once for each.
_BATCH_SECONDS = 0.6
_FIRST_BATCH, _LARGEST_BATCH = 16, 8192
SHUFFLED_TEXTS = 30_000
"""This many are encoded first and in random order, so that those done at any moment are a fair sample."""


def training_texts(inputs: Inputs) -> Sequence[str]:
    """An encoder that learns from the corpus must not see the texts that are held out to test the model."""
    if inputs.training.all():
        return inputs.corpus.texts
    chosen = inputs.texts[inputs.training]
    return LazyTexts(lambda number: inputs.corpus.texts[int(chosen[number])], len(chosen))


def _load(plugin: ConfiguredPlugin[EncoderPlugin], context: StageContext, key: str) -> Encoder[Any]:
    """An encoder stays loaded from one batch to the next, and from one run to the next."""
    encoder: Encoder[Any] = context.workspace.kept("encoder", f"{key} on {context.threads} threads", plugin.create)
    return encoder


def encode_batch(
    plugin: ConfiguredPlugin[EncoderPlugin], context: StageContext, key: str, texts: list[str], state: State
) -> tuple[Array | None, float]:
    """The embeddings, unless there are no texts, and the seconds that they took."""
    encoder, began = _load(plugin, context, key), time.monotonic()

    def checked(some: list[str]) -> Embeddings:
        with plugin.blamed():
            embeddings = encoder.encode(some, state, context)
            vectors, cut = np.asarray(embeddings.vectors, dtype=np.float32), embeddings.cut
        if vectors.ndim != 2 or len(vectors) != len(some) or not vectors.size:
            raise plugin.fault(f"must return a vector for each of {len(some)} texts, but gave {vectors.shape}.")
        if not np.isfinite(vectors).all():
            raise plugin.fault("returned NaN or infinity.")
        if cut is not None and np.shape(cut) != (len(some),):
            raise plugin.fault(f"must return {len(some)} flags as cut, but gave {np.shape(cut)}.")
        return Embeddings(vectors, cut)

    return read_whole(checked, texts).vectors if texts else None, time.monotonic() - began


class CachedEncoder:
    def __init__(
        self,
        plugin: ConfiguredPlugin[EncoderPlugin],
        context: StageContext,
        texts: Sequence[str] = (),
        state: State | None = None,
    ) -> None:
        """With the `state` of an earlier fit, it embeds as it did then. Otherwise it is prepared for `texts`."""
        self.plugin, self.context, self._host = plugin, context, context.workspace.host
        self._plugin_key = hash_values(plugin.plugin.name, plugin.version, dict(plugin.options))
        self.encoder = encoder = _load(plugin, context, self._plugin_key)
        self._fixed_batch = encoder.batch_size
        with plugin.blamed():
            self.state = encoder.prepare(texts, context) if state is None else state
            # An option that the state settles counts as settled, so "auto" shares the cache of what it chose.
            self.key = hash_values(plugin.plugin.name, plugin.version, {**dict(plugin.options), **self.state})
        self.cache = context.workspace.cache.embeddings(self.key)

    def fill(self, texts: Sequence[str], keys: Array, order: Array) -> Iterator[int]:
        """Cache the texts at `order`. Before each batch, yield how many of the first ones are cached."""
        missing = np.flatnonzero(~self.cache.has(keys[order]))
        missing = missing[np.sort(np.unique(keys[order[missing]], return_index=True)[1])]
        smallest = max(self._host.smallest_batch, self.context.threads)
        size = self._fixed_batch or max(_FIRST_BATCH, self._host.smallest_batch)
        under_way: deque[tuple[int, Array]] = deque()

        def calls() -> Iterator[tuple[str, list[str], State]]:
            end = 0
            while end < len(missing):
                batch = order[missing[end : end + size]]
                end += len(batch)
                batch = batch[~self.cache.has(keys[batch])]  # another fit may have added some since
                under_way.append((end, batch))
                yield self._plugin_key, [texts[index] for index in batch], self.state

        results, done = self._host.map(encode_batch, self.plugin, self.context, calls()), 0
        while done < len(missing):
            yield int(missing[done])
            with self.cache.writing():
                vectors, seconds = next(results)
                done, batch = under_way.popleft()
                if len(batch):
                    self.cache.add(keys[batch], self._as_wide_as_before(vectors))
            if len(batch) and not self._fixed_batch:
                in_time = len(batch) * _BATCH_SECONDS / max(seconds, 1e-6)
                size = max(smallest, min(round(in_time), 4 * size, _LARGEST_BATCH))

    def encode(self, texts: list[str]) -> Array:
        """Embed without the cache."""
        vectors, _ = self._host.call(encode_batch, self.plugin, self.context, self._plugin_key, texts, self.state)
        return self._as_wide_as_before(vectors)

    def _as_wide_as_before(self, vectors: Array | None) -> Array:
        assert vectors is not None
        if (width := self.cache.dimensions) not in (None, vectors.shape[1]):
            raise self.plugin.fault(f"must return {len(vectors)} × {width} numbers, but gave {vectors.shape}.")
        return vectors

    def embed(self, texts: Sequence[str], unit: str = "") -> Array:
        """The vectors of these texts. With a unit, progress is reported."""
        return self.embed_hashed(texts, hash_texts(texts), unit)

    def embed_hashed(self, texts: Sequence[str], keys: Array, unit: str = "") -> Array:
        """It reads only the texts that the cache lacks."""
        for done in self.fill(texts, keys, np.arange(len(keys))):
            if unit:
                self.context.progress(done, len(keys), unit)
        return self.gather(keys, slot=unit)

    def gather(self, keys: Array, slot: str = "") -> Array:
        """Cached embeddings. Those asked for with a slot stay in memory for the next run."""
        if not slot:
            return self.cache.get(keys)
        key = hash_values(self.key, keys)

        def load() -> Array:
            vectors = self.cache.get(keys)
            remember_hash(vectors, key)
            return vectors

        return self.context.workspace.kept(f"embeddings of {slot}", key, load)


def embed_documents(inputs: Inputs, encoder: CachedEncoder, on_batch: Callable[[Array], None]) -> tuple[Array, str]:
    """The embeddings, and a summary of the work. `on_batch` gets the training texts that are done."""
    corpus, context, cached = inputs.corpus, encoder.context, encoder.cache.has(inputs.keys)
    if not cached.all():
        trained = int(inputs.training.sum())
        order = np.random.default_rng(context.seed).permutation(len(cached))
        order = order[np.argsort(~inputs.training[order], kind="stable")]
        order[SHUFFLED_TEXTS:].sort()  # the rest in the corpus's order, which reads back faster
        cached_later, order = np.cumsum(cached[order][::-1])[::-1], inputs.texts[order]
        for ready in encoder.fill(corpus.texts, corpus.keys, order):
            context.progress(ready + int(cached_later[ready]), len(order), "documents")
            on_batch(order[: min(ready, trained)])
        return_freed_memory()
    embeddings = encoder.gather(inputs.keys, slot="documents")
    if blank := sum(int(np.sum(~block.any(axis=1))) for block in in_blocks(embeddings, BLOCK_ROWS)):
        context.warn(f"The encoder knows no word of {blank:,} of the documents, so their scores mean nothing.")
    return embeddings, f"{(~cached).sum():,} documents encoded, {cached.sum():,} from the cache"
