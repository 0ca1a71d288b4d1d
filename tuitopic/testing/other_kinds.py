"""The contracts of encoders, selectors, metrics, readers, exporters, namers and coders."""

import contextlib
import json
import math
import string
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tuitopic.api import (
    Array,
    CodeDefinition,
    InputError,
    Label,
    NamingTask,
    NotApplicable,
    Result,
    Score,
    Source,
    Table,
    TermCounts,
    TopicName,
    TopicSample,
)
from tuitopic.coding.quoting import is_quoted
from tuitopic.corpus.text.counting import count_terms
from tuitopic.corpus.text.tokenizer import Tokenizer
from tuitopic.testing.trial import THEMES, Trial, planted_texts, reopened, require

_ODD_TEXTS = ["orbit", "42", "Größe, été", "今年的降雨", "two\nlines", "[/bold] <script> =1+1", "loan " * 3000]


def check_encoder(trial: Trial) -> None:
    texts = [*planted_texts(8)[0], *_ODD_TEXTS]
    state = reopened(trial.create().prepare(texts, trial.context))
    # A new object, since a run is reopened with its state alone.
    encoder = trial.create()
    embeddings = encoder.encode(texts, state, trial.context)
    vectors = np.asarray(embeddings.vectors)
    require(vectors.ndim == 2 and len(vectors) == len(texts) and vectors.size, "encode gives one vector for each text.")
    require(np.isfinite(vectors).all(), "Embeddings hold no NaN or infinity.")
    require(embeddings.cut is None or np.shape(embeddings.cut) == (len(texts),), "cut has one flag for each text.")
    for text, vector in zip(texts, vectors, strict=True):
        alone = np.asarray(encoder.encode([text], state, trial.context).vectors)
        same = alone.shape == (1, len(vector)) and np.allclose(alone[0], vector, atol=1e-3 * np.abs(vectors).max())
        require(same, "A text gets the same embedding alone as in a batch, since embeddings are cached by text.")


def check_selector(trial: Trial) -> None:
    texts, labels = planted_texts()
    tokens = Tokenizer().tokenize(texts)
    candidates = TermCounts(*count_terms(tokens, np.ones(len(tokens.words), dtype=bool)), np.append(labels[:-1], -1))
    first, again = (np.asarray(trial.create().select(candidates, trial.context)) for _ in range(2))
    require(first.dtype == bool and first.shape == (len(candidates.terms),), "select gives a boolean for each term.")
    require((first == again).all(), "The same candidates give the same vocabulary.")
    with contextlib.suppress(InputError):
        trial.create().select(replace(candidates, labels=None), trial.context)


def check_metric(trial: Trial) -> None:
    texts, labels = planted_texts()
    theta, held_out = np.eye(len(THEMES), dtype=np.float32)[labels], np.arange(len(texts)) >= 120
    usual = Result(THEMES, theta, labels, labels, Tokenizer().tokenize(texts), held_out, lambda: 20.0)
    cases = {
        "an ordinary result": usual,
        "a corpus with no labels and nothing held out": replace(usual, labels=None, held_out=None, perplexity=None),
        "outliers and missing labels": replace(usual, assignments=labels - 1, labels=np.roll(labels, 1) - 1),
        "short, empty and unknown terms": replace(usual, top_terms=[["oven"], [], ["unheard", "goal"], THEMES[3]]),
        "a single topic": replace(usual, top_terms=THEMES[:1], theta=theta[:, :1], assignments=0 * labels),
    }
    for case, result in cases.items():
        with contextlib.suppress(NotApplicable):
            first, again = (trial.create().score(result, trial.context) for _ in range(2))
            require(isinstance(first, Score), "score returns a Score.")
            require(math.isfinite(first.value), f"For {case}, give a finite value or raise NotApplicable.")
            require(first.value == again.value, "The same result gets the same score.")
            one_each = first.per_topic is None or len(first.per_topic) == len(result.top_terms)
            require(one_each, f"per_topic has one value or None for each topic, also for {case}.")


def check_reader(trial: Trial) -> None:
    require(trial.sample or trial.entry.plugin.dataset, "To check a reader, pass a file that it reads as sample=.")
    source = Source(trial.sample or trial.folder)
    rows, again = (list(trial.create().read(source, trial.context)) for _ in range(2))
    require(rows and all(isinstance(row, dict) for row in rows), "read yields a dict for each row.")
    require(all(isinstance(name, str) for row in rows for name in row), "Column names are strings.")
    try:
        require(json.dumps(rows) == json.dumps(again), "The same file gives the same rows.")
    except TypeError as error:
        raise AssertionError(f"A row's values fit in JSON: {error}") from None
    if trial.sample and trial.sample.is_file():
        damaged = trial.folder / trial.sample.name
        for content in (b"", bytes(range(256))):
            damaged.write_bytes(content)
            try:
                list(trial.create().read(Source(damaged), trial.context))
            except InputError:
                continue
            except Exception as error:
                raise AssertionError(f"For an empty or damaged file, raise InputError, and not {error!r}.") from error


def check_cleaner(trial: Trial) -> None:
    texts = [*planted_texts()[0], *filter(None, _ODD_TEXTS)]
    for sample in (texts, []):
        learned = trial.create().learn(sample)
        try:
            state = json.loads(json.dumps(learned))
        except TypeError as error:
            raise AssertionError(f"What learn returns fits in JSON: {error}") from None
        require(isinstance(state, dict), "learn returns a dict.")
        cleaner = trial.create()
        cleaned = [cleaner.clean(text, state) for text in texts]
        require(all(isinstance(text, str) for text in cleaned), "clean returns a string, which may be empty.")
        alone = [trial.create().clean(text, state) for text in reversed(texts)]
        require(cleaned == alone[::-1], "A text is cleaned by the state alone, whatever texts came before it.")
        require(all(isinstance(item, str) for item in cleaner.listed(state)), "listed gives strings.")


def check_exporter(trial: Trial) -> None:
    rows = [[text, number, number / 3 if number else None, number > 2] for number, text in enumerate(_ODD_TEXTS)]
    for name, table_rows in (("full", rows), ("empty", [])):
        path = trial.folder / f"{name}{trial.entry.plugin.suffixes[0]}"
        # Rows can be read only once.
        trial.create().write(Table(["text", "topic", "score", "held out"], iter(table_rows)), path)
        require(path.is_file(), "write makes the file that it is given, also for a table with no rows.")
    full, empty = (next(trial.folder.glob(f"{name}*")).read_bytes() for name in ("full", "empty"))
    require(full != empty, "write stores the table's rows. They may be an iterator, which can be read only once.")


def check_namer(trial: Trial) -> None:
    texts, _ = planted_texts()
    topics = [TopicSample(words, texts[number :: len(THEMES)], 40) for number, words in enumerate(THEMES)]
    odd = [TopicSample([], [], 0), TopicSample(["orbit"], _ODD_TEXTS, len(_ODD_TEXTS))]
    cases = {
        "a run with an encoder": NamingTask(topics, embed=_letter_counts),
        "a run with no encoder": NamingTask(topics),
        "a topic with no texts, and odd texts": NamingTask(odd, embed=_letter_counts),
        "a single topic": NamingTask(topics[:1], taken=["something else"], embed=_letter_counts),
    }
    for case, task in cases.items():
        names = list(trial.create().name(task, trial.context))
        require(len(names) == len(task.topics), f"name gives one TopicName for each topic, also for {case}.")
        are_text = all(
            isinstance(n, TopicName) and isinstance(n.name, str) and isinstance(n.summary, str) for n in names
        )
        require(are_text, "name gives TopicName objects, whose name and summary are strings.")
        given = [name.name.casefold() for name in names if name.name]
        require(len(set(given)) == len(given), "No two topics get the same name.")


def check_coder(trial: Trial) -> None:
    coder, (texts, _) = trial.create(), planted_texts()
    codes = [CodeDefinition(words[0], ", ".join(words)) for words in THEMES]
    answered = 0
    for text in [*texts[: len(THEMES)], *filter(str.strip, _ODD_TEXTS)]:
        tokens = coder.tokens(text, codes)
        require(isinstance(tokens, int) and tokens >= 0, "tokens gives a whole number, from 0.")
        if (labels := coder.code(text, codes, trial.context)) is None:
            continue
        are_labels = all(isinstance(label, Label) and label.code in range(len(codes)) for label in labels)
        require(are_labels, "code gives Label objects, whose code is a place in the codebook.")
        answered += bool(labels) and all(is_quoted(label.quote, text) for label in labels)
    require(answered, "code gives a plain text its code, with a quote that is in the text.")
    with contextlib.suppress(NotApplicable):
        themes = [TopicSample(words, texts[number :: len(THEMES)][:4], 40) for number, words in enumerate(THEMES)]
        drafted = list(coder.draft(themes, "What are they about?", trial.context))
        require(all(isinstance(code, CodeDefinition) for code in drafted), "draft gives CodeDefinition objects.")


def _letter_counts(texts: Sequence[str]) -> Array:
    return np.array([[1, *map(text.count, string.ascii_lowercase)] for text in texts], dtype=np.float32)
