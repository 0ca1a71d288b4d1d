"""Finds a model in a folder or in the hub's cache, and has it downloaded if it is whole in neither."""

import contextlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

import xxhash

from tuitopic.api import Context, InputError
from tuitopic_builtin.encoders.sentence.folder_checks import (
    WEIGHTS,
    has_transformer_on_top,
    missing_parts,
    refuse_remote_code,
)
from tuitopic_builtin.encoders.sentence.layout import MODULE_CONFIGS

_COMMIT = re.compile("[0-9a-f]{40}")
_HASHED_FILES = (*WEIGHTS, ".json", ".txt", ".model")
_PROMPTS = "config_sentence_transformers.json"
# A model may lack any of these. But where it has one, leaving that out changes the embeddings with no error.
_OPTIONAL_FILES = ("modules.json", MODULE_CONFIGS[0], "tokenizer_config.json", _PROMPTS)


@dataclass(frozen=True)
class ModelFiles:
    folder: Path
    revision: str
    """The hub's commit, or a hash of the folder's content."""


def locate(name: str, context: Context, commit: str = "") -> ModelFiles:
    """With a `commit`, the hub's model as it was then."""
    folder = context.folder / os.path.expanduser(name)
    if folder.is_dir():
        refuse_remote_code(folder, name)
        if missing := missing_parts(folder):
            raise InputError(f"encoder.model: {folder} holds no whole model: it lacks {', '.join(missing)}.")
        return ModelFiles(folder, _content_hash(folder))
    if name.startswith((".", "/", "~")) or name.count("/") > 1:
        raise InputError(f"encoder.model: the folder {folder} does not exist. Paths start at the project's folder.")
    owner = "intfloat" if name.lower().startswith(("e5-", "multilingual-e5-")) else "sentence-transformers"
    repository = name if "/" in name else f"{owner}/{name}"
    revision = commit if _COMMIT.fullmatch(commit) else "main"
    snapshot = _whole_snapshot(repository, revision, context)
    refuse_remote_code(snapshot, repository)
    if missing := missing_parts(snapshot):
        raise InputError(f'encoder.model: "{repository}" is no model that can embed: it lacks {", ".join(missing)}.')
    return ModelFiles(snapshot, snapshot.name)


def _content_hash(folder: Path) -> str:
    digest = xxhash.xxh3_128()
    for path in sorted([*folder.glob("[!.]*"), *folder.glob("[0-9]*/[!.]*")]):
        if path.is_file() and path.suffix in _HASHED_FILES:
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
    return digest.hexdigest()


def _whole_snapshot(repository: str, revision: str, context: Context) -> Path:
    """The hub is asked only if the cache leaves a doubt."""
    cached = _cached_snapshot(repository, revision)
    lacking = _lacking(repository, cached) if cached else []
    if cached and not lacking:
        return cached
    from tuitopic_builtin.encoders.sentence.download import HubUnreachable, download, listed_files

    was_loadable = cached is not None and any(path.suffix in WEIGHTS and path.exists() for path in cached.iterdir())
    try:
        snapshot = download(repository, cached.name if cached else revision, cached is not None, context)
    except InputError as error:
        if cached and lacking == [_PROMPTS] and not listed_files(repository, cached.name):  # many models have none
            context.warn(
                f"The hub does not say whether {repository} has a {_PROMPTS}, so the model is used "
                "without one. If it needs a prompt, set encoder.prompt."
            )
            return cached
        if not isinstance(error, HubUnreachable):
            raise
        state = f"is only partly on this machine: it lacks {', '.join(lacking)}" if cached else "is not on this machine"
        raise InputError(f"The encoder {repository} {state}. {error}") from None
    if was_loadable and (fetched := [name for name in lacking if (snapshot / name).is_file()]):
        context.warn(
            f"{repository} lacked {', '.join(fetched)} in the Hugging Face cache, and is now whole. If an earlier "
            "fit used it as it was, its embeddings may be wrong: run tuitopic clean with --cache, and refit."
        )
    return snapshot


def _cached_snapshot(repository: str, revision: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    with contextlib.suppress(ValueError):  # not a name; the download says so
        for name in ("config.json", "modules.json", "model.safetensors"):
            if isinstance(path := try_to_load_from_cache(repository, name, revision=revision), str):
                return Path(path).parent
    return None


def _lacking(repository: str, snapshot: Path) -> list[str]:
    """The files that the model has, or may have, and the cache has not."""
    from huggingface_hub import try_to_load_from_cache

    optional = _OPTIONAL_FILES if has_transformer_on_top(snapshot) else ("modules.json", _PROMPTS)
    # The client also remembers that a file does not exist, and then gives something other than None.
    unknown = [name for name in optional if try_to_load_from_cache(repository, name, revision=snapshot.name) is None]
    if unknown:
        from tuitopic_builtin.encoders.sentence.download import listed_files  # slow to import

        if listed := listed_files(repository, snapshot.name):
            unknown = [name for name in unknown if name in listed]
    gone = [str(path.relative_to(snapshot)) for path in snapshot.glob("*.json") if not path.exists()]
    return list(dict.fromkeys([*missing_parts(snapshot), *gone, *unknown]))
