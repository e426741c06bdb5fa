"""Background work that is never lost track of."""

import asyncio
import logging
import time
from collections.abc import Coroutine
from typing import Any

from dechaff.store.database import StoreUnavailable

log = logging.getLogger(__name__)

_TURN_SECONDS = 0.005


class Pace:
    """Lets a long loop share the event loop, however long each of its steps takes."""

    def __init__(self) -> None:
        self._since = time.perf_counter()

    async def breathe(self) -> None:
        if time.perf_counter() - self._since > _TURN_SECONDS:
            await asyncio.sleep(0)
            self._since = time.perf_counter()


class Tasks:
    def __init__(self) -> None:
        self.draining = False  # work that can as well wait for the next start should stop
        self._running: set[asyncio.Task[None]] = set()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        return self.adopt(asyncio.create_task(work))

    def adopt(self, task: asyncio.Task[None]) -> asyncio.Task[None]:
        """Have `drain` wait for a task, whoever started it."""
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._running.discard(task)
        error = None if task.cancelled() else task.exception()
        # An outage is reported once by upkeep, which also takes up what was left undone.
        if error and not isinstance(error, StoreUnavailable):
            log.error("Background work failed", exc_info=error)

    async def drain(self, seconds: float) -> None:
        """Let the work finish, and what it starts in turn; cancel whatever outlasts the wait."""
        self.draining = True
        loop = asyncio.get_running_loop()
        deadline = loop.time() + seconds
        while self._running and loop.time() < deadline:
            await asyncio.wait(self._running, timeout=deadline - loop.time())
        if self._running:
            log.warning("Stopped with work unfinished. What is recorded resumes at the next start")
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)
