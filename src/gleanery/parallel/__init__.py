"""The one way to spread work: a pure function, mapped over shards, in this process, a process pool or Dask."""

import gc
import logging
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from gleanery.errors import GleaneryError, UsageError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    from gleanery.parallel.cluster import Cluster


TASKS_PER_WORKER = 2
"""Tasks handed out to each worker: enough to keep it busy, and a bound on the memory that waiting tasks hold."""

RESULTS_PER_WORKER = 4
"""Results that may wait for an earlier one, so that one slow task does not stop the rest."""

_ALLOCATIONS_PER_COLLECTION = 50_000
"""A result is millions of objects with no cycles. At Python's 700, looking for garbage takes a tenth of the time."""

_SWITCH_SECONDS = 0.0005
"""A worker's next task passes through several threads of this busy process. At Python's 5 ms each, the worker idles."""

_WORKER_ENV = {
    "POLARS_MAX_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # Each task needs about as much memory as the last. Handing it back in between only to ask again costs a tenth.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(256 * 2**20),
    "_RJEM_MALLOC_CONF": "dirty_decay_ms:5000,narenas:1,oversize_threshold:0",
    # loky would take a large task after a small one for a leak, and would print a crashed worker's traceback.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "2e9",
    "PYTHONFAULTHANDLER": "",
}


class WorkerDiedError(GleaneryError):
    """A worker process ended in the middle of a task."""


class Executor:
    """Runs tasks and gives their results in the order of the tasks, so output never depends on the workers."""

    def __init__(self, workers: int | None = None, cluster: str | None = None) -> None:
        if workers is not None and workers < 1:
            raise UsageError(f"the number of workers must be 1 or more, not {workers}")
        self._workers = workers
        self._address = cluster
        self._cluster: Cluster | None = None
        self._lifeline: tuple[Connection, ...] = ()
        self._pool: Any = None
        self._size = 0
        self._loaded: futures.Future[None] | None = None
        self._insist = workers is not None
        """With an explicit number of workers, wait for them to start even if this process could finish alone."""

    def __enter__(self) -> Self:
        self._collecting = gc.get_threshold()
        gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
        self._switching = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        return self

    def __exit__(self, *error: object) -> None:
        gc.set_threshold(*self._collecting)
        sys.setswitchinterval(self._switching)
        self.close()

    @property
    def workers(self) -> int:
        """How many tasks run at once."""
        if self._workers is None:
            from loky import cpu_count

            self._workers = int(cpu_count())
        return self._workers

    def map[T, R](self, function: Callable[[T], R], tasks: Iterable[T], *, isolated: bool = False) -> Iterator[R]:
        """`function` of each task. This process is one of the local workers, unless tasks must be `isolated` from it.

        `function` is a module-level function or a `functools.partial` of one, and the tasks are read lazily.
        """
        tasks = iter(tasks)
        first = list(islice(tasks, 2))
        tasks, lone = chain(first, tasks), len(first) < 2
        try:
            if isolated or self._address:
                # A lone task does not wait for a process on every core to start.
                yield from self._hand_out(function, tasks, lone)
            elif lone or self.workers == 1:
                yield from map(function, tasks)
            else:
                yield from self._share(function, tasks)
        except futures.BrokenExecutor as error:
            self.close()
            raise WorkerDiedError("a worker process died; the machine may be out of memory") from error

    def check_shared(self, folder: Path) -> None:
        """Raise unless a cluster's workers see `folder`, which exists, at the same path."""
        if not self._shares(folder):
            raise GleaneryError(
                f"the cluster's workers cannot see {folder.absolute()}. Keep the corpus on shared storage"
            )

    def reaching(self, scratch: Path) -> AbstractContextManager[Executor]:
        """This executor, or local processes if a cluster's workers cannot see the temporary folder `scratch`."""
        if self._shares(scratch):
            return nullcontext(self)
        logging.getLogger("gleanery").warning(
            "The cluster's workers cannot see %s, so this runs here. To use them, first `add` the source to a corpus "
            "on shared storage, or set TMPDIR to a shared folder",
            scratch.parent,
        )
        return Executor()

    def _shares(self, folder: Path) -> bool:
        """Whether every worker sees `folder`, which exists, at the same path. Local workers always do."""
        return not self._address or self._connect(self._address).sees(folder.absolute())

    def close(self) -> None:
        """Stop the workers. The next `map` starts new ones."""
        if self._cluster is not None:
            self._cluster.close()
        elif self._pool is not None:
            _shut_down(self._pool)
        for end in self._lifeline:
            end.close()
        self._cluster = self._pool = self._loaded = None
        self._lifeline = ()

    def _hand_out[T, R](self, function: Callable[[T], R], tasks: Iterator[T], lone: bool) -> Iterator[R]:
        running: deque[futures.Future[R]] = deque()
        result = self._connect(self._address).result if self._address else _result
        for task in tasks:
            running.append(self._submit(1 if lone else self.workers, function, task))
            if len(running) >= TASKS_PER_WORKER * self.workers:
                yield result(running.popleft())
        while running:
            yield result(running.popleft())

    def _share[T, R](self, function: Callable[[T], R], tasks: Iterator[T]) -> Iterator[R]:
        """Whichever process is free takes the next task.

        A task that is sent to a process cannot be taken back. So each other process has a thread that sends it one task
        at a time, and this process takes from the threads' queue too.
        """
        others = self.workers - 1
        module = getattr(function, "func", function).__module__
        self._loaded = self._loaded or self._submit(others, _load, module)
        send, threads = partial(self._pool.submit, function), futures.ThreadPoolExecutor(others)
        try:
            for _ in range(0 if self._insist else others):
                threads.submit(futures.wait, [self._loaded])
            queued = ((threads.submit(lambda one: send(one).result(), task), task) for task in tasks)
            window = deque(islice(queued, RESULTS_PER_WORKER * self.workers))
            while self._insist and not (window[0][0].running() or window[0][0].done()):
                time.sleep(0)
            while window:
                for n, (future, task) in enumerate(list(window)):
                    if not window[0][0].done() and future.cancel():
                        window[n] = futures.Future(), task
                        window[n][0].set_result(function(task))
                yield _result(window.popleft()[0])
                window.extend(islice(queued, 1))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _submit[T, R](self, processes: int, function: Callable[[T], R], task: T) -> futures.Future[R]:
        if self._address:
            return self._connect(self._address).submit(function, task)
        if self._pool is None or self._size < processes:
            self.close()
            self._size = processes
            self._pool = self._spawn()
        with _interrupts_held():
            future: futures.Future[R] = self._pool.submit(function, task)
        return future

    def _spawn(self) -> Any:
        # Unlike multiprocessing, loky never runs the user's script again, so that script needs no __main__ guard.
        from multiprocessing import Pipe

        from loky import ProcessPoolExecutor

        if os.name == "posix":
            # The first worker would start this process, which lets Ctrl-C through again while that worker loads.
            from multiprocessing import resource_tracker

            resource_tracker.ensure_running()
        self._lifeline = Pipe(duplex=False)
        with _interrupts_held():
            return ProcessPoolExecutor(self._size, initializer=_follow, initargs=self._lifeline[:1], env=_WORKER_ENV)

    def _connect(self, address: str) -> Cluster:
        if self._cluster is None:
            from gleanery.parallel.cluster import Cluster

            self._cluster = Cluster(address)
            self._workers = self._cluster.threads()
        return self._cluster


def _shut_down(pool: Any) -> None:
    """Kill a loky pool's workers, and release its semaphores in this thread.

    loky does not wait for the daemon thread that feeds its queue. If that thread is left to delete a semaphore, the
    program can end halfway through, and loky then warns of a leak.
    """
    queue = pool._call_queue
    pool.shutdown(kill_workers=True)
    if queue._thread:
        queue._thread.join(timeout=1)  # It never ends if it was sending a large task to a killed worker.


def _load(module: str) -> None:
    import_module(module)


def _result[R](future: futures.Future[R]) -> R:
    # Once polars is imported, Ctrl-C does not end a wait that has no time limit.
    while not futures.wait([future], timeout=0.1).done:
        pass
    return future.result()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C waits until the end. A process started meanwhile inherits that, and so is not hit while it loads."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow(lifeline: Connection) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed.

    The parent never writes to `lifeline`, and the system closes its end when it dies. Watching the parent's process id
    would not do: on Windows it never changes.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
