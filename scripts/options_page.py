"""Writes docs/reference/options.md from the declarations of tuitopic and the built-in plugins."""

from collections.abc import Iterator
from pathlib import Path

from tuitopic.api import Options
from tuitopic.settings import keys
from tuitopic.settings.columns import ColumnKeys
from tuitopic.settings.options import as_toml, describe
from tuitopic.settings.registry import KINDS, Registry

PAGE = Path(__file__).parent.parent / "docs" / "reference" / "options.md"
OWN_TABLES = {
    "The top of the file": keys.TopKeys,
    "`[corpus]`": keys.CorpusKeys,
    "`[columns.NAME]`": ColumnKeys,
    "`[preprocess]`": keys.PreprocessKeys,
    "`[encoder]`": keys.EncoderKeys,
    "`[[model]]`": keys.ModelKeys,
    "`[coding]`": keys.CodingKeys,
    "`[coder]`": keys.CoderKeys,
    "`[compute]`": keys.ComputeKeys,
}
PLACES = {
    "model": "Models, under `[[model]]`",
    "encoder": "Encoders, under `[encoder]`",
    "selector": "Selectors, under `[vocabulary]`",
    "metric": "Metrics, in `metrics`",
    "reader": "Readers, under `[corpus]`",
    "cleaner": "Cleaners, as keys of `[clean]`",
    "namer": "Namers, under `[naming]`",
    "coder": "Coders, under `[coder]`",
    "exporter": "Exporters, by a file's ending",
}


def option_rows(options: type[Options]) -> Iterator[str]:
    yield from ("", "| Key | Default | Allowed | Meaning |", "|---|---|---|---|")
    for option in describe(options).values():
        default = "" if option.required or option.default is None else f"`{as_toml(option.default)}`"
        default = "required" if option.required and option.name != "name" else default
        yield f"| `{option.name}` | {default} | {option.allowed} | {option.help} |".replace("*", r"\*")


def lines() -> Iterator[str]:
    yield "# Options\n"
    yield "Every key of a [project file](project-file.md). `scripts/options_page.py` writes this page from the"
    yield "declarations. `tuitopic plugins NAME` prints the same for any plugin, your own included."
    for title, options in OWN_TABLES.items():
        yield from (f"\n## {title}", *option_rows(options))
    for kind in KINDS:
        yield f"\n## {PLACES[kind.kind]}"
        alike: dict[type[Options], list[str]] = {}
        for entry in Registry().all(kind):
            if entry.provider.name == "tuitopic":
                summary = entry.plugin.summary.replace("*", r"\*")
                alike.setdefault(entry.plugin.options, []).append(f"- **`{entry.plugin.name}`** {summary}")
        for options, plugins in alike.items():
            yield from ("", *plugins, *(option_rows(options) if options.model_fields else ["\nNo options."]))


def page() -> str:
    return "\n".join(lines()) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
