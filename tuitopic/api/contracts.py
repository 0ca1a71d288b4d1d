"""The base class of each kind of plugin, and the services that tuitopic gives them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from tuitopic.api.data import (
    Array,
    CodeDefinition,
    Cost,
    Documents,
    Embeddings,
    Fit,
    Label,
    NamingTask,
    Result,
    Row,
    Score,
    Size,
    Source,
    State,
    Table,
    TermCounts,
    TopicName,
    TopicSample,
)
from tuitopic.api.errors import NotApplicable
from tuitopic.api.options import Options

OptionsT = TypeVar("OptionsT", bound=Options)


class Context(Protocol):
    """A plugin's only way to reach the user and the cache. Plugins never print."""

    seed: int
    threads: int
    """The number of cores to use."""
    folder: Path
    """The project file's folder."""

    def progress(self, done: int, total: int | None, unit: str) -> None:
        """Report how far the work is. Calling it often is cheap. With 0 and None, `unit` says what is going on."""

    def curve(self, name: str, step: float, value: float) -> None:
        """Add a point to a curve that is drawn live, such as the loss after an epoch."""

    def preview(self, snapshot: Callable[[], tuple[Array, State]]) -> None:
        """Offer provisional topics while training. `snapshot` gives φ and the state as they are now.

        It is called only when a preview is due, so offering one at every step is cheap.
        """

    def warn(self, message: str) -> None:
        """Show a warning and keep it with the run."""

    def note(self, message: str) -> None:
        """Show what was decided or done, such as why a number of topics was chosen, and keep it with the run."""

    def resolved(self, **options: Any) -> None:
        """Record in the run what options that were left open, such as "auto", came to."""

    def cached(self, step: Callable[..., State], *arguments: Any) -> State:
        """Return `step(*arguments)`, computed once for each content of the arguments.

        `step` is a module-level function or a method, whose result depends on its arguments alone.
        These are arrays, sparse matrices, the data types of this package or JSON values. The context
        may be one of them, and is no part of the key, so pass the seed by itself if the step uses it.
        Arrays come back read-only.
        """


class Configured(Generic[OptionsT]):
    def __init__(self, options: OptionsT) -> None:
        self.options = options


class Model(Configured[OptionsT], ABC):
    @abstractmethod
    def fit(self, documents: Documents, topics: int, context: Context) -> Fit:
        """Find `topics` topics."""

    @abstractmethod
    def transform(self, documents: Documents, state: State) -> Array:
        """Score documents (documents × topics), each as it would be scored alone."""

    def cost(self, size: Size) -> Cost:
        """Asked before the encoding, so that a long fit is announced and an impossible one refused."""
        return Cost()

    def choose_topics(self, documents: Documents, context: Context) -> int:
        """The number for `topics = "auto"`."""
        raise NotImplementedError("it declares auto_topics, but has no choose_topics")

    def why_no_topic(self, documents: Documents, state: State) -> Sequence[str] | None:
        """For documents that are in no topic, one of a few short reasons each, such as "a non-answer"."""
        return None

    def describe(self, chose_topics: bool) -> str:
        """Sentences for a report's methods: where it departs from the work that it cites, or else how it works.

        If `chose_topics`, they also say how it chose their number.
        """
        return ""

    def perplexity(self, documents: Documents, state: State) -> float:
        """For a model that gives words probabilities: its perplexity on documents that it has not seen."""
        raise NotApplicable("This model gives words no probabilities.")


class Encoder(Configured[OptionsT], ABC):
    batch_size: int | None = None
    """The texts for each call of `encode`. Left out, it is as many as take about half a second."""

    def prepare(self, texts: Sequence[str], context: Context) -> State:
        """Settle whatever the options leave open, such as the backend, or learn from the corpus.

        The state is part of the key of cached embeddings, and is stored with the run. This is called
        on every fit, also when all embeddings are cached, so leave loading a model to `encode`.
        """
        return {}

    @abstractmethod
    def encode(self, texts: Sequence[str], state: State, context: Context) -> Embeddings:
        """Embed a batch of documents or terms."""

    def sample_within(self, budget: int, texts: Sequence[str], state: State, context: Context) -> Array | None:
        """For `encoder.token_budget`: the indexes of the texts to encode in full, or None if all are within it.

        They are encoded in this order, and provisional topics come from the first ones.
        """
        raise NotApplicable("it cannot learn from a sample")

    def learn_from_sample(
        self, texts: Sequence[str], sample: Array, vectors: Array, state: State, context: Context
    ) -> State:
        """From the sample's vectors, a state with which `encode` estimates any text's vector at little cost."""
        raise NotImplementedError("it has sample_within, but no learn_from_sample")


class Selector(Configured[OptionsT], ABC):
    @abstractmethod
    def select(self, candidates: TermCounts, context: Context) -> Array:
        """Return one boolean for each candidate term: True to keep it."""


class Metric(Configured[OptionsT], ABC):
    @abstractmethod
    def score(self, result: Result, context: Context) -> Score:
        """Judge a result, or raise `NotApplicable`."""


class Reader(Configured[OptionsT], ABC):
    @abstractmethod
    def read(self, source: Source, context: Context) -> Iterable[Row]:
        """Yield every row in order, also those with no text."""


class Cleaner(Configured[OptionsT], ABC):
    def learn(self, texts: Sequence[str]) -> dict[str, Any]:
        """From a sample of the corpus, JSON values that `clean` is given for every text, also for later ones."""
        return {}

    @abstractmethod
    def clean(self, text: str, state: dict[str, Any]) -> str:
        """The text as the encoder and the terms are to see it. Return it unchanged if there is nothing to clean."""

    def listed(self, state: dict[str, Any]) -> Sequence[str]:
        """What it has learned to remove, for the user to check."""
        return ()


class Exporter(Configured[OptionsT], ABC):
    @abstractmethod
    def write(self, table: Table, path: Path) -> None:
        """Write the table. tuitopic moves the file into place once it is whole."""


class Namer(Configured[OptionsT], ABC):
    @abstractmethod
    def name(self, task: NamingTask, context: Context) -> Sequence[TopicName]:
        """One for each topic. An empty name stands for the topic's first terms."""


class Coder(Configured[OptionsT], ABC):
    @abstractmethod
    def code(self, text: str, codes: Sequence[CodeDefinition], context: Context) -> Sequence[Label] | None:
        """The text's codes, the main one first. Empty if none fits, and None if it has no answer for this text."""

    def tokens(self, text: str, codes: Sequence[CodeDefinition]) -> int:
        """About how many coding this text would use, with the reply, or with no codes a draft. It sends nothing."""
        return 0

    def draft(self, themes: Sequence[TopicSample], question: str, context: Context) -> Sequence[CodeDefinition]:
        """A codebook for the user's question. Each theme's `draft` has its present name."""
        raise NotApplicable("This coder drafts no codebook.")
