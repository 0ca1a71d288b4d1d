"""Keeps as many runs under way as the cluster has room for. Each is a thread here, whose plugins run there."""

from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from typing import Any

from tuitopic.core.workspace import PluginHost, Workspace
from tuitopic.workers.cluster.client import DaskHost

_MOST_RUNS = 10_000


class ClusterExecutor(Executor):
    def __init__(self, address: str, workspace: Workspace, local_plugins: Sequence[str], jobs: int | None) -> None:
        self._workspace, self._jobs = workspace, jobs
        self._host = workspace.host = DaskHost(address, local_plugins, workspace.folder)
        self._threads = ThreadPoolExecutor(_MOST_RUNS)
        self._under_way: set[Future[Any]] = set()

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        def in_turn() -> Any:
            with self._host.turn:
                return function(*arguments, self._workspace)

        # One more than there are workers, so that none idles while a run is scored and stored.
        while len(self._under_way) >= (self._jobs or self._host.slots + 1):
            self._under_way = wait(self._under_way, 1, FIRST_COMPLETED).not_done
        self._under_way.add(future := self._threads.submit(in_turn))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._threads.shutdown(wait, cancel_futures=cancel_futures)
        self._workspace.host = PluginHost()
        self._host.close()
