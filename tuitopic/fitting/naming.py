"""The naming stage: shows a namer a sample of each topic, for the name that it has until the user types one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from tuitopic.api import Array, Context, InputError, NamerPlugin, NamingTask, TopicName, TopicSample
from tuitopic.common.errors import Failure
from tuitopic.common.printable import one_line
from tuitopic.core.cells import cleaned_text
from tuitopic.core.hashing import hash_text
from tuitopic.core.records import GivenName, TopicRecord
from tuitopic.corpus.text.passages import split_passages
from tuitopic.corpus.text.stop_words import has_stop_list
from tuitopic.fitting.stage import Batch, Toolkit
from tuitopic.fitting.vocabulary import preprocessor_of
from tuitopic.settings.registry import ConfiguredPlugin
from tuitopic.settings.schema import PluginSettings
from tuitopic.topics.fitted import FittedModel
from tuitopic.topics.results import Results

_SAMPLE = 100
_LONGEST_NAME, _LONGEST_SUMMARY = 200, 1000


def name_fitted(kit: Toolkit, batch: Batch, fitted: FittedModel) -> None:
    """The topics that have no name from a codebook."""
    inputs, records = batch.inputs, [record for record in fitted.topic_set.topics if record.code is None]
    if not (kit.settings.naming and records):
        return
    try:
        ids, embed = [record.id for record in records], batch.encoder.embed if batch.encoder else None
        task = naming_task(Results(fitted), ids, embed, lambda text: inputs.corpus.texts[inputs.texts[text]])
        for names in run_namers(kit, task, kit.settings.naming):
            for record, given in zip(records, names, strict=True):
                record.name, record.summary = given.name, given.summary
    except (Failure, InputError) as error:  # a broken namer must not cost the topics
        kit.log.warn(f"{error} To name the topics with no refit, run: tuitopic name")


def run_namers(kit: Toolkit, task: NamingTask, naming: PluginSettings) -> Iterator[list[GivenName]]:
    """The drafts first, where the namer builds on another, and then its own names."""
    namer, drafts = kit.plugin(NamerPlugin, naming), []
    if first := namer.plugin.builds_on:
        drafter = kit.plugin(NamerPlugin, PluginSettings(name=first))
        yield (drafts := run_namer(drafter, task, kit.context("naming", drafter)))
    yield run_namer(namer, task, kit.context("naming", namer), drafts)


def naming_task(
    results: Results,
    ids: Sequence[int],
    embed: Callable[[Sequence[str]], Array] | None,
    text_at: Callable[[int], str] | None = None,
) -> NamingTask:
    """For these topics. `text_at` is a quicker way to one of the fit's texts than its rows."""
    fitted, records = results.fitted, results.topic_set.topics
    text_at, members = text_at or partial(stored_text, fitted), results.members[fitted.text_rows]
    samples = [
        TopicSample(
            records[topic].positive.terms,
            [text_at(text) for text in _sample(fitted, records[topic], np.flatnonzero(members == topic))],
            records[topic].size,
        )
        for topic in ids
    ]
    steps, banned = fitted.preprocessing, results.outline.banned
    # Whatever the model counted, a name does not start or end with "the".
    with_stop_list = {"stop_list": "function_words"} if has_stop_list(steps.language) else {}
    settings = steps.settings.model_copy(update=with_stop_list)
    stop_words = preprocessor_of(replace(steps, settings=settings)).stopped
    taken = [topic.name for topic in results.topics if topic.id not in ids]
    return NamingTask(samples, taken, steps.language, frozenset(stop_words | banned), embed)


def _sample(fitted: FittedModel, topic: TopicRecord, texts: Array) -> list[int]:
    """In the order of their hashes, which is random, and the same wherever the topic has the same documents."""
    if len(np.unique(fitted.text_rows[texts])) < len(texts):
        # Of a document's passages, the one with most of the topic's terms.
        columns = np.flatnonzero(np.isin(fitted.terms, topic.positive.terms))
        texts = texts[np.argsort(-fitted.counts[texts][:, columns].sum(axis=1), kind="stable")]
        texts = texts[np.unique(fitted.text_rows[texts], return_index=True)[1]]
    return list(texts[np.unique(fitted.text_hashes[texts], return_index=True)[1][:_SAMPLE]].tolist())


def stored_text(fitted: FittedModel, text: int) -> str:
    record = fitted.record
    document = cleaned_text(fitted.rows[int(fitted.text_rows[text])], record.corpus.text_columns)
    passages = split_passages(document, record.settings.corpus.passage_words)
    return next((passage for passage in passages if hash_text(passage) == int(fitted.text_hashes[text])), document)


def run_namer(
    plugin: ConfiguredPlugin[NamerPlugin], task: NamingTask, context: Context, drafts: Sequence[GivenName] = ()
) -> list[GivenName]:
    if drafts:
        pairs = zip(task.topics, drafts, strict=True)
        task = replace(task, topics=[replace(topic, draft=TopicName(d.name, d.summary)) for topic, d in pairs])
    with plugin.blamed():
        names = [
            GivenName(name=one_line(given.name)[:_LONGEST_NAME], summary=one_line(given.summary)[:_LONGEST_SUMMARY])
            for given in plugin.create().name(task, context)
        ]
    if len(names) != len(task.topics):
        raise plugin.fault(f"named {len(names)} topics, of {len(task.topics)}.")
    return names
