"""One run, from its folder to its stored results: the core's pipeline, with the store around it."""

import contextlib
from collections.abc import Callable
from functools import cache
from pathlib import Path

from tuitopic.common.errors import Failure
from tuitopic.core.context import FitLog
from tuitopic.core.events import Event, ProgressEvent, StageEvent
from tuitopic.core.pipeline import Pipeline
from tuitopic.core.records import FitRecord
from tuitopic.core.workspace import Workspace
from tuitopic.execution.earlier_work import carry_over
from tuitopic.execution.fingerprint import Fingerprints
from tuitopic.execution.reading import read_for_fit
from tuitopic.settings.schema import Settings
from tuitopic.store import layout
from tuitopic.store.cache import DiskCache
from tuitopic.store.recorder import Recorder


@cache
def project_workspace(project_file: Path) -> Workspace:
    """One for each process, so that a refit starts warm."""
    return Workspace(project_file.parent, DiskCache(layout.cache_folder(project_file)))


def fit_run(folder: Path, workspace: Workspace, on_prepared: Callable[[], None] = lambda: None) -> None:
    """Any error ends this run alone, and is recorded in it. `on_prepared` is called once the model has its inputs."""

    def watch(event: Event) -> None:
        if isinstance(event, StageEvent) and event.stage == "fit" and event.seconds is None:
            on_prepared()

    recorder = Recorder(folder, watch)
    manifest, asked, log = recorder.manifest, recorder.manifest.settings, recorder.log
    try:
        registry = workspace.registry(asked.plugins)
        settings, corpus = read_for_fit(asked, registry, workspace, log)
        manifest.settings, manifest.asked = settings, asked.digest
        manifest.fingerprint = Fingerprints(registry, workspace.folder).of(settings, corpus.record.source)
        pipeline = Pipeline(settings, registry, workspace, log)
        recorder.store_rows(corpus.rows, corpus.record)
        fitted = pipeline.fit(corpus, manifest)
        pipeline.complete(fitted, carry_over(recorder, fitted))
        # Stored before it is scored, so that a slow or broken metric cannot cost the topics.
        recorder.store_model(fitted)
        pipeline.score(fitted)
        recorder.finish()
    except Exception as error:
        recorder.fail(error)


def load_cached_inputs(settings: Settings, workspace: Workspace) -> None:
    """Bring what is cached for such a run into memory. If anything is amiss, the run itself will say so."""

    def stop_at_real_work(event: Event) -> None:
        if isinstance(event, ProgressEvent):
            raise Failure("This stage is not cached.")

    with contextlib.suppress(Exception):
        record, registry = FitRecord(settings=settings), workspace.registry(settings.plugins)
        log = FitLog(record, stop_at_real_work)
        settings, corpus = read_for_fit(settings, registry, workspace, log)
        pipeline = Pipeline(settings, registry, workspace, log)
        pipeline.prepare(corpus, record)
        pipeline.load_encoder()
