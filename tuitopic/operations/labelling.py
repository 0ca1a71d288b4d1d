"""`label` and `draft`: work for the project's `[coder]`, such as a language model. Nothing is sent unless asked."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from tuitopic.analysis.coding.tables import description_of
from tuitopic.analysis.coding.team import verdict
from tuitopic.analysis.documents import read_document
from tuitopic.api import CodeDefinition, CoderPlugin, InputError, Label, NotApplicable, Table, TopicName
from tuitopic.coding.codebook import name_key
from tuitopic.coding.quoting import is_quoted
from tuitopic.common.printable import one_line
from tuitopic.common.wording import counted
from tuitopic.core.records import CoderTrial
from tuitopic.fitting.naming import naming_task
from tuitopic.operations.export import Origin, table_writer
from tuitopic.operations.scorer import Scorer
from tuitopic.settings.options import as_toml
from tuitopic.settings.schema import as_table
from tuitopic.store.projects import coder_settings
from tuitopic.topics.edits.labels import Labels
from tuitopic.topics.edits.learn import Learn
from tuitopic.topics.results import distinct_names

_SAMPLE_NEEDED = 50
_MEASURING_SHARE = 0.25  # of the budget of texts
_DRAFT_TERMS, _DRAFT_TEXTS, _DRAFT_CHARACTERS = 8, 4, 200


class _Colleague:
    """The coder that these keys or the run's project name, and never one that only the run names."""

    def __init__(self, scorer: Scorer, keys: Mapping[str, Any]) -> None:
        assignments = [f"coder.{key}={as_toml(value)}" for key, value in keys.items()]
        self.settings = coder_settings(scorer.trust.project_file, assignments)
        self.plugin = scorer.kit.plugin(CoderPlugin, self.settings)
        with self.plugin.blamed():
            self.coder = self.plugin.create()
        self.context, table = scorer.kit.context("coder", self.plugin), as_table(self.settings)
        self.about: dict[str, Any] = {"coder": str(table.get("model") or self.settings.name), "url": table.get("url")}


def label(scorer: Scorer, keys: Mapping[str, Any], send: bool) -> tuple[dict[str, Any], Labels | None]:
    """First the rows of people's random sample. It gets the others only if it does better there than the learner."""
    results, colleague = scorer.results, _Colleague(scorer, keys)
    if len(sample := list(results.outline.sampled)) < _SAMPLE_NEEDED:
        raise InputError(
            f"A language model is measured against a person's random sample, which needs {_SAMPLE_NEEDED} rows and "
            f"has {len(sample)}. Code them first: press v in the workbench, or use tuitopic validate -o SHEET."
        )
    names, records = distinct_names(results.topics), results.topic_set.topics
    codes = [CodeDefinition(name, description_of(results, records[topic])) for topic, name in names.items()]
    budget = colleague.settings
    # Each row keeps its turn, also after a wave, so that another try finds its first replies in the cache.
    turns = np.argsort(np.random.default_rng([results.record.settings.seed, 2]).random(len(results.is_scored)))
    sample = turns[np.isin(turns, sample)][: max(_SAMPLE_NEEDED, int(_MEASURING_SHARE * budget.texts))].tolist()
    rows = [*sample, *turns[results.edited.placement.is_free[turns]].tolist()][: budget.texts]
    texts = {row: read_document(results, row).cleaned for row in rows}
    with colleague.plugin.blamed():
        totals = [
            total
            for total in accumulate(colleague.coder.tokens(text, codes) for text in texts.values())
            if total <= budget.tokens
        ]
    if len(totals) < _SAMPLE_NEEDED:
        raise InputError(
            f"The budget is enough for {counted(len(totals), 'text')}, and measuring the coder takes "
            f"{_SAMPLE_NEEDED}. Raise coder.texts or coder.tokens."
        )
    rows, ids = rows[: len(totals)], list(names)
    summary = colleague.about | {"texts": len(rows), "tokens": totals[-1], "sent": 0, "void": 0}
    if not send:
        return summary, None

    answers: dict[int, list[int] | None] = {}

    def ask(some: list[int]) -> Labels:
        """Returns all the valid answers so far."""
        for row in some:
            colleague.context.progress(len(answers), len(rows), "texts")
            with colleague.plugin.blamed():
                answers[row] = _checked(colleague.coder.code(texts[row], codes, colleague.context), texts[row], ids)
        valid = {row: topics for row, topics in answers.items() if topics is not None}
        return Labels(coder=colleague.about["coder"], topics=ids, rows=list(valid), codes=list(valid.values()))

    with scorer.log.stage("label"):
        labels = ask(rows[: len(sample)])
        trial = _trial(scorer, labels)
        if trial.is_passed:
            labels = ask(rows[len(sample) :])
    others = len(set(labels.rows).difference(sample))
    summary |= {"sent": len(answers), "void": len(answers) - len(labels.rows), "labelled": others * trial.is_passed}
    summary |= trial.model_dump(include={"f1", "learner_f1"}) | {"verdict": verdict(trial, others)}
    # A coder that fails does not take the place of one that is in use.
    return summary, labels if trial.is_passed or not results.outline.labelled else None


def _checked(labels: Sequence[Label] | None, text: str, ids: list[int]) -> list[int] | None:
    """One quote that is not in the text voids the whole answer."""
    if labels is None or not all(is_quoted(label.quote, text) for label in labels):
        return None
    return list(dict.fromkeys(ids[label.code] for label in labels))


def _trial(scorer: Scorer, labels: Labels) -> CoderTrial:
    results = scorer.results.having(scorer.results.log.plus(labels))
    trial = Learn.plan(results, scorer.own_texts(), is_derived=True).trial
    assert trial
    return trial


def draft(
    scorer: Scorer, origin: Origin, question: str, path: Path, keys: Mapping[str, Any], send: bool
) -> dict[str, Any]:
    """Writes a codebook for the user to edit."""
    if path.exists():
        raise InputError(f"{path} exists, and may hold your codebook. Name another file, or delete that one.")
    results, colleague, write = scorer.results, _Colleague(scorer, keys), table_writer(origin.runs, path)
    samples = naming_task(results, [topic.id for topic in results.topics], None).topics
    themes = [
        replace(
            sample,
            terms=sample.terms[:_DRAFT_TERMS],
            texts=[text[:_DRAFT_CHARACTERS] for text in sample.texts[:_DRAFT_TEXTS]],
            draft=TopicName(topic.name),
        )
        for topic, sample in zip(results.topics, samples, strict=True)
    ]
    words = " ".join([question, *(text for theme in themes for text in (*theme.terms, *theme.texts))])
    with colleague.plugin.blamed():
        counts = {"texts": sum(len(theme.texts) for theme in themes), "tokens": colleague.coder.tokens(words, [])}
    if counts["texts"] > colleague.settings.texts or counts["tokens"] > colleague.settings.tokens:
        raise InputError(
            f"A draft takes {counts['texts']:,} texts and about {counts['tokens']:,} tokens, which is over the budget. "
            "Raise coder.texts or coder.tokens."
        )
    if not send:
        return colleague.about | counts | {"codes": []}
    with scorer.log.stage("draft"), colleague.plugin.blamed():
        try:
            drafted = list(colleague.coder.draft(themes, question, colleague.context))
        except NotApplicable as error:
            raise InputError(f"{error} Export the themes instead: tuitopic export RUN --table codebook") from None
    rows = {name_key(code.name): [one_line(code.name), one_line(code.definition)] for code in drafted if code.name}
    if not rows:
        raise InputError(f"{colleague.about['coder']} gave no codes. Try a larger model, or allow it a longer reply.")
    write(Table(["name", "description"], list(rows.values())))
    return colleague.about | counts | {"codes": [name for name, _ in rows.values()]}
