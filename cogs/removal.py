"""Deleting messages: at once when it is quiet, in batches by channel when it is not."""

import asyncio
from collections import deque
from collections.abc import Sequence

import discord

from dechaff.cogs.adapt import seconds
from dechaff.cogs.failures import failure
from dechaff.cogs.places import CALL_FAILED, UNKNOWN_MESSAGE, Channel
from dechaff.core.settings import DAY
from dechaff.service.servers import Servers

HOLD_SECONDS = 4.0
_BUSY_CALLS, _BUSY_SECONDS = 12, 10
_BULK = 100
_BULK_AGE = 14 * DAY - 600
_TOO_OLD, _ARCHIVED = 50034, 50083

_Waiting = tuple[int, asyncio.Future[str]]


class Remover:
    def __init__(self, servers: Servers) -> None:
        self._servers = servers
        self._queues: dict[int, list[_Waiting]] = {}
        self._calls: deque[tuple[float, int, int]] = deque(maxlen=500)  # when, server, channel

    async def delete(self, channel: Channel, message_ids: Sequence[int]) -> str:
        """Return a failure's code, or nothing once the messages are gone."""
        if channel.id not in self._queues:
            self._queues[channel.id] = []
            self._servers.tasks.spawn(self._work(channel))
        loop = asyncio.get_running_loop()
        waiting = [(message_id, loop.create_future()) for message_id in message_ids]
        self._queues[channel.id] += waiting
        return max([await done for _, done in waiting], default="")

    async def _work(self, channel: Channel) -> None:
        queue = self._queues[channel.id]
        try:
            while queue:
                if len(queue) < _BULK and (hold := self._hold(channel)) > 0:
                    await asyncio.sleep(hold)
                batch = queue[:_BULK]
                failures = await self._delete_all(channel, {message_id for message_id, _ in batch})
                del queue[: len(batch)]
                for message_id, done in batch:
                    if not done.cancelled():
                        done.set_result(failures[message_id])
        finally:
            for _, done in self._queues.pop(channel.id):
                done.cancel()

    def _hold(self, channel: Channel) -> float:
        """In a busy server, return how long this channel should gather before its next call."""
        now = asyncio.get_running_loop().time()
        calls = [
            call
            for call in self._calls
            if call[1] == channel.guild.id and now - call[0] < _BUSY_SECONDS
        ]
        own = [at for at, _, channel_id in calls if channel_id == channel.id]
        return own[-1] + HOLD_SECONDS - now if own and len(calls) >= _BUSY_CALLS else 0

    async def _delete_all(self, channel: Channel, message_ids: set[int]) -> dict[int, str]:
        now = self._servers.clock()
        young = [message_id for message_id in message_ids if now - seconds(message_id) < _BULK_AGE]
        failures: dict[int, str] = {}
        if len(young) > 1 and (failed := await self._call(channel, young)) is not None:
            failures = dict.fromkeys(young, failed)
        for message_id in message_ids - failures.keys():
            failures[message_id] = await self._call(channel, [message_id]) or ""
        return failures

    async def _call(self, channel: Channel, message_ids: list[int]) -> str | None:
        """Return None if a message is already gone, or too old to go with others."""
        may = channel.permissions_for(channel.guild.me)
        if not (may.view_channel and may.manage_messages):
            return "no_manage_messages"
        self._calls.append((asyncio.get_running_loop().time(), channel.guild.id, channel.id))
        try:
            await _delete(channel, [discord.Object(message_id) for message_id in message_ids])
        except CALL_FAILED as error:
            if getattr(error, "code", 0) in (UNKNOWN_MESSAGE, _TOO_OLD):
                return None
            return failure(error, "no_manage_messages")
        return ""


async def _delete(channel: Channel, messages: list[discord.Object]) -> None:
    """Discord deletes nothing in an archived thread, and whoever starts one may archive it."""
    try:
        await channel.delete_messages(messages, reason="dechaff")
    except discord.HTTPException as error:
        may_reopen = channel.permissions_for(channel.guild.me).manage_threads
        if not (error.code == _ARCHIVED and isinstance(channel, discord.Thread) and may_reopen):
            raise
        await channel.edit(archived=False, reason="dechaff")
        await channel.delete_messages(messages, reason="dechaff")
