"""Downloads the files of a hub model that the cache lacks, and says why if it cannot."""

import errno
from pathlib import Path

from huggingface_hub import HfApi, get_cached_repo_tree, snapshot_download
from huggingface_hub.errors import CachedRepoTreeNotFoundError, GatedRepoError, HfHubHTTPError, HFValidationError
from huggingface_hub.utils.tqdm import disable_progress_bars

from tuitopic.api import Context, InputError
from tuitopic_builtin.encoders.sentence.folder_checks import refuse_remote_code

_CONNECT_SECONDS = 5
_DISK_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES)
_SMALL_FILES = ["*.json", "*.txt", "*.model", "*.spm", "*.codes", "*.tiktoken", "*.jinja"]
# Weights for other runtimes, and the list of a model's training data. A mirror of the hub may not have them.
_UNUSED = ["onnx/*", "openvino/*", "coreml/*", "data_config.json"]


class HubUnreachable(InputError):
    """The hub gave no answer about the model, as opposed to a refusal."""


def download(repository: str, revision: str, is_cached: bool, context: Context) -> Path:
    """The snapshot's folder. `is_cached`: a part of it is here."""
    context.progress(0, None, "downloading the encoder")
    try:
        if revision == HfApi().model_info(repository, timeout=_CONNECT_SECONDS).sha:
            revision = "main"
        # Anyone can put a commit into a pull request, and a run that names it may be a stranger's.
        if revision != "main" and not is_cached and revision not in _history(repository):
            raise InputError(f"The hub's {repository} never had the version that this run names. Fit again.")
        snapshot = _fetch(repository, revision, _SMALL_FILES)
        refuse_remote_code(snapshot, repository)  # before the long download
        weights = _weights(HfApi().list_repo_files(repository, revision=snapshot.name))
        return _fetch(repository, snapshot.name, [*_SMALL_FILES, *weights])
    except InputError:
        raise
    except Exception as error:  # The client's network errors have no common base across its versions.
        raise _explained(error, repository, revision) from None


def listed_files(repository: str, commit: str) -> list[str]:
    """As the hub listed them for an earlier download, with no request. Empty if the client has kept no list."""
    try:
        return [file.path for file in get_cached_repo_tree(repository, revision=commit)]
    except CachedRepoTreeNotFoundError:
        return []


def _history(repository: str) -> list[str]:
    return [commit.commit_id for commit in HfApi().list_repo_commits(repository)]


def _fetch(repository: str, revision: str, patterns: list[str]) -> Path:
    with disable_progress_bars():
        return Path(snapshot_download(repository, revision=revision, allow_patterns=patterns, ignore_patterns=_UNUSED))


def _weights(names: list[str]) -> list[str]:
    """One copy of them."""
    safe_folders = {Path(name).parent for name in names if name.endswith(".safetensors")}
    others = [name for name in names if "pytorch_model" in name and Path(name).parent not in safe_folders]
    return ["*.safetensors", *others]


def _explained(error: Exception, repository: str, revision: str) -> InputError:
    if isinstance(error, HFValidationError):
        return InputError(f'encoder.model: "{repository}" is neither a folder nor a name on the hub.')
    if isinstance(error, GatedRepoError):
        return InputError(
            f"encoder.model: {repository} is gated. Accept its terms at https://huggingface.co/{repository}, "
            "and then log in with: hf auth login"
        )
    # The client wraps some of the hub's answers in an error about its own cache.
    answer = error if isinstance(error, HfHubHTTPError) else error.__cause__
    status, file = 0, ""
    if isinstance(answer, HfHubHTTPError):
        status, path = answer.response.status_code, answer.response.url.path
        file = "" if "/api/models/" in path else Path(path).name
    if status in (401, 403) and file:
        return InputError(
            f"encoder.model: the hub lists {repository}, but refuses its file {file} ({status}). If the model is "
            "gated, accept its terms, and log in with a token that may read gated models: hf auth login"
        )
    if status == 404 and file:
        return InputError(
            f"encoder.model: the hub lists the file {file} of {repository}, but no longer has it. Try again later. "
            "If HF_ENDPOINT names a mirror, try without it."
        )
    if status in (401, 403, 404):
        return InputError(
            f'encoder.model: "{repository}" is not a folder, and the hub does not offer it. Check the '
            "spelling. For a private model, log in first with: hf auth login"
        )
    cause = f"{type(error).__name__}: {str(error).partition(chr(10))[0]}"
    if isinstance(error, OSError) and error.errno in _DISK_ERRORS:
        return InputError(
            f"Cannot store {repository} ({cause}). Set HF_HOME to a folder with room, that you may write."
        )
    fix = (
        '--local-dir encoder\nCopy it beside the project file, and set model = "./encoder" under [encoder].'
        if revision == "main"
        else f"--revision {revision}\nCopy its folder from that machine's Hugging Face cache to this one's."
    )
    return HubUnreachable(
        f"It could not be downloaded ({cause}).\nOn a machine with a network, run: hf download {repository} {fix}"
    )
