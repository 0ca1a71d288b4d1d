"""Scores how positive texts are, with a model from the Hugging Face hub or from a folder."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tuitopic.analysis.findings.tone import passage_text, passages_to_score
from tuitopic.api import Context, InputError
from tuitopic.common.printable import one_line
from tuitopic.core.context import StageContext
from tuitopic.core.fit_log import FitLog
from tuitopic.core.records import Sentiment
from tuitopic.core.workspace import Workspace
from tuitopic.topics.results import Results

ENGLISH_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
_BATCH, _MOST_TOKENS = 16, 256
_CONFIGS = ("config.json", "tokenizer_config.json")


def scored_sentiment(results: Results, model: str | None, log: FitLog) -> Sentiment:
    """The model is the user's choice, and never one that the run names. Only passages with no score yet are read."""
    language = results.fitted.preprocessing.language
    if not model and language != "en":
        raise InputError(
            f'The default sentiment model reads English, and these texts are in "{language}". Name a model for that '
            "language with: tuitopic tone RUN --sentiment --model NAME"
        )
    model, earlier = model or ENGLISH_MODEL, results.extras.sentiment
    scores = earlier.by_passage if earlier and earlier.model == model else {}
    if missing := [passage for passage in passages_to_score(results) if passage not in scores]:
        with log.stage("tone"):
            context = StageContext(log, Workspace(Path.cwd()), 0, "tone")
            chances = positive_chances(model, [passage_text(results, passage) for passage in missing], context)
        scores |= dict(zip(missing, chances, strict=True))
    return Sentiment(model=model, scores=[(*passage, chance) for passage, chance in scores.items()])


def positive_chances(model: str, texts: Sequence[str], context: Context) -> list[float]:
    """From 0 for a clear complaint to 1 for clear praise. A model's neutral class counts as a half."""
    context.progress(0, None, "loading the sentiment model")
    classify = _load(model)
    worth = {label: _worth(label) for label in classify.model.config.id2label.values()}
    if not {0.0, 1.0} <= set(worth.values()):
        raise InputError(
            f'The model {model} gives the classes {", ".join(list(worth)[:6])}. Choose a model that has "positive" '
            'and "negative".'
        )
    chances, by_length = [0.0] * len(texts), sorted(range(len(texts)), key=lambda number: len(texts[number]))
    for start in range(0, len(texts), _BATCH):
        batch = by_length[start : start + _BATCH]
        scored = classify(
            [texts[n] for n in batch], top_k=None, batch_size=_BATCH, truncation=True, max_length=_MOST_TOKENS
        )
        for number, classes in zip(batch, scored, strict=True):
            chances[number] = round(sum(each["score"] * worth[each["label"]] for each in classes), 4)
        context.progress(start + len(batch), len(texts), "texts")
    return chances


def _worth(label: str) -> float:
    return 1.0 if "pos" in label.lower() else 0.0 if "neg" in label.lower() else 0.5


def _load(model: str) -> Any:
    """A model that is whole in the hub's cache is used with no request."""
    import transformers

    transformers.logging.disable_progress_bar()
    if not Path(model).is_dir() and _has_configs(model):
        with contextlib.suppress(Exception):  # the second try fetches what is missing, or says what is wrong
            return _pipeline(model, local_files_only=True)
    try:
        classify = _pipeline(model, local_files_only=False)
        if not (Path(model).is_dir() or _has_configs(model)):
            _require_no_tokenizer_config(model)
        return classify
    except (InputError, MemoryError):
        raise
    except Exception as error:  # The hub's client and the loaders have no common base for their errors.
        raise _explained(model, error) from None


def _has_configs(model: str) -> bool:
    """Whether each is cached, or known not to exist."""
    from huggingface_hub import try_to_load_from_cache

    with contextlib.suppress(ValueError):  # not a name on the hub
        return all(try_to_load_from_cache(model, name) is not None for name in _CONFIGS)
    return False


def _require_no_tokenizer_config(model: str) -> None:
    """transformers goes on without one that it cannot fetch, and may then lower-case texts for a cased model."""
    from huggingface_hub import model_info

    if any(file.rfilename == "tokenizer_config.json" for file in model_info(model, timeout=5).siblings or []):
        raise FileNotFoundError("its tokenizer_config.json could not be fetched")


def _pipeline(model: str, local_files_only: bool) -> Any:
    """transformers makes up whatever weights or vocabulary it does not find, so both are checked."""
    import transformers
    from transformers.models.auto.modeling_auto import MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING_NAMES as CLASSES

    options = {"local_files_only": local_files_only, "trust_remote_code": False}
    config, _ = transformers.PreTrainedConfig.get_config_dict(model, local_files_only=local_files_only)
    own = (config.get("auto_map") or {}).get("AutoModelForSequenceClassification")
    if own and own.rpartition(".")[2] != CLASSES.get(config.get("model_type")):  # unless transformers has taken it in
        raise InputError(
            f"The sentiment model {model} needs remote code ({own}), which tuitopic never runs. Name another model."
        )
    tokenizer = transformers.AutoTokenizer.from_pretrained(model, **options)
    if len(tokenizer) <= len(tokenizer.get_added_vocab()) + 1:
        raise FileNotFoundError("its tokenizer's vocabulary is missing")
    network, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
        model, output_loading_info=True, **options
    )
    if missing := sorted(loading["missing_keys"]):
        raise InputError(
            f"The model {model} has no weights for {missing[0]}, so its scores would be random. "
            "Name one that was trained to classify sentiment."
        )
    return transformers.pipeline("text-classification", network, tokenizer=tokenizer)


def _explained(model: str, error: BaseException) -> InputError:
    from huggingface_hub.errors import GatedRepoError

    if isinstance(error, GatedRepoError) or isinstance(error.__cause__, GatedRepoError):
        return InputError(
            f"The sentiment model {model} is gated. Accept its terms at https://huggingface.co/{model}, "
            "and then log in with: hf auth login"
        )
    return InputError(
        f"The sentiment model {model} could not be loaded ({one_line(str(error))[:200]}). Check its name and the "
        f"network. Or, on a machine with a network, run: hf download {model} --local-dir sentiment, copy that "
        "folder here, and give --model ./sentiment."
    )
