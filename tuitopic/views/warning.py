"""A warning that points at the user's own line, however deep in tuitopic or scikit-learn it arose."""

import sys
import traceback
import warnings

from tuitopic.common.printable import printable

_LIBRARIES = ("tuitopic", "sklearn", "joblib", "contextlib")


def warn(message: str) -> None:
    callers = [
        frame.f_globals.get("__name__", "").partition(".")[0] for frame, _ in traceback.walk_stack(sys._getframe())
    ]
    depth = next((depth for depth, package in enumerate(callers, 1) if package not in _LIBRARIES), 1)
    warnings.warn(printable(message), stacklevel=depth)
