"""What a stage is, what passes from one to the next, and what they all work with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from tuitopic import api
from tuitopic.api import Array, Fit, Row, State
from tuitopic.coding.codebook import Codebook
from tuitopic.coding.vectors import Vectors
from tuitopic.core.context import StageContext
from tuitopic.core.fit_log import FitLog
from tuitopic.core.lazy_texts import LazyTexts
from tuitopic.core.records import Cutting, FitRecord
from tuitopic.core.workspace import Workspace
from tuitopic.corpus.rows import Corpus
from tuitopic.fitting.checked_model import CheckedModel
from tuitopic.fitting.encoder import CachedEncoder
from tuitopic.fitting.inputs import Inputs
from tuitopic.fitting.previews import Previews
from tuitopic.settings.keys import NameKey
from tuitopic.settings.registry import ConfiguredPlugin, PluginT, Registry
from tuitopic.settings.schema import Settings
from tuitopic.topics.edits.judgement import Judgement
from tuitopic.topics.fitted import FittedModel

GivenEmbeddings = Callable[[], Array]
"""Gives a matrix with a vector for each row."""


class Toolkit:
    """The settings of one fit, with its plugins and its log."""

    def __init__(self, settings: Settings, registry: Registry, workspace: Workspace, log: FitLog) -> None:
        self.settings, self.registry, self.workspace, self.log = settings, registry, workspace, log
        self.used: list[ConfiguredPlugin[Any]] = []
        self.model = CheckedModel(self.plugin(api.ModelPlugin, settings.model))
        self.needs = self.model.plugin.plugin.needs

    def plugin(self, kind: type[PluginT], settings: NameKey) -> ConfiguredPlugin[PluginT]:
        plugin = self.registry.configured(kind, settings, self.workspace.folder)
        self.used.append(plugin)
        return plugin

    def context(self, table: str, plugin: ConfiguredPlugin[Any] | None = None) -> StageContext:
        return StageContext(self.log, self.workspace, self.settings.seed, table, plugin.version if plugin else ())


@dataclass
class Batch:
    """A corpus on its way through the stages. Each fills in the fields under its name."""

    corpus: Corpus
    given: GivenEmbeddings | None
    codebook: Sequence[Row] | None = None
    """Its rows, where a Python program gives them in place of a file."""
    previews: Previews | None = None
    # CutPassages
    cutting: Cutting | None = None
    # ReadCodes
    book: Codebook = field(default_factory=Codebook)
    judgements: list[Judgement] = field(default_factory=list)
    """Those that came with the corpus."""
    # CountTerms
    inputs: Inputs = field(init=False)
    # Encode
    encoder: CachedEncoder | None = None
    """What embeds the texts. Beyond a budget of tokens it only estimates."""
    exact_encoder: CachedEncoder | None = None
    topics: int = 0
    """How many the model is asked for. Where it is to choose, the most."""
    # MatchCodes
    wording: State | None = None
    # ReadInContext
    embeddings: Array | None = None
    """Of each text by itself, as the cache has them."""
    # FitModel
    fit: Fit = field(init=False)
    """By scored row."""
    is_clustered: bool = False
    by_words: bool = False
    spans: Array | None = None
    """Where the texts are cut, each scored passage."""
    mentions: Array | None = None
    successors: dict[int, int] = field(default_factory=dict)
    """From each provisional topic to the final one most like it."""
    # FindTones
    tone_direction: Array | None = None
    # FindCodes
    learned: State | None = None

    @property
    def judged(self) -> dict[int, list[int]]:
        """From rising rows to their topics."""
        return dict(sorted((row, each.topics) for each in self.judgements for row in each.rows))

    @property
    def vectors(self) -> Vectors:
        inputs = self.inputs
        embeddings = inputs.documents.embeddings if self.embeddings is None else self.embeddings
        texts = LazyTexts(lambda number: inputs.corpus.texts[int(inputs.texts[number])], len(inputs.texts))
        return Vectors(inputs.corpus.text_rows[inputs.texts], inputs.counts, embeddings, texts)


class Stage:
    def __init__(self, kit: Toolkit) -> None:
        self.kit, self.settings, self.log = kit, kit.settings, kit.log

    def fit(self, batch: Batch, record: FitRecord) -> None:
        """Learn from the batch, and note in `record` how that went."""
        raise NotImplementedError

    def transform(self, batch: Batch, fitted: FittedModel) -> None:
        """Do to new texts what an earlier fit did to its own. Some stages have nothing to do here."""
