"""The stages that give a model its codebook, and the topics their codes' names."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tuitopic.api import Array, Context, Fit, InputError, State
from tuitopic.coding.codebook import (
    NO_CODE,
    Codebook,
    CodeNames,
    codes_of,
    name_key,
    names_in,
    read_codebook,
    spellings,
)
from tuitopic.coding.rules import with_rule
from tuitopic.coding.wording import all_matches, describe
from tuitopic.common.wording import counted, rows_have
from tuitopic.core.cells import is_number
from tuitopic.core.records import Code, FitRecord, TopicSet
from tuitopic.core.wording_vectors import unit
from tuitopic.corpus.roles import find_column
from tuitopic.fitting.stage import Batch, Stage
from tuitopic.topics.edits.judgement import Judgement
from tuitopic.topics.fitted import FittedModel

_LISTED_CODES = 10


class ReadCodes(Stage):
    """For a model that takes a codebook: its codes, which are the model's topics, and the rows that came coded."""

    def fit(self, batch: Batch, record: FitRecord) -> None:
        if "code_embeddings" not in self.kit.needs:
            return
        path = getattr(self.kit.model.plugin.options, "path", None)
        corpus, context = batch.corpus, self.kit.context("coding")
        coder = (self.settings.coding and self.settings.coding.known) or ""
        column = coder and find_column(coder, corpus.record.columns, "coding.known")
        cells = [row.get(column) for row in corpus.rows] if column else []
        if batch.codebook is not None:
            codes = codes_of(batch.codebook, "that you passed")
        else:
            codes = read_codebook(path, self.kit.registry, context) if path else _codes_in(cells)
        batch.book = book = _book(codes)
        names = CodeNames(spellings(enumerate(book.codes)), [code.name for code in book.headings])
        batch.judgements = judgements_in(cells, coder, names, corpus.skips, context)
        batch.topics = len(book.codes)

        is_meaningless = all(
            is_number(code.name) and not (code.description or code.examples or code.words) for code in book.codes
        )
        if is_meaningless and not batch.judgements:
            raise InputError(
                'The codes are only numbers, so the model cannot tell what they mean. Add a column "label" with their '
                "names."
            )
        if column and not batch.judgements:
            context.warn(f'No row has a code in the column "{column}", so there is nothing to learn from it.')
        if self.settings.model.topics not in (None, "auto", batch.topics):
            context.warn(
                f"model.topics is not used, as the codebook has {counted(batch.topics, 'code')}. Leave it out."
            )

    def transform(self, batch: Batch, fitted: FittedModel) -> None:
        batch.book = Codebook.of([topic.code for topic in fitted.topic_set.topics if topic.code])


class MatchCodes(Stage):
    def fit(self, batch: Batch, record: FitRecord) -> None:
        # By the encoder itself, as an estimate knows little of words that the corpus lacks.
        if batch.book.codes and batch.exact_encoder:
            texts, codes = batch.vectors, dict(enumerate(batch.book.codes))
            self._match(batch, describe(codes, batch.exact_encoder.embed, texts, texts.letter_idf()))

    def transform(self, batch: Batch, fitted: FittedModel) -> None:
        if fitted.wording is not None and len(batch.inputs.texts):
            self._match(batch, fitted.wording)

    def _match(self, batch: Batch, wording: State) -> None:
        matrices = {"code_embeddings": unit(wording["directions"]), "code_matches": all_matches(wording, batch.vectors)}
        batch.wording, batch.inputs = wording, batch.inputs.with_matrices(**matrices)


def _codes_in(cells: Sequence[object]) -> list[Code]:
    names = {name_key(name): name for cell in reversed(cells) for name in names_in(cell)}
    return [with_rule(Code(name=names[key]), "", "") for key in sorted(names)]


def _book(codes: list[Code]) -> Codebook:
    if not codes:
        raise InputError(
            'This model needs a codebook. Name its file under [[model]], as in path = "codes.csv". To start from a '
            "run's topics, write that file with: tuitopic export RUN --table codebook -o codes.csv"
        )
    return Codebook.of(codes)


def judgements_in(
    cells: Sequence[object], coder: str, names: CodeNames, skips: Array, context: Context
) -> list[Judgement]:
    """From a column of codes, with a cell for each row. There is one for each set of codes."""
    known = {}
    for row, cell in enumerate(cells):
        try:
            if (topics := names.parse(cell)) is not None:
                known[row] = topics
        except InputError as error:
            raise InputError(
                f"coding.known, row {row + 1:,}: {error} Add it to the codebook, or fix the cell. Separate codes by "
                f'";", and write "{NO_CODE}" where no code fits.'
            ) from None
    if unused := [row for row in known if skips[row]]:
        context.warn(
            f"{rows_have(len(unused))} a known code, but no usable text, so the model cannot learn from that code. "
            f"The first is row {unused[0] + 1:,}."
        )
    rows: dict[tuple[int, ...], list[int]] = {}
    for row in (row for row in known if not skips[row]):
        rows.setdefault(tuple(known[row]), []).append(row)
    return [Judgement(rows=rows[topics], topics=list(topics), coder=coder, teaches=True) for topics in rows]


def with_heading_columns(fit: Fit, extra: int) -> Fit:
    """Every topic has a column of θ and a row of φ, though a heading's are empty."""
    if not extra:
        return fit
    nearest = None if fit.nearest is None else np.pad(fit.nearest, (0, extra), constant_values=-1)
    theta, phi = np.pad(fit.theta, [(0, 0), (0, extra)]), np.pad(fit.phi, [(0, extra), (0, 0)])
    return replace(fit, theta=theta, phi=phi, nearest=nearest)


def describe_codes(topics: TopicSet, book: Codebook) -> None:
    """Give the topics the book's names and parents."""
    first_heading = len(topics.topics) - len(book.headings)
    headings = {code.name: topic for topic, code in enumerate(book.headings, first_heading)}
    for topic, code in [*enumerate(book.codes), *enumerate(book.headings, first_heading)]:
        record = topics.topics[topic]
        record.name, record.summary, record.code = code.name, code.description, code
        record.is_heading, record.group = code.is_heading, headings.get(code.parent)


def warn_of_unused_codes(topics: TopicSet, context: Context) -> None:
    if unused := [f'"{topic.name}"' for topic in topics.shown if topic.code and not topic.size]:
        more = f" and {len(unused) - _LISTED_CODES:,} more" if len(unused) > _LISTED_CODES else ""
        context.warn(
            f"No text matches {counted(len(unused), 'code')}: {', '.join(unused[:_LISTED_CODES])}{more}. "
            "If some texts should, add a description or examples to the codebook."
        )
