"""A process for a screen's slow questions, so that the screen neither waits nor loads a model."""

import os
import subprocess
import threading
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from tuitopic.common.errors import Failure
from tuitopic.workers.processes import ProcessExecutor

P = ParamSpec("P")
T = TypeVar("T")


class Helper:
    """It starts when it is first asked, and again after a crash."""

    def __init__(self) -> None:
        self._executor: ProcessExecutor | None = None
        self._starting, self._is_closed = threading.Lock(), False

    def call(self, task: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
        """It blocks, so call it from a thread."""
        with self._starting:
            if self._is_closed:
                raise Failure("The helper process has been closed.")
            if self._executor is None or not self._executor.is_alive:
                self._executor = ProcessExecutor(output=subprocess.DEVNULL)
        result: T = self._executor.submit(_in_folder, os.getcwd(), task, arguments, keywords).result()
        return result

    def close(self) -> None:
        with self._starting:
            self._is_closed = True
            if self._executor:
                self._executor.shutdown(cancel_futures=True)


def _in_folder(folder: str, task: Callable[..., T], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> T:
    """The paths that the user has typed start there."""
    os.chdir(folder)
    return task(*arguments, **keywords)
