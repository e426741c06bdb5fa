"""A thread's title is removed by renaming it, since deleting would take the replies too."""

import asyncio
from collections import deque
from collections.abc import Callable

import discord

from dechaff.cogs.failures import RETRYING, failure
from dechaff.cogs.places import CALL_FAILED, Channel

REMOVED_TITLE = "[removed]"
# Discord allows two renames in ten minutes. discord.py would sit that out, and hold up the case.
PATIENCE_SECONDS = 5
_REST_SECONDS = 120
_REMEMBERED = 500


class Titles:
    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._given: deque[tuple[int, str]] = deque(maxlen=_REMEMBERED)
        self._limited: deque[tuple[int, float]] = deque(maxlen=_REMEMBERED)  # thread, until when

    def is_ours(self, thread: discord.Thread) -> bool:
        """Say whether the bot gave a thread the name that it has now. No event says who did."""
        return thread.name == REMOVED_TITLE or (thread.id, thread.name) in self._given

    async def rename(self, thread: Channel, title: str) -> str:
        """Return a failure's code, if any."""
        if not isinstance(thread, discord.Thread) or thread.name == title:
            return ""
        if not thread.permissions_for(thread.guild.me).manage_threads:
            return "no_manage_threads"
        if dict(self._limited).get(thread.id, 0) > self._clock():
            return RETRYING
        self._given.append((thread.id, title))
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                # An archived thread takes no change but one that reopens it.
                await thread.edit(name=title, archived=False, reason="dechaff")
        except (TimeoutError, discord.RateLimited):
            self._limited.append((thread.id, self._clock() + _REST_SECONDS))
            return RETRYING
        except CALL_FAILED as error:
            return failure(error, "no_manage_threads")
        return ""
