"""Tells the user things, as plain text and never as markup."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from textual.dom import DOMNode
from textual.notifications import SeverityLevel

from tuitopic.api import InputError
from tuitopic.common.errors import Failure, explain
from tuitopic.common.printable import printable

EXPECTED_ERRORS = (InputError, Failure, OSError)
_REPEAT_SECONDS = 3
_last_told: list[Any] = [None, 0.0]  # so that a held key does not fill the screen with one message


def tell(node: DOMNode, message: str, severity: SeverityLevel = "information") -> None:
    """Safe to call from a thread."""
    if (
        severity != "information"
        and _last_told[0] == (node.app, message)
        and time.monotonic() < _last_told[1] + _REPEAT_SECONDS
    ):
        return
    _last_told[:] = (node.app, message), time.monotonic()
    node.app.notify(printable(message), severity=severity, markup=False, timeout=2 + len(message) / 20)


@contextmanager
def reporting(node: DOMNode) -> Iterator[None]:
    """Show a mistake or a failure from the block, and carry on."""
    try:
        yield
    except EXPECTED_ERRORS as error:
        tell(node, explain(error), "error")
