"""The name of every folder and file that tuitopic keeps beside a project."""

from pathlib import Path

STORE = ".tuitopic"

MANIFEST = "manifest.json"
EVENTS = "events.jsonl"
LOG = "fit.log"
STOP_MARK = "stopped"
EDIT_LOG = "log.json"
EXTRAS = "extras.json"
EDITED_METRICS = "edited_metrics.json"
EARLIER_WORK = ("edits.json", "notes.json", "carried.json", "asked.json")
"""What formats 1 and 2 had in place of the log and the extras."""
CHANGING = (MANIFEST, EVENTS, LOG, STOP_MARK, EDIT_LOG, EXTRAS, EDITED_METRICS, *EARLIER_WORK)
"""A run's other files are written once."""

ROWS = "documents.jsonl.gz"
ROW_INDEX = "documents.index.npy"
TOPICS = "topics.json"
TERMS = "terms.json"
CLASSES = "classes.json"
TABLES = "tables.json"
PREPROCESSING = "preprocess.json"
CHANGED_WORDS = "changed_words.json"
COUNTS = "counts"
MODEL_STATE = "model"
ENCODER_STATE = "encoder"
WORDING_STATE = "wording"
KNOWN_STATE = "known"
EDIT_ARRAYS = "learned"
"""It has a folder for each edit with arrays."""

CHECKSUMS_FILE = "sizes.json"  # `clean` knows an entry of any release by this name
WAVE = "wave.json"


def array_file(name: str) -> str:
    return f"{name}.npy"


def store_folder(project_file: Path) -> Path:
    return project_file.parent / STORE


def runs_folder(project_file: Path) -> Path:
    return store_folder(project_file) / "runs"


def cache_folder(project_file: Path) -> Path:
    return store_folder(project_file) / "cache"


def waves_folder(project_file: Path) -> Path:
    return store_folder(project_file) / "waves"


def workers_folder(project_file: Path) -> Path:
    return store_folder(project_file) / "workers"


def input_folder(project_file: Path) -> Path:
    """For a corpus that came on standard input."""
    return store_folder(project_file) / "input"


def worker_file(run_folder: Path, worker: str) -> Path:
    return run_folder.parent.parent / "workers" / worker


def process_file(worker: Path) -> Path:
    """Beside a worker's file."""
    return worker.with_name(f"{worker.name}.process")


def folder_above_store(run_folder: Path) -> Path:
    """The project's folder, if the run lies in its store."""
    return run_folder.parent.parent.parent
