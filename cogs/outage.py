"""Waiting out a database that is locked, full or away, and saying so once."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar

import discord
from sqlalchemy.ext.asyncio import AsyncConnection

from dechaff.cogs.places import announce, server_language
from dechaff.service.servers import Servers
from dechaff.store.database import StoreUnavailable

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")
Query = Callable[Concatenate[AsyncConnection, P], Awaitable[T]]

RETRY_SECONDS = 2


class Outage:
    def __init__(self, servers: Servers) -> None:
        self._servers = servers
        self.ongoing = False
        self._told: set[int] = set()
        self._stuck: set[object] = set()

    def began(self, error: StoreUnavailable) -> None:
        if not self.ongoing:
            self.ongoing = True
            log.error("Nothing is deleted until it can be recorded. %s", error)

    async def check_recovery(self) -> None:
        """One write that fits proves nothing of a full disk: all that failed must have worked."""
        if self.ongoing and not self._stuck:
            async with self._servers.db.write():
                pass
            self.ongoing = False
            self._told.clear()
            log.info("The database works again")

    async def outlast(self, guild: discord.Guild, attempt: Callable[[], Awaitable[T]]) -> T:
        """Try something until the database lets it through."""
        try:
            while True:
                try:
                    return await attempt()
                except StoreUnavailable as error:
                    self._stuck.add(attempt)
                    self.began(error)
                    await self._tell(guild)
                    await asyncio.sleep(RETRY_SECONDS)
        finally:
            self._stuck.discard(attempt)

    async def read(
        self, guild: discord.Guild, query: Query[P, T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await self.outlast(
            guild, partial(_within, self._servers.db.read, query, *args, **kwargs)
        )

    async def write(
        self, guild: discord.Guild, query: Query[P, T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        transaction = partial(self._servers.write_cases, guild.id)
        return await self.outlast(guild, partial(_within, transaction, query, *args, **kwargs))

    async def _tell(self, guild: discord.Guild) -> None:
        server = self._servers.loaded.get(guild.id)
        if server and guild.id not in self._told:
            self._told.add(guild.id)
            t = server_language(self._servers, guild)
            text = t(
                "My database is unavailable, so I am deleting nothing. I will catch up by myself "
                "when it is back."
            )
            await announce(guild, server.rules().settings.log_channel, text)


async def _within(
    transaction: Callable[[], AbstractAsyncContextManager[AsyncConnection]],
    query: Query[P, T],
    *args: P.args,
    **kwargs: P.kwargs,
) -> T:
    async with transaction() as db:
        return await query(db, *args, **kwargs)
