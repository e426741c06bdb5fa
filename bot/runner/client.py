"""A Discord client that asks for, and keeps, no more than moderating needs."""

import asyncio
import logging
from typing import Any

import discord
from discord.ext import commands

from dechaff.cogs.places import CALL_FAILED, NO_PINGS
from dechaff.cogs.translator import Translator
from dechaff.cogs.watch import WATCH, Watch

log = logging.getLogger(__name__)

discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False  # we use no voice

INTENTS = discord.Intents(guilds=True, guild_messages=True, message_content=True)
PERMISSIONS = discord.Permissions(
    view_channel=True,
    read_message_history=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    manage_messages=True,
    manage_threads=True,
    moderate_members=True,
)

_HANDLER_NAMES = ("discord.py: on_", "CommandTree-invoker")
_HANDLER_SECONDS = 5
_SYNC_AGAIN_SECONDS = 600


def invite_link(client: discord.Client) -> str:
    return discord.utils.oauth_url(client.application_id or 0, permissions=PERMISSIONS)


class Client(commands.AutoShardedBot):
    def __init__(self, shard_ids: list[int] | None = None, shard_count: int | None = None) -> None:
        shards: dict[str, Any] = {"shard_ids": shard_ids, "shard_count": shard_count}
        super().__init__(
            commands.when_mentioned,
            help_command=None,
            intents=INTENTS,
            max_messages=None,
            allowed_mentions=NO_PINGS,
            **shards,
        )
        self._events_ahead = 0  # whose handlers have yet to start

    def dispatch(self, event_name: str, /, *args: Any, **kwargs: Any) -> None:
        """Screen most messages as they are parsed, since a task for each costs a tenth more.

        Other listeners and `wait_for` never hear of those messages.
        """
        if event_name == "socket_event_type":  # comes with every event, and nothing listens
            return
        if event_name != "message":
            super().dispatch(event_name, *args, **kwargs)
            self._events_ahead += 1  # a message must not overtake a change of roles
            asyncio.get_running_loop().call_soon(self._pass_event)
            return
        if not self._events_ahead and isinstance(watch := self.get_cog(WATCH), Watch):
            try:
                if watch.take_at_once(*args):
                    return
            except Exception:  # or it would end the connection
                log.exception("Could not screen a message")
                return
        super().dispatch(event_name, *args, **kwargs)

    def _pass_event(self) -> None:
        self._events_ahead -= 1

    @property
    def on_message(self) -> Any:
        """Absent, or a message would cost a second task that looks for prefix commands."""
        raise AttributeError

    @property
    def is_connected(self) -> bool:
        return self.is_ready() and not any(shard.is_closed() for shard in self.shards.values())

    async def on_ready(self) -> None:
        log.info("Ready as %s. Servers: %d", self.user, len(self.guilds))

    async def publish_commands(self) -> None:
        """Commands belong to the application, so one process of a fleet publishes them."""
        await self.tree.set_translator(Translator(self.tree))
        while 0 in (self.shard_ids or [0]):
            try:
                await self.tree.sync()
            except CALL_FAILED:
                log.warning("Could not publish the commands; moderation goes on", exc_info=True)
                await asyncio.sleep(_SYNC_AGAIN_SECONDS)
            else:
                return

    async def close(self) -> None:
        """Take no more events and finish those in hand. Unloading the cogs then drains the rest."""
        if not self.is_closed():
            await asyncio.gather(*(shard.disconnect() for shard in self.shards.values()))
            tasks = asyncio.all_tasks()
            if handlers := [task for task in tasks if task.get_name().startswith(_HANDLER_NAMES)]:
                await asyncio.wait(handlers, timeout=_HANDLER_SECONDS)
        await super().close()
