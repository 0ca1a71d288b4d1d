"""Each forecast of a fit's time against the time that it took. The corpus is 20 Newsgroups.

Users see a forecast only for a fit of minutes. Here each one is made, and kept in seconds, however short the fit.
"""

import time
from pathlib import Path

from common import parser, report, work_folder, write_project
from embeddings import save_cached
from scale import project_for
from tuitopic.core.events import StageEvent, WarningEvent
from tuitopic.core.fit_log import FitLog
from tuitopic.core.records import FitRecord
from tuitopic.fitting import forecast
from tuitopic.fitting.pipeline import Pipeline
from tuitopic.operations.reading import read_for_fit
from tuitopic.store.cache import project_workspace
from tuitopic.store.projects import load_project

TOLERANCE = 1.5
# Each case's settings, and its number of short texts. With None, it is on the corpus itself.
CASES = {
    "Encoding": (["model.name=s3", "corpus.sample=3000"], None),
    "Gibbs LDA": (["model.name=lda"], None),
    "Online LDA": (["model.name=lda", "model.method=online"], None),
    "Batch LDA": (["model.name=lda", "model.method=batch", "corpus.sample=3000"], None),
    "ZeroShotTM": (["model.name=zeroshot_tm", "model.epochs=6"], None),
    "CombinedTM": (["model.name=combined_tm", "model.epochs=6"], None),
    "NMF, 50 topics": (["model.name=nmf", "model.topics=50"], None),
    "Gibbs LDA, short texts": (["model.name=lda"], 100_000),
    "NMF, short texts": (["model.name=nmf"], 100_000),
}


def compare(name: str, project_file: Path, assignments: list[str]) -> None:
    stage, forecasts, times = "encode" if name == "Encoding" else "fit", {}, []

    def listen(event) -> None:
        if isinstance(event, StageEvent) and event.stage == stage:
            times.append(time.monotonic())
        elif isinstance(event, WarningEvent) and event.passing:
            seconds = float(event.message.split("|")[1])
            if " takes " in event.message and stage == "fit":
                forecasts["before the fit"] = seconds, None
            elif " will take " in event.message and len(times) == 1:
                forecasts["from the pace"] = seconds, time.monotonic()

    project = load_project(project_file, assignments)
    workspace = project_workspace(project_file)
    settings, log = project.runs[0], FitLog(listener=listen)
    settings, corpus = read_for_fit(settings, project.registry, workspace, log)
    Pipeline(settings, project.registry, workspace, log).fit(corpus, FitRecord(settings=settings))
    started, ended = times
    for kind, (seconds, made_at) in forecasts.items():
        ratio = seconds / (taken := ended - (made_at or started))
        result = f"{seconds:.0f} s forecast, {taken:.0f} s taken: {ratio:.2f}×"
        report(f"{name}, {kind}", result, f"within {TOLERANCE}×", 1 / TOLERANCE <= ratio <= TOLERANCE)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    arguments = options.parse_args()
    arguments.folder = work_folder(arguments)
    forecast.LONG_SECONDS, forecast.rough_time = 0, lambda seconds: f"|{seconds}|"
    project = write_project(arguments)
    for name in arguments.cases:
        assignments, size = CASES[name]
        if "TM" in name:
            assignments = [*assignments, f'encoder.embeddings="{save_cached(project, arguments.corpus)}"']
        compare(name, project_for(arguments, size) if size else project, assignments)


if __name__ == "__main__":
    main()
