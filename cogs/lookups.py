"""Members and channels that take a call to find: asked for once, however many want them."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar, cast

import discord

from dechaff.cogs.places import Place, find_member, find_place

T = TypeVar("T")

_SECONDS = 30
_MOST = 5000


class Lookups:
    """Answers may be half a minute old, so nothing is banned or timed out on their word."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._asked: dict[tuple[object, int, int], tuple[float, asyncio.Task[Any]]] = {}

    async def member(self, guild: discord.Guild, user_id: int) -> discord.Member | None:
        return guild.get_member(user_id) or await self._once(find_member, guild, user_id)

    async def place(self, guild: discord.Guild, channel_id: int) -> Place | None:
        cached = guild.get_channel_or_thread(channel_id)
        return cached or await self._once(find_place, guild, channel_id)

    def known_place(self, guild: discord.Guild, channel_id: int) -> Place | None:
        """Return what `place` would, if that needs no call."""
        if cached := guild.get_channel_or_thread(channel_id):
            return cached
        _, task = self._asked.get((find_place, guild.id, channel_id), (0, None))
        found = task and task.done() and not (task.cancelled() or task.exception())
        return cast(Place | None, task.result()) if task and found else None

    async def _once(
        self,
        find: Callable[[discord.Guild, int], Coroutine[Any, Any, T]],
        guild: discord.Guild,
        wanted: int,
    ) -> T:
        now, key = self._clock(), (find, guild.id, wanted)
        while self._asked:
            oldest, (at, _) = next(iter(self._asked.items()))
            if now - at < _SECONDS and len(self._asked) < _MOST:
                break
            del self._asked[oldest]
        if key not in self._asked:
            self._asked[key] = now, asyncio.create_task(find(guild, wanted))
        try:
            return cast(T, await asyncio.shield(self._asked[key][1]))
        except Exception:
            self._asked.pop(key, None)
            raise
