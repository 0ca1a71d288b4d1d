"""The stages that give a model its codebook, and the topics their codes' names."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tuitopic.api import Array, Context, Fit, InputError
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
from tuitopic.common.wording import counted, rows_have
from tuitopic.core.cells import is_number
from tuitopic.core.records import Code, FitRecord, TopicSet
from tuitopic.core.wording_vectors import unit
from tuitopic.corpus.roles import find_column
from tuitopic.fitting.encoder import CachedEncoder
from tuitopic.fitting.inputs import Inputs
from tuitopic.fitting.stage import Batch, Stage
from tuitopic.topics.edits.judgement import Judgement

_SEED_ROWS = 20  # of those that are known, for a code's embedding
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

        is_meaningless = all(is_number(code.name) and not (code.description or code.examples) for code in book.codes)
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


class EmbedCodes(Stage):
    def fit(self, batch: Batch, record: FitRecord) -> None:
        # By the encoder itself, as an estimate knows little of words that the corpus lacks.
        if batch.book.codes and batch.exact_encoder:
            vectors = code_embeddings(batch.book, batch.judged, batch.inputs, batch.exact_encoder)
            batch.inputs = batch.inputs.with_matrices(code_embeddings=vectors)


def _codes_in(cells: Sequence[object]) -> list[Code]:
    names = {name_key(name): name for cell in reversed(cells) for name in names_in(cell)}
    return [Code(name=names[key]) for key in sorted(names)]


def _book(codes: list[Code]) -> Codebook:
    if not codes:
        raise InputError(
            'This model needs a codebook. Name its file under [[model]], as in path = "codes.csv". To start from a '
            "run's topics, write that file with: tuitopic export RUN --table codebook -o codes.csv"
        )
    return Codebook([code for code in codes if not code.is_heading], [code for code in codes if code.is_heading])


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
    return [Judgement(rows=rows[topics], topics=list(topics), coder=coder) for topics in rows]


def code_embeddings(book: Codebook, judged: dict[int, list[int]], inputs: Inputs, encoder: CachedEncoder) -> Array:
    """The more examples a code has, in the book or among the known rows, the less its wording counts."""
    wordings = [": ".join(filter(None, [code.name.replace("_", " "), code.description])) for code in book.codes]
    vectors, seeds = unit(encoder.embed(wordings)), [list[int]() for _ in book.codes]
    for row, topics in judged.items():
        if len(topics) == 1 and len(seeds[topics[0]]) < _SEED_ROWS:
            seeds[topics[0]].append(row)
    text_rows, embeddings = inputs.corpus.text_rows[inputs.texts], inputs.documents.embeddings
    for topic, code in enumerate(book.codes):
        examples = [embeddings[slice(*np.searchsorted(text_rows, [row, row + 1]))].sum(axis=0) for row in seeds[topic]]
        if code.examples:
            examples.extend(encoder.embed(code.examples))
        if examples:
            vectors[topic] += 2 * len(examples) / (len(examples) + 3) * unit(unit(np.array(examples)).mean(axis=0))
    return unit(vectors).astype(np.float32)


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
