"""Descriptors: what the hooks return, light enough to list without importing an implementation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from tuitopic.api.options import Options

Need = Literal["counts", "embeddings", "term_embeddings", "code_embeddings"]


@dataclass(frozen=True, kw_only=True)
class Plugin:
    kind: ClassVar[str]

    name: str
    summary: str
    implementation: str | type
    """The class, or "package.module:Class" to import it only when it is used."""
    options: type[Options] = Options
    version: str = "1"
    """Part of the cache key. Change it whenever the same input would give another result."""
    citation: str = ""
    """The work to cite for it, in a report's methods paragraph."""
    default: bool = False
    """Used where a project names none of this kind. The first package to offer a default keeps it."""


@dataclass(frozen=True, kw_only=True)
class ModelPlugin(Plugin):
    kind: ClassVar[str] = "model"

    needs: tuple[Need, ...]
    """With "code_embeddings", it codes by a codebook, which tuitopic reads from the model's `path` option."""
    previews: bool = False
    """The fit is quick, so tuitopic may try it on samples while the rest is being encoded."""
    auto_topics: bool = False
    """It takes `topics = "auto"`, and implements `choose_topics`."""
    limited_by_dimensions: bool = False
    """It cannot have more topics than an embedding has dimensions, so such a fit is refused before encoding."""
    defaults: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Its own defaults for the `preprocess`, `vocabulary`, `encoder` and `naming` tables, and `model.topics`."""


@dataclass(frozen=True, kw_only=True)
class EncoderPlugin(Plugin):
    kind: ClassVar[str] = "encoder"
    multilingual: Mapping[str, Any] = field(default_factory=dict)
    """Other defaults for its options, where `corpus.language` is not English."""
    cheaper: str = ""
    """A sentence that names faster choices, for when encoding turns out to take long."""


@dataclass(frozen=True, kw_only=True)
class SelectorPlugin(Plugin):
    kind: ClassVar[str] = "selector"


@dataclass(frozen=True, kw_only=True)
class MetricPlugin(Plugin):
    kind: ClassVar[str] = "metric"

    higher_is_better: bool = True
    measures: Literal["", "coherence", "diversity"] = ""
    """A project's first metric of each of these two is plotted against the other, and suggests a number of topics."""


@dataclass(frozen=True, kw_only=True)
class ReaderPlugin(Plugin):
    kind: ClassVar[str] = "reader"

    suffixes: tuple[str, ...] = ()
    """Endings of the file names that it reads, such as ".csv". "/" stands for a folder, "*.txt" for a glob."""
    dataset: bool = False
    """It brings its own texts, and is chosen by `dataset = NAME`. The default one is the demo."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Defaults for the `text`, `label`, `id` and `date` keys."""
    folder_suffixes: tuple[str, ...] = ()
    """For a reader of folders, the endings of the files that it reads there. No export may become such a file."""
    signature: str = ""
    """A regular expression for the start of its files. It counts for more than their ending."""


@dataclass(frozen=True, kw_only=True)
class CleanerPlugin(Plugin):
    kind: ClassVar[str] = "cleaner"

    order: int = 100
    """Cleaners run from the lowest to the highest. The built-in ones have 10 to 90."""
    needed_from: float | None = None
    """A project with no `[clean]` gets it if it would change this share of the texts. None: never."""


@dataclass(frozen=True, kw_only=True)
class ExporterPlugin(Plugin):
    kind: ClassVar[str] = "exporter"

    suffixes: tuple[str, ...]
    typesets: bool = False
    """It writes for readers: a comparison comes as "mean ± spread" with `Table.ranks`, not as columns of numbers."""


@dataclass(frozen=True, kw_only=True)
class NamerPlugin(Plugin):
    kind: ClassVar[str] = "namer"

    builds_on: str = ""
    """For a slow or costly namer: a quick one, which gives it drafts and names the topics that an edit makes."""


@dataclass(frozen=True, kw_only=True)
class CoderPlugin(Plugin):
    kind: ClassVar[str] = "coder"
