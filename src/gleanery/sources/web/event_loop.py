"""An event loop in a thread of its own, so that callers stay synchronous, in a notebook too.

Ctrl-C can interrupt the calling thread between any two steps. That thread therefore holds no lock that the loop needs,
as it would with a `concurrent.futures.Future`, and `close` works however far `start` has got.
"""

import asyncio
from collections.abc import Awaitable, Callable, Generator
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Final

from msgspec import Struct

from gleanery.errors import GleaneryError

_POLL_SECONDS: Final = 0.1
"""On Windows, or once polars is imported, Ctrl-C does not end a wait that has no time limit."""
_CLEANUP_SECONDS: Final = 10.0
"""For cancelled tasks to close what they opened, such as a browser."""


class _End(Struct):
    error: Exception | None


class EventLoop:
    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._thread = Thread(target=lambda: asyncio.run(self._serve()), name="gleanery-web", daemon=True)
        self._started: SimpleQueue[None] = SimpleQueue()
        self._closing = False
        self._wake = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()
        self._cleanup: Callable[[], Awaitable[None]] | None = None

    def start(self, cleanup: Callable[[], Awaitable[None]]) -> None:
        """`cleanup` runs in the loop, after its last task."""
        self._cleanup = cleanup
        self._thread.start()
        self._get(self._started)

    def close(self) -> None:
        """Cancel what is running, and wait for the thread to end."""
        self._closing = True
        self._soon(self._wake.set)
        while self._thread.is_alive():
            self._thread.join(_POLL_SECONDS)

    def call[T](self, function: Callable[[], Awaitable[T]]) -> T:
        """The result of an async function."""

        async def produce(emit: Callable[[T], None]) -> None:
            emit(await function())

        (result,) = self.stream(produce)
        return result

    def stream[T](self, produce: Callable[[Callable[[T], None]], Awaitable[None]]) -> Generator[T]:
        """What an async function passes to its argument, and then its error. Closing the generator cancels it."""
        items: SimpleQueue[T | _End] = SimpleQueue()
        own_task: list[asyncio.Task[None]] = []

        async def run() -> None:
            try:
                await produce(items.put)
            except Exception as error:
                items.put(_End(error))
            else:
                items.put(_End(None))

        def begin() -> None:
            own_task.append(task := asyncio.create_task(run()))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

        try:
            self._soon(begin)
            while not isinstance(item := self._get(items), _End):
                yield item
        finally:
            self._soon(lambda: [_cancel(task) for task in own_task])
        if item.error:
            raise item.error

    def _get[T](self, queue: SimpleQueue[T]) -> T:
        while self._thread.is_alive():
            with suppress(Empty):
                return queue.get(timeout=_POLL_SECONDS)
        raise GleaneryError("the thread that fetches pages has failed")

    def _soon(self, callback: Callable[[], object]) -> None:
        if self._loop:
            with suppress(RuntimeError):  # The loop has ended.
                self._loop.call_soon_threadsafe(callback)

    async def _serve(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._started.put(None)
        if not self._closing:
            await self._wake.wait()
        if self._tasks:
            for task in self._tasks:
                _cancel(task)
            await asyncio.wait(self._tasks, timeout=_CLEANUP_SECONDS)
        if self._cleanup:
            await self._cleanup()


def _cancel(task: asyncio.Task[None]) -> bool:
    # A second cancellation would interrupt the cleanup that the first one started.
    return not task.cancelling() and task.cancel()
