"""Waiting out a database that is locked, full or away, and saying so once."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import TypeVar

import discord

from dechaff.cogs.places import announce, server_language
from dechaff.service.servers import Servers
from dechaff.store.database import StoreUnavailable

log = logging.getLogger(__name__)

T = TypeVar("T")
RETRY_SECONDS = 2


class Outage:
    def __init__(self, servers: Servers) -> None:
        self._servers = servers
        self.ongoing = False
        self._told: set[int] = set()

    def began(self, error: StoreUnavailable) -> None:
        if not self.ongoing:
            self.ongoing = True
            log.error("Nothing is deleted until it can be recorded. %s", error)

    def ended(self) -> None:
        if self.ongoing:
            self.ongoing = False
            self._told.clear()
            log.info("The database works again")

    async def outlast(self, guild: discord.Guild, write: Callable[[], Awaitable[T]]) -> T:
        """Try a write until it goes through."""
        while True:
            try:
                result = await write()
            except StoreUnavailable as error:
                self.began(error)
                await self._tell(guild)
                await asyncio.sleep(RETRY_SECONDS)
            else:
                self.ended()
                return result

    async def _tell(self, guild: discord.Guild) -> None:
        server = self._servers.loaded.get(guild.id)
        if server and guild.id not in self._told:
            self._told.add(guild.id)
            t = server_language(guild)
            text = t(
                "My database is unavailable, so I am deleting nothing. I will catch up by myself "
                "when it is back."
            )
            await announce(guild, server.rules().settings.log_channel, text)
