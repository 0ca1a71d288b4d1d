"""Names and writes the file of a new project."""

from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any, cast

import tomlkit
from tomlkit.items import Item

from tuitopic.api import InputError, ModelPlugin, ReaderPlugin
from tuitopic.engine.paths import user_path
from tuitopic.engine.printable import one_line
from tuitopic.engine.project import toml
from tuitopic.engine.project.sources import is_pattern
from tuitopic.engine.registry import Registry

_HINTS = {
    "text": 'or several to join: ["title", "body"]',
    "label": "known classes, to compare the topics with",
    "date": "for trends",
    "language": "selects the stop words and the encoder",
}
_OFFERS = {
    "where": 'where = { country = "Kenya" }  # use only the rows that match',
    "passage_words": "passage_words = 150  # split long documents into passages",
}


def project_for(corpus: Path, folder: Path) -> Path:
    """The project file in `folder` that is named after this corpus and reads it, or a free name for one."""
    stem = "" if is_pattern(corpus) else corpus.resolve().name.partition(".")[0]
    return _claim(stem or "project", folder, "path", path_from(folder, corpus))


def _claim(stem: str, folder: Path, key: str, value: str) -> Path:
    names = (f"{stem}.toml" if number == 1 else f"{stem}-{number}.toml" for number in count(1))
    return next(path for name in names if not (path := folder / name).exists() or _corpus_key(path, key) == value)


def _corpus_key(project_file: Path, key: str) -> object:
    try:
        corpus = toml.parse_document(toml.read_text(project_file), project_file).get("corpus")
    except InputError:
        return None
    return corpus.get(key) if isinstance(corpus, dict) else None


def path_from(folder: Path, corpus: Path) -> str:
    corpus, folder = user_path(Path(), corpus).resolve(), folder.resolve()
    return str(corpus.relative_to(folder) if corpus.is_relative_to(folder) else corpus)


def demo_project(folder: Path) -> Path:
    """The project file of the demo's data set, written if it is not there yet."""
    dataset = Registry().defaults(ReaderPlugin)[0]
    path = _claim(dataset, folder, "dataset", dataset)
    if not path.exists():
        write_project(path, project_text({"dataset": dataset}))
    return path


def project_text(corpus: Mapping[str, Any], other_texts: list[str] | None = None) -> str:
    model, table = Registry().defaults(ModelPlugin)[0], tomlkit.inline_table()
    table.update(corpus)
    hints = _HINTS | (
        {"text": f"other columns of text: {one_line(', '.join(other_texts))[:200]}"} if other_texts else {}
    )
    lines = [
        f"{key} = {cast(Item, table.item(key)).as_string()}" + f"  # {hints.get(key)}" * (key in hints)
        for key in corpus
    ]
    lines += [f"# {offer}" for key, offer in _OFFERS.items() if key not in corpus]
    return (
        "# A tuitopic project. Paths start at this file's folder.\n"
        f"# `tuitopic plugins` lists what can be named here, and `tuitopic plugins {model}` its options.\n\n"
        "[corpus]\n" + "\n".join(lines) + "\n\n"
        f'[[model]]\nname = "{model}"\n# topics = 20  # left out: 20, or fewer for a small corpus\n'
    )


def write_project(path: Path, text: str) -> None:
    with path.open("x", encoding="utf-8") as file:
        file.write(text)
