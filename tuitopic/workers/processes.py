"""A child process behind the standard `Executor` interface. Every process of tuitopic's is one of these.

The standard library's pool cannot serve: its processes cannot outlive their parent, one crash breaks all of them,
and it needs a real stderr, which the workbench lacks.
"""

import contextlib
import faulthandler
import io
import os
import pickle
import pkgutil
import queue
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from concurrent import futures
from concurrent.futures import Executor, Future
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, cast

from tuitopic.common.errors import CRASH_PREFIX, Failure, explain, sendable
from tuitopic.common.machine import thread_variables
from tuitopic.store.layout import process_file
from tuitopic.workers.watchdog import start_watchdog

_RESULT, _ERROR, _CALLBACK = range(3)
_STUCK_SECONDS = 60


class ProcessDied(Failure):
    def __init__(self, status: int) -> None:
        super().__init__("The helper process ended without an answer, perhaps for lack of memory.")
        self.status = status


@dataclass(frozen=True)
class Callback:
    """As an argument of a task, it reaches the child as a function whose calls come back to `receiver`."""

    receiver: Callable[[Any], None]


class ProcessExecutor(Executor):
    """Runs tasks one at a time, in order. Functions are sent by name, and all else is pickled."""

    def __init__(self, threads: int | None = None, output: BinaryIO | int | None = None) -> None:
        """The child ends with its parent, and prints to `output`.

        If that is a file, the child is detached: it keeps the file open, finishes its tasks even when its parent is
        gone, and then deletes the file.
        """
        kept = output if isinstance(output, io.IOBase) else None
        replies, far_end = os.pipe()
        descriptors = [far_end, kept.fileno()] if kept else [far_end]
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-m", __name__, *map(str, descriptors), *([kept.name] if kept else [])],
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                pass_fds=descriptors,
                start_new_session=kept is not None,
                env=os.environ | (thread_variables(threads) if threads else {}),
                cwd="/",  # so that a user's csv.py cannot shadow a library
            )
        finally:
            os.close(far_end)
        self.pid, self.is_shut_down, self._is_detached = self._process.pid, False, kept is not None
        self._tasks = cast(BinaryIO, self._process.stdin)
        self._pending: deque[tuple[Future[Any], list[Callback]]] = deque()
        self._sending, self._has_ended = threading.RLock(), False
        self._receiver = threading.Thread(target=self._receive, args=[os.fdopen(replies, "rb")], daemon=True)
        self._receiver.start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        future: Future[Any] = Future()
        places = [place for place, argument in enumerate(arguments) if isinstance(argument, Callback)]
        plain = [None if place in places else argument for place, argument in enumerate(arguments)]
        task = pickle.dumps((function, plain, keywords, places))
        with self._sending:
            if self.is_shut_down or self._has_ended:
                future.set_exception(ProcessDied(self._process.poll() or 0))
                return future
            self._pending.append((future, [arguments[place] for place in places]))
            with contextlib.suppress(BrokenPipeError):  # the receiver fails the future
                pickle.dump(task, self._tasks)
                self._tasks.flush()
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """`cancel_futures` kills the child. Tasks write only in ways that are safe against that."""
        if cancel_futures:
            self._process.kill()
        elif wait and not self._is_detached:
            futures.wait([future for future, _ in list(self._pending)])
        with self._sending, contextlib.suppress(BrokenPipeError):
            self.is_shut_down = True
            self._tasks.close()
        if wait:
            self._process.wait()
        if wait and not cancel_futures:
            self._receiver.join()

    def _receive(self, replies: BinaryIO) -> None:
        with replies:
            for kind, *content in _messages(replies):
                if kind == _CALLBACK:
                    self._pending[0][1][content[0]].receiver(content[1])
                elif kind == _RESULT:
                    self._pending[0][0].set_result(content[0])
                    self._pending.popleft()
                else:
                    self._pending[0][0].set_exception(content[0])
                    self._pending.popleft()
        status = self._process.wait()
        with self._sending:
            self._has_ended = True
        while self._pending:
            self._pending.popleft()[0].set_exception(ProcessDied(status))


def call_by_name(task: str, *arguments: object) -> None:
    pkgutil.resolve_name(task)(*arguments)


def _messages(stream: BinaryIO) -> Iterator[Any]:
    """Until the other side has gone, perhaps in the middle of one."""
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(stream)


def _point_at_nothing(descriptor: int) -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, descriptor, inheritable=os.get_inheritable(descriptor))
    os.close(nothing)


class _Child:
    def __init__(self, replies: int, is_detached: bool) -> None:
        self._replies, self._is_detached = os.fdopen(replies, "wb"), is_detached
        self._sending = threading.Lock()
        self._queue: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        # A plugin that asks for input must meet the end of a file, and not our tasks.
        threading.Thread(target=self._receive, args=[os.fdopen(os.dup(0), "rb")], daemon=True).start()
        _point_at_nothing(0)

    def _receive(self, tasks: BinaryIO) -> None:
        for task in _messages(tasks):
            self._queue.put(task)
        if not self._is_detached:
            os._exit(1)
        self._queue.put(None)

    def _send(self, *message: Any) -> None:
        with self._sending, contextlib.suppress(BrokenPipeError):
            self._replies.write(pickle.dumps(message))
            self._replies.flush()

    def serve(self) -> None:
        while task := self._queue.get():
            try:
                function, arguments, keywords, places = pickle.loads(task)
                for number, place in enumerate(places):
                    arguments[place] = partial(self._send, _CALLBACK, number)
                result = function(*arguments, **keywords)
                sys.stdout.flush()
                self._send(_RESULT, result)
            except Exception as error:
                traceback.print_exc()
                if self._is_detached:
                    # Nobody may be listening. Leaving is what tells its runs that they have failed.
                    print(f"{CRASH_PREFIX}{explain(error)}", flush=True)
                    os._exit(1)
                self._send(_ERROR, sendable(error))


def _main(replies: str, kept: str = "", kept_path: str = "") -> None:
    faulthandler.enable()
    for descriptor in map(int, filter(None, (replies, kept))):
        os.set_inheritable(descriptor, False)
        # A process that a plugin forks may outlive this one, and must not keep it looking alive.
        os.register_at_fork(after_in_child=partial(_point_at_nothing, descriptor))
    start_watchdog(CRASH_PREFIX, idle_seconds=_STUCK_SECONDS)
    _Child(int(replies), is_detached=bool(kept)).serve()
    process_file(Path(kept_path)).unlink(missing_ok=True)
    Path(kept_path).unlink(missing_ok=True)
    # Unloading the numerical libraries can take longer than a warm fit.
    os._exit(0)


if __name__ == "__main__":
    _main(*sys.argv[1:])
