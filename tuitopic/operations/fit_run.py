"""One run, from its folder to its stored results: the core's pipeline, with the store around it."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from tuitopic.common.errors import Failure
from tuitopic.core.events import Event, ProgressEvent, StageEvent
from tuitopic.core.fit_log import FitLog
from tuitopic.core.workspace import Workspace
from tuitopic.fitting.pipeline import Pipeline
from tuitopic.operations.earlier_work import carry_over
from tuitopic.operations.fingerprint import Fingerprints
from tuitopic.operations.reading import read_for_fit
from tuitopic.operations.scorer import Scorer
from tuitopic.operations.trust import Trust
from tuitopic.settings.schema import Settings
from tuitopic.store import layout
from tuitopic.store.cache import project_workspace
from tuitopic.store.recorder import Recorder
from tuitopic.store.waves import project_waves
from tuitopic.topics.placement import NewTexts
from tuitopic.topics.results import Results


def fit_run(folder: Path, workspace: Workspace, on_prepared: Callable[[], None] = lambda: None) -> None:
    """Any error ends this run alone, and is recorded in it. `on_prepared` is called once the model has its inputs."""

    def watch(event: Event) -> None:
        if isinstance(event, StageEvent) and event.stage == "fit" and event.seconds is None:
            on_prepared()

    recorder = Recorder(folder, watch)
    manifest, asked, log = recorder.manifest, recorder.manifest.settings, recorder.log
    try:
        registry = workspace.registry(asked.plugins)
        project_file = layout.folder_above_store(folder) / manifest.project
        settings, corpus = read_for_fit(asked, registry, workspace, log, project_waves(project_file))
        manifest.settings, manifest.asked = settings, asked.digest
        manifest.fingerprint = Fingerprints(registry, project_file).of(settings, corpus.record.source)
        pipeline = Pipeline(settings, registry, workspace, log)
        recorder.store_rows(corpus.rows, corpus.record)
        fitted = pipeline.fit(corpus, manifest)

        def own_texts() -> NewTexts:
            return Scorer(Results(fitted), Trust(folder=workspace.folder), workspace, log).own_texts()

        pipeline.complete(fitted, carry_over(project_file, recorder, fitted, own_texts))
        # Stored before it is scored, so that a slow or broken metric cannot cost the topics.
        recorder.store_model(fitted)
        pipeline.score(fitted)
        recorder.finish()
    except Exception as error:
        recorder.fail(error)


def load_cached_inputs(project_file: Path, settings: Settings) -> None:
    """Bring what is cached for such a run into memory. If anything is amiss, the run itself will say so."""

    def stop_at_real_work(event: Event) -> None:
        if isinstance(event, ProgressEvent):
            raise Failure("This stage is not cached.")

    os.chdir(project_file.parent)
    with contextlib.suppress(Exception):
        workspace, log = project_workspace(project_file), FitLog(listener=stop_at_real_work)
        registry = workspace.registry(settings.plugins)
        settings, corpus = read_for_fit(settings, registry, workspace, log, project_waves(project_file))
        Pipeline(settings, registry, workspace, log).warm_up(corpus)
