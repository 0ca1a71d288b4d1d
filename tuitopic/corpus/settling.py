"""Settles the settings that depend on the texts: languages, cleaners, steps for terms, and the encoder's model."""

import heapq
import importlib.util
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, islice
from typing import Any

from tuitopic.api import CleanerPlugin, InputError, Row, State
from tuitopic.common.wording import install_command, listed
from tuitopic.core.cells import answer_text, cell_text, cleaned_text
from tuitopic.core.context import QuietContext, StageContext
from tuitopic.core.hashing import hash_text, hash_values
from tuitopic.core.records import CorpusRecord
from tuitopic.corpus.cleaning import SAMPLED_TEXTS, Cleaning, needed_cleaners, shortened
from tuitopic.corpus.roles import EXAMINED_ROWS, find_column
from tuitopic.corpus.row_filters import meets
from tuitopic.corpus.text.language import language_shares
from tuitopic.corpus.text.stop_words import has_stop_list
from tuitopic.corpus.text.unicode_words import split_at_emoji
from tuitopic.settings.keys import AUTO
from tuitopic.settings.options import SettingError, as_toml, check_table
from tuitopic.settings.project import check_language, encoder_for
from tuitopic.settings.registry import Registry
from tuitopic.settings.schema import NEEDED_CLEANERS, CorpusSettings, PreprocessSettings, Settings, as_table

_VERSION = "1"
_WITH_EMOJI = 0.03  # the share of texts from which emoji count as words
_SEARCHED_CHARACTERS = 1000


@dataclass(frozen=True)
class Settled:
    settings: Settings
    languages: dict[str, float] | None = None
    """Their shares, if they were told from a sample of the whole corpus, so that nothing need tell them again."""


def settle(
    settings: Settings, rows: Sequence[Row], record: CorpusRecord, registry: Registry, context: StageContext
) -> Settled:
    """Fills in what the user left open, and says what it chose. Settled settings come back as they are.

    `record` has the rows' columns and `source`, by which what is found in the texts is cached.
    """
    corpus, clean, steps, encoder = settings.corpus, settings.clean, settings.preprocess, settings.encoder
    found = _findings(settings, rows, record, registry, context)
    if "cleaners" in found:
        clean = {name: check_table({}, registry.get(CleanerPlugin, name).plugin.options) for name in found["cleaners"]}
    if "emoji" in found:
        steps = steps.model_copy(update={"emoji": found["emoji"]})
    shares = dict(found["languages"]) if "languages" in found else None
    if shares is not None:
        main, *others = shares or ["en"]
        corpus = corpus.model_copy(update={"language": main, "other_languages": corpus.other_languages or others})
        encoder = encoder and encoder_for(encoder, corpus.languages == ["en"], registry)
    steps = _steps_for(corpus, steps, context)
    if choices := _choices(found, corpus):
        context.note(f"Chosen from the texts: {'; '.join(choices)}.")
    settled = settings.model_copy(update={"corpus": corpus, "clean": clean, "preprocess": steps, "encoder": encoder})
    return Settled(settled, shares if len(rows) <= EXAMINED_ROWS else None)


def _findings(
    settings: Settings, rows: Sequence[Row], record: CorpusRecord, registry: Registry, context: StageContext
) -> State:
    """Has "cleaners", "languages" and "emoji", each only if the settings leave it open."""
    corpus, folder = settings.corpus, context.folder
    finds_cleaners = settings.clean == NEEDED_CLEANERS
    finds_languages = corpus.language == AUTO
    finds_emoji = settings.preprocess.emoji is None
    if not (finds_cleaners or finds_languages or finds_emoji):
        return {}
    offered: dict[str, dict[str, Any]] = {
        entry.plugin.name: {} for entry in registry.all(CleanerPlugin) if entry.plugin.needed_from is not None
    }
    cleaning = Cleaning(offered if finds_cleaners else settings.clean, registry, folder)

    def examine() -> State:
        context.progress(0, None, "looking at the texts")
        texts, found = _sample(_used_rows(rows, record, corpus, context), record.text_columns), dict[str, Any]()
        if finds_cleaners:
            found["cleaners"], texts = needed_cleaners(texts, registry, folder)
        elif finds_languages:  # markup would pass for English
            cleaned = cleaning.cleaned([{"text": text} for text in texts], ["text"], QuietContext(folder))
            texts = [text for row in cleaned if (text := cleaned_text(row, ["text"]))]
        if finds_languages:
            found["languages"] = list(language_shares(texts).items())
        if finds_emoji:
            with_emoji = sum(len(split_at_emoji(t[:_SEARCHED_CHARACTERS])) > 1 for t in texts if not t.isascii())
            found["emoji"] = with_emoji >= _WITH_EMOJI * len(texts) > 0
        return found

    asked = finds_cleaners, finds_languages, finds_emoji
    key = hash_values(_VERSION, record.source, record.text_columns, corpus.where, corpus.day_first, cleaning.key, asked)
    return context.cached_under("settling", key, examine)


def _used_rows(
    rows: Sequence[Row], record: CorpusRecord, corpus: CorpusSettings, context: StageContext
) -> Iterator[Row]:
    """The first ones that `corpus.where` keeps. What is amiss with its conditions is said when the corpus is read."""
    kept, quiet = [True] * len(rows), QuietContext(context.folder)
    for name, condition in corpus.where.items():
        column = find_column(name, record.columns, "corpus.where")
        cells = [answer_text(row.get(column)) for row in rows]
        kept = (meets(column, cells, condition, corpus.day_first, quiet) & kept).tolist()
    return islice(compress(rows, kept), EXAMINED_ROWS)


def _sample(rows: Iterable[Row], columns: Sequence[str]) -> list[str]:
    """Drawn by the texts' hashes, so it is the same for every seed and every order of the rows."""
    copies: Counter[int] = Counter()

    def lot(text: str) -> int:
        copies[key := hash_text(text)] += 1  # each copy has a lot of its own, or all or none of them would be drawn
        return hash_text(f"{key} {copies[key]}")

    texts = (text for row in rows for column in columns if (text := cell_text(row.get(column))))
    return shortened(heapq.nsmallest(SAMPLED_TEXTS, texts, key=lot))


def _steps_for(corpus: CorpusSettings, steps: PreprocessSettings, context: StageContext) -> PreprocessSettings:
    """With those that follow from the languages."""
    try:
        check_language(as_table(steps), corpus.language)
    except SettingError as error:
        raise InputError(f'preprocess.{error} If the texts are in English, set corpus.language = "en".') from None
    if steps.stop_list is None:
        lacking = [as_toml(language) for language in corpus.languages if not has_stop_list(language)]
        if lacking and not steps.stop_words:
            context.warn(f"There is no stop list for {listed(lacking)}. Give your own as preprocess.stop_words.")
        stop_list = "none" if len(lacking) == len(corpus.languages) else "function_words"
        steps = steps.model_copy(update={"stop_list": stop_list})
    if steps.lemmatize is None:
        has_particles = corpus.language == "ko" and not steps.stem
        lemmatize = has_particles and importlib.util.find_spec("kiwipiepy") is not None
        if has_particles and not lemmatize:
            context.warn(f"Korean words will keep their particles. To take those off, run: {install_command('korean')}")
        steps = steps.model_copy(update={"lemmatize": lemmatize})
    return steps


def _choices(found: State, corpus: CorpusSettings) -> list[str]:
    """Each with the key that overrules it."""
    choices = []
    if "languages" in found:
        doubt = "" if found["languages"] else " (a guess, as they do not show it)"
        choices.append(f"corpus.language = {as_toml(corpus.language)}{doubt}")
        if len(found["languages"]) > 1:
            choices.append(f"corpus.other_languages = {as_toml(corpus.other_languages)}")
    if found.get("cleaners"):
        choices.append(f"[clean] with {listed(found['cleaners'])}")
    if found.get("emoji"):
        choices.append("preprocess.emoji = true")
    return choices
