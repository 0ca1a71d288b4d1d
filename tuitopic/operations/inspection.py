"""Looks at a project's corpus without fitting it, and leaves nothing behind."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tuitopic.analysis.column_summaries import all_doubts, reading_of, role_of
from tuitopic.analysis.summaries import cleaning_examples, summary_lines
from tuitopic.api import EncoderPlugin, InputError
from tuitopic.core.context import StageContext
from tuitopic.core.fit_log import FitLog
from tuitopic.core.workspace import Workspace
from tuitopic.corpus.columns.table import Columns
from tuitopic.fitting.encoder import CachedEncoder
from tuitopic.operations.reading import read_for_fit
from tuitopic.settings.project import Plan
from tuitopic.store.cache import DiskCache

_PROBES = 50


@dataclass(frozen=True)
class Inspection:
    lines: dict[str, str]
    warnings: list[str]
    notes: list[str]
    columns: list[tuple[str, str, str]]
    """Each one's name, kind and reading."""


def inspect_corpus(project: Plan, with_encoder: bool = True) -> Inspection:
    settings = next((run for run in project.runs if run.encoder), project.runs[0])
    log, cut = FitLog(), None
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(project.path.parent, DiskCache(Path(scratch)))
        settings, corpus = read_for_fit(settings, project.registry, workspace, log)
        if with_encoder and settings.encoder and not settings.encoder.embeddings:
            plugin = project.registry.configured(EncoderPlugin, settings.encoder, workspace.folder)
            context = StageContext(log, workspace, settings.seed, "encoder", plugin.version)
            # Evenly spaced by length, a few texts tell the share to within some per cent.
            places = ((np.arange(_PROBES) + 0.5) / _PROBES * len(corpus.words)).astype(int)
            probes = [corpus.texts[index] for index in np.argsort(corpus.words)[np.unique(places)]]
            try:
                flags = CachedEncoder(plugin, context, probes).encode(probes).cut
                cut = None if flags is None else float(np.mean(flags))
            except InputError as error:
                log.warn(f"Could not work out how many texts are too long for the encoder. {error}")
        columns = Columns(corpus.rows, corpus.record, settings.description, settings.corpus.day_first, corpus.dates)
        understood = [(each.name, role_of(each, columns), reading_of(each, columns)) for each in columns.all()]
        warnings = log.record.warnings + all_doubts(columns)
    lines = summary_lines(corpus.record, cut) | cleaning_examples(corpus.record)
    return Inspection(lines, warnings, log.record.remarks, understood)
