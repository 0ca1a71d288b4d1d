"""Names a run's topics with no refit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from tuitopic.api import InputError, NamerPlugin
from tuitopic.common.errors import Failure, explain
from tuitopic.core.records import GivenName
from tuitopic.fitting.naming import levels_to_name, naming_task, run_namers
from tuitopic.operations.scorer import Scorer
from tuitopic.settings.options import as_toml
from tuitopic.settings.schema import PluginSettings, as_table
from tuitopic.store.projects import naming_settings
from tuitopic.topics.edits.by_rule import ByRule
from tuitopic.topics.edits.judgement import NewTopic
from tuitopic.topics.results import Results

MakerT = TypeVar("MakerT", bound=ByRule | NewTopic)


def names_again(scorer: Scorer, keys: Mapping[str, Any]) -> tuple[dict[int, GivenName], dict[str, Any]]:
    """By the namer of these keys or of the run's project, and never one that only the run names. With its settings."""
    assignments = [f"naming.{key}={as_toml(value)}" for key, value in keys.items()]
    naming = naming_settings(scorer.trust.project_file, assignments)
    if not (levels := levels_to_name(scorer.results)):
        raise InputError(
            "These topics have their names from a codebook. To change one, rename it or edit the codebook."
        )
    names: dict[int, GivenName] = {}
    with scorer.log.stage("name"):
        for ids in levels:
            results = scorer.results.having(scorer.results.extras.model_copy(update={"given": names}))
            names = names | dict(zip(ids, _names(scorer, results, ids, naming), strict=True))
    # A heading has no terms of its own to go by, so it keeps its name unless it gets another.
    headings = scorer.results.outline.headings
    return {id: given for id, given in names.items() if given.name or id not in headings}, as_table(naming)


def with_quick_names(scorer: Scorer, edit: MakerT) -> MakerT:
    """For the topics that an edit would make: by the run's namer, or by the quick one that it builds on."""
    results, own = scorer.results, scorer.results.record.settings.naming
    name = results.extras.naming.get("name") or (own and own.name)
    known = {entry.plugin.name: entry.plugin for entry in scorer.registry.all(NamerPlugin)}
    quick = known.get(known[name].builds_on or name) if name in known else None
    # A run may come from anyone, so its options for a namer are not used.
    if quick is None or any(field.is_required() for field in quick.options.model_fields.values()):
        return edit
    after = results.having(results.log.plus(edit))
    try:
        names = _names(scorer, after, after.outline.made_by[after.edits[-1].made], PluginSettings(name=quick.name))
    except (InputError, Failure) as error:
        scorer.log.warn(f"The new topics are named by their terms. {explain(error)}")
        return edit
    return edit.with_names(names)  # type: ignore[return-value]


def _names(scorer: Scorer, results: Results, ids: Sequence[int], naming: PluginSettings) -> list[GivenName]:
    encoder = scorer.encoder() if results.fitted.encoder_state is not None else None
    *_, (names, _) = run_namers(scorer.kit, naming_task(results, ids, encoder.embed if encoder else None), naming)
    return names
