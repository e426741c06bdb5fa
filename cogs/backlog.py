"""Holds a server's messages while its model loads, or while the database is away."""

import logging
from collections import Counter, deque
from collections.abc import Awaitable, Callable
from functools import partial

import discord

from dechaff.cogs.outage import Outage
from dechaff.service.servers import Servers
from dechaff.service.tasks import Pace

log = logging.getLogger(__name__)

MAX_WAITING = 20_000

Screening = Callable[[], Awaitable[None]]


class Backlog:
    def __init__(self, servers: Servers, outage: Outage, counts: Counter[str]) -> None:
        self._servers = servers
        self._outage = outage
        self._counts = counts
        self._queues: dict[int, deque[Screening]] = {}
        self.waiting = 0

    def hold(self, guild: discord.Guild, screening: Screening) -> None:
        """Call `screening` once the server is in memory."""
        if guild.id not in self._queues:
            self._queues[guild.id] = deque()
            self._servers.tasks.spawn(self._work(guild))
        if self.waiting >= MAX_WAITING:
            self._counts["shed"] += 1
        else:
            self._queues[guild.id].append(screening)
            self.waiting += 1

    async def _work(self, guild: discord.Guild) -> None:
        queue, pace = self._queues[guild.id], Pace()
        try:
            while True:
                await self._outage.outlast(guild, partial(self._servers.get, guild.id))
                if not queue:
                    return
                try:
                    await queue.popleft()()
                except Exception:  # one bad message must not take those behind it along
                    log.exception("Could not screen a message in server %d", guild.id)
                self.waiting -= 1
                await pace.breathe()
        finally:
            self.waiting -= len(self._queues.pop(guild.id))
