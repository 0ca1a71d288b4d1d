"""Finds a model in a folder or in the hub's cache, and downloads it if it is in neither."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import xxhash

from tuitopic.api import Context, InputError

_CONNECT_SECONDS = 5
_COMMIT = re.compile("[0-9a-f]{40}")
_CONFIGS = ("config.json", "modules.json")
_WEIGHTS = (".safetensors", ".bin")
_SMALL_FILES = (".json", ".txt", ".model")
# Weights for other runtimes, and the list of a model's training data. A mirror of the hub may not have them.
_UNUSED = ("onnx/", "openvino/", "coreml/", "data_config.json")


@dataclass(frozen=True)
class ModelFiles:
    folder: Path
    revision: str
    """The hub's commit, or a hash of the folder's content."""


def locate(name: str, context: Context, commit: str = "") -> ModelFiles:
    """With a `commit`, the hub's model as it was then."""
    folder = context.folder / os.path.expanduser(name)
    if folder.is_dir():
        if not _is_whole(folder):
            raise InputError(f"encoder.model: {folder} holds no model: it needs the weights and their config.json.")
        return ModelFiles(folder, _content_hash(folder))
    if name.startswith((".", "/", "~")) or name.count("/") > 1:
        raise InputError(f"encoder.model: the folder {folder} does not exist. Paths start at the project's folder.")
    owner = "intfloat" if name.lower().startswith(("e5-", "multilingual-e5-")) else "sentence-transformers"
    repository = name if "/" in name else f"{owner}/{name}"
    revision = commit if _COMMIT.fullmatch(commit) else "main"
    snapshot = _cached_snapshot(repository, revision) or _download(repository, revision, context)
    return ModelFiles(snapshot, snapshot.name)


def _is_whole(folder: Path) -> bool:
    has_weights = any(path.suffix in _WEIGHTS for pattern in ("*", "*/*") for path in folder.glob(pattern))
    return has_weights and any((folder / name).exists() for name in _CONFIGS)


def _content_hash(folder: Path) -> str:
    digest = xxhash.xxh3_128()
    for path in sorted([*folder.glob("[!.]*"), *folder.glob("[0-9]*/[!.]*")]):
        if path.is_file() and path.suffix in (*_WEIGHTS, *_SMALL_FILES):
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
    return digest.hexdigest()


def _cached_snapshot(repository: str, revision: str) -> Path | None:
    """By the cache's documented layout, as the hub's client is slow to import for a warm fit."""
    from huggingface_hub.constants import HF_HUB_CACHE

    root = Path(HF_HUB_CACHE, f"models--{repository.replace('/', '--')}")
    branch = root / "refs" / revision
    snapshot = root / "snapshots" / (branch.read_text().strip() if branch.is_file() else revision)
    return snapshot if _is_whole(snapshot) else None


def _download(repository: str, revision: str, context: Context) -> Path:
    from huggingface_hub import HfApi, hf_hub_download
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError

    try:
        info = HfApi().model_info(repository, timeout=_CONNECT_SECONDS)
        revision = "main" if revision == info.sha else revision
        if revision != "main":
            # Anyone can put a commit into a pull request, and a run that names it may be a stranger's.
            if revision not in (commit.commit_id for commit in HfApi().list_repo_commits(repository)):
                raise InputError(f"The hub's {repository} never had the version that this run names. Fit again.")
            info = HfApi().model_info(repository, revision=revision, timeout=_CONNECT_SECONDS)
        names = _needed([sibling.rfilename for sibling in info.siblings or []])
        for done, name in enumerate(names):
            context.progress(done, len(names), "model files downloaded")
            hf_hub_download(repository, name, revision=revision)
    except InputError:
        raise
    except HFValidationError:
        raise InputError(f'encoder.model: "{repository}" is neither a folder nor a name on the hub.') from None
    except Exception as error:  # The client's network errors have no common base across its versions.
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403, 404):
            raise InputError(
                f'encoder.model: "{repository}" is not a folder, and the hub does not offer it. Check the '
                "spelling. For a private or gated model, log in first with: hf auth login"
            ) from None
        fix = (
            '--local-dir encoder\nCopy it beside the project file, and set model = "./encoder" under [encoder].'
            if revision == "main"
            else f"--revision {revision}\nCopy its folder from that machine's Hugging Face cache to this one's."
        )
        raise InputError(
            f"The encoder {repository} is not on this machine, and could not be downloaded "
            f"({type(error).__name__}: {str(error).partition(chr(10))[0]}).\n"
            f"On a machine with a network, run: hf download {repository} {fix}"
        ) from None
    snapshot = _cached_snapshot(repository, revision)
    if snapshot is None:
        raise InputError(f'encoder.model: "{repository}" has no weights that sentence-transformers can load.')
    return snapshot


def _needed(names: list[str]) -> list[str]:
    """One copy of the weights, and the configs last, so that a download that was cut off is not whole."""
    names = [name for name in names if not name.startswith(_UNUSED)]
    safe_folders = {Path(name).parent for name in names if name.endswith(".safetensors")}
    needed = [
        name
        for name in names
        if name.endswith((*_SMALL_FILES, ".safetensors"))
        or (Path(name).name.startswith("pytorch_model") and Path(name).parent not in safe_folders)
    ]
    return sorted(needed, key=lambda name: name in _CONFIGS)
