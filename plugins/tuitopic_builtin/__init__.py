"""The plugins that come with tuitopic. They use the same hooks and entry point as anyone's."""

from tuitopic_builtin.cleaners import tuitopic_cleaners
from tuitopic_builtin.coders import tuitopic_coders
from tuitopic_builtin.encoders import tuitopic_encoders
from tuitopic_builtin.exporters import tuitopic_exporters
from tuitopic_builtin.metrics import tuitopic_metrics
from tuitopic_builtin.models import tuitopic_models
from tuitopic_builtin.namers import tuitopic_namers
from tuitopic_builtin.readers import tuitopic_readers
from tuitopic_builtin.vocabulary import tuitopic_selectors

__all__ = [
    "tuitopic_cleaners",
    "tuitopic_coders",
    "tuitopic_encoders",
    "tuitopic_exporters",
    "tuitopic_metrics",
    "tuitopic_models",
    "tuitopic_namers",
    "tuitopic_readers",
    "tuitopic_selectors",
]
