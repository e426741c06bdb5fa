"""Background work that is never lost track of."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

from dechaff.store.database import StoreUnavailable

log = logging.getLogger(__name__)


class Tasks:
    def __init__(self) -> None:
        self._running: set[asyncio.Task[None]] = set()

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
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
        loop = asyncio.get_running_loop()
        deadline = loop.time() + seconds
        while self._running and loop.time() < deadline:
            await asyncio.wait(self._running, timeout=deadline - loop.time())
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)
