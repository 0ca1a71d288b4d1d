"""Reads from a model's folder what sentence-transformers would: window, pooling and prompt."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tuitopic.api import InputError

# These were trained with a prefix, but their configs do not say so.
_E5 = re.compile(r"\be5-(small|base|large)(?!-instruct)", re.IGNORECASE)
# sentence-transformers takes the first of these that is there. Early models have the later names.
MODULE_CONFIGS = tuple(
    f"sentence_{name}_config.json"
    for name in ("bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta", "xlnet")
)
_OLD_POOLING_NAMES = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}
MOST_ESTIMATED_BYTES = 100_000
"""Of one text at a time, as a tokenizer takes a hundred bytes or more for each character."""


class Unsupported(Exception):
    """A fast backend cannot run this model. The message says which part of it."""


@dataclass(frozen=True)
class Layout:
    config: dict[str, Any]
    window: int
    lower_case: bool
    pooling: str
    normalize: bool


def damaged(path: Path, error: Exception | None = None) -> InputError:
    cause = f" ({error})" if error else ""
    return InputError(f"The model's file {path} is damaged{cause}. Delete {path.resolve()}, and fetch it again.")


def read_json(path: Path, kind: type = dict) -> Any:
    """Empty where the file is not there."""
    try:
        content = json.loads(path.read_bytes()) if path.exists() else kind()
    except (OSError, ValueError):
        content = None
    if not isinstance(content, kind):
        raise damaged(path)
    return content


def own_prompt(folder: Path, name: str) -> str:
    config = read_json(folder / "config_sentence_transformers.json")
    if prompt := (config.get("prompts") or {}).get(config.get("default_prompt_name")):
        return str(prompt)
    return "query: " if _E5.search(f"{name} {read_json(folder / 'config.json').get('_name_or_path')}") else ""


def read_layout(folder: Path, prompt: str) -> Layout:
    listed = read_json(folder / "modules.json", list)
    modules = {module["type"].rpartition(".")[2]: module["path"] for module in listed}
    if list(modules) not in ([], ["Transformer", "Pooling"], ["Transformer", "Pooling", "Normalize"]):
        raise Unsupported(f"its modules are {', '.join(modules)}")
    if not (folder / "tokenizer.json").exists() or not (folder / "model.safetensors").exists():
        raise Unsupported("it lacks tokenizer.json or model.safetensors")
    pooling = read_json(folder / modules["Pooling"] / "config.json") if modules else {"pooling_mode": "mean"}
    if prompt and not pooling.get("include_prompt", True):
        raise Unsupported("it leaves the prompt out of its pooling")
    config = read_json(folder / "config.json")
    own: dict[str, Any] = next(filter(None, (read_json(folder / name) for name in MODULE_CONFIGS)), {})
    arguments = own.get("processor_kwargs") or own.get("tokenizer_args") or {}
    tokenizer = read_json(folder / "tokenizer_config.json") | arguments
    if tokenizer.get("truncation_side") == "left":
        raise Unsupported("it reads the end of a long text")
    positions = config.get("max_position_embeddings", 512)
    window = (
        arguments.get("model_max_length")
        or own.get("max_seq_length")
        or min(positions, tokenizer.get("model_max_length") or positions)
    )
    return Layout(config, window, own.get("do_lower_case", False), _pooling_mode(pooling), "Normalize" in modules)


def _pooling_mode(config: dict[str, Any]) -> str:
    old = [key.removeprefix("pooling_mode_") for key, on in config.items() if key.startswith("pooling_mode_") and on]
    mode = config.get("pooling_mode") or "+".join(_OLD_POOLING_NAMES.get(name, name) for name in old)
    if mode not in ("cls", "mean", "max"):
        raise Unsupported(f"its pooling is {mode}")
    return str(mode)
