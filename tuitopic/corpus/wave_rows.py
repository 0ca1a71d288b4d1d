"""The rows that an update adds to a project, and how they join its corpus in every later fit."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tuitopic.api import Context, Row
from tuitopic.common.wording import counted, listed
from tuitopic.core.cells import CLEANED, folded, row_text
from tuitopic.core.hashing import hash_text
from tuitopic.core.records import CorpusRecord, Wave
from tuitopic.corpus.row_matching import unseen_rows

_SAMPLED_TEXTS = 64
_HOW_TO_REMOVE = "To take a wave out of the project: tuitopic update PROJECT FILE --remove"


@dataclass(frozen=True)
class WaveRows:
    source: str
    """The name of its file."""
    rows: Sequence[Row]
    earlier: int
    """So many of its first rows are not its own, but the corpus's. They have a text that one of its own has too, and
    without them that one would later be taken for an old row."""
    text_columns: list[str]
    columns: list[str]
    """Those that tell its rows from the corpus's."""
    corpus_sample: list[int]
    """The hashes of some texts of the corpus that it was added to."""
    day_first: bool | None
    types: dict[str, str]
    """Those of the corpus's column types that its file shares."""

    @classmethod
    def of(
        cls,
        source: str,
        earlier: Iterable[Row],
        added: Sequence[Row],
        columns: list[str],
        corpus: CorpusRecord,
        day_first: bool | None,
    ) -> "WaveRows":
        texts, first_wave, twins = {_text_hash(row, corpus) for row in added}, set[int](), []
        for row in earlier:
            if (text := _text_hash(row, corpus)) in texts:
                twins.append(row)
            if row.get(corpus.wave_column, 1) == 1:
                first_wave.add(text)
        ours = (CLEANED, corpus.wave_column)
        rows = [{name: cell for name, cell in row.items() if name not in ours} for row in (*twins, *added)]
        return cls(
            source,
            rows,
            len(twins),
            corpus.text_columns,
            columns,
            sorted(first_wave)[:_SAMPLED_TEXTS],
            day_first,
            corpus.types,
        )

    def rows_for(self, corpus: CorpusRecord) -> list[Row]:
        """A corpus that has the same texts may have them under another header by now."""
        if len(self.text_columns) != len(corpus.text_columns):
            return list(self.rows)
        names = dict(zip(self.text_columns, corpus.text_columns, strict=True))
        names = {old: new for old, new in names.items() if old not in corpus.columns}
        return [{names.get(name, name): cell for name, cell in row.items()} for row in self.rows]


def _text_hash(row: Row, corpus: CorpusRecord) -> int:
    return hash_text(folded(row_text(row, corpus.text_columns)))


def note_wave(corpus: CorpusRecord, wave: Wave, columns: Iterable[str]) -> None:
    """The record of a corpus that gains a wave with these columns."""
    columns = list(dict.fromkeys([*corpus.columns, *columns]))
    if not corpus.wave_column:
        corpus.wave_column = "wave"
        while corpus.wave_column in map(folded, columns):
            corpus.wave_column = f"tuitopic_{corpus.wave_column}"
        columns.append(corpus.wave_column)
    corpus.columns, corpus.waves = columns, [*corpus.waves, wave]


def numbered(parts: Sequence[Iterable[Row]], corpus: CorpusRecord) -> Iterator[Row]:
    """The rows of a corpus and then of its latest waves, each with its wave."""
    first, *waves = parts
    for row in first:
        yield {**row, corpus.wave_column: row.get(corpus.wave_column, 1)}
    for number, rows in enumerate(waves, len(corpus.waves) - len(waves) + 2):
        yield from ({**row, corpus.wave_column: number} for row in rows)


def with_waves(rows: Sequence[Row], corpus: CorpusRecord, waves: Sequence[WaveRows], context: Context) -> Iterable[Row]:
    """A wave's rows are added unless the corpus has them by now, or has become another corpus. `corpus` is updated."""
    texts, parts = {_text_hash(row, corpus) for row in rows}, [rows]
    for wave in waves:
        if 2 * len(texts.intersection(wave.corpus_sample)) < len(wave.corpus_sample):
            context.warn(f"The wave {wave.source} is left out, because it was added to other texts. {_HOW_TO_REMOVE}")
            continue
        own = wave.rows_for(corpus)
        unseen = unseen_rows((row for part in parts for row in part), own, corpus, wave.columns)
        if added := [own[row] for row in unseen if row >= wave.earlier]:
            note_wave(corpus, Wave(source=wave.source, rows=len(added)), (name for row in added for name in row))
            corpus.types = dict(corpus.types.items() & wave.types.items())
            parts.append(added)
    if not corpus.waves:
        return rows
    added_text = listed([f"{counted(wave.rows, 'row')} from {wave.source}" for wave in corpus.waves])
    context.note(f"The fit includes {added_text}. {_HOW_TO_REMOVE}")
    return numbered(parts, corpus)
