"""The naming stage: shows a namer a sample of each topic, for the name that it has until the user types one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import chain

import numpy as np

from tuitopic.api import Array, Context, InputError, NamerPlugin, NamingTask, TopicName, TopicSample
from tuitopic.common.errors import Failure
from tuitopic.common.printable import one_line
from tuitopic.core.cells import cleaned_text
from tuitopic.core.hashing import hash_text
from tuitopic.core.records import GivenName, TopicRecord
from tuitopic.corpus.text.negations import negations
from tuitopic.corpus.text.passages import cutter, even_parts
from tuitopic.corpus.text.stop_words import has_stop_list
from tuitopic.fitting.name_check import NameCheck
from tuitopic.fitting.stage import Batch, Toolkit
from tuitopic.fitting.vocabulary import preprocessor_of
from tuitopic.settings.registry import ConfiguredPlugin
from tuitopic.settings.schema import PluginSettings
from tuitopic.topics.describing import heading_terms
from tuitopic.topics.fitted import FittedModel
from tuitopic.topics.results import Results
from tuitopic.topics.tree import topic_tree

_SAMPLE = 100
_LONGEST_NAME, _LONGEST_SUMMARY = 200, 1000


def name_fitted(kit: Toolkit, batch: Batch, fitted: FittedModel, announce: Callable[[], None]) -> None:
    """The topics that have no name from a codebook. `announce` shows the names so far, while a slow namer works."""
    inputs, embed = batch.inputs, batch.encoder.embed if batch.encoder else None
    if not kit.settings.naming:
        return

    def give(ids: list[int], place: int, given: GivenName) -> None:
        record = fitted.topic_set.topics[ids[place]]
        record.name, record.summary = given.name or (record.name if record.is_heading else ""), given.summary

    def show(task: NamingTask, ids: list[int], place: int, given: TopicName) -> None:
        if given.name and not task.check(place, given.name):
            give(ids, place, _tidied(given))
            announce()

    try:
        for ids in levels_to_name(Results(fitted)):
            task = naming_task(Results(fitted), ids, embed, lambda text: inputs.corpus.texts[inputs.texts[text]])
            for names, are_drafts in run_namers(kit, replace(task, show=partial(show, task, ids)), kit.settings.naming):
                for place, given in enumerate(names):
                    give(ids, place, given)
                if are_drafts:
                    announce()
    except (Failure, InputError) as error:  # a broken namer must not cost the topics
        kit.log.warn(f"{error} To name the topics with no refit, run: tuitopic name")


def levels_to_name(results: Results) -> list[list[int]]:
    """The topics, and then the model's headings. Each is to be told from the others of its own level."""
    present = {node.topic.id for node in topic_tree(results.topic_set)}
    topics = [topic.id for topic in results.topic_set.shown if topic.code is None]
    headings = [topic.id for topic in results.fitted.topic_set.model_headings if topic.id in present]
    return [ids for ids in (topics, headings) if ids]


def run_namers(kit: Toolkit, task: NamingTask, naming: PluginSettings) -> Iterator[tuple[list[GivenName], bool]]:
    """The drafts first, where the namer builds on another, and then its own names. True marks the drafts."""
    namer, drafts = kit.plugin(NamerPlugin, naming), []
    if first := namer.plugin.builds_on:
        drafter = kit.plugin(NamerPlugin, PluginSettings(name=first))
        yield (drafts := run_namer(drafter, task, kit.context("naming", drafter))), True
    yield run_namer(namer, task, kit.context("naming", namer), drafts), False


def naming_task(
    results: Results,
    ids: Sequence[int],
    embed: Callable[[Sequence[str]], Array] | None,
    text_at: Callable[[int], str] | None = None,
) -> NamingTask:
    """For these topics. `text_at` is a quicker way to one of the fit's texts than its rows."""
    fitted, records = results.fitted, results.topic_set.topics
    text_at, members = text_at or partial(stored_text, fitted), results.text_topics
    leaves = {node.topic.id: node.leaves for node in topic_tree(results.topic_set)}

    def sample(topic: TopicRecord) -> TopicSample:
        own = leaves.get(topic.id, [topic])
        texts = _sample(fitted, topic, np.flatnonzero(np.isin(members, [leaf.id for leaf in own])))
        terms = heading_terms(results.topic_set, topic.id) if topic.is_heading else topic.positive.terms
        return TopicSample(terms, list(map(text_at, texts)), sum(leaf.size for leaf in own))

    steps, banned = fitted.preprocessing, results.outline.banned
    # Whatever the model counted, a name does not start or end with "the".
    with_stop_list = {"stop_list": "function_words"} if has_stop_list(steps.language) else {}
    settings = steps.settings.model_copy(update=with_stop_list)
    stop_words = preprocessor_of(replace(steps, settings=settings)).stopped
    taken = [topic.name for topic in results.topics if topic.id not in ids]
    samples, language = [sample(records[id]) for id in ids], steps.language
    task = NamingTask(samples, taken, language, frozenset(stop_words | banned), embed, negations(language))
    return replace(task, check=cache(NameCheck(task, fitted.tone_direction)))


def _sample(fitted: FittedModel, topic: TopicRecord, texts: Array) -> list[int]:
    """In the order of their hashes, which is random, and the same wherever the topic has the same documents."""
    if not fitted.topic_set.passages and len(np.unique(fitted.text_rows[texts])) < len(texts):
        # Format 2 kept no topic for a passage. So take the one of each document with most of the topic's terms.
        columns = np.flatnonzero(np.isin(fitted.terms, topic.positive.terms))
        texts = texts[np.argsort(-fitted.counts[texts][:, columns].sum(axis=1), kind="stable")]
        texts = texts[np.unique(fitted.text_rows[texts], return_index=True)[1]]
    return list(texts[np.unique(fitted.text_hashes[texts], return_index=True)[1][:_SAMPLE]].tolist())


def stored_text(fitted: FittedModel, text: int) -> str:
    record = fitted.record
    document = cleaned_text(fitted.rows[int(fitted.text_rows[text])], record.corpus.text_columns)
    if fitted.spans is not None and fitted.topic_set.passages:
        return document[fitted.spans["start"][text] : fitted.spans["stop"][text]]
    if record.cutting is None:
        return document
    # Format 2 did not keep a passage's place, and a wave that is added to such a run is cut in today's way.
    spans = even_parts(document, (0, len(document)), record.cutting.words or len(document))
    passages = (
        document[start:stop]
        for start, stop in chain(spans, cutter(record.cutting.words, fitted.preprocessing.language)(document))
    )
    return next((passage for passage in passages if hash_text(passage) == int(fitted.text_hashes[text])), document)


def run_namer(
    plugin: ConfiguredPlugin[NamerPlugin], task: NamingTask, context: Context, drafts: Sequence[GivenName] = ()
) -> list[GivenName]:
    if drafts:
        pairs = zip(task.topics, drafts, strict=True)
        task = replace(task, topics=[replace(topic, draft=TopicName(d.name, d.summary)) for topic, d in pairs])
    with plugin.blamed():
        names = list(map(_tidied, plugin.create().name(task, context)))
    if len(names) != len(task.topics):
        raise plugin.fault(f"named {len(names)} topics, of {len(task.topics)}.")
    faults = {
        place: fault for place, given in enumerate(names) if given.name and (fault := task.check(place, given.name))
    }
    if faults:
        listed = "; ".join(f"“{names[place].name}” ({fault})" for place, fault in faults.items())
        context.note(f"The texts do not bear out these names, so plainer ones stand in: {listed}.")
    plainer = drafts or [GivenName()] * len(names)
    return [plainer[place] if place in faults else given for place, given in enumerate(names)]


def _tidied(given: TopicName) -> GivenName:
    return GivenName(name=one_line(given.name)[:_LONGEST_NAME], summary=one_line(given.summary)[:_LONGEST_SUMMARY])
