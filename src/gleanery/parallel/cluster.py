"""Tasks on a Dask scheduler, with a message for each way in which a cluster can fail."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Final

from gleanery.errors import GleaneryError, MissingExtraError

WORKER_WAIT_SECONDS: Final = 60
"""How long a scheduler may have no workers. One that starts them on demand, or replaces dead ones, needs a while."""

_CHECK_SECONDS: Final = 1
"""How often a wait for a result asks the scheduler whether it still has workers."""


class Cluster:
    """A connection to a scheduler."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise MissingExtraError("--cluster", "cluster") from error
        connect: Any = Client
        try:
            self._client = connect(address, set_as_default=False)
        except (OSError, ValueError) as error:
            raise GleaneryError(f"cannot reach the Dask scheduler at {address}: {error}") from error
        self._address = address
        logging.getLogger("distributed.client").addFilter(_has_no_traceback)
        self._pool = self._client.get_executor(pure=False)

    def close(self) -> None:
        """Disconnect. The scheduler then drops our unfinished tasks."""
        try:
            self._client.close()
        finally:
            logging.getLogger("distributed.client").removeFilter(_has_no_traceback)

    def threads(self) -> int:
        """How many tasks the workers run at once. Waits for the first worker."""
        # A scheduler that starts workers on demand does so only once it has a task.
        self.result(self.submit(abs, 0))
        with self._connected():
            return max(1, sum(self._client.nthreads().values()))

    def sees(self, folder: Path) -> bool:
        """Whether every worker has this folder."""
        with self._connected():
            return all(
                found is not False for found in self._client.run(os.path.isdir, folder, on_error="ignore").values()
            )

    def submit[T, R](self, function: Callable[[T], R], task: T) -> futures.Future[R]:
        """Start a task."""
        with self._connected():
            future: futures.Future[R] = self._pool.submit(function, task)
        return future

    def result[R](self, future: futures.Future[R]) -> R:
        """Wait for a task, for as long as the scheduler is there and has workers."""
        from distributed import KilledWorker

        empty_since = None
        while not futures.wait([future], timeout=_CHECK_SECONDS).done:
            with self._connected():
                has_workers = bool(self._client.nthreads())
            if has_workers:
                empty_since = None
            elif empty_since is None:
                empty_since = time.monotonic()
                logging.getLogger("gleanery").warning(
                    "Waiting for the Dask scheduler at %s to get workers", self._address
                )
            elif time.monotonic() - empty_since > WORKER_WAIT_SECONDS:
                raise GleaneryError(
                    f"the Dask scheduler at {self._address} has had no workers for {WORKER_WAIT_SECONDS} s. "
                    f"Start some with: dask worker {self._address} --nworkers auto --nthreads 1"
                )
        try:
            return future.result()
        except futures.CancelledError as error:
            raise self._lost() from error
        except KilledWorker as error:
            raise futures.BrokenExecutor from error

    @contextmanager
    def _connected(self) -> Iterator[None]:
        if self._client.status != "running":
            raise self._lost()
        try:
            yield
        except Exception as error:
            # As it closes, Dask's client fails in many ways, down to an AttributeError.
            if isinstance(error, OSError | futures.CancelledError) or self._client.status != "running":
                raise self._lost() from error
            raise

    def _lost(self) -> GleaneryError:
        return GleaneryError(f"lost the Dask scheduler at {self._address}. Once it is back, run the command again")


def _has_no_traceback(record: logging.LogRecord) -> bool:
    """Dask logs a traceback for each failed attempt to reconnect. We report the lost scheduler once instead."""
    return not record.exc_info
