"""The encode stage: embeds the texts that the cache lacks, a batch at a time."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tuitopic.api import Array, Context, Embeddings, EncoderPlugin, Options, State
from tuitopic.engine.cache.hashing import hash_texts, hash_values, remember_hash
from tuitopic.engine.options import build_options
from tuitopic.engine.registry import Registered
from tuitopic.engine.store import files
from tuitopic.engine.workspace import Workspace

if TYPE_CHECKING:
    from tuitopic.engine.cluster.client import Cluster

# A stopped fit loses one batch, and progress moves once for each.
_BATCH_SECONDS = 0.6
_FIRST_BATCH, _LARGEST_BATCH = 16, 8192
_SHARD = 256
_shard_encoders: dict[str, Any] = {}


def encode_shard(
    entry: Registered[EncoderPlugin], options: Options, context: Context, texts: list[str], state: State
) -> Embeddings:
    """On a worker of a cluster, which keeps the encoder loaded from one shard to the next."""
    key = f"{entry.title} {entry.version} {options!r}"
    if key not in _shard_encoders:
        _shard_encoders.clear()
        _shard_encoders[key] = entry.create(options)
    with entry.blamed():
        embeddings: Embeddings = _shard_encoders[key].encode(texts, state, context)
    return embeddings


class CachedEncoder:
    def __init__(
        self,
        entry: Registered[EncoderPlugin],
        table: Mapping[str, Any],
        workspace: Workspace,
        context: Context,
        state: State,
    ) -> None:
        options = build_options(entry.plugin.options, table, workspace.folder)
        self.state, self._table = state, table
        self._entry, self._workspace, self._context = entry, workspace, context
        self._encoder = workspace.encoder(entry, options)
        # An option that the state settles counts as settled, so "auto" shares the cache of what it chose.
        self._key = hash_values(entry.plugin.name, entry.version, {**dict(options), **state})
        self.store = workspace.embedding_store(self._key)

    @classmethod
    def prepare(
        cls,
        entry: Registered[EncoderPlugin],
        table: Mapping[str, Any],
        workspace: Workspace,
        context: Context,
        texts: Sequence[str],
    ) -> "CachedEncoder":
        encoder = workspace.encoder(entry, build_options(entry.plugin.options, table, workspace.folder))
        with entry.blamed():
            return cls(entry, table, workspace, context, encoder.prepare(texts, context))

    def fill(self, texts: Sequence[str], keys: Array, order: Array) -> Iterator[int]:
        """Cache the texts at `order`. Before each batch, yield how many of the first ones are cached."""
        waiting = np.flatnonzero(~self.store.has(keys[order]))
        if self._workspace.cluster and len(waiting) > _SHARD:
            yield from self._fill_on_cluster(self._workspace.cluster, texts, keys, order, waiting)
            return
        start, size = 0, self._encoder.batch_size or _FIRST_BATCH
        while start < len(waiting):
            yield int(waiting[start])
            batch = order[waiting[start : start + size]]
            start += size
            began = time.monotonic()
            # Under the lock, two fits of one corpus share the work and repeat none.
            with files.locked(self.store.folder):
                self.store.refresh()
                batch = batch[np.unique(keys[batch], return_index=True)[1]]
                batch = batch[~self.store.has(keys[batch])]
                if len(batch):
                    self.store.add(keys[batch], self.encode([texts[index] for index in batch]))
            scale = min(4.0, _BATCH_SECONDS / max(time.monotonic() - began, 1e-6))
            size = self._encoder.batch_size or min(max(round(size * scale), self._context.threads), _LARGEST_BATCH)

    def _fill_on_cluster(
        self, cluster: "Cluster", texts: Sequence[str], keys: Array, order: Array, waiting: Array
    ) -> Iterator[int]:
        waiting = waiting[np.sort(np.unique(keys[order[waiting]], return_index=True)[1])]
        size = self._encoder.batch_size or _SHARD
        shards = [waiting[start : start + size] for start in range(0, len(waiting), size)]
        tasks = (([texts[index] for index in order[shard]], self.state) for shard in shards)
        results = cluster.map(self._entry, self._table, self._context, encode_shard, tasks)
        for shard in shards:
            yield int(shard[0])
            embeddings = self._checked(next(results), len(shard))
            with files.locked(self.store.folder):
                self.store.refresh()
                self.store.add(keys[order[shard]], embeddings)

    def encode(self, texts: list[str]) -> Embeddings:
        """Embed without the cache."""
        if cluster := self._workspace.cluster:
            (embeddings,) = cluster.map(self._entry, self._table, self._context, encode_shard, [(texts, self.state)])
        else:
            with self._entry.blamed():
                embeddings = self._encoder.encode(texts, self.state, self._context)
        return self._checked(embeddings, len(texts))

    def _checked(self, embeddings: Embeddings, count: int) -> Embeddings:
        with self._entry.blamed():
            vectors = np.asarray(embeddings.vectors, dtype=np.float32)
        width = self.store.dimensions or (vectors.shape[-1] if vectors.ndim else 0)
        if vectors.shape != (count, width) or not width:
            raise self._entry.fault(f"must return {count} × {width} numbers, but gave {vectors.shape}.")
        if not np.isfinite(vectors).all():
            raise self._entry.fault("returned NaN or infinity.")
        if embeddings.cut is not None and np.shape(embeddings.cut) != (count,):
            raise self._entry.fault(f"must return {count} flags as cut, but gave {np.shape(embeddings.cut)}.")
        return Embeddings(vectors, embeddings.cut)

    def embed(self, texts: Sequence[str], unit: str = "") -> Array:
        """The vectors of these texts. With a unit, progress is reported."""
        keys = hash_texts(texts)
        for done in self.fill(texts, keys, np.arange(len(keys))):
            if unit:
                self._context.progress(done, len(keys), unit)
        return self.gather(keys, slot=unit).vectors

    def gather(self, keys: Array, slot: str = "") -> Embeddings:
        """Cached embeddings. Those asked for with a slot stay in memory for the next run."""
        if not slot:
            return self.store.get(keys)
        key = hash_values(self._key, keys)

        def load() -> Embeddings:
            embeddings = self.store.get(keys)
            remember_hash(embeddings.vectors, key)
            return embeddings

        return self._workspace.kept(f"embeddings of {slot}", key, load)
