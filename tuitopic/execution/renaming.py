"""Names a stored run's topics with no refit."""

from collections.abc import Sequence

from tuitopic.api import InputError, NamerPlugin
from tuitopic.core.context import FitLog
from tuitopic.core.naming import naming_task
from tuitopic.core.records import GivenName
from tuitopic.core.results import Results
from tuitopic.execution.scorer import Scorer
from tuitopic.execution.trust import trusted_project
from tuitopic.settings.schema import PluginSettings, as_table
from tuitopic.store.annotations import change_notes
from tuitopic.store.projects import naming_settings
from tuitopic.store.run import StoredRun


def name_again(run: StoredRun, assignments: Sequence[str], log: FitLog) -> int:
    """With the namer of `--set` or of the run's project, and never one that only the run names. Returns how many."""
    scorer, results = Scorer.of(run, log), run.results
    naming = naming_settings(trusted_project(run), assignments)
    notes = results.notes()
    typed = {topic for topic, note in notes.topics.items() if note.name}
    ids = [topic.id for topic in results.topic_set.shown if topic.code is None]
    if not ids:
        raise InputError(
            "These topics have their names from a codebook. To change one, rename it or edit the codebook."
        )
    with log.stage("name"):
        names = _names(scorer, results, ids, naming)
    change_notes(run.path, given=notes.given | dict(zip(ids, names, strict=True)), naming=as_table(naming))
    return len(set(ids) - typed)


def quick_names(scorer: Scorer, results: Results, ids: Sequence[int]) -> list[GivenName]:
    """For the topics that an edit makes: by the run's namer, or by the quick one that it builds on."""
    own = results.record.settings.naming
    name = results.notes().naming.get("name") or (own and own.name)
    known = {entry.plugin.name: entry.plugin for entry in scorer.registry.all(NamerPlugin)}
    quick = known.get(known[name].builds_on or name) if name in known else None
    # A run may come from anyone, so its options for a namer are not used.
    if quick is None or any(field.is_required() for field in quick.options.model_fields.values()):
        return [GivenName() for _ in ids]
    return _names(scorer, results, ids, PluginSettings(name=quick.name))


def _names(scorer: Scorer, results: Results, ids: Sequence[int], naming: PluginSettings) -> list[GivenName]:
    encoder = scorer.encoder("") if results.fitted.encoder_state is not None else None
    *_, names = scorer.pipeline.name(naming_task(results, ids, encoder.embed if encoder else None), naming)
    return names
