"""A bounded queue of jobs that serves the riskiest first."""

import asyncio
import logging
from bisect import insort
from collections.abc import Awaitable, Callable
from itertools import count

Job = Callable[[], Awaitable[None]]

log = logging.getLogger(__name__)


class Triage:
    """Its workers live only while there is work."""

    def __init__(self, workers: int, capacity: int) -> None:
        self.shed = 0
        self._max_workers = workers
        self._capacity = capacity
        self._jobs: list[tuple[float, int, Job]] = []  # the next to be served is last
        self._arrivals = count()
        self._workers: set[asyncio.Task[None]] = set()

    def __len__(self) -> int:
        return len(self._jobs)

    def put(self, risk: float, job: Job) -> None:
        insort(self._jobs, (risk, -next(self._arrivals), job))
        if len(self._jobs) > self._capacity:
            del self._jobs[0]
            self.shed += 1
        self._workers = {worker for worker in self._workers if not worker.done()}
        if len(self._workers) < self._max_workers:
            self._workers.add(asyncio.create_task(self._work()))

    async def close(self) -> None:
        self._capacity = self._max_workers = 0
        self._jobs.clear()
        for worker in self._workers:
            worker.cancel()
        await asyncio.gather(*self._workers, return_exceptions=True)

    async def _work(self) -> None:
        while self._jobs:
            *_, job = self._jobs.pop()
            try:
                await job()
            except Exception as error:  # its message could quote a member
                log.error("Handling a message's attachments failed: %s", type(error).__name__)
